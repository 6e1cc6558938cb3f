"""From answers to a calibrated pool."""

from __future__ import annotations

import warnings
from typing import Any

from catlab._support import machine, validate
from catlab.calibration.job import CYCLES, Job
from catlab.calibration.result import Calibration
from catlab.calibration.standard_errors import METHODS
from catlab.calibration.starting import DEFAULT_MODEL
from catlab.io.answer_sheets import AnswerSheets, ids_given, read_sheets
from catlab.io.options import options_of
from catlab.io.sheet_marks import positions
from catlab.items.pool import A_POOL, ItemPool


class CalibrationWarning(UserWarning):
    """A calibration has not converged, or has left items out of its pool."""


@options_of(read_sheets)
def calibrate(
    responses: Any,
    model: Any = DEFAULT_MODEL,
    *,
    D: float | None = None,
    fixed: ItemPool | None = None,
    priors: bool = True,
    reverse: Any = (),
    keep_reversed: bool = False,
    se_method: str | None = None,
    max_cycles: int = CYCLES,
    **options: Any,
) -> Calibration:
    """Estimate the parameters of items from people's answers.

    The method is marginal maximum likelihood. The abilities are unknown, so each person's
    likelihood is averaged over a normal population, with the density g::

        log L = Σ_people log ∫ Π_items P(answer | θ) g(θ) dθ

    The EM algorithm finds the parameters that make this largest. The population is N(0, 1), which
    sets the scale. With Rasch items its SD is estimated, and with `fixed` its mean too. An item
    that cannot be used is left out of the pool, with a warning. Lesson 24 teaches it.

    Parameters
    ----------
    responses : table or file
        Person × item, with NaN or a blank where an item was not given. Or a row for each answer,
        with columns such as person, item and response.
    model : str, list or dict
        "Rasch", "2PL", "3PL", "GRM" or "GPCM". "Rasch" gives the partial credit model to items
        with more than two scores. Two names, such as "3PL+GRM", are for the right-or-wrong items
        and for the others. A list has a name for each item, and a dict for some.
    D : float, optional
        The scaling constant of the result: 1 by default, or that of `fixed`.
    fixed : ItemPool, optional
        Known items. They keep their parameters, and the other items are placed on their scale.
    priors : bool
        Weak priors keep the estimates finite. Every 3PL item has logit c ~ N(−1.4, 0.5²). An item
        with under 500 answers, or whose estimates run away, has log a ~ N(the items' mean, 0.75²),
        and b within an SD of 3 population SDs. False gives plain maximum likelihood.
    reverse : list, optional
        Questionnaire items that are worded in reverse. They become reverse-keyed in the pool.
    keep_reversed : bool
        Find such items from the answers, in place of `reverse`. The scale then points the way of
        most items.
    se_method : str, optional
        "observed" information, or the "cross-product" of the gradients. By default the second,
        which is quicker, is used only if each item has 20 answers for every parameter of the fit.
    max_cycles : int
        The most EM cycles.
    key : dict, list, str or file, optional
        The right answers, if the answers are options such as A to E: `{item: "B"}`, a list in the
        order of the columns, or a file with the columns item and key.
    unanswered : str, optional
        A blank means that the item was not given ("skip", the default). "wrong" scores it 0.
    ignore, keep : list, optional
        Columns that are not items; and columns that are, although they look like other data.
    first_code, codes, missing, key_row : optional
        How the answers are coded. See `read_responses`.
    header, columns, where, sheet, encoding : optional
        How the file is laid out. See `read_responses`.

    Returns
    -------
    Calibration
        With the `pool`, the table `items`, and any `problems`.

    Examples
    --------
    >>> fit = cl.calibrate(cl.example("sweden_mathematics_2018.csv"), "GPCM")
    >>> round(fit.log_likelihood, 1)
    -19643.2
    >>> fit.items[["item", "a", "se_a", "b", "se_b"]].head(2).round(2)
      item     a  se_a     b  se_b
    0  M01  1.12  0.10  0.04  0.07
    1  M02  1.00  0.09 -0.72  0.09
    """
    validate.kind("priors", priors, bool, "False")
    validate.kind("keep_reversed", keep_reversed, bool, "True")
    cycles, D = validate.count("max_cycles", max_cycles), _scaling(D, fixed)
    if se_method not in (None, *METHODS):
        raise ValueError(f"There is no se_method {se_method!r}. Choose {' or '.join(METHODS)}.")
    if keep_reversed and ids_given(reverse):
        raise ValueError(
            "Name the items in reverse, or find them with keep_reversed, but not both."
        )
    sheets = responses if isinstance(responses, AnswerSheets) else read_sheets(responses, **options)
    job = Job(sheets, model, D, fixed)
    with machine.tuned():
        if named := ids_given(reverse):
            job.reverse(positions(named, sheets.items, "reverse", "The table of answers"))
        if keep_reversed:
            job.reverse_the_falling()
        job.run(priors, cycles)
        fit = Calibration(job, se_method)
    if fit.warning:
        warnings.warn(fit.warning, CalibrationWarning, stacklevel=3)
    return fit


def _scaling(D: float | None, fixed: ItemPool | None) -> float:
    if fixed is None:
        return 1.0 if D is None else validate.number("D", D, positive=True)
    if D not in (None, A_POOL("fixed", fixed).D):
        raise ValueError(f"The fixed pool has D = {fixed.D:g}, not {D}. Leave D out.")
    return fixed.D
