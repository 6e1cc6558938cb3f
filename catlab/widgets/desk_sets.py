"""The audit page's controls for a bank whose items seem to come in sets, such as passages."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as W

from catlab.audit.set_use import MENU, SEPARATE, TOGETHER
from catlab.design.sets import ItemSets, set_column
from catlab.design.shadow import ShadowTest
from catlab.items.pool import ItemPool
from catlab.widgets.controls import choice
from catlab.widgets.messages import note

_UNSTATED = "Not stated"


class SetControls(W.VBox):
    """They are shown only for a bank with such a column."""

    def __init__(self, changed: Callable[[Any], None]) -> None:
        self.menu: Any = choice(MENU, [_UNSTATED, TOGETHER, SEPARATE], menu=True)
        self.count, self.items = (
            W.Text(description=label, placeholder=hint, continuous_update=False)
            for label, hint in (
                ("Sets in a test", "Any, or like 6"),
                ("Items from a set", "All, or like 4 to 6"),
            )
        )
        for control in (self.menu, self.count, self.items):
            control.observe(changed, "value")
        self._column: str | None = None
        super().__init__()

    def follow(self, pool: ItemPool) -> None:
        self._column = set_column(pool)
        news = f"The column “{self._column}” seems to put the items into sets, such as passages."
        if self._together:
            news += " Such tests take up to a minute or two to simulate."
        self.children = [W.HTML(note(news)), *self.shown] if self.shown else []

    @property
    def shown(self) -> list[Any]:
        if self._column is None:
            return []
        return [self.menu, self.count, self.items] if self._together else [self.menu]

    @property
    def separate(self) -> bool:
        return self._column is not None and self.menu.value == SEPARATE

    def rule(self, shares: Mapping[Any, float], length: int) -> ShadowTest | None:
        """Tests of sets, in which each area has its share of the items, rounded up or down."""
        if self._column is None or not self._together:
            return None
        due = {area: round(share * length, 6) for area, share in shares.items()}
        rows = [
            {"attribute": "content", "value": area, "least": math.floor(x), "most": math.ceil(x)}
            for area, x in due.items()
        ]
        return ShadowTest(rows, sets=ItemSets(self._column, _span(self.count), _span(self.items)))

    @property
    def _together(self) -> bool:
        return bool(self.menu.value == TOGETHER)


def _span(box: W.Text) -> tuple[int, int] | None:
    if not box.value.strip():
        return None
    found = re.fullmatch(r"(\d{1,4})(?:\s*(?:to|[-–, ])\s*(\d{1,4}))?", box.value.strip())
    least, most = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if most < max(least, 1):
        raise ValueError(
            f"“{box.description}” cannot use “{box.value}”. Write a whole number, like 6, or the "
            "least and the most, like 4 to 6."
        )
    return least, most
