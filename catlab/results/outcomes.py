"""The measures by which a run is judged, and their Monte Carlo errors."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab._support.randomness import group_of

MEASURES = (
    "bias", "bias_sd", "se", "se_sd", "mse", "mse_sd", "fidelity", "reliability",
    "ipui", "ipui_sd", "ipui_median", "length", "length_sd", "at_bound",
    "exposure", "exposure_sd", "exposure_max", "share_above_020", "share_below_005",
    "share_unused", "overlap", "rmse", "coverage",
)  # fmt: skip


#: Shares of examinees, where there is one cut score. "fail_wrong" failed, and should not have.
DECISIONS = ("accuracy", "pass_correct", "pass_wrong", "fail_correct", "fail_wrong")


Cuts = tuple[float, ...]


def level(estimate: Floats, cuts: Cuts) -> Ints:
    """The number of cuts passed. An estimate must be above a cut to pass it."""
    return np.searchsorted(cuts, estimate, side="left")


def true_level(theta: Floats, cuts: Cuts) -> Ints:
    return np.searchsorted(cuts, theta, side="right")


def decisions(theta: Floats, estimate: Floats, cuts: Cuts) -> dict[str, Floats]:
    """1 or 0 for each examinee and kind of decision; NaN where the true ability is unknown."""
    if not cuts:
        return {}
    given, due = level(estimate, cuts), true_level(theta, cuts)
    if len(cuts) == 1:
        passed, able = given > 0, due > 0
        kinds = (passed == able, passed & able, passed & ~able, ~passed & ~able, ~passed & able)
        marks = dict(zip(DECISIONS, kinds, strict=True))
    else:
        marks = {
            "accuracy": given == due,
            "level_too_high": given > due,
            "level_too_low": given < due,
        }
        marks |= {f"accuracy_cut_{n}": (given >= n) == (due >= n) for n in range(1, len(cuts) + 1)}
    return {name: np.where(np.isnan(theta + estimate), np.nan, x) for name, x in marks.items()}


def covered(error: Any, se: Any) -> Floats:
    """1 if the 95% interval holds the true ability, or else 0; NaN where that is unknown."""
    return np.where(np.isnan(error), np.nan, np.abs(error) <= ndtri(0.975) * se)


def per_examinee(people: pd.DataFrame, cuts: Cuts) -> pd.DataFrame:
    """Each examinee's share in the measures that are means."""
    own = {x: people[x].to_numpy() for x in ("theta", "estimate", "se", "ipui", "length")}
    theta, estimate = own.pop("theta"), own.pop("estimate")
    means = {"bias": estimate - theta, "mse": (estimate - theta) ** 2} | own
    if cuts:
        means["accuracy"] = decisions(theta, estimate, cuts)["accuracy"]
    return pd.DataFrame(means, people.index)


def by_ability(people: pd.DataFrame, cuts: Cuts, key: pd.Series) -> pd.DataFrame:
    """A row for each group of examinees with the same `key`."""
    values = per_examinee(people, cuts)
    groups = values.groupby(key, observed=True)
    table = groups.mean().join(groups.sem().add_suffix("_mc_error"))
    table.insert(0, "examinees", groups.size())
    for percent in (5, 10, 25, 50, 75, 90, 95):
        table[f"ipui_p{percent:02}"] = groups["ipui"].quantile(percent / 100)
    if key.name == "group":  # among equal abilities there is nothing to correlate
        pairs = people.groupby(key, observed=True)[["theta", "estimate"]].corr()
        table["fidelity"] = pairs["estimate"].xs("theta", level=1)
    return table


def ability_groups(theta: pd.Series, edges: Sequence[float] | None) -> pd.Series:
    """Each examinee's group: their true ability itself, or a label such as "−1 to 0"."""
    if theta.isna().any():
        raise ValueError("The true abilities are unknown. Pass theta along with the responses.")
    if edges is None:
        if theta.nunique() > max(len(theta) / 2, 1):
            raise ValueError("Few abilities repeat. Group them, with edges=[-2, -1, 0, 1, 2] say.")
        return theta
    cuts = validate.rising("edges", edges)
    names = [f"{edge:zg}".replace("-", "−") for edge in cuts]
    labels = [f"below {names[0]}", *map(" to ".join, pairwise(names)), f"{names[-1]} and up"]
    return pd.cut(theta, [-np.inf, *cuts, np.inf], labels=labels, right=False).rename("group")


def summarize(
    theta: Floats,
    examinees: dict[str, np.ndarray],
    uses_by_group: Ints,
    shrinks: bool,
    cuts: Cuts,
    with_errors: bool,
) -> pd.DataFrame:
    """Means have the error SD / √n. Other errors come from leaving out a group at a time."""
    tested = np.flatnonzero(examinees["length"])
    people = {name: column[tested] for name, column in (examinees | {"theta": theta}).items()}
    uses, groups = uses_by_group.sum(axis=0), group_of(tested)
    table = pd.DataFrame(np.nan, pd.Index(MEASURES, name="measure"), ["value", "mc_error"])
    if not tested.size:
        return table
    # What is undefined, such as a correlation among equal abilities, comes out as NaN.
    with np.errstate(all="ignore"):
        values = _measures(people, uses, shrinks)
        table["value"] = pd.Series(values)
        if with_errors and len(np.unique(groups)) > 1:
            replicates = pd.DataFrame(
                _measures(
                    {name: column[groups != group] for name, column in people.items()},
                    uses - uses_by_group[group],
                    shrinks,
                )
                for group in np.unique(groups)
            )
            errors = replicates.std(ddof=0, skipna=False) * np.sqrt(len(replicates) - 1)
            for mean in ("bias", "se", "mse", "ipui", "length"):
                errors[mean] = values[f"{mean}_sd"] / np.sqrt(len(tested))
            errors["rmse"] = errors["mse"] / (2 * values["rmse"])
            errors["coverage"] = values["coverage_sd"] / np.sqrt(len(tested))
            table["mc_error"] = errors
    for name, column in decisions(people["theta"], people["estimate"], cuts).items():
        table.loc[name] = [column.mean(), pd.Series(column).sem()]
    return table


def _measures(people: dict[str, np.ndarray], uses: Ints, shrinks: bool) -> dict[str, Any]:
    examinees = len(people["length"])
    theta, estimate, se = people["theta"], people["estimate"], people["se"]
    error, exposure = estimate - theta, uses / examinees
    averaged = {"bias": error, "se": se, "mse": error * error, "exposure": exposure}
    averaged["coverage"] = covered(error, se)
    measures = {}
    for name, values in (averaged | {name: people[name] for name in ("ipui", "length")}).items():
        measures[name], measures[f"{name}_sd"] = values.mean(), np.sqrt(_covariance(values, values))
    # At a bound the SE says that the likelihood is flat there, not how far off the estimate is.
    inside = se[~people["at_bound"]]
    spread, noise = (
        _covariance(estimate, estimate),
        np.sum(inside * inside) / np.float64(len(inside)),
    )
    varied = np.ptp(theta) > 0 and np.ptp(estimate) > 0
    correlation = _covariance(theta, estimate) / np.sqrt(_covariance(theta, theta) * spread)
    reliability = spread / (spread + noise) if shrinks else 1 - noise / spread
    return measures | {
        "fidelity": correlation if varied else np.nan,
        "reliability": reliability if np.ptp(estimate) > 0 else np.nan,
        "rmse": np.sqrt(measures["mse"]),
        "ipui_median": np.median(people["ipui"]),
        "at_bound": people["at_bound"].mean(),
        "exposure_max": exposure.max(),
        "share_above_020": np.mean(exposure > 0.20),
        "share_below_005": np.mean(exposure < 0.05),
        "share_unused": np.mean(uses == 0),
        # The items that two examinees share, over all pairs, as a share of the mean length.
        "overlap": np.sum(uses * (uses - 1.0)) / ((examinees - 1.0) * uses.sum()),
    }


def _covariance(x: np.ndarray, y: np.ndarray) -> np.float64:
    return np.sum((x - x.mean()) * (y - y.mean())) / np.float64(len(x) - 1)
