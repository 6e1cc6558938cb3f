"""Real exams against R's mirt, and the information matrix against brute force."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, mixed_bank, scores_of
from scipy.special import logsumexp

import catlab as cl

CHOICES, KEY = (cl.example(f"swesat_2022_quant_{name}.csv") for name in ("choices", "key"))
MATHS = cl.example("sweden_mathematics_2018.csv")


@pytest.fixture(scope="module")
def quant():
    return cl.read_responses(CHOICES, key=KEY, unanswered="wrong")


def mirt(name):
    table = pd.read_csv(ROOT / "tests" / "reference" / f"rmirt_{name}.csv")
    return table.rename(columns={"g": "c"})


@pytest.mark.parametrize(
    ("model", "log_likelihood", "tolerance"),
    [("Rasch", -234_320.408, 0.005), ("2PL", -231_383.011, 0.005), ("3PL", -230_550.353, 0.02)],
)
def test_the_aptitude_test_agrees_with_mirt(quant, model, log_likelihood, tolerance):
    fit, theirs = cl.calibrate(quant, model, D=1), mirt(f"quant_{model.lower()}")
    assert fit.converged
    assert fit.problems.empty
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=0.05)
    assert fit.pool.ids.tolist() == theirs["item"].tolist()
    for name in "abc":
        np.testing.assert_allclose(getattr(fit.pool, name), theirs[name], atol=tolerance)
    assert fit.population.sd**2 == pytest.approx(0.99246 if model == "Rasch" else 1, abs=1e-4)


def test_letters_with_a_key_give_mirts_standard_errors():
    fit, theirs = cl.calibrate(CHOICES, "2PL", key=KEY, unanswered="wrong"), mirt("quant_2pl")
    assert fit.se_method == "cross-product"
    assert fit.problems.empty
    for ours in (fit.items, fit.pool.standard_errors):
        np.testing.assert_allclose(ours[["se_a", "se_b"]], theirs[["se_a", "se_b"]], rtol=0.03)


@pytest.mark.parametrize(("model", "log_likelihood"), [("GPCM", -19_643.199), ("GRM", -19_679.334)])
def test_the_mathematics_test_agrees_with_mirt(model, log_likelihood):
    fit, theirs = cl.calibrate(MATHS, model), mirt(f"maths2018_{model.lower()}")
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=0.05)
    names = ["a", "b1", "b2", "b3", "b4"]
    np.testing.assert_allclose(fit.items[names], theirs[names], atol=0.005)
    steps = theirs[names[1:]].stack().dropna()
    np.testing.assert_allclose(np.concatenate(fit.pool.thresholds), steps, atol=0.005)


def test_the_scaling_constant_changes_only_the_unit_of_a():
    one, normal = (cl.calibrate(MATHS, D=D) for D in (1, 1.7))
    assert normal.pool.D == 1.7
    np.testing.assert_allclose(normal.items[["a", "se_a"]] * 1.7, one.items[["a", "se_a"]])
    np.testing.assert_allclose(normal.items[["b", "se_b"]], one.items[["b", "se_b"]])


def marginal(pool, scores, mean=0.0, sd=1.0):
    """The log-likelihood on a very fine grid, from the pool's own probabilities."""
    z = np.linspace(-7, 7, 281)
    with np.errstate(divide="ignore"):
        logs = np.log(pool.category_probabilities(mean + sd * z))
    patterns, counts = np.unique(np.nan_to_num(scores, nan=-1), axis=0, return_counts=True)
    each = logs[:, np.arange(len(pool)), patterns.astype(int)]
    joint = np.where(patterns < 0, 0, each).sum(axis=2).T - z**2 / 2
    return counts @ (logsumexp(joint, axis=1) - logsumexp(-(z**2) / 2))


@pytest.mark.parametrize(
    ("models", "anchors", "blank"),
    [
        (["2PL", "GRM", "GPCM", "2PL"], 0, 0),
        (["2PL", "GRM", "GPCM", "2PL"], 0, 0.2),
        (["Rasch", "GRM", "Rasch", "Rasch"], 0, 0),
        (["2PL"] * 30 + ["GRM", "Rasch", "2PL"], 30, 0.1),
    ],
)
def test_the_fit_is_the_maximum_and_the_errors_are_its_curvature(models, anchors, blank):
    truth = mixed_bank(len(models), seed=3, c=0, a=cl.Uniform(0.6, 1.1), b=cl.Normal(0, 0.6))
    scores = scores_of(truth, cl.Normal(0.3, 1.1).sample(1500, seed=1), blank=blank)
    models = [
        m if top == 1 or m != "2PL" else "GRM"
        for m, top in zip(models, truth.model.top, strict=True)
    ]
    fixed = truth.subset(range(anchors)) if anchors else None
    fit = cl.calibrate(scores, models, D=1.7, fixed=fixed, priors=False, se_method="observed")
    pool, errors = fit.pool, fit.items.filter(regex="^se_")
    stepped = [bool(own) for own in pool.thresholds]
    errors.loc[stepped, "se_b"] = np.nan  # their mean is no parameter
    cells = list(errors.stack().dropna().index)
    population = [0, 1] if anchors else [1] * ("Rasch" in models)

    def at(change):
        a, b, steps = pool.a.copy(), pool.b.copy(), [list(own) for own in pool.thresholds]
        for (item, name), size in zip(cells, change, strict=False):
            if name[4:]:
                steps[item][int(name[4:]) - 1] += size
            else:
                {"se_a": a, "se_b": b}[name][item] += size
        people = np.array([fit.population.mean, fit.population.sd])
        people[population] += change[len(cells) :]
        moved = pool.replace(a=a, b=np.where(stepped, np.nan, b), thresholds=steps)
        return marginal(moved, scores[:, :], *people)

    size, h = len(cells) + len(population), 1e-3
    assert fit.parameters == size
    middle, unit = at(np.zeros(size)), h * np.eye(size)
    assert fit.log_likelihood == pytest.approx(middle, abs=1e-3)
    up, down = (np.array([at(sign * row) for row in unit]) for sign in (1, -1))
    bend = np.diag(up + down - 2 * middle)
    for i, j in zip(*np.triu_indices(size, 1), strict=True):
        both = at(unit[i] + unit[j]) + at(-unit[i] - unit[j]) - 2 * middle
        bend[i, j] = bend[j, i] = (both - bend[i, i] - bend[j, j]) / 2
    covariance = np.linalg.inv(-bend / h**2)
    assert np.abs(covariance @ (up - down) / (2 * h)).max() < 1e-3
    expected = np.sqrt(covariance.diagonal())[: len(cells)]
    np.testing.assert_allclose(errors.stack().dropna(), expected, rtol=0.005)
