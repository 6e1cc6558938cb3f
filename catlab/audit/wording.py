"""An audit's results in plain sentences."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import pandas as pd

from catlab._support import pages
from catlab._support.text import listed
from catlab.audit.trial import ANY_AREA
from catlab.items.reporting_scale import ReportingScale

AS_EXACT = "These figures take the item parameters as exact."
_FOR_RATINGS = {"harder": "items for higher levels", "easier": "items for lower levels"}


class Findings(ABC):
    """A result that shows itself as its sentences."""

    @abstractmethod
    def findings(self) -> list[str]: ...

    def __repr__(self) -> str:
        return "\n".join(self.findings())

    def _repr_html_(self) -> str:
        return pages.paragraphs(self.findings())


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 or 0.995 <= share < 1 else f"{share:.0%}"


def place(area: str) -> str:
    return "The pool" if area == ANY_AREA else f"The area “{area}”"


def shortages(supply: pd.DataFrame, cap: float) -> list[str]:
    sentences = []
    for area, row in supply[supply["short_by"] > 0].iterrows():
        takes, needed = f"a test takes {row['per_test']:.3g}", f"{row['needed']:.0f}"
        if row["per_test"] / cap <= row["needed"] - 1:
            reason = f": a test may take {needed}"
        elif cap < 1:
            sum_ = f"{row['per_test']:.3g} / {cap:g} = {needed}"
            reason = f" for the exposure cap of {cap:g}: {takes}, so {sum_} are needed"
        else:
            reason = f": {takes}"
        sentences.append(
            f"{place(str(area))} has too few items{reason}, and it has {row['items']:.0f}."
        )
    return sentences


def weak_spot(spot: Any, ratings: bool, scale: ReportingScale, subject: str, sets: bool) -> str:
    lacks = _FOR_RATINGS.get(spot.needs) if ratings else None
    lacks = "items in a gap" if spot.needs == "more" else lacks or f"{spot.needs} items"
    lacks = f"sets with enough {lacks}" if sets else lacks
    who = place(spot.area) if subject == "pool" else f"The {subject}"
    span = " to ".join(dict.fromkeys(scale.text(end, 1) for end in (spot.low, spot.high)))
    return (
        f"{who} lacks {lacks}, which affects {percent(spot.share)} of examinees "
        f"(mostly {with_ability(span, scale)})."
    )


def signed(value: float, digits: int = 1) -> str:
    return f"{value:z.{digits}f}".replace("-", "−")


NAMES = {
    "ipui": "IPUI",
    "se": "the standard error",
    "se_near_cut": "the standard error near a cut score",
    "length": "the mean length",
    "accuracy": "the share of correct decisions",
    "missed_se": "the share of tests that miss the target standard error",
    "ran_out": "the share of tests that run out of items",
    "under_floor": "the share under the IPUI threshold",
}
#: What it means to fail each check.
FAULTS = {
    "coverage": "its scores cannot be trusted",
    "ran_out": "too many tests run out of items",
    "missed_se": "too many tests miss the target standard error",
    "reliability": "its scores are not reliable enough",
    "reliability_near_cut": "its scores are not reliable enough near the cut score",
    "coverage_with_error": "its item parameters are too uncertain",
    "reliability_with_error": "its item parameters are too uncertain",
    "reliability_near_cut_with_error": "its item parameters are too uncertain",
    "weak_spot": "it serves some examinees badly",
    "badly_served": "it serves some examinees badly",
    "under_floor": "too many examinees are under the IPUI threshold",
    "ignores_sets": "its tests take no account of the item sets",
}
# A smaller change than this is not worth a board's time.
_WORTH_A_WORD = {"length": 0.05, "missed_se": 0.01, "ran_out": 0.005, "under_floor": 0.01}


def number(name: str, value: float, scale: ReportingScale) -> str:
    """A measure, to the digits that the report's tables give."""
    if name.startswith("se"):
        return scale.text(value, 3)
    if name in ("ipui", "length"):
        return signed(value, 3 if name == "ipui" else 1)
    return f"{value:.1%}" if name == "accuracy" else percent(value)


def figure(name: str, outcome: pd.Series, scale: ReportingScale) -> str:
    """Such as "an IPUI of 0.912"."""
    value = number(name, outcome[name], scale)
    return {
        "ipui": f"an IPUI of {value}",
        "se": f"a standard error of {value}",
        "se_near_cut": f"a standard error of {value} near a cut score",
        "length": f"a mean length of {value} items",
        "accuracy": f"{value} correct decisions",
        "missed_se": f"{value} of tests missing the target standard error",
        "under_floor": f"{value} of examinees under the IPUI threshold",
    }[name]


def goes(name: str, before: pd.Series, after: pd.Series, scale: ReportingScale) -> str:
    start, end = (number(name, outcome[name], scale) for outcome in (before, after))
    verb = f"stays at {start}" if start == end else f"goes from {start} to {end}"
    return f"{NAMES[name]} {verb}{' items' if name == 'length' else ''}"


def change(before: pd.Series, after: pd.Series, scale: ReportingScale) -> str:
    """How two pools' outcomes differ, as the end of a sentence."""
    names = [
        x for x in NAMES if x in before and abs(before[x] - after[x]) >= _WORTH_A_WORD.get(x, 0)
    ]
    return listed([goes(name, before, after, scale) for name in names])


def failing(checks: Iterable[str]) -> str:
    return listed(list(dict.fromkeys(FAULTS[name] for name in checks)))


def with_ability(band: str, scale: ReportingScale) -> str:
    """For a band such as "below 0", "0 to 1" or "1 and up"."""
    name = "an ability" if scale.is_theta else f"a true {scale.name}"
    return f"with {name} {'' if band.startswith('below') else 'of '}{band}"
