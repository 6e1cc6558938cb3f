"""One person answering, an item at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from catlab._support import machine, randomness
from catlab._support.arrays import Floats, Ints
from catlab.design.design import A_DESIGN, Design
from catlab.engine.loop import Sitting
from catlab.engine.responses import NOT_GIVEN, response_codes
from catlab.engine.simulate import require_prior, require_supply
from catlab.engine.sympson_hetter import availability
from catlab.items.arguments import listed
from catlab.items.pool import A_POOL, ItemPool
from catlab.results.run import Run

_LEARNED: deque[tuple[ItemPool, Design, Floats | None]] = deque(maxlen=8)


class LiveTest:
    """An adaptive test in progress, for one person.

    Show `item`, pass the result to `answer`, and repeat until the test is `finished`. To go on in
    another process, store `record`, and call `LiveTest(pool, design, **record)`. Lesson 5 uses it.

    Parameters
    ----------
    pool : ItemPool
        The items.
    design : Design
        The rules of the test.
    seed : int, optional
        For a design that chooses anything at random.
    items, responses : list, optional
        To resume a test: the ids of the items so far, in order, and the answers to them. The pool,
        the design and the seed must be those with which it began.

    Attributes
    ----------
    estimate, se : float
        After the answers so far. Before the first, they are the design's start and infinity.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], ids=["easy", "medium", "hard"], D=1.7)
    >>> test = cl.LiveTest(pool, cl.Design(stop=cl.Stop(max_items=2)))
    >>> test.item
    'medium'
    >>> test.answer(1)
    >>> test.item, round(test.estimate, 2)
    ('hard', 0.56)
    >>> cl.LiveTest(pool, test.design, items=["medium"], responses=[1]).item
    'hard'
    """

    def __init__(
        self,
        pool: ItemPool,
        design: Design,
        *,
        seed: int | None = None,
        items: Iterable[Any] = (),
        responses: Iterable[Any] = (),
    ) -> None:
        require_supply(A_POOL("pool", pool), A_DESIGN("design", design), 1)
        require_prior(pool, design)
        self.pool, self.design, self.seed = pool, design, randomness.given_or_fresh(seed)
        rates = _availability(pool, design, self.seed)
        self._sitting = Sitting(pool, design, np.arange(1), self.seed, {}, None, rates)
        self.estimate, self.se = float(self._sitting.batch.estimate[0]), float("inf")
        self._go_on([])
        self._resume(listed(items), listed(responses))

    @property
    def finished(self) -> bool:
        """Whether the test is over."""
        return not len(self._sitting.batch)

    @property
    def given(self) -> int:
        """The number of items answered so far."""
        return self._sitting.batch.given

    @property
    def item(self) -> Any:
        """The id of the item to show now; None once the test is over."""
        return None if self.finished else self.pool.ids[self._sitting.items].tolist()[0]

    def answer(self, response: int | bool) -> None:
        """Record the `response` to the current item: 1 (right) or 0 (wrong), or its category."""
        if self.finished:
            raise ValueError("This test is over. See its .run, or start a new LiveTest.")
        cell = np.empty(1, dtype=object)
        cell[0] = response
        code = response_codes(
            cell, self.pool.model.top[self._sitting.items], lambda _: f"Item {self.item!r}"
        )
        if code[0] == NOT_GIVEN:
            raise ValueError(f"Item {self.item!r} needs an answer, not {response!r}.")
        self._go_on([self.pool.rekeyed(code, self._sitting.items)])
        step = self._sitting.history[-1]
        self.estimate, self.se = float(step.estimate[0]), float(step.se[0])

    @property
    def run(self) -> Run:
        """The test so far, with the same tables as a simulation."""
        return Run(self.pool, self.design, self.seed, None, self._sitting.records())

    @property
    def record(self) -> dict[str, Any]:
        """The `items` and `responses` so far, and the `seed`, as values that JSON can hold."""
        steps = self.run.steps
        answered = {"items": steps["item"].tolist(), "responses": steps["response"].tolist()}
        return answered | {"seed": self.seed}

    def _resume(self, items: list[Any], responses: list[Any]) -> None:
        if len(items) != len(responses):
            raise ValueError(
                f"The record has {len(items)} items and {len(responses)} responses. Give one "
                "response for each item, and leave out an item that is not answered yet."
            )
        for item, response in zip(items, responses, strict=True):
            if self.pool.positions([item]).tolist() != self._sitting.items.tolist():
                expected = "is over by then" if self.finished else f"gives {self.item!r}"
                raise ValueError(
                    f"Item {self.given + 1} of the record is {item!r}, but this test {expected}. "
                    "Resume with the pool and the design with which the test began, and with its "
                    "seed if the design chooses anything at random."
                )
            self.answer(response)

    def _go_on(self, answers: list[Ints]) -> None:
        with machine.tuned():
            self._sitting.run(lambda _batch, _items: answers.pop() if answers else None)

    def __repr__(self) -> str:
        state = "finished" if self.finished else f"next item {self.item!r}"
        return (
            f"LiveTest: {self.given} answered, estimate {self.estimate:.2f} "
            f"(SE {self.se:.2f}, D = {self.pool.D:g}), {state}"
        )


def _availability(pool: ItemPool, design: Design, seed: int) -> Floats | None:
    """With the solver it does not depend on the seed, so only the first person waits for it."""
    for known, own, rates in _LEARNED:
        if known is pool and own == design:
            return rates
    rates = availability(pool, design, None, seed)
    if rates is not None and design.content_rule.needs_solver(pool, design.stop):
        _LEARNED.append((pool, design, rates))
    return rates
