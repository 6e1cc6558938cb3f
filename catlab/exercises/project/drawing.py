"""What a case is drawn from. Teachers hold notes on their students' cases: change nothing here."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catlab._support.arrays import Floats

T = TypeVar("T")

D = 1.7
#: The SD of the difference between a delivered difficulty and the planned one.
MISS = 0.4
#: Examinees whose true ability is within this distance are "near the cut score".
NEAR = 0.5


class Stream:
    """Built on `Random.random` alone, the one stream that Python promises in every version."""

    def __init__(self, label: str) -> None:
        self._random = random.Random(f"catlab project {label}").random

    def shares(self, size: int) -> Floats:
        return np.array([self._random() for _ in range(size)])

    def one_of(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return [options[place] for place in self.shares(len(options)).argsort()]

    def spread(self, size: int) -> Floats:
        """One share in each of `size` equal parts, shuffled. So chance leaves no gap."""
        return (self.shares(size).argsort() + 0.01 + 0.98 * self.shares(size)) / size


class Purpose(NamedTuple):
    words: str
    areas: tuple[str, ...]
    #: Whether the cut score is above the population's mean (1) or below it (-1).
    side: int


_PURPOSES = (
    Purpose(
        "A college tests its new students in mathematics. Those below the cut score must take an "
        "extra course.",
        ("number", "algebra", "geometry", "statistics"),
        -1,
    ),
    Purpose(
        "A foundation tests school leavers in science. Those above the cut score receive a "
        "scholarship.",
        ("biology", "chemistry", "physics", "geology"),
        1,
    ),
    Purpose(
        "A health authority tests pharmacy assistants. Those below the cut score receive no "
        "licence.",
        ("dosage", "law", "safety", "storage"),
        -1,
    ),
    Purpose(
        "A language school tests its learners. Those above the cut score enter the advanced class.",
        ("grammar", "vocabulary", "reading", "listening"),
        1,
    ),
)
_PERCENTAGES = ((30, 25, 25, 20), (30, 30, 20, 20), (35, 25, 20, 20), (35, 30, 20, 15))


@dataclass(frozen=True)
class Setting:
    """The part of a brief that is drawn. Its limits are then calculated."""

    purpose: str
    mean: float
    sd: float
    cut: float
    shares: dict[str, float]
    length: int
    budget: int
    #: The randomesque size for which the limits are set.
    among: int


class Flaw(NamedTuple):
    """A planted flaw. It concerns the difficulties from `low` to `high` in one area."""

    kind: str
    area: str
    low: float
    high: float
    words: str


def draw_setting(stream: Stream) -> Setting:
    purpose = stream.one_of(_PURPOSES)
    mean = stream.one_of((-0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8))
    sd = stream.one_of((0.9, 1.0, 1.1))
    cut = round(mean + purpose.side * sd * stream.one_of((0.8, 0.9, 1.0, 1.1, 1.2)), 1) + 0.0
    percentages = stream.shuffled(stream.one_of(_PERCENTAGES))
    return Setting(
        purpose.words,
        mean,
        sd,
        cut,
        shares={area: x / 100 for area, x in zip(purpose.areas, percentages, strict=True)},
        length=stream.one_of((16, 18, 20, 22)),
        budget=stream.one_of((16, 18, 20, 22, 24)),
        among=stream.one_of((3, 4, 5, 6)),
    )


def draw_items(stream: Stream, setting: Setting) -> tuple[pd.DataFrame, list[Flaw]]:
    """Two areas get a flaw that new items can repair. A third may get items that nobody needs."""
    areas = {area: _sound_area(stream, setting, area) for area in setting.shares}
    first, second, *others = stream.shuffled(list(areas))
    side = 1 if setting.cut > setting.mean else -1
    at_the_cut = stream.one_of((_gap, _weak, _off_target))
    elsewhere = stream.one_of([x for x in (_gap, _weak, _off_target, _thin) if x != at_the_cut])
    away = setting.mean - side * stream.one_of((0.5, 0.7, 0.9))
    flaws = []
    for plant, area, centre in ((at_the_cut, first, setting.cut), (elsewhere, second, away)):
        areas[area], flaw = plant(stream, setting, areas[area], centre)
        flaws.append(flaw)
    if stream.one_of((True, True, False)):
        area = others[0]
        areas[area], flaw = _surplus(stream, setting, areas[area])
        flaws.append(flaw)
    items = pd.concat(areas.values(), ignore_index=True).round(2)
    items = items.iloc[stream.shuffled(range(len(items)))]  # so that an id gives nothing away
    in_turn = {area: place for place, area in enumerate(areas)}
    items = items.sort_values("content", key=lambda x: x.map(in_turn), kind="stable")
    return items.reset_index(drop=True), flaws


def _items(stream: Stream, area: str, b: Floats) -> pd.DataFrame:
    return pd.DataFrame({"content": area, "a": 1.1 + 0.4 * stream.spread(len(b)), "b": b})


def _sound_area(stream: Stream, setting: Setting, area: str) -> pd.DataFrame:
    size = stream.one_of(range(55, 71))
    return _items(stream, area, setting.mean + 1.25 * setting.sd * ndtri(stream.spread(size)))


def _around(stream: Stream, centre: float) -> tuple[float, float]:
    half = stream.one_of((1.1, 1.2, 1.3, 1.4))
    return round(centre - half, 1) + 0.0, round(centre + half, 1) + 0.0


def _gap(
    stream: Stream, _setting: Setting, items: pd.DataFrame, centre: float
) -> tuple[pd.DataFrame, Flaw]:
    area, (low, high) = items["content"].iloc[0], _around(stream, centre)
    words = f"A gap: {area} has no items with b between {low:g} and {high:g}."
    return items[~items["b"].between(low, high)], Flaw("gap", area, low, high, words)


def _weak(
    stream: Stream, _setting: Setting, items: pd.DataFrame, centre: float
) -> tuple[pd.DataFrame, Flaw]:
    area, (low, high) = items["content"].iloc[0], _around(stream, centre)
    inside = items["b"].between(low, high)
    # A minority, or the area's median item, which new items resemble, would be weak too.
    weak = items[inside].head(int(0.7 * (~inside).sum()))
    weak = weak.assign(a=0.3 + 0.2 * stream.spread(len(weak)))
    words = (
        f"Weak items: all {len(weak)} {area} items with b between {low:g} and {high:g} have a "
        "discrimination of 0.5 or less."
    )
    return pd.concat([items[~inside], weak]), Flaw("weak items", area, low, high, words)


def _off_target(
    stream: Stream, setting: Setting, items: pd.DataFrame, centre: float
) -> tuple[pd.DataFrame, Flaw]:
    area, (low, high) = items["content"].iloc[0], _around(stream, centre)
    depth = 0.9 * np.abs(ndtri(stream.spread(len(items))))
    if centre > setting.mean:
        b, words = low - depth, f"Off target: {area} is too easy, with no b above {low:g}."
    else:
        b, words = high + depth, f"Off target: {area} is too hard, with no b below {high:g}."
    return items.assign(b=b), Flaw("off target", area, low, high, words)


def _thin(
    stream: Stream, setting: Setting, items: pd.DataFrame, _centre: float
) -> tuple[pd.DataFrame, Flaw]:
    area = items["content"].iloc[0]
    size = int(setting.shares[area] * setting.length) + stream.one_of((3, 4, 5))
    b = setting.mean + 1.25 * setting.sd * ndtri(stream.spread(size))
    low, high = round(setting.mean - 1.5, 1), round(setting.mean + 1.5, 1)
    words = f"A thin area: {area} has only {size} items."
    return _items(stream, area, b), Flaw("thin area", area, low, high, words)


def _surplus(stream: Stream, setting: Setting, items: pd.DataFrame) -> tuple[pd.DataFrame, Flaw]:
    area, size = items["content"].iloc[0], stream.one_of(range(25, 46))
    centre = setting.mean + stream.one_of((-1, 1)) * (3 * setting.sd + 0.6)
    low, high = round(centre - 0.4, 1), round(centre + 0.4, 1)
    extra = _items(stream, area, low + (high - low) * stream.spread(size))
    words = (
        f"A surplus: {area} has {size} extra items with b between {low:g} and {high:g}, where "
        "almost nobody needs them."
    )
    return pd.concat([items, extra]), Flaw("surplus", area, low, high, words)
