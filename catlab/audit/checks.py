"""What a pool must achieve to do its job, each with its limit."""

import numpy as np
import pandas as pd

from catlab.audit.evidence import Evidence
from catlab.audit.parameter_error import WITH_ERROR, ParameterEffect
from catlab.audit.standards import CLEAR, noise_factor

_LEAST_COVERAGE = 0.85
# Steep items are rightly given off their peak, which puts some examinees of any such pool under
# the IPUI threshold. More than this cannot be waved away.
_MOST_UNDER_FLOOR = 0.25
#: A check that is made again with parameter error has this after its name.
ERRING = "_with_error"
_TWICE = ("coverage", "reliability", "reliability_near_cut")
AT_LEAST = (*_TWICE, *(name + ERRING for name in _TWICE))


def checks(found: Evidence, effect: ParameterEffect | None) -> pd.DataFrame:
    """Each check: `value`, `mc_error`, `limit`, whether it is `met`, and if by a `close` call."""

    def share(value: float) -> list[float]:
        return [value, np.sqrt(value * (1 - value) / len(found.run)) * noise_factor(found.run)]

    def measure(name: str) -> list[float]:
        return found.measures.loc[[name]].to_numpy()[0].tolist()

    tolerance, reliability = found.standards.tolerance, found.standards.reliability
    rows = {"coverage": [*measure("coverage"), _LEAST_COVERAGE]}
    rows["ran_out"] = [*measure("ran_out"), tolerance]
    if "missed_se" in found.measures.index:
        rows["missed_se"] = [*measure("missed_se"), tolerance]
    name, value, error = found.reliability
    rows[name] = [value, error, reliability]
    rows["weak_spot"] = [*share(max([0, *found.weak_spots["share"]])), tolerance]
    rows["badly_served"] = [*share(found.badly_served), tolerance]
    rows["under_floor"] = [*measure("under_floor"), max(tolerance, _MOST_UNDER_FLOOR)]
    if found.set_use and found.ignores_sets:
        rows["ignores_sets"] = [found.set_use.ignored, 0, 0]
    if effect is not None:
        erring = effect.table.T[WITH_ERROR]
        for again in ("coverage", name):
            rows[again + ERRING] = [erring[again], erring[f"{again}_mc_error"], rows[again][2]]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["value", "mc_error", "limit"])
    room = (table["limit"] - table["value"]) * np.where(table.index.isin(AT_LEAST), -1, 1)
    close = room.abs() < CLEAR * table["mc_error"]
    return table.assign(met=room >= 0, close=close).rename_axis("check")
