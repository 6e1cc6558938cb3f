"""Does the pool do its job for this design and these examinees, and where does it not?"""

from __future__ import annotations

from typing import Any

from catlab.audit import figure_words, parameter_words, verdict_words, wording
from catlab.audit.judgement import Judgement
from catlab.audit.standards import FLOOR, RELIABILITY, TOLERANCE, first_trial
from catlab.audit.trial import Trial
from catlab.calibration.plausible import checked_size
from catlab.design.design import Design
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale


def diagnose(
    pool: ItemPool,
    design: Design,
    theta: Any,
    *,
    cut: Any = None,
    scale: ReportingScale | None = None,
    calibration_size: int | None = None,
    floor: float = FLOOR,
    tolerance: float = TOLERANCE,
    reliability: float = RELIABILITY,
    examinees: int | None = None,
    separate_items: bool = False,
    seed: int | None = None,
) -> Diagnosis:
    """Simulate a design on a pool, and judge whether the pool is good enough for it.

    The pool is sound if it can meet the design's rules and passes every check. The checks are on
    reliability, weak spots, examinees under the IPUI threshold, tests that run out of items or miss
    the target standard error, and the coverage of 95% intervals. A weak spot is a range of ability
    at which a content area lacks suitable items.

    If the pool has standard errors, or you give `calibration_size`, the coverage and the
    reliability are also checked with the error in the item parameters, as lesson 26 explains.

    If the pool has a column that looks like passages, and the design has no `ItemSets`, the verdict
    is "Not known". For a `FixedForm` or a `Multistage`, the verdict is on the form or the panel.

    `floor`, `tolerance` and `reliability` are choices of policy, not standards of the field. If the
    pool cannot meet a rule of the design, such as its exposure cap, no error is raised. The test is
    simulated without that rule, and the findings say so. Lesson 19 teaches it.

    Parameters
    ----------
    pool : ItemPool
        The item pool.
    design : Design
        The adaptive test that the pool is used for.
    theta : distribution or list of float
        The population: a distribution such as `Normal(0, 1)`, or true abilities to draw from.
    cut : float or list of float, optional
        One cut score or several. By default, those of the design's stopping rule, if it has any.
    scale : ReportingScale, optional
        The scale on which scores are reported. With it, `theta`, `cut` and the results are on that
        scale. The pool, the design and the runs stay on θ.
    calibration_size : int, optional
        How many people answered each item in its calibration, as `sample_size` in
        `plausible_pool`. They are taken to be like this population.
    floor : float
        The IPUI threshold: an examinee's IPUI under this value is too low.
    tolerance : float
        A fault counts when it affects more than this share of the examinees. For examinees under
        the IPUI threshold, the limit is 0.25, or this share if it is larger.
    reliability : float
        The lowest reliability that is accepted.
    examinees : int, optional
        How many to simulate, at least 100. The default is 4,000, or 20,000 with cut scores (except
        in a shadow test). If `theta` is a longer list, it is the length of that list, up to 20,000.
        A blueprint that needs the solver gets 1,000, or 500 if it has item sets or sums.
        If you leave it out, a verdict close to a limit is simulated again with 20,000. A shadow
        test is too slow for that.
    separate_items : bool
        True states that the items can be given one by one, although the pool has a column that
        looks like their passage.
    seed : int, optional
        The same seed gives the same result. By default a new one is drawn.

    Returns
    -------
    Diagnosis
        The verdict, the findings in sentences, and the tables behind them.

    Examples
    --------
    >>> easy = cl.generate_pool(40, b=cl.Normal(-1.5, 0.5), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(easy, design, cl.Normal(0, 1), examinees=500, seed=1)
    >>> diagnosis.sound
    False
    >>> diagnosis.weak_spots["needs"][0]
    'harder'
    """
    settings = cut, scale, floor, tolerance, reliability, examinees, separate_items
    if calibration_size is not None:
        calibration_size = checked_size("calibration_size", calibration_size)
    found = Diagnosis(*first_trial(pool, design, theta, *settings, seed), calibration_size)
    can_grow = examinees is None and not found.cuts and design.content_rule.effort == 1
    if can_grow and found.close:  # with cuts, it is large already
        larger = first_trial(pool, design, theta, *settings, found.seed, more=True)
        return Diagnosis(*larger, calibration_size)
    return found


class Diagnosis(Judgement, wording.Findings):
    """The verdict on a pool, and the tables behind it.

    `diagnose` makes it; you do not need to call this class yourself. Printing it shows its
    findings. Abilities and standard errors in the tables are on the reporting scale, if one was
    given. Those in `run` are on θ. Lesson 19 teaches it.

    Parameters
    ----------
    trial : Trial
        The simulation, with the design that was asked for and the design that could be run.
    standards : Standards
        The limits, cut scores and reporting scale by which it is judged.
    calibration_size : int, optional
        As in `diagnose`.
    as_exact : bool
        Whether to leave out parameter error, as the trials of a plan or a retirement do.

    Attributes
    ----------
    sound : bool
        Whether the pool is feasible and passes every check.
    feasible : bool
        Whether the pool can meet the design's blueprint, length and exposure cap.
    close : bool
        Whether another simulation of this size might give the other verdict.
    checks : pandas.DataFrame
        For each check: its `value`, Monte Carlo error (`mc_error`) and `limit`, whether it is
        `met`, and whether it is `close` (within 2.5 errors of the limit).
    supply : pandas.DataFrame
        For each area: its `items`, the number that a test takes (`per_test`), the number `needed`
        (per_test divided by the exposure cap), and how many it is `short_by`.
    weak_spots : pandas.DataFrame
        For each weak spot, the largest first: its `area`, which items it `needs`, the abilities
        from `low` to `high`, and the `share` of examinees affected.
    measures : pandas.DataFrame
        `run.summary()`, with further rows such as `under_floor` and `ran_out`.
    parameter_error : pandas.DataFrame or None
        The reported `se`, the actual error `rmse`, `coverage`, reliability and any `accuracy`, in
        the rows "with parameters taken as exact" and "with parameter error". It is None if nothing
        is known about that error. Every other table but `checks` takes the parameters as exact.
    by_ability, by_band : pandas.DataFrame
        IPUI, the standard error and more, in narrow and in wide bands of true ability.
    by_area, by_position, by_area_and_ability : pandas.DataFrame
        IPUI and more, for each content area, each position in the test, and each area at each
        ability.
    by_cut, confusion : pandas.DataFrame
        Accuracy and consistency at each cut score, and the shares of examinees by true and reported
        level. Both are empty without cut scores.
    items : pandas.DataFrame
        Each item's `exposure` and `status`: "overexposed", "never used" or "in use".
    exposure_by_ability : pandas.DataFrame
        For each band of ability, the highest exposure and the number of overexposed items.
    sets : pandas.DataFrame or None
        Each item set, such as a passage: its `items`, its `exposure`, and the mean number of its
        items in a test that has it (`per_test`). It is None if there are no sets.
    run : Run
        The simulation. For a panel, see `run.paths` and `run.modules`.

    Examples
    --------
    >>> pool = cl.generate_pool(60, b=cl.Normal(0, 1), D=1.7, seed=1)
    >>> design = cl.Design(stop=cl.Stop(max_items=10))
    >>> diagnosis = cl.diagnose(pool, design, cl.Normal(0, 1), examinees=300, seed=1)
    >>> diagnosis.feasible
    True
    >>> diagnosis.supply[["items", "needed", "short_by"]].to_numpy().tolist()
    [[60, 10, 0]]
    """

    def of(self, trial: Trial) -> Diagnosis:
        """The diagnosis of another `trial` by the same standards, with its parameters as exact."""
        return Diagnosis(trial, self.standards, as_exact=True)

    def verdict(self) -> str:
        """Whether the pool does its job. It begins with Yes, No, Not fully or Not known."""
        return verdict_words.verdict(self)

    def faults(self) -> list[str]:
        """A sentence or two for each fault of the pool, the most serious first."""
        return verdict_words.faults(self)

    def minor_gaps(self) -> list[str]:
        """A sentence on the largest weak spot that affects 1% or more, but is no fault."""
        return verdict_words.minor_gaps(self)

    def only_targeting(self) -> list[str]:
        """Sentences for a form or a panel that fails no check but those on targeting."""
        return verdict_words.only_targeting(self)

    def cautions(self) -> list[str]:
        """Sentences on what is useful to know but is no fault, such as overexposed items."""
        return figure_words.cautions(self)

    def exposure_in_bands(self) -> list[str]:
        """Sentences on a band of ability in which the overall exposure cap does not hold."""
        return figure_words.exposure_in_bands(self)

    def set_findings(self) -> list[str]:
        """Sentences on the use of item sets, such as passages, if there are any."""
        return self.set_use.findings() if self.set_use else []

    def remedies(self) -> dict[str, str]:
        """How to get a verdict, if the test ignores item sets: for "python", "command", "page"."""
        return self.set_use.remedies() if self.set_use and self.ignores_sets else {}

    def require_verdict(self) -> None:
        """Refuse to go on if the test ignores the pool's item sets."""
        if self.set_use and self.ignores_sets:
            said = self.set_use.doubt(), self.set_use.drawn_on(), self.remedies()["python"]
            raise ValueError(" ".join(said))

    def feasibility(self) -> str:
        """Whether every rule of the design could be simulated, and if not, why not."""
        if self.feasible:
            return "Yes. Every rule of the design was in force in the simulation."
        return f"No. {self.trial.refusal} It was simulated {self.concessions}."

    def overview(self) -> str:
        """The test length, the precision, any decisions and the IPUI, in a few sentences."""
        return figure_words.overview(self)

    def parameter_findings(self) -> list[str]:
        """Sentences on what the error in the item parameters does, if that error is known."""
        return parameter_words.findings(self, self.effect) if self.effect else []

    def findings(self) -> list[str]:
        """The verdict, the faults, any minor gap, the figures and the cautions, as a list."""
        flaws = [*self.faults(), *self.minor_gaps(), *self.only_targeting()]
        flaws += [self.remedies()["python"]] if self.ignores_sets else []
        erring = [" ".join(self.parameter_findings())] if self.effect else []
        return [self.verdict(), *flaws, self.overview(), *erring, *self.cautions()]
