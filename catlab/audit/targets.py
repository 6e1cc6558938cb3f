"""Where a selection rule wanted its items, found by offering it items of every difficulty."""

import weakref
from collections.abc import Callable

import numpy as np
import pandas as pd

from catlab._fast import Block, Curves
from catlab._support import machine
from catlab._support.arrays import Floats, Ints
from catlab.audit.fixed_items import free_steps, subject
from catlab.design.selection import merits_by
from catlab.engine.loop import on_scale
from catlab.items.pool import ItemPool
from catlab.results.run import Run

_STEP, _MOST_PROBES = 0.5, 160  # logits between probes; a parabola reads between them
_TWINS = 6  # every so many probes have a twin, which shows whether merits are mere chance
_AT_ONCE, _ESTIMATES_AT_ONCE = 1500, 4000
_FOUND: weakref.WeakKeyDictionary[Run, Floats] = weakref.WeakKeyDictionary()


def wanted_at(run: Run) -> Floats:
    """Where the rule's favourite item would have peaked at each step; NaN if it had none.

    Only merits are asked for, so a rule gets one answer however it is written.
    """
    if run not in _FOUND:
        with machine.tuned():
            _FOUND[run] = np.where(free_steps(run), _asked(run), np.nan)
    return _FOUND[run]


def wanted_or_given(run: Run) -> Floats:
    """The same; but a rule with no favourite is content with the item that it got."""
    wanted = wanted_at(run)
    return np.where(np.isnan(wanted), run.pool.peak[run.item_positions], wanted)


def _asked(run: Run) -> Floats:
    fixed = run.design.select.preassembled
    if fixed and not (fixed.then_free and subject(run.design) == "pool"):
        return run.steps["estimate_before"].to_numpy()  # it wants only the items that it names
    try:
        return _among_probes(run)
    except (ValueError, LookupError):  # a user's rule that fits one pool only
        return _among_own_items(run)


def _among_probes(run: Run) -> Floats:
    fixed = run.design.select.preassembled
    used = np.union1d(run.item_positions, run.pool.positions(fixed.items if fixed else []))
    item = np.searchsorted(used, run.item_positions)
    b = _difficulties(run.pool, run.steps["estimate_before"].to_numpy())
    pool = _with_probes(run.pool.subset(run.pool.ids[used]), np.r_[b, b[::_TWINS]], run.pool)
    offer = np.arange(len(used), len(pool))
    peaks = pool.peak[offer[: len(b)]]
    if curves := _steady_curves(run, pool, offer):
        estimates, place = np.unique(run.steps["estimate_before"], return_inverse=True)
        if not np.isnan(_favourite(curves.at(estimates[[0, -1], None], offer), peaks)).any():
            parts = np.array_split(estimates, len(estimates) // _ESTIMATES_AT_ONCE + 1)
            found = [_nearby(curves, part, offer[: len(b)], peaks) for part in parts]
            return np.concatenate(found)[place]
    return _at_each_step(run, pool, item, offer, lambda merit: _favourite(merit, peaks))


def _steady_curves(run: Run, pool: ItemPool, offer: Ints) -> Curves | None:
    """The rule's merits, if they depend on the estimate alone, from the first item to the last."""
    batch = Block(pool, np.arange(1), 0, {}, run.design.stop.max_items)
    batch.given = run.examinees["length"].max() - 1
    curves = on_scale(run.design, run.pool)[1].curves(batch, offer)
    return curves if curves and curves.stage == 0 else None


def _nearby(curves: Curves, estimates: Floats, probes: Ints, peaks: Floats) -> Floats:
    """The favourites at rising estimates, which lie between those at the first and the last."""
    ends = curves.at(estimates[[0, -1], None], probes).argmax(axis=1).clip(1, len(probes) - 2)
    near = slice(ends.min() - 1, ends.max() + 2)
    return _highest(curves.at(estimates, probes[near, None]).T, peaks[near])


def _among_own_items(run: Run) -> Floats:
    """One point inside the pool, if that is everyone's favourite; or else the estimate."""
    peak, offer = run.pool.peak, np.arange(len(run.pool))
    best = _at_each_step(run, run.pool, run.item_positions, offer, lambda x: peak[x.argmax(axis=1)])
    fixed = np.ptp(best) == 0 and peak.min() < best[0] < peak.max()
    return best if fixed else run.steps["estimate_before"].to_numpy()


def _at_each_step(
    run: Run, pool: ItemPool, item: Ints, offer: Ints, read: Callable[[Floats], Floats]
) -> Floats:
    """Follow the run's tests, with their items at the places `item`, and `read` the merits."""
    steps, length = run.steps, run.examinees["length"].to_numpy()
    before, se = steps["estimate_before"].to_numpy(), steps["se"].to_numpy()
    scores = run.pool.rekeyed(steps["response"].to_numpy(), run.item_positions)
    rule = on_scale(run.design, run.pool)[1]
    first, wanted, cache = length.cumsum() - length, np.empty(len(steps)), dict[object, object]()
    for examinees in np.array_split(np.arange(len(run)), len(run) // _AT_ONCE + 1):
        batch = Block(pool, examinees, run.seed or 0, cache, run.design.stop.max_items)
        batch.begin(before[first[examinees].clip(max=len(before) - 1)])
        for position in range(length[examinees].max()):
            batch.drop(length[batch.examinee] <= position)
            step = first[batch.examinee] + position
            batch.update(before[step], se[step - 1] if position else np.inf)
            wanted[step] = read(merits_by(rule, batch, offer))
            batch.record(item[step], scores[step])
    return wanted


def _difficulties(pool: ItemPool, estimates: Floats) -> Floats:
    places = np.r_[np.quantile(estimates, [0.0005, 0.9995]), np.quantile(pool.b, [0.05, 0.95])]
    low, high = places.min() - 3 * pool.logit, places.max() + 3 * pool.logit
    return np.linspace(low, high, min(int((high - low) / (_STEP * pool.logit)), _MOST_PROBES) + 2)


def _with_probes(used: ItemPool, b: Floats, pool: ItemPool) -> ItemPool:
    """Probes are right-or-wrong items, with one peak each, and otherwise like the pool's."""

    def commonest(values: np.ndarray) -> list[object]:
        return [pd.Series(values).mode(dropna=False)[0]] * len(b)

    probes = ItemPool(
        b,
        D=pool.D,
        a=np.median(pool.a),
        c=np.median(pool.c),
        d=np.median(pool.d),
        content=None if pool.content is None else commonest(pool.content),
        attributes={name: commonest(values) for name, values in pool.attributes.items()},
    )
    return used.extend(probes)


def _favourite(merit: Floats, peaks: Floats) -> Floats:
    """For each row of merits, of the probes and then their twins, the place of the highest."""
    merit, twins = merit[:, : len(peaks)], merit[:, len(peaks) :]
    with np.errstate(all="ignore"):  # merits may be equal, or −inf
        span = merit.max(axis=1) - merit.min(axis=1)
        noise = np.nan_to_num(np.abs(merit[:, ::_TWINS] - twins).mean(axis=1) / span)
    return np.where((span > 0) & (noise.mean() < 0.2), _highest(merit, peaks), np.nan)


def _highest(merit: Floats, peaks: Floats) -> Floats:
    """For each row, the top of a parabola through the best probe and its neighbours."""
    best = merit.argmax(axis=1)
    middle = best.clip(1, len(peaks) - 2)
    left, centre, right = (merit[np.arange(len(merit)), middle + side] for side in (-1, 0, 1))
    with np.errstate(all="ignore"):
        shift = np.nan_to_num((left - right) / (2 * (left + right - 2 * centre))).clip(-0.5, 0.5)
    return peaks[best] + shift * (best == middle) * (peaks[1] - peaks[0])
