"""Where a pool fails: an area, a stretch of ability, and the examinees there."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from catlab.audit.fixed_items import free_steps
from catlab.audit.standards import at_target
from catlab.audit.targets import wanted_or_given
from catlab.audit.trial import Trial
from catlab.audit.typical import new_items, typical_items

_BAND = 0.25  # of ability, in the population's SDs
_WEAK_BAND = 0.2  # the share of a band that must be badly served, so that bad luck is no spot


def service(trial: Trial) -> pd.DataFrame:
    """A row per step: `area`, `examinee`, `ipui`, and the item as seen from where it was wanted.

    `efficiency` is its information there over its own peak, and `over_usual` over the peak of an
    item of the usual quality: above 1 it was a steep item off its peak, which is no fault. `lean`
    is the efficiency lost, negative if the item was too hard. A fixed opening is left out, since it
    says nothing about the pool.
    """
    run, items, steps = trial.run, trial.run.item_positions, trial.run.steps
    usual = pd.Series(run.pool.peak_information).groupby(trial.groups, sort=False).median()
    typical = typical_items(run.pool, trial.groups)
    new = new_items(typical, usual.index.tolist(), np.zeros(len(usual)), run.pool.D)
    usual = usual.clip(upper=new.peak_information)  # no more than a new item could tell
    codes = usual.index.get_indexer(pd.Index(trial.groups))[items]
    information, efficiency = at_target(run)
    return steps[["examinee", "ipui"]].assign(
        area=pd.Categorical.from_codes(codes, usual.index),
        efficiency=efficiency,
        over_usual=information / usual.to_numpy()[codes],
        lean=(1 - efficiency) * np.sign(wanted_or_given(run) - run.pool.peak[items]),
    )[free_steps(run)]


def badly_served(steps: pd.DataFrame, floor: float, by: list[str]) -> pd.DataFrame:
    """The means of `service` in each group, and whether they are `bad`."""
    names = ["ipui", "efficiency", "over_usual", "lean"]
    means = steps.groupby(by, observed=True)[names].mean().reset_index()
    off_target = means[["ipui", "efficiency"]].max(axis=1) < floor
    return means.assign(bad=off_target & (means["over_usual"] < 1))


def weak_spots(steps: pd.DataFrame, theta: pd.Series, floor: float, unit: float) -> pd.DataFrame:
    """A row per spot, by the `share` of all examinees that it affects."""
    served = badly_served(steps, floor, ["area", "examinee"])
    served["theta"] = theta.to_numpy()[served["examinee"]]
    served["band"] = np.floor(served["theta"] / (_BAND * max(theta.std(), 0.4 * unit)))
    bands = served.groupby(["area", "band"], observed=True)
    weak, band = bands["bad"].mean().to_numpy() >= _WEAK_BAND, bands.ngroup().to_numpy()
    # Weak bands with no other band between them get one number.
    affected = served.assign(stretch=(~weak).cumsum()[band])[weak[band] & served["bad"]]
    spots = []
    for (area, _), stretch in affected.groupby(["area", "stretch"], observed=True):
        for need, part in _needs(stretch):
            low, high = np.quantile(part["theta"], [0.05, 0.95])
            spots.append((area, need, low, high, len(part) / len(theta), part["ipui"].mean()))
    table = pd.DataFrame(spots, columns=["area", "needs", "low", "high", "share", "ipui"])
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _needs(stretch: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    easy, theta = stretch["lean"].to_numpy() > 0, stretch["theta"].to_numpy()
    if not 0.1 < easy.mean() < 0.9:
        yield "harder" if easy.mean() > 0.5 else "easier", stretch
    elif np.median(theta[easy]) < np.median(theta[~easy]):
        yield "more", stretch  # a hole: its lower side is served from below, its upper from above
    else:  # the items are bunched, and the stretch reaches past them on both sides
        yield from (("harder", stretch[easy]), ("easier", stretch[~easy]))
