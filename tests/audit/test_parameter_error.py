"""The audit's account of parameter error, against calibrating a known pool again."""

import numpy as np
import pandas as pd
import pytest
from helpers import bank, fixed
from pytest import approx

import catlab as cl
from catlab.audit.parameter_error import EXACT, WITH_ERROR
from catlab.commands import main
from catlab.studies.recalibration import CalibratedPool

PEOPLE, TEST = cl.Normal(0, 1), fixed(20)


def true_pool(seed):
    rng = np.random.default_rng(seed)
    return cl.ItemPool(rng.normal(0, 1, 300), a=rng.lognormal(0, 0.25, 300), D=1)


def test_the_prediction_holds_and_so_does_the_advice_to_calibrate_on_more_people():
    def row(size, seed):
        truth = true_pool(seed)
        pool, theta = CalibratedPool(size).draw(truth, seed), PEOPLE.sample(4000, seed)
        actual = cl.simulate(pool, TEST, theta, true_pool=truth, seed=seed).summary()["value"]
        cases = {"by SEs": (pool, None), "by size": (pool.replace(standard_errors=None), size)}
        found = {
            name: cl.diagnose(x, TEST, PEOPLE, calibration_size=n, examinees=4000, seed=seed)
            for name, (x, n) in cases.items()
        }
        table = {name: x.parameter_error.loc[WITH_ERROR] for name, x in found.items()}
        return pd.DataFrame(table | {"actual": actual}).loc[["se", "rmse", "coverage"]]

    few, more = (sum(row(size, seed) for seed in range(6)) / 6 for size in (100, 500))
    # Three errors of the mean of six calibrations, whose scales are off by 1 / √N.
    for means, rmse, coverage in ((few, 0.025, 0.035), (more, 0.012, 0.015)):
        assert means.loc["rmse"].to_numpy() == approx(means["actual"]["rmse"], abs=rmse)
        assert means.loc["coverage"].to_numpy() == approx(means["actual"]["coverage"], abs=coverage)
    few, more = few["actual"], more["actual"]
    assert few["se"] < more["se"] < more["rmse"] < few["rmse"]


def test_what_takes_the_parameters_as_exact_stays_as_it_was():
    pool, options = bank(100, "2PL"), {"examinees": 1000, "seed": 1}
    plain = cl.diagnose(pool, TEST, PEOPLE, **options)
    huge = cl.diagnose(pool, TEST, PEOPLE, calibration_size=10**9, **options)
    assert plain.parameter_error is None
    assert "parameter" not in str(plain)
    assert huge.measures.equals(plain.measures)
    assert huge.checks.loc[plain.checks.index].equals(plain.checks)
    table = huge.parameter_error[["se", "rmse", "coverage", "reliability"]]
    assert table.loc[EXACT].to_numpy() == approx(plain.measures["value"][table.columns].to_numpy())
    assert table.loc[WITH_ERROR].to_numpy() == approx(table.loc[EXACT].to_numpy(), abs=0.003)
    assert huge.verdict() == plain.verdict()
    assert "more people" not in str(huge)


def test_the_verdict_follows_the_error():
    pool = CalibratedPool(100, priors=False).draw(true_pool(1), 1).replace(standard_errors=None)
    few, some, many = (
        cl.diagnose(pool, TEST, PEOPLE, calibration_size=size, examinees=4000, seed=1)
        for size in (50, 250, 20_000)
    )
    assert few.failed == ["coverage_with_error"]
    assert few.verdict().startswith("No. The pool can run this test, but its item parameters are")
    assert f"{few.parameter_error['coverage'][WITH_ERROR]:.1%}" in few.faults()[0]
    assert some.sound
    assert f"only {some.parameter_error['coverage'][WITH_ERROR]:.1%}" in some.verdict()
    assert many.verdict().endswith("these examinees.")
    strict = cl.diagnose(pool, TEST, PEOPLE, calibration_size=200, reliability=0.92, seed=1)
    assert strict.failed == ["reliability_with_error"]
    assert "the reliability is 0." in strict.faults()[0]


def test_decisions_a_reporting_scale_and_items_without_errors():
    pool = bank(120, "2PL").replace(standard_errors={"se_b": np.resize([0.4, 0.4, np.nan], 120)})
    design = cl.Design(stop=cl.Stop(se=0.3, max_items=30), exposure=cl.Randomesque(3))
    t, options = cl.ReportingScale(50, 10), {"examinees": 4000, "seed": 1}
    plain = cl.diagnose(pool, design, PEOPLE, cut=[0, 1], **options)
    scaled = cl.diagnose(pool, design, cl.Normal(50, 10), cut=[50, 60], scale=t, **options)
    table = scaled.parameter_error
    for name, factor in {"rmse": 10, "rmse_mc_error": 10, "accuracy": 1, "length": 1}.items():
        assert table[name].to_numpy() == approx(factor * plain.parameter_error[name].to_numpy())
    assert table["accuracy"][WITH_ERROR] < table["accuracy"][EXACT]
    for part in ("40 of the 120 items have no standard error", "less precise than the target"):
        assert part in str(scaled)
    assert "have no" not in str(cl.diagnose(pool, design, PEOPLE, calibration_size=200, **options))


@pytest.mark.parametrize(
    ("design", "people"),
    [
        (cl.Design(stop=cl.Stop(cut=0.2, confidence=0.9, max_items=20)), PEOPLE),
        (fixed(10, estimate=cl.ML()), np.zeros(200)),
        (fixed(30, exposure=cl.SympsonHetter(0.2)), PEOPLE),
    ],
)
def test_other_designs_and_populations(design, people):
    found = cl.diagnose(bank(60), design, people, calibration_size=200, examinees=300, seed=1)
    assert found.checks.notna().all(axis=None)
    assert found.checks.index.str.endswith("_with_error").sum() == 2
    assert "nan" not in str(found)


def test_a_plan_says_that_it_takes_the_parameters_as_exact():
    pool = bank(60, "1PL", b=cl.Normal(-1, 0.7)).replace(standard_errors={"se_b": 0.5})
    plan = cl.prescribe(pool, fixed(10), PEOPLE, 40, examinees=1000, seed=1)
    assert "would be sound if the parameters are taken as exact" in str(plan)
    assert "also those of the new items" in str(plan)


def test_the_report_of_a_bank_with_errors_beside_one_without(tmp_path, page):
    pool = CalibratedPool(60).draw(true_pool(1).subset(range(100)), 1)
    cl.write_pool(pool.replace(standard_errors=None), tmp_path / "old.csv")
    cl.write_pool(pool, tmp_path / "new.csv")
    banks, out = [str(tmp_path / name) for name in ("old.csv", "new.csv")], tmp_path / "out"
    flags = ["--length", "10", "--examinees", "600", "--new-items", "2", "--out", str(out)]
    assert main(["audit", *banks, *flags]) == 0
    table = pd.read_csv(out / "tables" / "parameter_error.csv").set_index("test")
    assert set(table["bank"]) == {"new.csv"}
    page.goto((out / "report.html").as_uri())
    old, new = page.locator(".catlab-summary").all_inner_texts()
    assert "parameter" not in old
    assert f"its actual error is {table['rmse'][WITH_ERROR]:.3f}" in new
    row = page.locator("tr", has_text=f"{table['coverage'][WITH_ERROR]:.1%} ±").last.inner_text()
    assert f"{table['coverage'][EXACT]:.1%} ±" in row
    for part in ("unknown for old.csv", "That is not known", "from about 6"):
        assert part in page.inner_text("body")


def test_a_size_that_cannot_be(tmp_path, capsys):
    with pytest.raises(ValueError, match="calibration_size must be a whole number of at least 20"):
        cl.diagnose(bank(30), TEST, PEOPLE, calibration_size=0)
    cl.write_pool(bank(30), tmp_path / "bank.csv")
    flags = ["--length", "5", "--calibration-size", "3", "--out", str(tmp_path / "out")]
    assert main(["audit", str(tmp_path / "bank.csv"), *flags]) != 0
    assert "at least 20, not 3" in capsys.readouterr().err
