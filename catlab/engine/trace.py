"""Tests that were already given, followed in their own order."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._fast import NO_ITEM, Batch, Offer
from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab.design.design import NO_START, Design
from catlab.design.estimation import EAP, Estimator
from catlab.design.optimum import Optimum, OwnPeak
from catlab.design.selection import Selection
from catlab.design.stopping import Reason, Stop
from catlab.engine.responses import NOT_GIVEN, response_codes
from catlab.engine.simulate import administer, require_prior, require_supply
from catlab.items.pool import A_POOL, ItemPool
from catlab.results.run import Run


def trace(
    pool: ItemPool,
    items: Iterable[Any],
    responses: Iterable[Any],
    estimate: Estimator = EAP(),
    *,
    start: float | Sequence[float] = NO_START,
    optimum: Optimum = OwnPeak(),
) -> Run:
    """The estimates and the IPUI of a test that was already given.

    Lesson 5 uses it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    items : list
        The ids of the items, in the order given. For several examinees, a list of such lists; their
        tests may differ in length.
    responses : list
        The answers to those items, in the same shape.
    estimate : Estimator
        The estimator that the test used.
    start : float or list of float
        The ability for which the first item was chosen: one for all, or one for each examinee.
    optimum : optimum
        What IPUI takes for a perfect item; see `Design`.

    Returns
    -------
    Run
        With the estimate and the IPUI of every step.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], ids=["x", "y", "z"], D=1.7)
    >>> cl.trace(pool, items=["y", "x"], responses=[1, 1]).steps["ipui"].round(2).tolist()
    [1.0, 0.24]
    """
    A_POOL("pool", pool)
    tests, answers = _as_tests(items), _as_tests(responses)
    if len(tests) != len(answers):
        raise ValueError(
            f"There are {len(tests)} lists of items and {len(answers)} of responses. "
            "Give one of each per examinee."
        )
    for row, (given, answered) in enumerate(zip(tests, answers, strict=True)):
        if len(given) != len(answered) or not given:
            raise ValueError(
                f"Row {row} has {len(given)} items and {len(answered)} responses. A test "
                "needs at least one item, and a response to each."
            )
    log = pd.DataFrame(
        {
            "person": np.arange(len(tests)).repeat(list(map(len, tests))),
            "item": pd.Series([item for test in tests for item in test], dtype=object),
            "response": [answer for test in answers for answer in test],
        }
    )
    return trace_log(pool, log, estimate, start=start, optimum=optimum)


def trace_log(
    pool: ItemPool,
    log: pd.DataFrame,
    estimate: Estimator = EAP(),
    *,
    start: float | Sequence[float] = NO_START,
    optimum: Optimum = OwnPeak(),
) -> Run:
    """The estimates and the IPUI of a testing programme's recorded tests.

    `run.flagged(floor)` then lists the people with the lowest IPUI. Lesson 18 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    log : DataFrame
        What `read_log` returns: `person`, `item` and `response`, in the order given.
    estimate : Estimator
        The estimator that the test used.
    start : float or list of float
        The ability for which the first item was chosen: one for all, or one for each examinee.
    optimum : optimum
        What IPUI takes for a perfect item; see `Design`.

    Returns
    -------
    Run
        With the estimate and the IPUI of every step.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], ids=["x", "y", "z"], D=1.7)
    >>> log = pd.DataFrame({"person": ["p", "p"], "item": ["y", "x"], "response": [1, 1]})
    >>> round(cl.trace_log(pool, log).ipui, 2)
    0.62
    """
    A_POOL("pool", pool)
    validate.kind("log", log, pd.DataFrame, "cl.read_log('log.csv', pool)")
    if set(log.columns) != {"person", "item", "response"} or log.empty or log["person"].hasnans:
        raise ValueError(
            "A log has the columns person, item and response alone, and a row for each answer. "
            "Pass your table through cl.read_log(table, pool), which also puts it in order."
        )
    rows, people = log["person"].factorize()
    record = _Record.read(pool, log.iloc[rows.argsort(kind="stable")], np.bincount(rows))
    size, longest = len(record.length), int(record.length.max())
    design = Design(
        start=start, select=record, estimate=estimate, stop=Stop(max_items=longest), optimum=optimum
    )
    require_supply(pool, design, size)
    require_prior(pool, design, answers=lambda: (record.items, record.responses))
    records = administer(pool, design, record, size, seed=0)
    records.examinees["stop_reason"][:] = Reason.end_of_record
    return Run(pool, design, None, None, records, pd.Index(people))


@dataclass(frozen=True, eq=False)
class _Record(Selection):
    """Stands in for both the selection rule and the examinees."""

    items: Ints
    responses: Ints
    length: Ints
    first: Ints

    @classmethod
    def read(cls, pool: ItemPool, log: pd.DataFrame, length: Ints) -> _Record:
        which, ids = log["item"].factorize(use_na_sentinel=False)
        rows, places = np.arange(len(length)).repeat(length), pool.positions(ids)[which]

        def locate(step: int) -> str:
            return f"Examinee {log['person'].iloc[step]}, item {str(ids[which[step]])!r}"

        cells = log["response"].to_numpy()
        codes = pool.rekeyed(response_codes(cells, pool.model.top[places], locate), places)
        for step in np.flatnonzero(codes == NOT_GIVEN):
            raise ValueError(f"{locate(int(step))} has no answer. Score it, or leave the item out.")
        pairs = rows * len(pool) + places
        order = np.argsort(pairs, kind="stable")
        for step in order[1:][np.diff(pairs[order]) == 0]:
            raise ValueError(f"{locate(int(step))} is given twice. Keep one of its answers.")
        return cls(places, codes, length, length.cumsum() - length)

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        recorded = self.items.take(self.first[batch.examinee] + batch.given, mode="clip")
        return np.where(batch.given < self.length[batch.examinee], recorded, NO_ITEM)

    def merit(self, batch: Batch, items: Ints) -> Floats:
        return (self.choose(batch, Offer(None, items, 0))[:, None] == items).astype(float)

    def closed(self, examinees: Ints) -> None:
        return None

    def __call__(self, batch: Batch, items: Ints) -> Ints:
        return self.responses[self.first[batch.examinee] + batch.given]

    def __repr__(self) -> str:
        return "as recorded"


def _as_tests(values: Iterable[Any]) -> list[list[Any]]:
    entries = list(values.to_numpy() if hasattr(values, "to_numpy") else values)
    nested = entries and isinstance(entries[0], Iterable) and not isinstance(entries[0], str)
    return [list(entry) for entry in entries] if nested else [entries]
