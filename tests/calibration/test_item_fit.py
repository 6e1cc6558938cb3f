"""Item fit, against R's mirt, against slow loops, and in simulation."""

import itertools

import numpy as np
import pandas as pd
import pytest
from fit_cases import MODELS, adaptive, answered, blanked, booklets, exam, made_up, moved, rejected
from helpers import ROOT, fixed, mixed_bank

import catlab as cl

NUMBERS = ["classical_difficulty", "item_rest", "infit", "outfit", "s_x2", "s_x2_df", "drift_p"]


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def assert_about_5_percent(chances):
    """Within three binomial standard errors."""
    tests = len(pd.concat(chances).dropna())
    assert tests >= 200
    assert rejected(chances) == pytest.approx(0.05, abs=3 * np.sqrt(0.05 * 0.95 / tests))


def test_s_x2_is_that_of_r_mirt():
    theirs = pd.read_csv(ROOT / "tests" / "reference" / "rmirt_quant_2pl.csv")
    pool = cl.ItemPool(b=theirs["b"], a=theirs["a"], ids=theirs["item"], D=1)
    ours = cl.item_fit(pool, exam(unanswered="wrong"))
    assert ours["item"].tolist() == theirs["item"].tolist()
    assert ours["s_x2_df"].tolist() == theirs["s_x2_df"].tolist()
    np.testing.assert_allclose(ours["s_x2"], theirs["s_x2"], atol=0.005)
    np.testing.assert_allclose(ours["s_x2_rmsea"], theirs["s_x2_rmsea"], atol=6e-5)
    blanks = cl.item_fit(pool, exam())
    assert not blanks.attrs["adaptive"]
    assert (blanks["s_x2_people"] == len(exam().dropna())).all()
    assert "leaves out 23.5% of the answers" in repr(blanks)


def test_the_statistics_are_those_of_slow_loops(rng):
    steps, models = [(), (-0.5, 0.5), (0.2, -0.2), ()], [None, "GRM", "GPCM", None]
    b, c = [0, np.nan, np.nan, 0.3], [0.2, 0, 0, 0]
    pool = cl.ItemPool(b, a=[1, 0.6, 0.5, 0.7], c=c, thresholds=steps, models=models, D=1.7)
    scores = answered(pool, rng.normal(0.2, 0.9, 3000), rng).astype(int)
    table = cl.item_fit(pool, scores, estimated=False)
    z, population = np.linspace(-7, 7, 281), table.attrs["population"]
    chances = pool.category_probabilities(population.mean + population.sd * z)
    patterns = np.array(list(itertools.product(range(2), range(3), range(3), range(2))))
    joint = np.array([chances[:, range(4), x].prod(axis=1) for x in patterns]) * np.exp(-z * z / 2)
    seen = np.array([(scores == x).all(axis=1).sum() for x in patterns])
    people = seen[:, None] * joint / joint.sum(axis=1, keepdims=True)
    assert [people.sum(axis=0) @ z**k / 3000 for k in (1, 2)] == pytest.approx([0, 1], abs=1e-3)
    for item, row in table.iterrows():
        size, cells = 0, 0
        for total in range(1, 6):
            alike = patterns.sum(axis=1) == total
            for score in np.unique(patterns[alike, item]):
                own = alike & (patterns[:, item] == score)
                due = seen[alike].sum() * joint[own].sum() / joint[alike].sum()
                size, cells = size + (seen[own].sum() - due) ** 2 / due, cells + 1
        assert (row["s_x2"], row["s_x2_df"]) == (pytest.approx(size, rel=1e-3), cells - 5)
        mean = chances[:, item] @ [0, 1, 2]
        variance = chances[:, item] @ [0, 1, 4] - mean**2
        squares = people * (patterns[:, [item]] - mean) ** 2
        assert row["infit"] == pytest.approx(squares.sum() / (people * variance).sum(), rel=1e-4)
        assert row["outfit"] == pytest.approx((squares / variance).sum() / 3000, rel=1e-4)
        own = scores[:, item]
        assert row["classical_difficulty"] == pytest.approx(own.mean() / own.max())
        assert row["item_rest"] == pytest.approx(np.corrcoef(own, scores.sum(axis=1) - own)[0, 1])


@pytest.mark.parametrize("model", MODELS)
def test_items_that_fit_are_rejected_about_5_percent_of_the_time(model, rng):
    same, known, later = [], [], []
    for _ in range(8):
        truth = made_up(model, 25, rng)
        first, second = (answered(truth, rng.normal(*x, 600), rng) for x in ((0, 1), (0.5, 1.3)))
        pool = cl.calibrate(first, model).pool
        same.append(cl.item_fit(pool, first))
        known.append(cl.item_fit(truth, second))
        later.append(cl.item_fit(pool, second))
    assert [x.attrs["estimated"] for x in same + known] == [True] * 8 + [False] * 8
    for tables, column in (
        (same, "s_x2_p"),
        (known, "s_x2_p"),
        (known, "drift_p"),
        (later, "drift_p"),
    ):
        assert_about_5_percent([table[column] for table in tables])


@pytest.mark.parametrize("model", MODELS)
def test_drift_infit_and_outfit_hold_in_adaptive_tests(model, rng):
    pool = made_up(model, 300, rng)
    table = cl.item_fit(pool, adaptive(pool, answered(pool, rng.normal(0.4, 1.2, 2000), rng), 30))
    assert table.attrs["adaptive"]
    assert table["drift_p"].count() == np.count_nonzero(table["answers"])
    used = table[table["answers"] >= 100]
    assert used[["infit", "outfit"]].mean().tolist() == pytest.approx([1, 1], abs=0.02)
    assert rejected([used["drift_p"]]) == pytest.approx(0.05, abs=3 * np.sqrt(0.0475 / len(used)))


@pytest.mark.parametrize("gaps", [booklets, lambda scores, rng: blanked(scores, 0.01, rng)])
def test_booklets_and_blanks_keep_the_rate(gaps, rng):
    tables = []
    for _ in range(10):
        truth = made_up("2PL", 30, rng)
        scores = gaps(answered(truth, rng.normal(size=900), rng), rng)
        tables.append(cl.item_fit(cl.calibrate(scores, "2PL").pool, scores))
    assert_about_5_percent([table["s_x2_p"] for table in tables])


def test_infit_and_outfit_centre_on_1_in_a_test_of_five_items(rng):
    pool = made_up("Rasch", 5, rng)
    table = cl.item_fit(pool, answered(pool, rng.normal(size=20_000), rng))
    np.testing.assert_allclose(table[["infit", "outfit"]], 1, atol=0.05)


def test_faults_in_the_curves_are_found(rng):
    pool = cl.ItemPool(b=np.r_[0, 0, 1.5, np.linspace(-2, 2, 22)], D=1)
    truth = pool.replace(a=np.r_[0.4, 2.2, 2, np.ones(22)], c=0.25 * (np.arange(25) == 2))
    table = cl.item_fit(pool, answered(truth, rng.normal(size=3000), rng))
    assert (table["s_x2_p"][:3] < 0.001).all()
    assert set(table["s_x2_rmsea"].nlargest(3).index) == {0, 1, 2}
    assert table["infit"][1] < 0.9 < 1.1 < table["infit"][0]
    assert table["outfit"][2] > 1.3


@pytest.mark.parametrize("model", ["3PL", "GRM"])
@pytest.mark.parametrize("given", [lambda pool, scores: scores, adaptive])
def test_drift_is_measured_and_does_not_spread(model, given, rng):
    pool, shifts = made_up(model, 60, rng), 0.6 * (np.arange(60) % 5 == 0)
    scores = answered(moved(pool, shifts), rng.normal(-0.4, 1.2, 6000), rng)
    table = cl.item_fit(pool, given(pool, scores)).assign(shift=shifts).query("answers >= 1000")
    errors = (table["drift"] - table["shift"]) / table["drift_se"]
    assert (table["drift_p"][table["shift"] > 0] < 0.001).all()
    assert errors.abs().max() < 4
    assert abs(errors[table["shift"] == 0].mean()) < 0.5


def test_drift_stays_finite_if_everyone_now_gets_an_item_right(rng):
    pool = made_up("2PL", 20, rng)
    scores = answered(pool, rng.normal(size=500), rng)
    scores[:, 0] = 1
    first = cl.item_fit(pool, scores).iloc[0]
    assert -15 < first["drift"] < -3
    assert first["drift_p"] < 0.001


def test_the_banks_errors_widen_the_standard_error(rng):
    pool = made_up("Rasch", 10, rng)
    scores = answered(pool, rng.normal(size=500), rng)
    unsure = pool.replace(standard_errors={"se_b": 0.2})
    plain, wide = (cl.item_fit(x, scores)["drift_se"] for x in (pool, unsure))
    np.testing.assert_allclose(wide, np.hypot(plain, 0.2), rtol=1e-6)


def test_the_scale_and_the_keying_change_nothing(rng):
    pool = mixed_bank(15)
    scores = answered(pool, rng.normal(size=500), rng)
    steps, turned = [500 + 100 * np.array(x) for x in pool.thresholds], np.arange(15) < 4
    b = np.where(pool.model.top > 1, np.nan, 500 + 100 * pool.b)
    other = pool.replace(b=b, thresholds=steps, a=pool.a * 0.017, D=1, reverse_keyed=turned)
    recorded = np.where(turned, pool.model.top - scores, scores)
    ours, theirs = cl.item_fit(pool, scores), cl.item_fit(other, recorded)
    np.testing.assert_allclose(ours[NUMBERS], theirs[NUMBERS], atol=2e-3)
    np.testing.assert_allclose(100 * ours["drift"], theirs["drift"], atol=0.01)
    people, others = cl.person_fit(pool, scores), cl.person_fit(other, recorded)
    np.testing.assert_allclose(people["lz_star"], others["lz_star"], atol=1e-3)


def test_what_does_not_hold_for_adaptive_data_is_withheld(rng):
    pool = made_up("2PL", 100, rng)
    steps = cl.simulate(pool, fixed(10), rng.normal(size=500), seed=1).steps
    table = cl.item_fit(pool, steps)
    assert table.filter(regex="s_x2|classical|rest").isna().all(axis=None)
    for shown in (repr(table), table.round(2).head()._repr_html_()):
        assert "not given, because people of different ability were given different items" in shown
    assert "not given" not in repr(table[["item", "drift"]])
    wide = steps.pivot(index="examinee", columns="item", values="response")
    np.testing.assert_allclose(table[NUMBERS], cl.item_fit(pool, wide)[NUMBERS])
    assert cl.item_fit(pool, steps, adaptive=False)["classical_difficulty"].count() > 10
    assert cl.person_fit(pool, steps)[["lz", "lz_star", "p"]].isna().all(axis=None)
    for check in (cl.local_dependence, cl.dimensionality):
        with pytest.raises(ValueError, match="give adaptive=False"):
            check(pool, steps)


def test_adaptive_tests_are_told_from_other_gaps(rng):
    pool = made_up("2PL", 40, rng)
    scores = answered(pool, rng.normal(size=800), rng)
    easy = pool.b < np.median(pool.b)
    two_stages = np.where(easy == (scores[:, :1] == 1), np.nan, scores)
    two_stages[:, 0] = scores[:, 0]
    by_design = {
        "nearly the whole pool": adaptive(pool, scores, 35),
        "mostly random": adaptive(pool, scores, 10, exposure=cl.Randomesque(25)),
        "routed by one answer": two_stages,
        "a few people": adaptive(pool, scores[:25], 10),
        "one person": adaptive(pool, scores[:1], 10),
    }
    by_chance = {
        "one form of a larger pool": np.where(easy, scores, np.nan),
        "an easy and a hard form": np.where(easy == (rng.random((800, 1)) < 0.5), scores, np.nan),
        "half blank": blanked(scores, 0.5, rng),
        "one person": np.where(np.arange(40) == 0, np.nan, scores[:1]),
    }
    for cases, verdict in ((by_design, True), (by_chance, False)):
        found = {name: cl.person_fit(pool, x).attrs["adaptive"] for name, x in cases.items()}
        assert found == dict.fromkeys(cases, verdict)
    assert cl.item_fit(pool, scores, adaptive=True)["s_x2"].isna().all()


def test_items_that_the_pool_or_the_answers_lack(rng):
    pool = made_up("2PL", 8, rng).replace(ids=list("abcdefgh"))
    frame = pd.DataFrame(answered(pool, rng.normal(size=300), rng), columns=pool.ids)
    frame = frame.rename(columns={"h": "gone"})
    with pytest.raises(ValueError, match=r"no item 'gone'.*ignore_unknown=True"):
        cl.item_fit(pool, frame)
    table = cl.item_fit(pool, frame.iloc[:, ::-1], ignore_unknown=True)
    assert table["answers"].tolist() == [300] * 7 + [0]
    assert table[NUMBERS].notna().sum(axis=1).tolist() == [len(NUMBERS)] * 7 + [0]


def test_bad_input_is_named(rng):
    pool = made_up("2PL", 8, rng)
    scores = answered(pool, rng.normal(size=300), rng)
    log = pd.DataFrame({"person": ["Ann", "Ann"], "item": [3, 3], "response": [0, 1]})
    cases = {
        "20 or more people": scores[:5],
        "no answer": scores * np.nan,
        "No normal population": np.ones_like(scores),
        "the answer 2.0 is not": scores + 1,
        "Person 'Ann', item '3': there are two rows": log,
        "person or examinee": log.drop(columns="person"),
        "None of the answers' items": pd.DataFrame({"x": [1]}),
    }
    for message, responses in cases.items():
        with pytest.raises(ValueError, match=message):
            cl.item_fit(pool, responses)
    for name in ("adaptive", "estimated", "ignore_unknown"):
        with pytest.raises(ValueError, match=f"{name} must be"):
            cl.item_fit(pool, scores, **{name: "no"})
