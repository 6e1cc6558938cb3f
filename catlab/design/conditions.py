"""Conditions on items, such as ``DOK >= 2 & TYPE == "MC"``: parsed, and never run as code.

The syntax is R's, with the spellings of a spreadsheet user. From the loosest binding::

    either     = both {("|" | "||" | "or") both}
    both       = term {("&" | "&&" | "and") term}
    term       = ("!" | "not") term | "(" either ")" | "is.na(" name ")" | comparison
    comparison = name sign value | value sign name | name ["not"] ("%in%" | "in") values
    values     = ["c"] "(" range {"," range} ")" | range
    range      = value [":" value]

Blanks follow R. A comparison with a blank is unknown, and so is its opposite, and an item whose
condition is unknown is not selected. But a blank is plainly not ``%in%`` any list.
"""

from __future__ import annotations

import functools
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn, Protocol

import numpy as np

from catlab._support.arrays import Bools, Floats

MAX_CHARACTERS = 100_000
MAX_DEPTH = 30
MAX_VALUES = 20_000

_TOKEN = re.compile(
    r"""(?P<number>[-−+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?(?![\w.])
    | (?P<text>"(?:[^"\\]|\\["'\\])*" | '(?:[^'\\]|\\["'\\])*'
        | [“”„][^“”„"]*[“”"] | [‘’][^‘’']*[‘’'])
    | `(?P<quoted>[^`]+)`
    | (?P<name>(?:[^\W\d]|\.)[\w.]*)
    | (?P<sign>%in% | [=!<>]= | <> | && | \|\| | [=<>≤≥≠!&|(),:])
    | (?P<other>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {
    "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "in": "%in%",
    "&&": "&", "and": "&", "||": "|", "or": "|", "not": "!",
}  # fmt: skip
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
# With these three truth values, "and" is a minimum, "or" a maximum, and "not" is 1 - x.
_FALSE, _UNKNOWN, _TRUE = 0.0, 0.5, 1.0


class Items(Protocol):
    """What a condition needs to know of the items. Each answer has an entry for each item."""

    def having(self, name: str, values: list[Any]) -> Bools:
        """Whether the attribute is one of the values. 3, 3.0 and "3" are one value.

        Some of the values may be ones that no item has.
        """

    def numbers(self, name: str) -> Floats:
        """The attribute as numbers, with NaN for a blank."""

    def blank(self, name: str) -> Bools:
        """Whether the attribute has no value."""


@dataclass(frozen=True)
class Condition:
    """A test of one attribute (`name`, `sign`, `values`), or `parts` joined by &, | or !."""

    sign: str
    name: str = ""
    values: tuple[Any, ...] = ()
    parts: tuple[Condition, ...] = ()

    @property
    def names(self) -> set[str]:
        """The attributes that the condition speaks of."""
        return {test.name for test in self._tests()}

    def listed(self, name: str) -> list[Any]:
        """The values that == or %in% compare this attribute with, each once."""
        tests = (x for x in self._tests() if x.name == name and x.sign in ("==", "%in%"))
        return list(dict.fromkeys(value for test in tests for value in test.values))

    def holds(self, items: Items) -> Bools:
        """Which items the condition selects."""
        return self._truth(items) == _TRUE

    def _tests(self) -> Iterator[Condition]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part._tests()

    def _truth(self, items: Items) -> Floats:
        if self.sign == "!":
            return _TRUE - self.parts[0]._truth(items)
        if self.parts:
            join = np.minimum if self.sign == "&" else np.maximum
            return functools.reduce(join, (part._truth(items) for part in self.parts))
        if self.sign == "is.na":
            return np.where(items.blank(self.name), _TRUE, _FALSE)
        if self.sign in _ORDERS:
            numbers = items.numbers(self.name)
            return np.where(np.isnan(numbers), _UNKNOWN, _ORDERS[self.sign](numbers, *self.values))
        among = items.having(self.name, [x for value in self.values for x in _as_stored(value)])
        if self.sign == "%in%":
            return np.where(among, _TRUE, _FALSE)
        return np.where(items.blank(self.name), _UNKNOWN, among if self.sign == "==" else ~among)


def _as_stored(value: Any) -> list[Any]:
    """The forms that a value takes in a pool. A file's TRUE stays text, and in R it equals 1."""
    if isinstance(value, bool):
        return [value, str(value).upper(), str(value).lower(), int(value)]
    return [value]


@functools.lru_cache(maxsize=1024)
def parse(text: str) -> Condition:
    """The condition that a text states. A ValueError shows where it cannot be read."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"A condition has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Give those items an attribute of their own, and name that."
        )
    return _Parser(text).whole()


class _Token(NamedTuple):
    kind: str  # "name", "value", "other", "end", or the sign itself
    value: Any
    start: int


def _token(match: re.Match[str]) -> _Token:
    kind, word, start = match.lastgroup, match[match.lastgroup or 0], match.start()
    if kind == "number":
        word = word.replace("−", "-")
        if not math.isfinite(number := float(word)):
            return _Token("other", word, start)
        # A long id would lose digits as a float.
        exact = int(word) if re.fullmatch(r"[-+]?\d{1,300}", word) else number
        return _Token("value", int(exact) if number.is_integer() else number, start)
    if kind == "text":
        return _Token("value", re.sub(r"""\\(["'\\])""", r"\1", word[1:-1]), start)
    if kind == "quoted":
        return _Token("name", word, start)
    if word.lower() in ("true", "false"):
        return _Token("value", word.lower() == "true", start)
    if kind == "sign" or word.lower() in _SPELLINGS:
        return _Token(_SPELLINGS.get(word.lower(), word), word, start)
    return _Token(str(kind), word, start)


class _Parser:
    """Recursive descent, with a method for each line of the grammar."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*map(_token, _TOKEN.finditer(text)), _Token("end", "", len(text))]
        self._at = 0
        self._values_left = MAX_VALUES

    def whole(self) -> Condition:
        condition = self._either(0)
        self._need("end", "Expected & (and), | (or) or the end.")
        return condition

    def _either(self, depth: int) -> Condition:
        return self._joined("|", lambda: self._joined("&", lambda: self._term(depth)))

    def _joined(self, sign: str, read: Callable[[], Condition]) -> Condition:
        parts = [read()]
        while self._take(sign):
            parts.append(read())
        return Condition(sign, parts=tuple(parts)) if len(parts) > 1 else parts[0]

    def _term(self, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            self._refuse(f"It is nested more than {MAX_DEPTH} deep. Use fewer brackets.")
        if self._take("!"):
            return Condition("!", parts=(self._term(depth + 1),))
        if self._take("("):
            inner = self._either(depth + 1)
        elif self._take_call("is.na"):
            inner = Condition("is.na", self._name())
        else:
            return self._comparison()
        self._need(")", "Expected a closing bracket.")
        return inner

    def _comparison(self) -> Condition:
        if self._next.kind == "value":
            place, value = self._next, self._value()
            sign, name = _MIRRORED[self._sign()], self._name()
        else:
            name = self._name()
            if self._take("!", "%in%"):
                return Condition("!", parts=(Condition("%in%", name, self._values()),))
            if self._take("%in%"):
                return Condition("%in%", name, self._values())
            sign, place, value = self._sign(), self._next, self._value()
        if sign in _ORDERS and isinstance(value, str):
            self._refuse(f"{sign} needs a number, without quotes.", place)
        if self._next.kind in _MIRRORED:
            self._refuse("Join two comparisons with &, as in DOK >= 1 & DOK <= 3.")
        if self._next.kind in (":", ","):
            self._refuse("For several values write DOK %in% c(1, 2). A decimal has a point: 0.5.")
        return Condition(sign, name, (value,))

    def _values(self) -> tuple[Any, ...]:
        if not (self._take_call("c") or self._take("(")):
            return tuple(self._range())
        values = self._range()
        while self._take(","):
            values += self._range()
        self._need(")", "Expected a comma or a closing bracket.")
        return tuple(values)

    def _range(self) -> list[Any]:
        place, first = self._next, self._value()
        if not self._take(":"):
            return [first]
        last = self._value()
        if type(first) is not int or type(last) is not int:
            self._refuse("A range has whole numbers, as in 1:3. For others use >= and <=.", place)
        self._values_left -= abs(last - first) + 1
        if self._values_left < 0:
            self._refuse(f"Its ranges have over {MAX_VALUES:,} values. Use >= and <=.", place)
        return list(range(min(first, last), max(first, last) + 1))

    def _name(self) -> str:
        place = self._need("name", "Expected the name of an attribute, as in DOK >= 2.")
        if self._next.kind == "(":
            self._refuse("The only functions are is.na(), and c() after %in%.", place)
        return str(place.value)

    def _sign(self) -> str:
        for sign in _MIRRORED:
            if self._take(sign):
                return sign
        self._refuse(
            "Expected ==, !=, <, <=, >, >= or %in%, and then a value. A name with spaces goes "
            "in backticks: `item type`."
        )

    def _value(self) -> Any:
        place = self._next
        if (place.kind, str(place.value).strip()) in (("name", "NA"), ("value", "")):
            self._refuse("To select blanks, write is.na(name).")
        if self._take_call("c") or self._take("("):
            self._refuse("For several values write DOK %in% c(1, 2).", place)
        return self._need("value", 'Expected a number, TRUE, FALSE or text in quotes: "MC".').value

    @property
    def _next(self) -> _Token:
        return self._tokens[self._at]

    def _take(self, *kinds: str) -> bool:
        """Move past the next tokens, if they are of these kinds."""
        found = tuple(x.kind for x in self._tokens[self._at : self._at + len(kinds)]) == kinds
        self._at += len(kinds) * found
        return found

    def _take_call(self, function: str) -> bool:
        return self._next.value == function and self._take("name", "(")

    def _need(self, kind: str, otherwise: str) -> _Token:
        token = self._next
        if not self._take(kind):
            self._refuse(otherwise)
        return token

    def _refuse(self, reason: str, place: _Token | None = None) -> NoReturn:
        start = (place or self._next).start
        line = "".join(x if x.isprintable() else " " for x in self._text)
        before = line[:start] if start <= 50 else "..." + line[start - 47 : start]
        after = line[start:] if len(line) <= start + 30 else line[start : start + 27] + "..."
        raise ValueError(
            f"The condition cannot be read at character {start + 1}. {reason}\n"
            f"    {before}{after}\n    {' ' * len(before)}^"
        )
