"""A multistage test: it adapts between modules, and not between items."""

from __future__ import annotations

import numpy as np

from catlab._fast import NO_ITEM, Batch, Offer
from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import part, setting
from catlab.design.panel import Panel
from catlab.design.selection import Preassembled, Selection
from catlab.design.stopping import Reason
from catlab.items.pool import ItemPool

#: The note of each examinee's module in each stage, from 1; 0 in a stage that was not reached.
PATH = "path"


@part
class Multistage(Selection):
    """A multistage test: one module of fixed items from each stage of a panel.

    After each module, the panel's routing rule chooses the next. The run gets a `path` for each
    examinee, and the tables `paths` and `modules`. In a replay, an item that a person did not
    answer is left out, and a module of only such items ends the test. Lesson 27 teaches it.

    Parameters
    ----------
    panel : Panel
        The modules and the routing rule.
    stop_inside : bool
        By default the stopping rule applies only at the end of a module. True lets it end a test
        after any item.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[0, -1, 1], ids=["start", "easy", "hard"], D=1.7)
    >>> panel = cl.Panel([[["start"]], [["easy"], ["hard"]]])
    >>> design = cl.Design(select=cl.Multistage(panel), stop=cl.Stop(max_items=2))
    >>> cl.simulate(pool, design, responses=[[1, 1, 0], [0, 1, 0]]).examinees["path"].tolist()
    ['1-2', '1-1']
    """

    panel: Panel = setting(validate.like(Panel, "cl.Panel(stages), or from cl.assemble_panel"))
    stop_inside: bool = setting(validate.like(bool, "True or False"), default=False)

    @property
    def words(self) -> str:
        inside = "; a test may stop inside a module" * self.stop_inside
        return f"a multistage test: {self.panel.words}{inside}"

    @property
    def preassembled(self) -> Preassembled:
        inside, ends = set[int](), {0}
        for sizes in ({len(module) for module in stage} for stage in self.panel.stages):
            inside |= {end + step for end in ends for step in range(1, max(sizes))}
            ends = {end + size for end in ends for size in sizes}
        unbroken = frozenset(() if self.stop_inside else inside)
        return Preassembled(self.panel.items, (), self.panel.lengths, unbroken, panel=self.panel)

    def merit(self, batch: Batch, items: Ints) -> Floats:
        raise ValueError("A multistage test chooses modules, so its items have no merits.")

    def choose(self, batch: Batch, offer: Offer, among: int = 1) -> Ints:
        path = batch.note(PATH, len(self.panel.stages))
        items, reached = self._next_in_module(batch), np.count_nonzero(path[batch.places], axis=1)
        for stage in np.unique(reached[(items == NO_ITEM) & (reached < path.shape[1])]):
            due = (items == NO_ITEM) & (reached == stage)
            routed = batch.where(due)
            path[routed.places, stage] = 1 + self._route(routed, stage, path[routed.places])
            items[due] = self._next_in_module(routed)
            path[routed.places[items[due] == NO_ITEM], stage] = 0  # nothing there was answered
        return items

    def stop_reasons(self, batch: Batch, reasons: Ints) -> Ints:
        inside = self._next_in_module(batch) != NO_ITEM
        path = batch.note(PATH, len(self.panel.stages))[batch.places]
        last = path[:, -1] > 0
        if not self.stop_inside:
            reasons = np.where(inside, 0, reasons)
            # In a replay, the items that were left out count toward max_items too.
            sizes = (self._modules(batch) != NO_ITEM).sum(axis=2)
            last |= sizes[1 + np.arange(path.shape[1]), path].sum(axis=1) == batch.longest
        return np.where(last & ~inside & (reasons == 0), Reason.end_of_form, reasons)

    def _route(self, batch: Batch, stage: int, path: Ints) -> Ints:
        """The module, from 0, of this `stage`, from 0."""
        if self.panel.routing == "information":
            modules = self._modules(batch)[stage + 1, 1 : 1 + self.panel.shape[stage]]
            each = batch.pool.model.information(batch.estimate[:, None], modules.ravel().clip(0))
            each = each.reshape(len(batch), *modules.shape)
            return each.sum(axis=2, where=modules != NO_ITEM).argmax(axis=1)
        if not stage:
            return np.zeros(len(batch), dtype=np.intp)
        by_score = self.panel.routing == "number right"
        value = batch.responses.sum(axis=1) if by_score else batch.estimate
        cuts = self.panel.cuts_into(stage + 1)[path[:, stage - 1] - 1]
        return (value[:, None] >= cuts).sum(axis=1)

    def _next_in_module(self, batch: Batch) -> Ints:
        """The first open item of the module that each examinee is in, or NO_ITEM."""
        path = batch.note(PATH, len(self.panel.stages))[batch.places]
        rows, stage = np.arange(len(batch)), np.count_nonzero(path, axis=1)
        items = self._modules(batch)[stage, path[rows, stage - 1]]
        open_ = (items != NO_ITEM) & ~batch.memo.is_closed(items.T).T
        return np.where(open_.any(axis=1), items[rows, open_.argmax(axis=1)], NO_ITEM)

    def _modules(self, batch: Batch) -> Ints:
        return batch.memo.cached(self, lambda: _places(self.panel, batch.pool))


def _places(panel: Panel, pool: ItemPool) -> Ints:
    """Places in the pool, or NO_ITEM: stage (from 1) × module (from 1) × position."""
    table = panel.to_frame()
    stage, module, position = table[["stage", "module", "position"]].to_numpy().T
    places = np.full((stage.max() + 1, module.max() + 1, position.max()), NO_ITEM)
    places[stage, module, position - 1] = pool.positions(table["item"])
    return places
