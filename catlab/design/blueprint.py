"""A blueprint applied to a pool: the limits on a test, and what to say when they cannot hold."""

import contextlib
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from catlab._fast import Limits, SetSizes
from catlab._support import validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.text import counted
from catlab.design.blueprint_rows import (
    ALL,
    ALL_OR_NONE,
    SELECTORS,
    Enemies,
    Row,
    attributes,
    in_words,
    label,
    span_words,
    wanted_values,
)
from catlab.design.conditions import parse
from catlab.design.finder import Finder, LenientFinder
from catlab.design.sets import ItemSets
from catlab.items.pool import ItemPool, label_text

MOST_CELLS = 50_000_000  # limits × items


class Line(NamedTuple):
    """One limit: least ≤ Σ weight · x ≤ most, over the items and then the sets."""

    label: str
    weights: Floats
    least: float
    most: float
    row: Row

    @property
    def words(self) -> str:
        row, span = self.row, span_words(self.least, self.most)
        if "sum" in row:
            return f"{self.label}: a total {row['sum']} of {span}"
        many = row.get("of", "items")
        things = counted(int(np.count_nonzero(self.weights)), many.removesuffix("s"), many)
        return f"{self.label}: {row.get('take', span)} of {things}"


class Blueprint:
    """The `lines` of the rows, then of the enemy sets, and then of the number of sets."""

    def __init__(
        self, rows: tuple[Row, ...], enemies: Enemies, sets: ItemSets | None, pool: ItemPool
    ) -> None:
        self._pool, self._sets, self._finder = pool, sets, Finder(pool)
        #: Each item's set, or −1.
        self.set_of = self._find_sets() if sets else np.full(len(pool), -1)
        self._columns = len(pool) + self.set_of.max() + 1
        #: Items are given in rising order of this.
        self.rank: Ints | None = None
        self.lines: list[Line] = []
        named = [(label(row, number), row) for number, row in enumerate(rows, 1)]
        for number, ids in enumerate(map(list, enemies), 1):
            named.append((f"enemy set {number} {ids}", {"where": {"item": ids}, "most": 1}))
        if sets and sets.count:
            least, most = sets.count
            named.append(("the number of sets", {"of": "sets", "least": least, "most": most}))
        for name, row in named:
            with _blamed_on(name):
                if "order" in row:
                    self.rank = self._ranks(row)
                else:
                    self._add(name, row)

    def limits(self, length: int) -> Limits:
        """The lines, and last the test's length."""
        _, weights, least, most, _ = zip(*self.lines, self._length(length), strict=True)
        scale = np.array([_scale(own) for own in weights])
        rows = np.array(weights) * scale[:, None]
        return Limits(rows, np.array(least) * scale, np.array(most) * scale, self._set_sizes())

    def require_length(self, length: int) -> None:
        """Refuse a length that a row on the whole test forbids. No other pool could mend that."""
        for line in self.lines:
            on_all = not attributes(line.row) and line.row.get("of") != "sets"
            if on_all and "take" not in line.row and not line.least <= length <= line.most:
                raise ValueError(
                    f"The blueprint's {line.label} asks for {span_words(line.least, line.most)} "
                    f"items in a test, and the test's length is {length}. Change one of the two."
                )
        for _, own in groupby(self.lines, lambda line: id(line.row)):  # two rows may be equal
            row = (lines := list(own))[0].row
            if "each" in row and row.get("least") and "sum" not in row and row.get("of") != "sets":
                self._require_quotas(lines, length)

    def _require_quotas(self, lines: list[Line], length: int) -> None:
        """The lines of one row with `each`. No item is in two of them."""
        least, most = sum(x.least for x in lines), sum(x.most for x in lines)
        if sum(x.weights.sum() for x in lines) < len(self._pool):
            most = np.inf  # other items can fill the test
        if not least <= length <= most:
            raise ValueError(
                f"The blueprint asks for {in_words(lines[0].row)}, which makes "
                f"{span_words(least, most)}, and the test's length is {length}. Change one of the "
                "two."
            )

    def require_supplies(self, cap: float) -> None:
        """Refuse a row that has too few items, whatever the other rows say."""
        for line in self.lines:
            if "sum" not in line.row and line.row.get("of") != "sets" and line.least > 0:
                source = f"the blueprint's {line.label}"
                validate.supply(int(line.weights.sum()), int(line.least), cap, source)

    def conflict(self, length: int, cap: float = 1.0) -> str:
        """The end of an error message: rows that cannot hold together, with their limits."""
        lines = [*self.lines, self._length(length)]
        said = [lines[number].words for number in self.limits(length).conflict(cap)]
        if self._sets:
            said.append(f"the sets: {self._sets.words}; the pool has {self.set_of.max() + 1}")
        return "".join(f"\n- {line}" for line in said)

    def selected(self, row: Row) -> Bools:
        """The items that a row is about."""
        if "condition" in row:
            return parse(row["condition"]).holds(LenientFinder(self._finder))
        marks = np.ones(len(self._pool), dtype=bool)
        for name, values in wanted_values(row).items():
            marks &= self._finder.having(name, values)
        return marks

    def groups(self, row: Row) -> Iterator[tuple[str, Bools]]:
        """The items that a row is about; or with `each`, those of each value, by name."""
        marks = self.selected(row)
        if "each" not in row:
            yield "", marks
            return
        codes, values = self._finder.codes(row["each"]), self._finder.values(row["each"])
        if codes.max() < 0:
            raise ValueError(f"No item has a {row['each']}. Give the pool's items one.")
        # A value with no such item still has its least, unless the row itself leaves it out.
        tested = attributes({name: row[name] for name in row.keys() & SELECTORS})
        narrowed = self._finder.column(row["each"]) in map(self._finder.column, tested)
        for code in np.unique(codes[(codes >= 0) & (marks | (not narrowed))]):
            yield f" for {row['each']} = {label_text(values[code])}", marks & (codes == code)

    def trimmed(self, row: Row, number: int, part: "Blueprint") -> Row | None:
        """The row for a `part` of the pool; None if nothing there is left for it to limit."""
        if "order" in row:
            return row
        kept = np.isin(np.arange(len(self._pool)), self._pool.positions(part._pool.ids))
        for which, marks in self.groups(row):
            lost = (marks & ~kept).any() and row.get("take") == ALL
            if lost or (row.get("least", 0) > 0 and not (marks & kept).any()):
                raise validate.Shortage(
                    f"The blueprint's {label(row, number)}{which} needs items that this part of "
                    "the pool does not have."
                )
        ids = self._pool.ids[self.selected(row) & kept].tolist()
        if not ids:
            return None
        try:
            part.selected(row)
        except ValueError:  # it names an item or a value that the part lacks
            rest = {name: value for name, value in row.items() if name not in SELECTORS}
            return rest | {"attribute": "item", "value": ids}
        return row

    def _add(self, name: str, row: Row) -> None:
        for which, marks in self.groups(row):
            if len(self.lines) * self._columns > MOST_CELLS:
                raise ValueError(
                    f"For this pool the limit is {MOST_CELLS // self._columns:,} rows and enemy "
                    "sets, with a row for each value of an each."
                )
            weights = self._weights(row, marks)
            least = row.get("least", -np.inf if "sum" in row else 0)
            most = row.get("most", np.inf)
            if row.get("take") == ALL:
                least = weights.sum()
            elif row.get("take") == ALL_OR_NONE:  # Σ x = size · x of the first
                weights[weights.argmax()] -= weights.sum()
                most = 0
            self.lines.append(Line(name + which, weights, least, most, row))

    def _weights(self, row: Row, marks: Bools) -> Floats:
        weights, of_sets = np.zeros(self._columns), row.get("of") == "sets"
        if of_sets and not self._sets:
            raise ValueError("It counts sets. Say what they are: sets=cl.ItemSets('passage').")
        if of_sets:
            marks = marks & (self.set_of >= 0)
        values = marks.astype(float)
        if "sum" in row:
            self._finder.require_filled(row["sum"], marks)
            values[marks] = self._finder.numbers(row["sum"])[marks]
        if of_sets:
            weights[len(self._pool) :] = self._of_each_set(values)
        else:
            weights[: len(self._pool)] = values
        return weights

    def _of_each_set(self, values: np.ndarray) -> np.ndarray:
        inside, shared = self.set_of >= 0, np.zeros(self.set_of.max() + 1, dtype=values.dtype)
        shared[self.set_of[inside]] = values[inside]
        for item in self._pool.ids[inside & (values != shared[self.set_of])].tolist():
            raise ValueError(
                f"It is about whole sets, and item {item!r} differs from another item of its set. "
                "Give all the items of a set the same value."
            )
        return shared

    def _ranks(self, row: Row) -> Ints:
        if self.rank is not None:
            raise ValueError("An earlier row sets the order already. Keep one of them.")
        name = row["order"]
        self._finder.require_filled(name, np.ones(len(self._pool), dtype=bool))
        try:
            values = self._finder.numbers(name)
        except ValueError:  # text goes by the alphabet
            values = np.array(self._finder.values(name), dtype=str)[self._finder.codes(name)]
        ranks = np.unique(values, return_inverse=True)[1]
        if self._sets:
            self._of_each_set(ranks)
        return ranks

    def _length(self, length: int) -> Line:
        weights = (np.arange(self._columns) < len(self._pool)).astype(float)
        return Line("the test length", weights, length, length, {})

    def _find_sets(self) -> Ints:
        assert self._sets
        with _blamed_on("ItemSets"):
            codes = self._finder.codes(self._sets.attribute)
            if codes.max() < 0:
                raise ValueError(f"No item has a {self._sets.attribute}.")
        return codes

    def _set_sizes(self) -> SetSizes | None:
        if not self._sets:
            return None
        sizes = np.bincount(self.set_of[self.set_of >= 0])
        least, most = self._sets.items or (sizes, sizes)
        return SetSizes(
            self.set_of, np.maximum(least, np.ones_like(sizes)), np.minimum(most, sizes)
        )


def _scale(weights: Floats) -> float:
    """A power of ten that lifts small fractions far above the solver's tolerances."""
    if not (weights % 1).any():
        return 1.0
    return 10.0 ** np.clip(2 - np.floor(np.log10(np.abs(weights).max())), 0, 300)


@contextlib.contextmanager
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"In the blueprint, {name} cannot be used. {error}") from None
