"""With no pool to check answers against: is each column an item, and is each code a score?"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from math import isinf, isnan
from statistics import median_low
from typing import Any, NoReturn

import numpy as np

from catlab._support.arrays import Ints
from catlab._support.text import first_few
from catlab.engine.responses import NOT_GIVEN
from catlab.io import cells
from catlab.io.answer_table import PEOPLE
from catlab.io.marks import TOP_SCORE, Marks, Words
from catlab.io.questions import Question, Unsettled
from catlab.io.scores import FIRST_CODES, IF_NONE, NO_ZERO, TYPED_CODES, Spelling
from catlab.io.scoring_keys import Scorer
from catlab.io.sheet_layout import is_unnamed

_OTHER_DATA = (
    f"{PEOPLE}|id|name|index|sex|gender|male|female|age|born|birth|year|date|total|tot|sum|score|"
    "mean|percent|theta|ability|group|grp|cohort|condition|treatment|grade|school|class|teacher|"
    "site|region|country|language|race|ethnicity|education|booklet|form|version|wave|session|"
    "attempt|weight|wt|time|rt|duration|passed"
)
_SUSPECT_WORD = re.compile(f"(raw|test|scaled?|sub|is)?({_OTHER_DATA})+s?")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
#: This many unused scores in a row set the codes above them apart.
_GAP = 3
#: A column with up to this many texts that are no scores is an item with stray codes.
_STRAYS = 3
#: An item may have this many different scores, however few the other items have.
_USUAL_SCORES = 7
#: With fewer people than this, a pattern in the scores may be chance.
_ENOUGH_PEOPLE = 20
_TYPED_KEY = ("key.csv", "a file of right answers, or their letters in the order of the columns")


@dataclass(frozen=True)
class Values:
    """What the marks on one item stand for."""

    #: By mark: the number as it is coded, or NaN for no answer. Marks that are neither are `odd`.
    numbers: dict[int, float]
    odd: dict[int, str]
    #: The numbers that occur, rising.
    used: tuple[int, ...]

    @classmethod
    def of(cls, words: Words, spelling: Spelling, scorer: Scorer | None) -> Values:
        found = {mark: spelling.value(text, scorer) for mark, text in words}
        numbers = {
            k: x for k, x in found.items() if isnan(x) or (0 <= x <= TOP_SCORE and x % 1 == 0)
        }
        odd = {mark: text for mark, text in words if mark not in numbers}
        return cls(numbers, odd, tuple(sorted({int(x) for x in numbers.values() if not isnan(x)})))


class Doubts:
    """`scorers` and `kept` are by place. `ignore` and `keep` are repeated in each answer."""

    def __init__(
        self,
        marks: Marks,
        spelling: Spelling,
        scorers: Mapping[int, Scorer],
        kept: Collection[int],
        ignore: list[Any],
    ) -> None:
        self._marks, self._spelling, self._scorers = marks, spelling, scorers
        self._ids, self._kept, self._ignore = marks.items.tolist(), kept, ignore
        judge = cache(lambda words, scorer: Values.of(words, spelling, scorer))
        self.values: list[Values] = [judge(x, scorers.get(n)) for n, x in enumerate(marks.words)]
        #: The items that hold numbers, with the numbers that occur.
        self._used = {n: x.used for n, x in enumerate(self.values) if n not in scorers and x.used}
        self._gaps = {used: self._above_gap(used) for used in set(self._used.values())}
        unbroken = [used[-1] for used in self._used.values() if not self._gaps[used]]
        #: Up to the top score of most items, a gap is the chance of a small sample.
        self._usual_top = median_low(unbroken) if len(unbroken) > len(self._used) / 2 else 0

    def settle(self) -> None:
        """Raises at the first kind of doubt. Each kind can hide or mimic those after it."""
        self._spreadsheet_errors()
        self._other_columns()
        self._odd_answers()
        self._codes_for_missing()
        self._first_code()

    def settle_totals(self, scores: Ints) -> None:
        """Asks about a column that is the sum of the others."""
        tops = np.array([x.used[-1] if x.used else 0 for x in self.values])
        place = int(tops.argmax())
        if len(tops) < 3 or (tops == tops[place]).sum() > 1 or place in self._kept:
            return
        sample = scores[np.flatnonzero(scores[:, place] != NOT_GIVEN)[:1000]].clip(0).astype(int)
        if len(sample) >= 5 and (sample.sum(axis=1) == 2 * sample[:, place]).all():
            self._ask([self._not_items({place: "is the sum of the others"}, can_be=True)])

    def _spreadsheet_errors(self) -> None:
        for place, own in enumerate(self.values):
            for mark in (mark for mark, text in own.odd.items() if cells.is_error(text)):
                self._refuse(place, mark, f". {cells.MEND_ERROR} {IF_NONE}")

    def _other_columns(self) -> None:
        free = [n for n in range(len(self._ids)) if n not in self._scorers]
        foreign = {n: list(x.odd.values()) for n in free if self._is_foreign(x := self.values[n])}
        # Options are few, and people share them. Names and remarks are not.
        worded = {
            n: texts
            for n, texts in foreign.items()
            if all(isinf(cells.number(x)) for x in texts[:50])
            and (len(texts) <= max(len(self._marks.people) / 2, 3) or len(max(texts, key=len)) == 1)
        }
        impossible = {n: f"holds {first_few(x, 2)}" for n, x in foreign.items() if n not in worded}
        suspects = self._suspects([n for n in free if n not in foreign and n not in self._kept])
        questions = [self._not_items(impossible, can_be=False)] if impossible else []
        if impossible:  # so that one answer can settle them all
            self._ignore = [*self._ignore, *(self._ids[n] for n in impossible)]
        questions += [self._about_words(worded)] if worded else []
        questions += [self._not_items(suspects, can_be=True)] if suspects else []
        if questions:
            self._ask(questions)

    @staticmethod
    def _is_foreign(own: Values) -> bool:
        return len(own.odd) > _STRAYS or (bool(own.odd) and not own.used)

    def _suspects(self, places: list[int]) -> dict[int, str]:
        words = [_suspect_words(x) if isinstance(x, str) else () for x in self._ids]
        # Items may be named score_1, score_2, ...
        shared = {
            x for x, n in Counter(x for y in words for x in y).items() if n > max(len(words) / 2, 1)
        }
        usual = median_low([len(used) for used in self._used.values()] or [0])
        binary = sum(used[-1] <= 1 for used in self._used.values()) + len(self._scorers)
        enough, found = len(self._marks.people) >= _ENOUGH_PEOPLE, {}
        for place in places:
            used, label = self._used.get(place, ()), self._ids[place]
            if words[place] and not shared.issuperset(words[place]):
                found[place] = "is named like other data"
            elif isinstance(label, str) and is_unnamed(label):
                found[place] = "has no name"
            elif len(used) > max(_USUAL_SCORES, 3 * (2 if self._scorers else usual)):
                found[place] = f"has {len(used)} different values, from {used[0]} to {used[-1]}"
            elif len(used) > 1 and self._strays(used) == used:
                found[place] = f"has no value below {used[0]}"
            elif used == (1, 2) and enough and binary == len(self._ids) - 1 > 1:
                found[place] = "holds 1 and 2, where the others hold 0 and 1"
        return found

    def _not_items(self, reasons: dict[int, str], *, can_be: bool) -> Question:
        found = first_few([f"{self._ids[n]!r} {why}" for n, why in reasons.items()], 12, "; ")
        answers = self._leaving_out(reasons) | (self._keeping(reasons) if can_be else {})
        if can_be:
            return Question(f"Some columns may not be items: {found}.", answers)
        cause = (
            f"Some columns cannot be items, whose scores are whole numbers from 0 to {TOP_SCORE}: "
            f"{found}."
        )
        if len(reasons) == len(self._ids):
            raise ValueError(
                f"{self._marks.file}: {cause} Give each item a column of its own, under one row of "
                "names. Answers that are not scores need key or codes."
            )
        return Question(cause, answers)

    def _about_words(self, worded: dict[int, list[str]]) -> Question:
        texts = sorted({text for own in worded.values() for text in own})
        cause = (
            f"There is no key for {first_few([repr(self._ids[n]) for n in worded])}, whose answers "
            f"are not numbers: {first_few(texts)}."
        )
        answers = self._leaving_out(worded) if len(worded) < len(self._ids) else {}
        return Question(cause, answers, {"key": _TYPED_KEY, "codes": TYPED_CODES})

    def _odd_answers(self) -> None:
        faulty = {n: own.odd for n, own in enumerate(self.values) if own.odd}
        for place, odd in faulty.items():
            mark = next(iter(odd))
            if scorer := self._scorers.get(place):
                beyond = not isinf(self._spelling.value(odd[mark], scorer))
                fault = f"above the highest score, {TOP_SCORE}" if beyond else scorer.fault
                self._refuse(place, mark, f", which is {fault}. {IF_NONE}")
            cause = (
                f"{self._marks.locate(place, mark)}, which is not a whole number from 0 to "
                f"{TOP_SCORE}. Correct it, if it is a mistake."
            )
            texts = {x for n, own in faulty.items() if n not in self._scorers for x in own.values()}
            self._ask([Question(cause, self._missing(texts) | self._leaving_out([place]))])

    def _codes_for_missing(self) -> None:
        found = {
            n: x for n, y in self._used.items() if n not in self._kept and (x := self._strays(y))
        }
        if not found:
            return
        place, codes = next(iter(found)), {code for own in found.values() for code in own}
        cause = (
            f"Item {self._ids[place]!r} has the scores {first_few(self._used[place], 12)}, and "
            f"none just below {found[place][0]}."
        )
        if len(found) > 1:
            cause += f" There is such a gap in {len(found):,} items."
        if real := [self._ids[n] for n, x in self._used.items() if n not in found and codes & {*x}]:
            cause += f" Note that missing would also remove scores of {first_few(real)}."
        answers = self._missing(map(str, codes)) | self._keeping(found)
        self._ask(
            [Question(cause, answers | (self._leaving_out(found) if len(found) == 1 else {}))]
        )

    def _first_code(self) -> None:
        zeros = [n for n, used in self._used.items() if used[0] == 0]
        if self._spelling.first_code == 1 and zeros:
            mark = next(k for k, x in self.values[zeros[0]].numbers.items() if x == 0)
            self._refuse(zeros[0], mark, f", which is below first_code=1. Correct it. {IF_NONE}")
        if self._spelling.first_code is not None or not self._used:
            return
        if not zeros:
            self._ask(
                [Question(NO_ZERO, FIRST_CODES, {} if self._scorers else {"key": _TYPED_KEY})]
            )
        # A stray 0, or one column of other data, must not hide that the items count from 1.
        from_one = sum(used[0] > 0 and len(used) > 1 for used in self._used.values())
        if from_one > len(self._used) / 2 and len(self._marks.people) >= _ENOUGH_PEOPLE:
            names = first_few([repr(self._ids[n]) for n in zeros])
            answers: dict[str, Any] = {
                "the lowest answer is 0": {"first_code": 0},
                "0 means no answer": {"first_code": 1, "missing": [*self._spelling.missing, 0]},
            }
            cause = f"Most items have no answer 0, so they may be counted from 1; but {names} has."
            self._ask([Question(cause, answers | self._leaving_out(zeros))])

    def _above_gap(self, used: tuple[int, ...]) -> tuple[int, ...]:
        below = (self._spelling.first_code or 0) - 1
        gaps = (n for n, (low, high) in enumerate(pairwise((below, *used))) if high - low > _GAP)
        return used[next(gaps, len(used)) :]

    def _strays(self, used: tuple[int, ...]) -> tuple[int, ...]:
        above = self._gaps[used]
        return above if above and above[-1] > self._usual_top else ()

    def _missing(self, texts: Any) -> dict[str, Any]:
        codes = [int(x) if re.fullmatch(r"-?\d+", x) else x for x in sorted(texts)]
        return {"no answer is coded so": {"missing": [*self._spelling.missing, *codes]}}

    def _leaving_out(self, places: Collection[int]) -> dict[str, Any]:
        return {
            "not items: leave out": {"ignore": [*self._ignore, *(self._ids[n] for n in places)]}
        }

    def _keeping(self, places: Collection[int]) -> dict[str, Any]:
        ids = [self._ids[n] for n in (*self._kept, *places)]
        return {"items: read as they are": {"keep": True if len(ids) == len(self._ids) else ids}}

    def _ask(self, questions: list[Question]) -> NoReturn:
        raise Unsettled(self._marks.file, questions)

    def _refuse(self, place: int, mark: int, ending: str) -> NoReturn:
        raise ValueError(f"{self._marks.file}: {self._marks.locate(place, mark)}{ending}")


@lru_cache(maxsize=4096)
def _suspect_words(name: str) -> tuple[str, ...]:
    words = {word.lower() for word in _WORD.findall(name)}
    return tuple(word for word in words if _SUSPECT_WORD.fullmatch(word))
