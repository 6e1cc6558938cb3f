"""From the codes in a file of answers to scores that count from 0."""

from typing import Any, NoReturn

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.text import first_few
from catlab.engine.responses import answer_value, checked_scores
from catlab.io import cells, scoring_keys
from catlab.io.key_files import KEY_NAMES
from catlab.io.questions import Question, Unsettled
from catlab.io.scoring_keys import Scorer
from catlab.items.pool import ItemPool

#: How many of an item's categories a calibration may have merged, beyond what other items show.
_MERGED = 2
IF_NONE = "If it means no answer, list it in missing=[...]."
FIRST_CODES = {f"the lowest answer is {n}": {"first_code": n} for n in (1, 0)}
NO_ZERO = "No answer is 0, so they may be counted from 1."
TYPED_CODES = ("Never, Sometimes, Often", "the answers, from the lowest score to the highest")


class Spelling:
    """What the text of an answer stands for, whatever the items are."""

    def __init__(self, first_code: int | None, missing: Any) -> None:
        if first_code not in (None, 0, 1):
            raise ValueError(f"first_code must be 0 or 1, not {first_code!r}.")
        self.first_code = first_code
        self.missing = (
            list(missing) if isinstance(missing, set | frozenset) else np.ravel(missing).tolist()
        )
        words = {cells.caseless(str(code)) for code in self.missing}
        self._absent = words | set(map(cells.number, words)) - {np.inf}

    def value(self, text: str, scorer: Scorer | None = None) -> float:
        """NaN for no answer, and infinity for text that means nothing."""
        word = cells.caseless(text)
        if {word, cells.number(word)} & self._absent:
            return np.nan
        return answer_value(word, cells.number) if scorer is None else scorer.score(text)


def blank_is_wrong(unanswered: Any) -> bool:
    if unanswered not in (None, "wrong", "skip"):
        raise ValueError(f"unanswered must be 'wrong' or 'skip', not {unanswered!r}.")
    return unanswered == "wrong"


class Coding(Spelling):
    def __init__(
        self,
        file: str,
        pool: ItemPool,
        *,
        first_code: int | None = None,
        top_code: int | None = None,
        codes: Any = None,
        key: Any = None,
        missing: Any = (),
    ) -> None:
        super().__init__(first_code, missing)
        self.file, self.pool = file, pool
        self._top_code = None if top_code is None else validate.count("top_code", top_code)
        self._scorers = scoring_keys.scorers(pool, codes, key)

    def is_answer(self, text: str) -> bool:
        """Whether this could be an answer to some item, or stand for none."""
        values = (self.value(text, scorer) for scorer in {None, *self._scorers.values()})
        highest = max(self.pool.model.categories, self._top_code or 0)
        return any(np.isnan(x) or (0 <= x <= highest and x % 1 == 0) for x in values)

    def could_be_scores(self, column: pd.Series) -> bool:
        given = column[~np.isnan(cells.each(self.value, column, float))]
        return bool(cells.each(self.is_answer, given, bool).sum() > len(given) / 2)

    def scores(self, given: pd.DataFrame, places: Ints) -> Floats:
        """`places` are the items of the cells, in a shape that broadcasts to theirs."""
        values, tops = cells.each(self.value, given, float), self.pool.model.top[places]
        places, first = np.broadcast_to(places, values.shape), self.first_code or 0
        numeric = ~np.isnan(values)
        if self._scorers:
            numeric &= ~self._score_words(values, given.to_numpy(), places)
            values[~numeric] += first
        from_one = self.first_code is None and not (numeric & (values == 0)).any()
        if self._top_code is not None:
            values = np.where(values <= self._top_code, np.minimum(values, tops + first), values)
        wrong = checked_scores(values - first, tops)[1]
        if wrong.any():
            # Name an answer that counting from 1 would not explain, if there is one.
            worse = wrong & checked_scores(values - 1, tops)[1] if from_one else wrong
            row, column = np.argwhere(worse if worse.any() else wrong)[0].tolist()
            self._refuse(given, (row, column), places[row, column], values, from_one)
        if from_one and (numeric & (tops > 1)).sum() >= 10:
            raise Unsettled(self.file, [Question(NO_ZERO, FIRST_CODES)])
        return values - first

    def _score_words(self, values: Floats, texts: np.ndarray, places: Ints) -> Bools:
        """Puts the scores that `codes` and `key` give in `values`, and marks those cells."""
        distinct = list(dict.fromkeys([None, *self._scorers.values()]))
        numbers = {scorer: number for number, scorer in enumerate(distinct)}
        whose = np.array([numbers[self._scorers.get(k)] for k in range(len(self.pool))])[places]
        codes, words = pd.factorize(texts.ravel())
        scored = whose > 0
        own, pairs = pd.factorize((whose * len(words) + codes.reshape(whose.shape))[scored])
        found = [self.value(words[x % len(words)], distinct[x // len(words)]) for x in pairs]
        values[scored] = np.array(found)[own]
        return scored

    def _refuse(
        self, given: pd.DataFrame, cell: tuple[int, int], place: int, values: Floats, from_one: bool
    ) -> NoReturn:
        text, value, first = str(given.iat[cell]), values[cell], self.first_code or 0
        item, top = self.pool.ids.tolist()[place], self.pool.model.top[place]
        cause = f"In row {given.index[cell[0]]}, the answer to item {item!r} is {text!r}"
        if cells.is_error(text):
            raise ValueError(f"{self.file}: {cause}. {cells.MEND_ERROR} {IF_NONE}")
        if place in self._scorers:
            fault = self._scorers[place].fault if np.isinf(value) else f"above the top score, {top}"
            raise ValueError(f"{self.file}: {cause}, which is {fault}. {IF_NONE}")
        cause += f", which is not in the range {first}–{top + first}."
        absent = {"it means no answer": {"missing": [*self.missing, text]}}
        if np.isinf(value):
            words = given.to_numpy()[np.isinf(values)]
            raise Unsettled(self.file, [self._about_words(cause, pd.unique(words), absent)])
        tops = self.pool.model.top
        if from_one and value == top + 1:
            question = Question(cause, {"the lowest answer is 1": {"first_code": 1}})
            raise Unsettled(self.file, [question])
        first = 1 if from_one else first
        limit = max(tops.max(), top + _MERGED) + first
        if tops.max() > 1 and self._top_code is None and value % 1 == 0 and first < value <= limit:
            highest = int(values[values <= limit].max())
            cause += (
                f" The item has only {top + 1} scores. Often a calibration has merged (collapsed) "
                "the highest categories, because few people chose them."
            )
            options = {"first_code": 1} if from_one else {}
            meaning = (
                f"answers run from {first} to {highest}; too high ones get the item's top score"
            )
            question = Question(cause, {meaning: options | {"top_code": highest}, **absent})
            raise Unsettled(self.file, [question])
        counting = " If answers count from 1, give first_code=1." if from_one else ""
        raise ValueError(f"{self.file}: {cause} Correct it. {IF_NONE}{counting}")

    def _about_words(self, cause: str, words: np.ndarray, absent: dict[str, Any]) -> Question:
        answers = {
            f"the right answers are in the bank's column {name}": {"key": name}
            for name in self.pool.attributes
            if cells.folded(name) in KEY_NAMES
        }
        typed = {
            "codes": TYPED_CODES,
            "key": ("B, A, D, ...", "each item's right answer, in the order of the pool"),
        }
        cause += f" These answers are not numbers: {first_few(sorted(words))}."
        return Question(cause, answers | absent, typed)
