"""The measures by which a run is judged, and their Monte Carlo errors."""

from typing import Any

import numpy as np
import pandas as pd

from catlab.arrays import Floats, Ints
from catlab.records import Records, group_of

MEASURES = (
    "bias", "bias_sd", "se", "se_sd", "mse", "mse_sd", "fidelity", "reliability",
    "ipui", "ipui_sd", "ipui_median", "length", "length_sd", "at_bound",
    "exposure", "exposure_sd", "exposure_max", "share_above_020", "share_below_005",
    "share_unused", "overlap",
)  # fmt: skip


def summarize(theta: Floats, records: Records, shrinks: bool) -> pd.DataFrame:
    """Means have the error SD / √n. Other errors come from leaving out a group at a time."""
    tested = np.flatnonzero(records.examinees["length"])
    people = {
        name: records.examinees[name][tested] for name in ("estimate", "se", "ipui", "length")
    }
    people |= {"theta": theta[tested], "at_bound": records.examinees["at_bound"][tested]}
    uses, groups = records.uses.sum(axis=0), group_of(tested)
    table = pd.DataFrame(np.nan, pd.Index(MEASURES, name="measure"), ["value", "mc_error"])
    if not tested.size:
        return table
    # What is undefined, such as a correlation among equal abilities, comes out as NaN.
    with np.errstate(all="ignore"):
        values = _measures(people, uses, len(theta), shrinks)
        table["value"] = pd.Series(values)
        if len(np.unique(groups)) > 1:
            everyone = np.bincount(group_of(np.arange(len(theta))))
            replicates = pd.DataFrame(
                _measures(
                    {name: column[groups != group] for name, column in people.items()},
                    uses - records.uses[group],
                    len(theta) - everyone[group],
                    shrinks,
                )
                for group in np.unique(groups)
            )
            errors = replicates.std(ddof=0, skipna=False) * np.sqrt(len(replicates) - 1)
            for mean in ("bias", "se", "mse", "ipui", "length"):
                errors[mean] = values[f"{mean}_sd"] / np.sqrt(len(tested))
            table["mc_error"] = errors
    return table


def _measures(
    people: dict[str, np.ndarray], uses: Ints, examinees: int, shrinks: bool
) -> dict[str, Any]:
    theta, estimate, se = people["theta"], people["estimate"], people["se"]
    error, exposure = estimate - theta, uses / examinees
    averaged = {"bias": error, "se": se, "mse": error * error, "exposure": exposure}
    measures = {}
    for name, values in (averaged | {name: people[name] for name in ("ipui", "length")}).items():
        measures[name], measures[f"{name}_sd"] = values.mean(), np.sqrt(_covariance(values, values))
    spread, noise = _covariance(estimate, estimate), np.mean(se * se)
    varied = np.ptp(theta) > 0 and np.ptp(estimate) > 0
    correlation = _covariance(theta, estimate) / np.sqrt(_covariance(theta, theta) * spread)
    reliability = spread / (spread + noise) if shrinks else 1 - noise / spread
    return measures | {
        "fidelity": correlation if varied else np.nan,
        "reliability": reliability if np.ptp(estimate) > 0 else np.nan,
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
