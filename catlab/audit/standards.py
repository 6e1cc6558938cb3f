"""The limits and the measures by which an audit judges every run, person by person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import randomness, validate
from catlab._support.arrays import Floats
from catlab.audit.fixed_items import free_steps
from catlab.audit.samples import Sample, band_edges
from catlab.audit.targets import wanted_at, wanted_or_given
from catlab.audit.trial import Trial
from catlab.design.design import Design
from catlab.design.optimum import OwnPeak
from catlab.engine.eligibility import learns_in_run
from catlab.engine.sample_sizes import usual_size
from catlab.engine.simulate import require_prior
from catlab.items.pool import ItemPool
from catlab.items.population import as_population, centre_and_sd
from catlab.items.reporting_scale import ReportingScale
from catlab.results import outcomes
from catlab.results.run import Run

FLOOR, TOLERANCE, RELIABILITY = 0.7, 0.05, 0.7
#: A difference of this many Monte Carlo errors is taken to be real.
CLEAR = 2.5
# A tight cap's calibration adds about the noise of a sample of this size; a loose one adds less.
# Under the solver it is smaller.
_CALIBRATED_ON, _WITH_SOLVER_ON = 5000, 500
# In logits. So near the estimate, it hardly matters at which of the two an item is judged.
_OFF_THE_ESTIMATE, _FIXED = 0.05, 0.1


@dataclass(frozen=True)
class Standards:
    """`cuts` and `edges` are abilities. Figures stay on that scale until they are shown."""

    floor: float
    tolerance: float
    reliability: float
    seed: int
    cuts: outcomes.Cuts
    scale: ReportingScale
    #: The SE at which the design stops, if any.
    se: float | None
    #: Of the bands of ability in tables.
    edges: tuple[float, ...]
    #: How far from a cut an examinee is still near it.
    near: float
    #: Whether the selection rule does not aim at the estimate, so that items count at its target.
    by_target: bool
    #: The one ability at which the rule aims for everyone, if there is one.
    fixed_target: float | None
    #: Whether the user says that a column which looks like passages does not bind the items.
    separate_items: bool = False

    def people(self, run: Run) -> pd.DataFrame:
        """A row per examinee, whose means are the audit's measures."""
        people = run.examinees
        theta, reason = people["theta"].to_numpy(), people["stop_reason"]
        table = people[["ipui", "se", "length"]].assign(
            mse=np.square(people["estimate"] - theta),
            under_floor=np.fmax(people["ipui"], self._mean_at_target(run)) < self.floor,
            ran_out=reason.str.endswith("exhausted"),
        )
        if self.se is not None:  # a test that has reached its decision needs no more precision
            table["missed_se"] = ~(people["se"] <= self.se) & ~reason.isin(["cut", "sprt"])
        if self.cuts:
            table["se_near_cut"] = people["se"].where(self.is_near(theta, self.cuts))
            marks = outcomes.decisions(theta, people["estimate"].to_numpy(), self.cuts)
            table = table.assign(**{x: marks[x] for x in marks if x.startswith("accuracy")})
        return table.astype(float)

    def is_near(self, theta: Floats, places: outcomes.Cuts) -> Any:
        """Within `near` of one of them; or else among the nearest twentieth."""
        distance = np.abs(theta[:, None] - places).min(axis=1)
        return distance <= max(self.near, np.quantile(distance, 0.05))

    def outcome(self, run: Run) -> pd.Series:
        """The measures by which pools are set side by side, and their Monte Carlo errors."""
        people = self.people(run)
        means, errors = people.mean(), people.sem() * noise_factor(run)
        means["exposure_max"] = run.items["exposure"].max()
        return as_outcome(means, errors)

    def table(self, outcomes: dict[Any, pd.Series], like: Run) -> pd.DataFrame:
        """Outcomes as rows, on the reporting scale."""
        table = self.scale.table(pd.DataFrame(outcomes).T)
        table.attrs = like.scale
        return table

    def bands(self, run: Run, edges: tuple[float, ...] | None = None) -> pd.Series:
        """Each examinee's band of true ability, named on the reporting scale."""
        scores = self.scale.score(np.array(edges or self.edges)).round(6)
        theta = self.scale.score(run.examinees["theta"])
        return outcomes.ability_groups(theta, scores.tolist()).rename("ability")

    def _mean_at_target(self, run: Run) -> Floats | float:
        if not self.by_target:
            return 0.0
        totals = np.bincount(run.steps["examinee"], at_target(run)[1], len(run))
        return totals / run.examinees["length"].to_numpy()


def as_outcome(means: pd.Series, errors: pd.Series) -> pd.Series:
    """Means and their Monte Carlo errors in one row, with the RMSE in place of the MSE."""
    means, errors = (x.rename({"mse": "rmse"}) for x in (means, errors))
    means["rmse"] **= 0.5
    errors["rmse"] /= 2 * means["rmse"]
    return pd.concat([means, errors.add_suffix("_mc_error")])


def at_target(run: Run) -> tuple[Floats, Floats]:
    """The information and the efficiency of each step's item, where the rule wanted an item."""
    information = run.pool.model.information(wanted_or_given(run), run.item_positions)
    return information, information / run.pool.peak_information[run.item_positions]


def adapts(run: Run) -> bool:
    """Whether the selection rule cares how difficult an item is."""
    return bool(np.isfinite(wanted_at(run)[free_steps(run)]).mean() > 0.5)


def noise_factor(run: Run) -> float:
    """What Monte Carlo errors are multiplied by, since a cap's calibration is a simulation too."""
    pool, design = run.pool, run.design
    if design.exposure_cap == 1 or learns_in_run(pool, design):
        return 1.0
    solver = design.content_rule.needs_solver(pool, design.stop)
    return float(np.sqrt(1 + len(run) / (_WITH_SOLVER_ON if solver else _CALIBRATED_ON)))


def first_trial(
    pool: ItemPool,
    design: Design,
    population: Any,
    cut: Any,
    scale: ReportingScale | None,
    floor: float,
    tolerance: float,
    reliability: float,
    examinees: int | None,
    separate_items: bool,
    seed: int | None,
    more: bool = False,
) -> tuple[Trial, Standards]:
    """The present pool on the sample that verifies everything. Settings are as for `diagnose`."""
    limits = {"tolerance": tolerance, "reliability": reliability, "floor": floor}
    limits = {name: validate.share(name, limit) for name, limit in limits.items()}
    seed, scale = randomness.given_or_fresh(seed), ReportingScale() if scale is None else scale
    validate.kind("scale", scale, ReportingScale, 'cl.ReportingScale(50, 10, "T-score")')
    validate.kind("design", design, Design, "cl.Design(stop=cl.Stop(max_items=20))")
    population = as_population(population).in_units(scale.mean, scale.sd)
    cuts = design.stop.cuts if cut is None else tuple(map(scale.theta, validate.cuts(cut)))
    own = design.stop.cuts
    if own and not (len(own) == len(cuts) and np.allclose(own, cuts)):
        theirs = ", ".join(scale.text(scale.score(x)) for x in own)
        raise ValueError(f"cut is {cut}, and the design's is {theirs}. Leave cut out.")
    more = (more or bool(cuts)) and design.content_rule.effort == 1
    validate.kind("pool", pool, ItemPool, "cl.read_pool('bank.csv', D=1.7)")
    require_no_sets(design, separate_items)
    size = usual_size(pool, design) if examinees is None else examinees
    sample = Sample.draw(population, size, seed, "verification", more=more)
    _require_one_scale(pool, design, sample.theta, cuts, scale)
    trial = Trial.of(pool, design, sample)

    wanted = wanted_at(trial.run) / pool.logit
    gap = np.abs(wanted - trial.run.steps["estimate_before"] / pool.logit).mean()
    off = bool(adapts(trial.run) and gap > _OFF_THE_ESTIMATE)
    # Examinees of one ability may all have much the same estimate, and so the same target.
    fixed = off and gap > _FIXED and np.ptp(np.nanquantile(wanted, [0.25, 0.75])) < _FIXED
    return trial, Standards(
        **limits,
        seed=seed,
        cuts=own or cuts,
        scale=scale,
        se=design.stop.se,
        edges=band_edges(population),
        near=centre_and_sd(population)[1] / 2,
        by_target=off and design.optimum == OwnPeak(),
        fixed_target=float(np.nanmedian(wanted) * pool.logit) if fixed else None,
        separate_items=separate_items,
    )


def require_no_sets(design: Design, separate_items: bool) -> None:
    """Refuse a design with sets, if the items are said to be separate."""
    validate.kind("separate_items", separate_items, bool, "True or False")
    if separate_items and (column := design.content_rule.set_attribute):
        raise ValueError(
            f"The items are said to be separate, but the design gives them in sets, by {column}. "
            "Keep one of the two."
        )


def _require_one_scale(
    pool: ItemPool, design: Design, theta: Floats, cuts: outcomes.Cuts, scale: ReportingScale
) -> None:
    """Refuse abilities, a prior or cuts that cannot be on the scale of the items."""
    middle = np.median(theta)
    if np.abs(pool.b - middle).min() * np.median(pool.model.slope) > 15:
        raise ValueError(
            f"The abilities centre on {middle:.3g}, and the difficulties run from "
            f"{pool.b.min():.3g} to {pool.b.max():.3g}. Put them on one scale."
        )
    require_prior(pool, design, theta)
    for cut in (cut for cut in cuts if np.abs(pool.b - cut).min() > 15 * pool.logit):
        low, high = (scale.text(scale.score(x), 1) for x in (pool.b.min(), pool.b.max()))
        raise ValueError(
            f"The cut score {scale.text(scale.score(cut))} is far from every item: their "
            f"difficulties run from {low} to {high}. Give it on that scale, or state your "
            "reporting scale."
        )
