"""Studies and comparisons whose answers follow a true pool."""

import numpy as np
import pytest
from helpers import AREAS, bank, fixed, mixed_bank
from pytest import approx

import catlab as cl
from catlab.studies.files import study_text
from catlab.studies.recalibration import CalibratedPool

FILE = """format = 1
replications = 2
true_pool = { size = 80, D = 1, a = { kind = "Uniform", low = 0.7, high = 1.5 } }
pool = { kind = "CalibratedPool", sample_size = 100 }
population = { examinees = 2000 }
design = { stop = { max_items = 10 } }
factors.people = { path = "pool.sample_size", values = [60, 2000] }
"""
PARTS = {"design": fixed(10), "population": cl.Population(2000)}


def test_a_study_file_varies_the_size_of_the_calibration(tmp_path):
    (tmp_path / "study.toml").write_text(FILE)
    results = cl.run_study(tmp_path / "study.toml", tmp_path / "out", workers=1, progress=False)
    few, many = (row for _, row in results.mean("se", "rmse", "coverage").iterrows())
    assert few["se"] < many["se"] < many["rmse"] + 0.01 < few["rmse"]
    assert few["coverage"] < 0.91 < 0.935 < many["coverage"]
    assert "coverage" in repr(results)
    saved = cl.read_results(tmp_path / "out")
    assert saved.study == results.study
    assert saved.mean().equals(results.mean())
    first, second = (saved.study.condition(n, people=60) for n in (1, 2))
    assert first.true_pool == saved.study.condition(people=2000).true_pool != second.true_pool


def test_the_true_pool_as_a_factor(tmp_path):
    recipe = cl.RandomPool(60, D=1.7, b=cl.Normal(0, 1))
    drift = {"drift": cl.Vary("true_pool.b.mean", [0, -0.5])}
    study = cl.Study(pool=recipe, true_pool=recipe, factors=drift, **PARTS)
    means, plain = cl.run_study(study).mean(), cl.Study(pool=recipe, **PARTS)
    assert means.loc[0].equals(cl.run_study(plain).mean().iloc[0])
    assert means["bias"][-0.5] == approx(0.45, abs=0.05)
    assert "true_pool" not in study_text(plain)

    pool = bank(30).replace(standard_errors={"se_b": 0.1})
    levels = {"exact": {"true_pool": None}, "other": {"true_pool": bank(30, seed=2)}}
    cl.save_study(study := cl.Study(pool=pool, factors={"x": levels}, **PARTS), tmp_path / "s.toml")
    assert cl.load_study(tmp_path / "s.toml") == study


@pytest.mark.parametrize(
    "truth",
    [
        mixed_bank(30, content=AREAS).replace(reverse_keyed=np.arange(30) < 4),
        cl.ItemPool(np.linspace(-1, 1, 12), a=0.7, D=1.7, ids=list("abcdefghijkl")),
    ],
)
def test_a_large_calibration_finds_the_true_pool_on_its_own_scale(truth):
    steps = truth.thresholds and [50 + 10 * np.array(own) for own in truth.thresholds]
    truth = truth.replace(b=50 + 10 * truth.b, a=truth.a / 10, thresholds=steps)
    pool = CalibratedPool(20_000, ability=cl.Normal(50, 10)).draw(truth, 1)
    kept = ["item", "content", "reverse_keyed"]
    assert pool.to_frame().filter(kept).equals(truth.to_frame().filter(kept))
    theta = [40, 50, 60]
    assert pool.probability(theta) == approx(truth.probability(theta), abs=0.03)
    assert 0.05 < pool.standard_errors["se_b"].median() < 1


def test_a_comparison_under_a_true_pool():
    truth, theta = bank(60, "2PL"), cl.Normal().sample(500, 1)
    designs = {"short": fixed(5), "long": fixed(10)}
    compared = cl.compare(CalibratedPool(100), designs, theta, true_pool=truth, seed=3)
    alone = cl.simulate(compared.runs["long"].pool, fixed(10), theta, true_pool=truth, seed=3)
    assert compared.runs["long"].examinees.equals(alone.examinees)
    assert compared.means("rmse", "coverage")["rmse"]["long"] == alone.summary()["value"]["rmse"]
    with pytest.raises(ValueError, match=r"^true_pool makes simulated answers"):
        cl.compare(truth, designs, responses=np.eye(60), true_pool=truth)


def test_refusals():
    with pytest.raises(ValueError, match="estimate of the true_pool, and there is none"):
        cl.Study(pool=CalibratedPool(100), **PARTS)
    with pytest.raises(ValueError, match="There is no model '5PL'"):
        CalibratedPool(100, "5PL")
    with pytest.raises(ValueError, match="true_pool lacks 10"):
        cl.run_study(cl.Study(pool=bank(30), true_pool=bank(20), **PARTS))
