"""A calibration's estimates as a table, and as a pool."""

from __future__ import annotations

import numpy as np
import pandas as pd

from catlab._support.arrays import Floats
from catlab.calibration.curves import Curves
from catlab.calibration.job import Job
from catlab.calibration.standard_errors import Errors
from catlab.items.polytomous import FAMILIES
from catlab.items.pool import ItemPool
from catlab.items.standard_errors import is_error_name

#: Where new items stand in a fixed pool that has content areas.
NO_AREA = "New items"


def item_table(job: Job, errors: Errors | None) -> pd.DataFrame:
    """A row for each column of the answers."""
    estimates, size = job.solution.estimates, len(job.models)
    steps = max((x.top for x in estimates.groups if x.family in FAMILIES), default=0)
    names = ["a", "b", "c", *(f"b{k}" for k in range(1, steps + 1))]
    columns = {name: np.full(size, np.nan) for name in [*names, *(f"se_{x}" for x in names)]}
    models = np.array(job.models, dtype=object)
    for number, group in enumerate(estimates.groups):
        found = _parameters(group, estimates.mean, estimates.sd, job.D)
        if errors and group.role != "fixed":
            found |= _errors(group, errors.items[number], estimates.sd, job.D)
        for name, values in found.items():
            columns[name][group.items] = values
    models[job.places >= 0] = "fixed"
    in_pool = np.ones(size, bool)
    in_pool[[problem.column for problem in job.problems if problem.left_out]] = False
    first = {"item": job.sheets.items, "model": models, "answers": job.counts.sum(axis=1)}
    table = pd.DataFrame(first | columns | {"in_pool": in_pool})
    table.attrs["D"] = job.D
    return table


def _parameters(group: Curves, mean: float, sd: float, D: float) -> dict[str, Floats]:
    thresholds = mean + sd * group.thresholds
    a = np.ones(len(group.items)) if group.role == "rasch" else group.slope / (D * sd)
    found = {"a": a, "b": thresholds.mean(axis=1), "c": group.c}
    if group.family in FAMILIES:
        found |= {f"b{k}": own for k, own in enumerate(thresholds.T, 1)}
    return found


def _errors(group: Curves, errors: Floats, sd: float, D: float) -> dict[str, Floats]:
    found = {"se_b": sd * errors[:, -1]}
    if group.role == "free":
        found["se_a"] = errors[:, 0] / (D * sd)
    if group.family == "3PL":
        found["se_c"] = errors[:, 2]
    if group.family in FAMILIES:
        found |= {f"se_b{k}": sd * errors[:, k] for k in range(1, group.top + 1)}
    return found


def pool_of(job: Job, table: pd.DataFrame) -> ItemPool | None:
    """The usable items in the order of the answers, and then the rest of the fixed pool."""
    fixed, new = job.fixed, _new_items(job, table)
    if fixed is None or new is None:
        return new if fixed is None else fixed
    if fixed.content is not None:
        new = new.replace(content=NO_AREA)
    # `extend` gives new numbers to the ids 0, 1, 2, ...; as text they stay.
    joined = fixed.extend(new.replace(ids=new.ids.map(str))).replace(ids=[*fixed.ids, *new.ids])
    places = job.places[table["in_pool"].to_numpy()]
    places[places < 0] = np.arange(len(fixed), len(joined))
    return joined.subset(joined.ids[[*places, *np.setdiff1d(np.arange(len(fixed)), places)]])


def _new_items(job: Job, table: pd.DataFrame) -> ItemPool | None:
    """The usable items that were not fixed."""
    new = (table["in_pool"] & (table["model"] != "fixed")).to_numpy()
    if not new.any():
        return None
    families = np.full(len(table), None)
    for group in (x for x in job.solution.estimates.groups if x.family in FAMILIES):
        families[group.items] = group.family
    own, keys = table[new], job.sheets.key
    return ItemPool(
        own["b"].to_numpy(),
        D=job.D,
        a=own["a"].to_numpy(),
        c=own["c"].to_numpy(),
        ids=job.sheets.items[new],
        thresholds=own.filter(regex=r"^b\d").to_numpy().tolist(),
        models=families[new],
        reverse_keyed=job.reversed[new],
        standard_errors={x: own[x].to_numpy() for x in own if is_error_name(x)},
        attributes={"key": [keys.get(item) for item in own["item"]]} if keys else None,
    )
