"""Assembling the panel of a multistage test."""

from __future__ import annotations

import math
from itertools import pairwise, permutations, product
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from catlab._support import machine, validate
from catlab._support.arrays import Bools, Floats, Ints
from catlab.assembly.mean_se import COST, Crowd, MeanSE
from catlab.assembly.requirements import MOST_LENGTH, Requirements
from catlab.assembly.routing import LEEWAY, Rehearsal, Routes
from catlab.assembly.zero_one import Program, Solver
from catlab.design.panel import ROUTINGS, Panel
from catlab.items.pool import A_POOL, ItemPool

MOST_PATHS, MOST_STAGES, MOST_MODULES = 125, 6, 7
_DRAFTS, _ROUNDS = 3, 2
_GAP, _GAP_WITH_SETS = 0.005, 0.03  # fitting sets into modules is a far harder search
_FAIR = 0.25  # a module must get this part of an equal share of the examinees


@machine.tuned()
def assemble_panel(
    pool: ItemPool,
    modules: Any = (1, 3, 3),
    lengths: Any = (10, 10, 10),
    population: Any = None,
    *,
    routing: str = "information",
    blueprint: Any = None,
    enemies: Any = (),
) -> Panel:
    """Build the panel of a multistage test that measures a population well.

    With I the information of all the modules on a path, and σ the SD of the population::

        minimize the mean, over abilities and the paths that they take, of 1 / √(I(θ) + 1 / σ²)

    All modules are chosen at once, by mixed-integer programming (van der Linden, 2005). No item is
    used twice. The modules of a stage go from easy to hard, and each gets at least a quarter of an
    equal share of the population. Paths and cuts come from simulated examinees, scored by EAP with
    the population as the prior. The same call always gives the same panel. Lesson 27 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items to choose from.
    modules : list of int
        The number of modules in each stage. The first stage has 1. The limits are 6 stages, 7
        modules in a stage and 125 paths.
    lengths : list of int
        The number of items in a module of each stage.
    population : distribution or list of float, optional
        Who takes the test: a distribution, or abilities. The default is `Normal(0, 1)`. On another
        scale, such as T-scores, you must state it.
    routing : {"information", "estimate", "number right"}
        How the next module is chosen: see `Panel`. For the last two, the cuts are worked out.
    blueprint : ShadowTest, KingsburyZara, DataFrame or list of dict, optional
        What every path must contain. Each set, such as a passage, lies within one module.
    enemies : list of sets of item ids
        No path has more than one item of a set.

    Returns
    -------
    Panel
        Give it to `Multistage`. Within a module, items are in the order of `assemble_form`.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1.1, -1, -0.1, 0.1, 1, 1.1], ids=list("ABCDEF"), D=1.7)
    >>> panel = cl.assemble_panel(pool, modules=[1, 2], lengths=[2, 2])
    >>> panel.to_frame()["item"].tolist()
    ['C', 'D', 'A', 'B', 'E', 'F']
    """
    A_POOL("pool", pool)
    if not isinstance(routing, str) or routing not in ROUTINGS:
        raise ValueError(
            f"There is no routing {routing!r}. {validate.suggestion(routing, ROUTINGS)}"
        )
    layout = _Layout(modules, lengths, len(pool))
    crowd = Crowd(population, pool)
    needs = Requirements(pool, sum(layout.lengths), blueprint, enemies)
    if len(layout.stages) > 1 and any("order" in row for row in needs.rule.blueprint):
        raise ValueError(
            "A panel cannot keep the blueprint's order row, since later modules depend on the "
            "answers. Leave that row out, or use cl.assemble_form."
        )
    rehearsal = Rehearsal(pool, crowd, layout.lengths)
    chosen = _search(layout, needs, crowd, rehearsal, routing)
    routes = _fair_routes(layout, rehearsal, layout.items(chosen[:, : len(pool)]), routing)
    stages = [[needs.delivered(chosen[module]) for module in stage] for stage in layout.stages]
    return Panel(stages, routing, None if routing == "information" else routes.cuts)


class _Layout:
    """The shape of a panel. Its modules are numbered right through, stage by stage."""

    def __init__(self, modules: Any, lengths: Any, supply: int) -> None:
        self.modules = _counts("modules", modules, "[1, 3, 3]", MOST_MODULES)
        self.lengths = _counts("lengths", lengths, "[10, 10, 10]", MOST_LENGTH)
        if len(self.modules) != len(self.lengths):
            raise ValueError(
                f"modules={self.modules} has {len(self.modules)} stages, but lengths="
                f"{self.lengths} has {len(self.lengths)}. Give one length for each stage."
            )
        if self.modules[0] != 1:
            raise ValueError(
                f"modules starts with {self.modules[0]}, but everyone takes the same first "
                "module. Start with 1, as in [1, 3, 3]."
            )
        validate.count("The number of paths", math.prod(self.modules), most=MOST_PATHS)
        validate.count("The length of a path", sum(self.lengths), most=MOST_LENGTH)
        self.sizes = np.repeat(self.lengths, self.modules)
        if self.sizes.sum() > supply:
            terms = " + ".join(map("{} × {}".format, self.modules, self.lengths))
            raise validate.Shortage(
                f"This panel needs {terms} = {self.sizes.sum()} different items, but the pool has "
                f"{supply}. Use fewer or shorter modules, or add items."
            )
        self.stages = [range(*ends) for ends in pairwise(np.cumsum([0, *self.modules]))]
        numbers = np.arange(len(self.sizes))
        self.paths = np.array([np.isin(numbers, path) for path in product(*self.stages)])

    def items(self, shares: Any) -> list[list[Ints]]:
        """The items of which each module has the greatest `shares`, stage by stage."""
        ranked = np.argsort(-shares.astype(float).round(9), kind="stable")
        return [[np.sort(ranked[m, : self.sizes[m]]) for m in stage] for stage in self.stages]


def _counts(name: str, given: Any, example: str, most: int) -> list[int]:
    if isinstance(given, str | set | dict) or not np.iterable(given):
        raise ValueError(f"{name} needs a number for each stage, as in {example}, not {given!r}.")
    counts = [validate.count(f"An entry of {name}", value, most=most) for value in given]
    validate.count(f"The number of stages in {name}", len(counts), most=MOST_STAGES)
    return counts


def _search(
    layout: _Layout, needs: Requirements, crowd: Crowd, rehearsal: Rehearsal, routing: str
) -> Bools:
    """In turn: find who takes each path of a draft, and the best modules for those people."""
    pool, rules = needs.pool, _rules(layout, needs)
    information = needs.by_choice(pool.information(crowd.levels)) * crowd.sd**2
    scores = crowd.shares @ pool.model.probability(crowd.levels[:, None], np.arange(len(pool)))
    ease = needs.by_choice(np.array([pool.b.mean() - pool.b, scores]))  # two senses of the word
    bands = [band for count in layout.modules for band in np.array_split(crowd.level, count)]
    merit = (
        np.array([np.bincount(band, minlength=len(information)) for band in bands]) @ information
    )
    solver = Solver(merit, needs.groups, int(layout.sizes.sum()))
    draft = 1.0 * (np.argsort(np.argsort(-merit, kind="stable")) < layout.sizes[:, None])
    # While drafting, cuts stand in for routing by information: they leave no module without people.
    drafting = "estimate" if routing == "information" else routing
    for _ in range(_DRAFTS):
        routes = rehearsal.routes(layout.items(draft[:, : len(pool)]), drafting)
        weights = np.zeros((len(layout.paths), len(crowd.levels)))
        paths = np.ravel_multi_index(tuple(routes.taken), layout.modules)
        np.add.at(weights, (paths, crowd.level), 1 / len(paths))
        leads = [(*pair, x) for stage in layout.stages for pair in pairwise(stage) for x in ease]
        if routing == "information":
            leads += _information_leads(layout, needs, routes, crowd.sd)
        program = _with_leads(rules, leads, len(layout.sizes))
        mean_se = MeanSE(information, layout.paths, weights, draft)
        if (shares := solver.relaxed(mean_se.added_to(program))) is None:
            _refuse(layout, needs)
        draft = shares
    gap = _GAP_WITH_SETS if needs.rule.sets else _GAP
    chosen = MeanSE(information, layout.paths, weights, draft).minimum(
        solver, program, gap, _ROUNDS
    )
    if chosen is None:
        _refuse(layout, needs)
    # Every path meets the blueprint, so a stage's modules may change places.
    hardness = -(chosen @ ease[0])
    return chosen[[m for stage in layout.stages for m in sorted(stage, key=hardness.__getitem__)]]


def _rules(layout: _Layout, needs: Requirements) -> Program:
    """Each module has its length, nothing is used twice, and every path meets the blueprint."""
    count, items = len(layout.sizes), len(needs.pool)
    each, matrix = sparse.eye_array(count), sparse.csr_array(needs.matrix)
    program = Program.of(count * needs.choices)
    program = program.with_rows(
        sparse.kron(each, needs.by_choice(np.ones((1, items)))), layout.sizes, layout.sizes
    )
    program = program.with_rows(sparse.hstack([sparse.eye_array(needs.choices)] * count), most=1)
    if needs.choices > items:  # the solver is slow to find these counts for itself
        sets = sparse.kron(each, (np.arange(needs.choices) >= items)[None], "coo")
        counts = np.repeat([needs.sets_in(n) for n in layout.lengths], layout.modules, axis=0)
        program = program.with_rows(sets, *counts.T)
    # Rows that tie a set's items to the set hold in each module, which keeps the set within one.
    local = np.array(
        [
            len(set(needs.groups[columns])) == 1 and columns.max() >= items
            for columns in np.split(matrix.indices, matrix.indptr[1:-1])
        ]
    )
    local &= np.isin(needs.least, (0, -np.inf)) & np.isin(needs.most, (0, np.inf))
    for rows, tests in ((local, each), (~local, sparse.csr_array(layout.paths))):
        least, most = (np.tile(ends[rows], tests.shape[0]) for ends in (needs.least, needs.most))
        program = program.with_rows(sparse.kron(tests, matrix[rows], "coo"), least, most)
    return program


#: Two modules, and values by choice of which the first module should have the greater sum.
_Lead = tuple[int, int, Floats]


def _information_leads(
    layout: _Layout, needs: Requirements, routes: Routes, sd: float
) -> list[_Lead]:
    """Each module should be the most informative for the middle of its share of the estimates."""
    leads = []
    for stage, estimates in zip(layout.stages[1:], routes.estimates, strict=True):
        for one, other in permutations(stage, 2):
            ends = (one - stage[0] + np.array([LEEWAY, 1 - LEEWAY])) / len(stage)
            theta = np.quantile(estimates, ends, method="inverted_cdf")
            curves = needs.by_choice(needs.pool.information(theta)) * sd**2
            leads += [(one, other, curve) for curve in curves]
    return leads


def _with_leads(program: Program, leads: list[_Lead], modules: int) -> Program:
    """A lead may be missed, at a high cost, so that only the blueprint can rule a panel out."""
    if not leads:
        return program
    signs = np.eye(modules)
    rows = [
        sparse.kron(signs[[one]] - signs[[other]], values[None] / (abs(values).max() or 1), "coo")
        for one, other, values in leads
    ]
    return program.with_rows(sparse.vstack(rows), 0.01).with_columns(np.eye(len(leads)), COST / 10)


def _refuse(layout: _Layout, needs: Requirements) -> NoReturn:
    needs.explain()
    sets = ", and sets must fill each module exactly" if needs.rule.sets else ""
    raise validate.Shortage(
        f"One test can meet the blueprint, but no panel was found in which all {len(layout.paths)} "
        f"paths do. It takes {layout.sizes.sum()} different items, the modules of a stage must "
        f"be able to stand in for each other{sets}. Widen the rows' limits, use fewer modules or "
        "other lengths, or add items."
    )


def _fair_routes(
    layout: _Layout, rehearsal: Rehearsal, stages: list[list[Ints]], routing: str
) -> Routes:
    def idle(routes: Routes) -> str:
        for stage, (count, taken) in enumerate(zip(layout.modules, routes.taken, strict=True), 1):
            shares = np.bincount(taken, minlength=count) / len(taken)
            if shares.min() < _FAIR / count:
                return f"Module {shares.argmin() + 1} of stage {stage} would get {shares.min():.0%}"
        return ""

    routes = rehearsal.routes(stages, routing)
    if not (problem := idle(routes)):
        return routes
    if idle(rehearsal.routes(stages, "estimate")):
        remedy = "The answers before it cannot part them well enough. Use longer modules before it"
    else:
        remedy = f'Routing by {routing} cannot part them with this pool. Use routing="estimate"'
    raise validate.Shortage(
        f"{problem} of the examinees, which is too few. {remedy}, or fewer modules in that stage."
    )
