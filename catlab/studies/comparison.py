"""Two or more designs on the same pool, people and answers."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from catlab._support import randomness, validate
from catlab._support.pages import paragraphs
from catlab._support.text import two_digits
from catlab.design.design import Design
from catlab.engine.simulate import checked_truth, simulate
from catlab.items.pool import A_POOL, ItemPool
from catlab.items.span import usual_range
from catlab.results import outcomes
from catlab.results.run import Run, values_of
from catlab.studies.agreement import agreement, full_bank_scores
from catlab.studies.paired import BETTER, judge
from catlab.studies.recalibration import believed_pool
from catlab.studies.recipes import Population, drawn
from catlab.studies.results import require_measures
from catlab.studies.specification import part_from_plain

MOST_DESIGNS = 12
#: Differences in squared error are skewed, so a t interval from fewer people cannot be trusted.
FEWEST_EXAMINEES = 50
_USUAL_EDGES = (-2, -1, 0, 1, 2)
_WORDS = {
    "mse": "the smaller mean squared error",
    "se": "the smaller reported SE",
    "length": "the shorter tests",
    "ipui": "the higher IPUI",
    "accuracy": "more correct decisions",
}
_WORDS_FOR_RECORDS = {
    "mse": "the smaller mean squared difference from the full-bank score",
    "accuracy": "more decisions that match the full bank's",
}


@dataclass(frozen=True, eq=False)
class Comparison:
    """The differences between designs that were given to the same examinees. `compare` returns it.

    Lesson 14 teaches it.

    Parameters
    ----------
    runs, overall, by_ability, confidence, agreement : see Attributes
        `compare` fills them in.

    Attributes
    ----------
    runs : dict
        The `Run` of each design, by name. The steps of the tests are not kept.
    overall : DataFrame
        A row for each pair of designs and each `measure`. `difference` is the mean of `design`
        minus `against`, taken person by person, and `pairs` is the number of examinees in that
        mean. `low` and `high` are the ends of its confidence interval. `winner` names the better
        design, and is empty if the interval includes 0. Bias never has a winner.
    by_ability : DataFrame
        The same columns, for each ability `group`. A group of fewer than 50 has no interval.
    confidence : float
        The confidence level of all the intervals together.
    agreement : DataFrame or None
        Only for recorded answers. A row for each design compares its estimates with the scores on
        all the answers: `correlation`, `mean_difference` and `rms_difference` (root mean square).
        If the designs have the same cut scores, `same_level` is the share of examinees whom both
        put at the same level. It also has the number of `examinees`, the mean `length`, and
        `ran_out`: the share of tests that ended because no answered item was left to give.

    Examples
    --------
    >>> pool = cl.generate_pool(100, D=1.7, seed=1)
    >>> short = cl.Design(stop=cl.Stop(max_items=5))
    >>> designs = {"short": short, "long": short.replace(stop=cl.Stop(max_items=15))}
    >>> comparison = cl.compare(pool, designs, cl.Normal(0, 1).sample(200, seed=1), seed=1)
    >>> comparison.means()["length"].tolist()
    [5.0, 15.0]
    """

    runs: dict[str, Run]
    overall: pd.DataFrame
    by_ability: pd.DataFrame
    confidence: float
    agreement: pd.DataFrame | None = None

    def means(self, *measures: str) -> pd.DataFrame:
        """A table with a row for each design, and a column for each of its main measures.

        You may name other `measures` of `Run.summary`, such as "se", "rmse" and "coverage".
        """
        table = pd.DataFrame({name: values_of(run) for name, run in self.runs.items()}).T
        require_measures(measures, table.columns.tolist())
        main = [*self.overall["measure"].unique(), "at_bound", "exposure_max", "overlap"]
        table.attrs = self.overall.attrs
        return table[list(measures) or main].rename_axis(columns=None)

    def findings(self) -> list[str]:
        """A sentence for each pair of designs, which says where one of them is clearly better.

        It is about all the examinees together. For recorded answers, a further sentence for each
        design gives its correlation with the scores on all the answers.
        """
        sentences, words = [], _WORDS | ({} if self.agreement is None else _WORDS_FOR_RECORDS)
        for (design, against), rows in self.overall.groupby(["design", "against"], sort=False):
            clear = rows[rows["winner"] != ""]
            gains: dict[str, list[str]] = {}
            for measure, gap, winner in clear[["measure", "difference", "winner"]].to_numpy():
                gains.setdefault(winner, []).append(f"{words[measure]} (by {abs(gap):.2g})")
            clauses = [f"{name} has {', '.join(won)}" for name, won in gains.items()]
            if clauses and len(clear) < rows["measure"].isin(_WORDS).sum():
                clauses.append("no other difference is clear")
            verdict = "; ".join(clauses) or "no difference is clearly larger than Monte Carlo error"
            sentences.append(f"{design} against {against}: {verdict}.")
        if self.agreement is not None:
            sentences += [
                f"{name}: scores correlate {row['correlation']:.3f} with the full-bank scores, "
                f"after {row['length']:.1f} items on average."
                for name, row in self.agreement.iterrows()
            ]
        return sentences

    def _caption(self) -> str:
        run = next(iter(self.runs.values()))
        return (
            f"Comparison on {len(run):,} examinees, D = {run.pool.D:g}, seed {run.seed}, IPUI "
            f"({run.design.optimum}). The intervals hold together at {100 * self.confidence:g}%."
        )

    def __repr__(self) -> str:
        return "\n".join([self._caption(), *self.findings(), str(self.overall.round(4))])

    def _repr_html_(self) -> str:
        table = self.overall.round(4).to_html(index=False, border=0, na_rep="")
        return f"{paragraphs([self._caption(), *self.findings()])}{table}"


def compare(
    pool: Any,
    designs: Mapping[str, Any],
    population: Any = None,
    *,
    responses: Any = None,
    true_pool: Any = None,
    groups: Sequence[float] | None = None,
    confidence: float = 0.95,
    seed: int | None = None,
    workers: int = 1,
) -> Comparison:
    """Compare two or more designs on the same examinees.

    An examinee gives the same answer to the same item under every design. So each measure can be
    subtracted person by person. For n such differences, the confidence interval is::

        mean ± t · SD / √n

    Here t comes from Student's t distribution with n − 1 degrees of freedom. It is made larger by
    Bonferroni's rule, so that the confidence level applies to all the intervals together. The
    result is about this pool only; another pool may give other differences.

    Lesson 14 teaches it.

    Parameters
    ----------
    pool : ItemPool, RandomPool, JoinedPool, IdealPool, CalibratedPool or dict
        The items. A dict is written as in a study file.
    designs : dict
        From 2 to 12 designs, as `{name: design}`. Each is a `Design`, or a dict as in a study
        file. All must have the same `optimum`. Accuracy is compared only if all have the same cut
        scores.
    population : array, Population or dict, optional
        The true abilities of at least 50 examinees, or a `Population` to draw them from. A dict is
        written as in a study file. Give either this or `responses`.
    responses : array or DataFrame, optional
        Recorded answers (examinee × item) for the designs to replay. The true abilities are then
        unknown. In their place stands each person's score on all their answers, by the first
        design's estimator. The result's `agreement` says how near each design comes to that score.
    true_pool : ItemPool, RandomPool, JoinedPool or dict, optional
        The items as they really are, as in `simulate`. Then `mse` compares the actual errors, and
        `se` only the reported ones.
    groups : list of float, optional
        The edges of the ability groups in `by_ability`. The default is the population's own
        groups, or else −2, −1, 0, 1, 2. If the pool is on another scale, these count standard
        deviations from the examinees' mean.
    confidence : float, default 0.95
        The confidence level of all the intervals together: at least 0.5, and below 1.
    seed : int, optional
        The same seed gives the same results. Without one, a new seed is drawn.
    workers : int, default 1
        The largest number of processes to use. It does not change the results.

    Returns
    -------
    Comparison
        The differences, with their intervals. Its `findings()` says them in words.

    Examples
    --------
    >>> pool = cl.generate_pool(100, D=1.7, seed=1)
    >>> short = cl.Design(stop=cl.Stop(max_items=5))
    >>> designs = {"short": short, "long": short.replace(stop=cl.Stop(max_items=15))}
    >>> comparison = cl.compare(pool, designs, cl.Normal(0, 1).sample(200, seed=1), seed=1)
    >>> comparison.overall.set_index("measure").loc[["se", "length"], "winner"].tolist()
    ['long', 'short']
    """
    if (population is None) == (responses is None):
        raise ValueError("Give a population to simulate, or responses= to replay, but not both.")
    validate.kind("designs", designs, Mapping, '{"short": cl.Design(...), "long": cl.Design(...)}')
    validate.count("The number of designs", len(designs), least=2, most=MOST_DESIGNS)
    named = {str(name): _built(design, f"{name}.design") for name, design in designs.items()}
    if len(named) < len(designs) or "" in named:
        raise ValueError("Give each design a name of its own.")
    for name, design in named.items():
        validate.kind(
            f"The design {name!r}", design, Design, "cl.Design(stop=cl.Stop(max_items=20))"
        )
    seed, first = randomness.given_or_fresh(seed), next(iter(named.values()))
    true_pool = drawn(_built(true_pool, "true_pool"), seed, first)
    pool = A_POOL("pool", believed_pool(_built(pool, "pool"), true_pool, seed, first))
    checked_truth(pool, true_pool, responses)  # now, since no one design is at fault
    theta = population = _built(population, "population")
    if responses is not None:
        responses, theta = full_bank_scores(pool, responses, first.estimate)
    if isinstance(population, Population):
        theta, groups = population.draw(seed), population.groups if groups is None else groups
    theta = pd.Series(validate.numbers("The population's abilities", theta))
    validate.count("For intervals, the number of examinees", len(theta), least=FEWEST_EXAMINEES)
    group = _grouped(pool, theta, groups)

    runs = {}
    for name, design in named.items():
        try:
            runs[name] = simulate(
                pool,
                design,
                theta.to_numpy(),
                responses=responses,
                true_pool=true_pool,
                seed=seed,
                workers=workers,
                keep_steps=False,
            )
        except ValueError as error:
            raise ValueError(f"The design {name!r}: {error}") from None
    return side_by_side(runs, group, confidence, recorded=responses is not None)


def side_by_side(
    runs: dict[str, Run],
    group: pd.Series | None = None,
    confidence: float = 0.95,
    recorded: bool = False,
) -> Comparison:
    """The comparison of runs on one pool, with the same examinees and seed."""
    first = next(iter(runs.values()))
    if group is None:
        group = _grouped(first.pool, first.examinees["theta"])
    # Decisions compare only where every design has the same cut.
    asked = {run.design.stop.cuts for run in runs.values()}
    cuts = asked.pop() if len(asked) == 1 else ()
    people = {name: outcomes.per_examinee(run.examinees, cuts) for name, run in runs.items()}
    if len({run.design.optimum for run in runs.values()}) > 1:
        raise ValueError("IPUI compares only under one optimum. Give every design the same.")
    rows = [
        _mean_differences(people[design] - people[against], key, design, against)
        for key in (pd.Series("", group.index, name="group"), group)
        for against, design in itertools.combinations(runs, 2)
    ]
    table = judge(pd.concat(rows, ignore_index=True), confidence, FEWEST_EXAMINEES)
    table.attrs, overall = first.scale, table["group"] == ""
    by_ability = table[~overall].reset_index(drop=True)
    agreed = None
    if recorded:
        agreed = pd.DataFrame({name: agreement(run, cuts) for name, run in runs.items()}).T
    return Comparison(runs, table[overall].drop(columns="group"), by_ability, confidence, agreed)


def _grouped(pool: ItemPool, theta: pd.Series, edges: Sequence[float] | None = None) -> pd.Series:
    return outcomes.ability_groups(theta, _usual_edges(pool, theta) if edges is None else edges)


def _usual_edges(pool: ItemPool, theta: pd.Series) -> Sequence[float]:
    if usual_range(pool) == (-4, 4) or not (sd := theta.std()):
        return _USUAL_EDGES
    digits = two_digits(sd)
    return [round(theta.mean() + sd * edge, digits) for edge in _USUAL_EDGES]


def _built(part: Any, place: str) -> Any:
    return part_from_plain(part, place) if isinstance(part, dict) else part


def _mean_differences(
    gaps: pd.DataFrame, key: pd.Series, design: str, against: str
) -> pd.DataFrame:
    measures, (codes, names) = [x for x in BETTER if x in gaps], pd.factorize(key, sort=True)
    groups = gaps[measures].groupby(codes)
    parts = {"pairs": groups.count(), "difference": groups.mean(), "error": groups.sem()}
    labels = {"group": [str(x) for x in names for _ in measures], "measure": measures * len(names)}
    figures = {name: part.to_numpy().ravel() for name, part in parts.items()}
    return pd.DataFrame({"design": design, "against": against} | labels | figures)
