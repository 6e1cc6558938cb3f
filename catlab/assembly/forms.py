"""Assembling the best fixed form."""

from __future__ import annotations

from typing import Any

import numpy as np

from catlab._support import machine, validate
from catlab._support.arrays import Bools, Floats
from catlab.assembly.mean_se import COST, Crowd, MeanSE, require_on_scale
from catlab.assembly.requirements import MOST_LENGTH, Requirements
from catlab.assembly.zero_one import Program, Solver
from catlab.items.pool import A_POOL, ItemPool

_GAP, _GAP_AT_CUTS, _ROUNDS = 5e-4, 2e-3, 6
_KEPT_AT_CUT = 0.99  # of the best information at the cut, when a population is given too


@machine.tuned()
def assemble_form(
    pool: ItemPool,
    length: int,
    population: Any = None,
    *,
    blueprint: Any = None,
    enemies: Any = (),
    cut: Any = None,
) -> list[Any]:
    """Choose the items of the best fixed form, for a population or for a cut score.

    With I the information of the whole form, and σ the SD of the population::

        for a population:  minimize the mean of 1 / √(I(θ) + 1 / σ²)
        for cut scores:    maximize the least I(cut)

    The first is close to the mean standard error of EAP. If you give both, the cut comes first: of
    the forms that have 99% of the best information at the cut, you get the best one for the
    population. The form is found by mixed-integer programming (van der Linden, 2005). There is no
    chance in it. Lesson 27 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The items to choose from.
    length : int
        The number of items in the form, up to 500.
    population : distribution or list of float, optional
        Who takes the test: a distribution such as `Normal(0, 1)`, or abilities. With no `cut`, the
        default is `Normal(0, 1)`. On another scale, such as T-scores, you must state it.
    blueprint : ShadowTest, KingsburyZara, DataFrame or list of dict, optional
        What the form must contain. For passages, give a `ShadowTest` that has `sets`.
    enemies : list of sets of item ids
        The form takes at most one item of each set.
    cut : float or list of float, optional
        The cut score, or several, on the scale of ability.

    Returns
    -------
    list
        Item ids for `FixedForm`, from easy to hard by b. The items of a set stay together, and a
        blueprint's `order` comes first.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-2, -1, 0, 1, 2], ids=list("ABCDE"), D=1.7)
    >>> cl.assemble_form(pool, 3, cl.Normal(0, 1))
    ['B', 'C', 'D']
    >>> cl.assemble_form(pool, 2, cut=1.5)
    ['D', 'E']
    """
    A_POOL("pool", pool)
    length = validate.count("length", length, most=MOST_LENGTH)
    cuts = () if cut is None else validate.cuts(cut)
    for score in cuts:
        require_on_scale("The cut", score, pool)
    crowd = None if cuts and population is None else Crowd(population, pool)
    needs = Requirements(pool, length, blueprint, enemies)
    program = Program.of(needs.choices).with_rows(needs.matrix, needs.least, needs.most)
    if cuts:
        at_cuts = needs.by_choice(pool.information(cuts))
        at_cuts /= at_cuts.max(axis=1).min() or 1
        chosen = _best_at_cuts(at_cuts, needs, program, length)
        if chosen is not None and crowd is not None:
            program = program.with_rows(at_cuts, _KEPT_AT_CUT * (at_cuts @ chosen[0]).min())
            chosen = _best_for(crowd, needs, program, length, chosen)
    elif crowd is not None:
        chosen = _best_for(crowd, needs, program, length)
    if chosen is None:
        needs.explain()
        raise ValueError(
            "The solver found no form that meets this blueprint, although one exists. Widen the "
            "rows' limits, or use fewer that cut across each other."
        )
    return needs.delivered(chosen[0])


def _best_at_cuts(
    at_cuts: Floats, needs: Requirements, program: Program, length: int
) -> Bools | None:
    if len(at_cuts) == 1:
        places = needs.rule.best_test(needs.pool, at_cuts[0, : len(needs.pool)], length)
        return np.isin(np.arange(needs.choices), places)[None] if len(places) else None
    # One more variable, as high as can be, lies below the information at every cut.
    program = program.with_rows(at_cuts, 0).with_columns(-np.ones((len(at_cuts), 1)), -COST)
    solver = Solver(at_cuts.mean(axis=0, keepdims=True), needs.groups, length)
    return None if solver.relaxed(program) is None else solver.whole(program, _GAP_AT_CUTS)


def _best_for(
    crowd: Crowd, needs: Requirements, program: Program, length: int, known: Bools | None = None
) -> Bools | None:
    """The form of least mean SE. One that is `known` to meet the rows is kept if none is better."""
    information = needs.by_choice(needs.pool.information(crowd.levels)) * crowd.sd**2
    path, weights = np.ones((1, 1), dtype=bool), crowd.shares[None]
    merit = weights @ information
    solver = Solver(merit, needs.groups, length)
    guess = np.zeros(merit.shape)
    guess[0, np.argsort(-merit[0], kind="stable")[:length]] = 1
    for _ in range(2):  # the first answer shows where the tangents must lie close together
        shares = solver.relaxed(MeanSE(information, path, weights, guess).added_to(program))
        if shares is None:
            return known
        guess = shares
    mean_se = MeanSE(information, path, weights, guess)
    found = mean_se.minimum(solver, program, _GAP, _ROUNDS)
    return min((form for form in (found, known) if form is not None), key=mean_se, default=None)
