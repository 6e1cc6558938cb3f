"""The order in which a pool's items would be missed least."""

import heapq

import numpy as np
import pandas as pd

from catlab._support.arrays import Ints
from catlab.audit.requests import Requests
from catlab.audit.trial import Trial
from catlab.design.design import Design
from catlab.items.pool import ItemPool


def named_places(pool: ItemPool, design: Design) -> Ints:
    """The items without which the design could not be run as it is written."""
    fixed = design.select.preassembled
    named = design.content_rule.named_items, fixed.items if fixed else []
    return np.union1d(*map(pool.positions, named))


def least_missed_first(trial: Trial) -> Ints:
    """Items in the order to drop them, leaving each area enough for the longest test.

    An item's cost is the information lost when its steps go to the best other open item. A drop
    makes its neighbours dearer, so a cost is worked out again before it is trusted.
    """
    pool, requests, groups = trial.run.pool, Requests.of(trial), trial.groups
    supply = trial.supply()
    longest = trial.asked.stop.max_items or int(trial.run.examinees["length"].max())
    needed = supply["needed"].clip(lower=trial.per_area(longest)).clip(lower=1)
    to_spare = (supply["items"] - needed).to_dict()
    order: list[int] = []
    named = named_places(pool, trial.asked)

    def drop(item: int) -> bool:
        if item in named or to_spare[groups[item]] < 1:
            return False
        to_spare[groups[item]] -= 1
        order.append(item)
        return True

    used, column = np.unique(requests.item, return_inverse=True)
    unused = np.setdiff1d(np.arange(len(pool)), used)
    told = pool.information(np.quantile(trial.run.examinees["theta"], np.linspace(0, 1, 21)))
    for item in unused[np.argsort(told.max(axis=0)[unused], kind="stable")]:
        drop(int(item))

    table = pool.model.information(requests.grid[:, None], used).astype(np.float32)
    had = np.zeros((requests.examinee[-1] + 1, len(used)), dtype=bool)
    had[requests.examinee, column] = True
    steps = [np.array(own) for own in pd.Series(column).groupby(column).indices.values()]
    peers = {area: np.flatnonzero(groups[used] == area) for area in supply.index}

    def replace(place: int) -> tuple[float, Ints]:
        own, others = steps[place], peers[groups[used[place]]]
        merit = table[requests.wanted[own]][:, others] * ~had[requests.examinee[own]][:, others]
        present = table[requests.wanted[own], place]
        # Even a perfect stand-in has a small price: it is then spent, and missed at a later step.
        lost = np.maximum(present - merit.max(axis=1), 0) + 0.005 * present
        return float(lost @ requests.se[own] ** 2), others[merit.argmax(axis=1)]

    queue = sorted((replace(place)[0], place) for place in range(len(used)))
    while queue:
        place = heapq.heappop(queue)[1]
        cost, heirs = replace(place)
        if queue and cost > 1.2 * queue[0][0]:
            heapq.heappush(queue, (cost, place))
        elif drop(int(used[place])):
            area = groups[used[place]]
            peers[area] = peers[area][peers[area] != place]
            had[requests.examinee[steps[place]], heirs] = True
            for heir in np.unique(heirs[heirs != place]):
                steps[heir] = np.r_[steps[heir], steps[place][heirs == heir]]
    return np.array(order, dtype=int)
