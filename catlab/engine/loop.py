"""The one test loop: select an item, take the answer, estimate, and stop or go on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from catlab._fast import NO_ITEM, Batch, Block, Offer, Step, by_examinee, watched
from catlab._support import machine
from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.prior_check import BEYOND
from catlab._support.validate import unstated
from catlab.design.design import Design
from catlab.design.exposure import Withheld
from catlab.design.selection import Scale, Selection
from catlab.design.stopping import Reason
from catlab.engine.responses import NOT_GIVEN
from catlab.engine.truth import Truth
from catlab.items.distributions import Distribution
from catlab.items.pool import ItemPool
from catlab.items.span import reach
from catlab.results.run import Records


class Sitting:
    """Some examinees, by their numbers in the run, taking their tests in step.

    `closed` marks items that an examinee must not be given. `availability` is each item's chance
    of not being withheld from an examinee.
    """

    def __init__(
        self,
        pool: ItemPool,
        design: Design,
        examinees: Ints,
        seed: int,
        cache: dict[Hashable, Any],
        closed: Bools | None = None,
        availability: Floats | None = None,
    ) -> None:
        self.design, self._examinees = design, examinees
        self.batch = batch = Block(pool, examinees, seed, cache, design.stop.max_items)
        start, self._rule = on_scale(design, pool)
        if isinstance(start, Distribution):
            start = start.quantile(batch.random("start"))
        elif isinstance(start, tuple):
            start = np.array([start[number] for number in examinees])
        batch.begin(start)
        if closed is not None:
            batch.closed_items[:] = closed
        self._withheld = None
        if availability is not None:
            cheapest = design.content_rule.cheapest(batch, design.stop)
            self._withheld = Withheld(batch, availability, cheapest)
        content, everything = design.content, np.arange(len(pool.b))
        self._usable = content.usable(pool) if content else everything
        self._opening = opening = opening_of(design, pool)
        self._offers = (
            content.offers(pool, opening)
            if content
            else (Offer(None, everything, n) for n in count())
        )
        #: The item that each examinee has been shown, and has not answered yet.
        self.items: Ints = np.empty(0, dtype=np.intp)
        self.history: list[Step] = []
        self._reasons = np.zeros(len(examinees), dtype=np.int8)

    def run(self, answer: Callable[[Block, Ints], Ints | None]) -> None:
        """Test until everyone has finished, or until `answer` has nothing to give yet."""
        while self._select():
            responses = answer(self.batch, self.items)
            if responses is None:  # a live test waits here, and is run again later
                return
            self._estimate(responses)
            reasons = self.design.stop.reasons(self.batch, self._usable)
            self._stop(self._rule.stop_reasons(self.batch, reasons))

    def _select(self) -> bool:
        """Choose each examinee's next item. False once nobody is left."""
        batch, content = self.batch, self.design.content
        if self.items.size:
            return True
        offer = next(self._offers)
        while len(batch):
            if batch.given < len(self._opening):
                items = np.full(len(batch), self._opening[batch.given])
                if (unanswered := batch.memo.is_closed(items)).any():  # in a replay
                    items[unanswered] = self._by_the_rules(batch.where(unanswered), offer)
            else:
                items = self._by_the_rules(batch, offer)
            stranded = items == NO_ITEM
            if not stranded.any():
                self.items = items
                return True
            if not (self._withheld and self._withheld.release(stranded, offer.items)):
                others_left = content is not None and ~batch.closed_items.all(axis=1)
                why = np.where(others_left, Reason.area_exhausted, Reason.pool_exhausted)
                self._stop(why * stranded)
        return False

    def _by_the_rules(self, batch: Batch, offer: Offer) -> Ints:
        content, exposure = self.design.content, self.design.exposure
        rule, among = exposure.applied_to(self._rule) if exposure else (self._rule, 1)
        if content:
            return content.choose(batch, offer, rule, self.design.stop, among)
        return rule.choose(batch, offer, among)

    def _estimate(self, responses: Ints) -> None:
        batch, before = self.batch, self.batch.estimate.copy()
        batch.record(self.items, responses)
        estimate, se, at_bound = self.design.estimate(batch)
        batch.update(estimate, se)
        rows = batch.places.copy()
        self.history.append(Step(rows, self.items, responses, before, estimate, se, at_bound))
        self.items = self.items[:0]

    def _stop(self, reasons: Ints) -> None:
        """End the tests that have a reason to."""
        finished = reasons > 0
        if finished.any():
            rows = self.batch.places[finished]
            self._reasons[rows] = reasons[finished]
            if final := self.design.estimate.final(self.batch.where(finished)):
                self.history[-1].revise(rows[final[0]], *final[1])
            self.batch.drop(finished)

    def records(self) -> Records:
        """Everything so far, by examinee and position."""
        steps, length = by_examinee(self.history, len(self._reasons))
        pool, optimum = self.batch.pool, self.design.optimum
        records = Records.of(pool, optimum, self._examinees, steps, length, self._reasons)
        records.examinees.update(self.batch.notes)
        return records


class Replayed(NamedTuple):
    """Examinees who give their recorded answers."""

    matrix: Ints
    #: Each examinee's row of the matrix.
    rows: Ints

    def closed(self, examinees: Ints) -> Bools:
        return self.matrix[self.rows[examinees]] == NOT_GIVEN

    def __call__(self, batch: Block, items: Ints) -> Ints:
        return self.matrix[self.rows[batch.examinee], items]


@dataclass(frozen=True)
class Simulated:
    """Examinees who answer as the item model says that people of these abilities do."""

    theta: Floats
    #: Recorded examinees whose missing answers these share.
    like: Replayed | None = None
    #: The items as they really are, if the pool has them wrong.
    truth: Truth | None = None

    def closed(self, examinees: Ints) -> Bools | None:
        return None if self.like is None else self.like.closed(examinees)

    def __call__(self, batch: Block, items: Ints) -> Ints:
        model = self.truth or batch.pool.model
        return model.respond(self.theta[batch.examinee], items, batch.answer_draws(items))


def sit(
    pool: ItemPool,
    design: Design,
    source: Any,
    examinees: range | Ints,
    seed: int,
    cache: dict[Hashable, Any],
    availability: Floats | None,
) -> Sitting:
    """Finished tests, with the answers of a `source` such as `Simulated`."""
    if isinstance(examinees, range):
        examinees = np.arange(examinees.start, examinees.stop)
    with machine.tuned():
        closed = source.closed(examinees)
        sitting = Sitting(pool, design, examinees, seed, cache, closed, availability)
        sitting.run(watched(source))
    return sitting


def opening_of(design: Design, pool: ItemPool) -> list[int]:
    """The places in the pool of the items that everyone gets first."""
    fixed = design.select.preassembled
    return pool.positions(fixed.opening[: design.stop.max_items]).tolist() if fixed else []


def on_scale(design: Design, pool: ItemPool) -> tuple[Any, Selection]:
    """The start and the selection rule, with what was left unstated put on the pool's scale."""
    scale = scale_of(design, pool)
    middle = scale.prior[0] if scale.prior else float(np.median(pool.b))
    start = middle if not scale.has_start and abs(middle) > BEYOND else design.start
    return start, design.select.on_scale(scale)


def scale_of(design: Design, pool: ItemPool) -> Scale:
    prior, bounds = (getattr(design.estimate, name, None) for name in ("prior", "bounds"))
    if bounds is None or not np.isfinite(bounds).all():
        bounds = (prior[0] - 4 * prior[1], prior[0] + 4 * prior[1]) if prior else reach(pool)
    return Scale(prior, bounds, has_start=not unstated(design.start))
