"""How a bank was read, for its owner to check."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from catlab._support.pages import render
from catlab._support.text import first_few
from catlab.design.finder import Finder
from catlab.design.sets import set_column
from catlab.io import cells, remedies
from catlab.io.columns import ROLES, WORKED_OUT, Roles
from catlab.io.questions import Options, Question, Unsettled, as_arguments
from catlab.io.tables import Table
from catlab.items.pool import ItemPool

_CONVERSIONS = {
    "intercept": "b = −intercept / a",
    "negative_intercept": "b = this / a",
    "intercepts": "threshold = −intercept / a",
    "slip": "d = 1 − this",
}


@dataclass(frozen=True, repr=False)
class Reading:
    _table: Table
    _roles: Roles
    _items: ItemPool
    #: Where D came from, or "" if it is not known.
    _origin: str
    #: `row`, `item` and `reason` for each item that is not in the pool.
    unusable: pd.DataFrame
    _notes: list[str]
    #: What must be settled before there is a pool.
    questions: list[Question]
    #: Where the standard errors came from.
    _errors_origin: str

    @property
    def pool(self) -> ItemPool:
        if self.questions:
            raise Unsettled(self._table.file, self.questions)
        return self._items

    @property
    def has_ids(self) -> bool:
        return "item" in self._roles.of

    @property
    def facts(self) -> dict[str, str]:
        roles, frame = self._roles, self._items.to_frame()
        conversions = _CONVERSIONS | {"steps": f"threshold = {' '.join(roles.steps or 'd')}"}
        columns, computed = [], []
        for role in (role for role in ROLES if role in roles.of):
            names = np.ravel(roles.of[role]).tolist()
            note = f" ({conversions[role]})" if role in conversions else ""
            if names[0].endswith(WORKED_OUT):
                computed.append(role)
            else:
                columns.append(f"{role} ← {first_few(names)}{note}")
        if computed:
            columns.append(
                f"{', '.join(computed)} ← {first_few(roles.spent)}, by each item's model"
            )
        facts = {
            "File": f"{self._table.file} ({self._table.layout})",
            "Format": roles.program,
            "Items": f"{len(frame):,}: {_counts(frame['model'])}",
            "D": f"{self._items.D:g}, {self._origin}" if self._origin else "not stated",
            "Columns": "; ".join(columns),
            "Ids": first_few(frame["item"].tolist(), 3)
            + (" (numbered here: the file has none)" if not self.has_ids else ""),
            "Areas": _counts(frame["content"]) or "none",
            "Attributes": first_few(list(self._items.attributes), 12) or "none",
            **self._sets(),
            "Std. errors": self._errors(),
        }
        for name in "abcd":
            low, high, mean = frame[name].agg(["min", "max", "mean"])
            spread = f"{low:z.3f} to {high:z.3f}, mean {mean:z.3f}"
            facts[name] = spread if low < high else f"{low:g} for every item"
        return facts

    @property
    def suspicions(self) -> list[str]:
        """What is legal, but worth a second look."""
        left_out = [f"{why} (row {row}, {item!r})" for row, item, why in self.unusable.to_numpy()]
        asked = any("drop_unusable" in next(iter(q.answers.values())) for q in self.questions)
        dropped = [f"Items left out ({len(left_out):,}): {first_few(left_out, 3, '; ')}."]
        return [*self._notes, *(dropped if left_out and not asked else []), *self._oddities()]

    def text(self, spell: Callable[[Options], str] = as_arguments) -> str:
        lines = [f"{name:<11} {fact}" for name, fact in self.facts.items()]
        suspicions = [f"- {suspicion}" for suspicion in self.suspicions]
        lines += ["", "Suspicious:" if suspicions else "Nothing is suspicious.", *suspicions]
        if self.questions:
            lines += ["", "Before it can be used:", *(q.text(spell) for q in self.questions)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return render('<pre style="white-space:pre-wrap">{{ text }}</pre>', text=self.text())

    def _sets(self) -> dict[str, str]:
        if (column := set_column(self._items)) is None:
            return {}
        codes = Finder(self._items).codes(column)
        sizes = np.bincount(codes[codes >= 0])
        span = " to ".join(dict.fromkeys(map(str, (sizes.min(), sizes.max()))))
        return {
            "Item sets": f"{column} looks like a column of passages or other sets: {len(sizes):,} "
            f"of {span} items. A test keeps them together only if its design says so"
        }

    def _errors(self) -> str:
        errors = self._items.standard_errors
        if errors is None:
            return "none"
        known = [
            f"{name} ({own.count():,} of {len(own):,}, median {own.median():.3f})"
            for name, own in errors.items()
        ]
        return f"{first_few(known, 12)}, {self._errors_origin}"

    def _oddities(self) -> Iterator[str]:
        pool, roles = self._items, self._roles
        slope = pool.D * pool.a
        plain = np.array([not own for own in pool.thresholds or [()] * len(pool)])
        alike = pool.to_frame()[["a", "b", "c", "d"]].duplicated(keep=False).to_numpy()
        usual_scale = bool(np.median(np.abs(pool.b)) <= 6)
        for marked, oddity in (
            (
                (np.abs(pool.b) > 6) & (usual_scale or len(pool) < 3),
                "Items beyond ±6, which measure almost nobody",
            ),
            (slope > 8, "Items with D·a above 8, which is rarely real"),
            ((slope < 0.2) & usual_scale, "Items with D·a below 0.2, which tell almost nothing"),
            (pool.reverse_keyed, "Reverse-keyed items, where a low answer means a high ability"),
            ((pool.c > 0.5) & ~pool.reverse_keyed, "Items with c above 0.5"),
            (alike & (np.ptp(pool.a) > 0), "Items with the same parameters as another"),
            (self._blank_c() & plain, "Items with a blank c, taken as 0"),
        ):
            if marked.any():
                yield f"{oddity} ({marked.sum():,}): {first_few(pool.ids[marked].tolist(), 4)}."
        if not usual_scale:
            yield (
                "The difficulties look like scaled scores. Give the population, the start and any "
                "prior on the same scale."
            )
        elif len(pool) >= 20 and pool.b.min() > 0 and np.median(slope) < 0.3:
            yield "Every b is above 0, and the slopes are small. These may be standard errors."
        if "a" not in roles.of and roles.D is None:
            fractions = [n for n, x in pool.attributes.items() if isinstance(x[0], float)]
            yield "No column is a slope, so every a is 1." + (
                f" If one of {first_few(fractions)} is, {remedies.NAME_SLOPE}." if fractions else ""
            )
        if cells.folded(roles.of.get("content")) == "sgarea" and len(np.unique(pool.areas)) > 1:
            yield (
                "Each SG_AREA of ENEM is a test with its own scale. "
                f"Choose one {remedies.CHOOSE_ROWS}."
            )
        if self._table.layout.startswith(("windows", "latin")):
            yield f"It was read as Western text. If labels look wrong, {remedies.GIVE_ENCODING}."

    def _blank_c(self) -> np.ndarray:
        """Marks the items whose c is blank, where no model says that it should be."""
        of, frame = self._roles.of, self._table.frame
        if "c" not in of or "item" not in of or "model" in of:
            return np.zeros(len(self._items), dtype=bool)
        return self._items.ids.isin(frame[of["item"]][np.isnan(cells.numbers(frame[of["c"]]))])


def _counts(labels: pd.Series) -> str:
    counts = labels.value_counts(sort=False)
    return first_few([f"{name} ({count:,})" for name, count in counts.items()], 20)
