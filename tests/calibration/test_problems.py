"""What goes wrong in real answers is named, and never reaches a pool unsaid."""

import numpy as np
import pandas as pd
import pytest
from helpers import bank, scores_of

import catlab as cl

TRUTH = bank(20, "2PL", a=cl.Uniform(0.6, 1.2), b=cl.Normal(0, 0.7))


def exam(people=800, pool=TRUTH):
    return pd.DataFrame(scores_of(pool, cl.Normal().sample(people, 1))).add_prefix("Q")


def problems(fit):
    return dict(zip(fit.problems["item"], fit.problems["problem"], strict=True))


@pytest.mark.parametrize("model", ["Rasch", "2PL", "3PL"])
@pytest.mark.parametrize("people", [200, 800])
def test_unusable_items_are_named_and_left_out(model, people):
    clean = exam(people)
    spoiled = clean.assign(easy=1, hard=0, unseen=np.nan, Q3=1 - clean["Q3"])
    with pytest.warns(UserWarning, match=r"left out: Q3 \(negative slope\), easy"):
        fit = cl.calibrate(spoiled, model)
    assert problems(fit).items() >= {
        "Q3": "negative slope", "easy": "one score only", "hard": "one score only",
        "unseen": "no answers",
    }.items()  # fmt: skip
    assert fit.pool.ids.tolist() == clean.columns.drop("Q3").tolist()
    assert fit.items["in_pool"].sum() == 19
    without = cl.calibrate(clean.drop(columns="Q3"), model)
    assert (np.abs(fit.pool.b - without.pool.b) < without.items["se_b"]).all()


@pytest.mark.parametrize("wrong", ["B", "E"])  # nobody can choose E on this item
def test_a_wrong_key_is_named_with_the_right_one(wrong):
    choices = pd.read_csv(cl.example("swesat_2022_quant_choices.csv"))
    key = dict(pd.read_csv(cl.example("swesat_2022_quant_key.csv")).to_numpy())
    with pytest.warns(UserWarning, match=r"Q07 \(wrong key\?\)"):
        fit = cl.calibrate(choices, key=key | {"Q07": wrong})
    assert problems(fit) == {"Q07": "wrong key?"}
    assert f"If {key['Q07']} is right, correct the key" in fit.problems["advice"][0]
    mended = cl.calibrate(choices, key=key)
    assert mended.problems.empty
    assert mended.pool.attributes["key"].tolist() == list(key.values())


@pytest.mark.parametrize("model", ["GRM", "GPCM", "Rasch"])
@pytest.mark.parametrize(("gone", "into"), [(1, 2), (0, 1)])
def test_an_empty_score_is_named_and_the_answers_still_fit_the_pool(model, gone, into):
    truth = cl.ItemPool(thresholds=[[-1, 0, 1]] * 8, a=1.4, models="GRM", D=1)
    scores = exam(pool=truth).replace({"Q2": {gone: into}})
    fit = cl.calibrate(scores, model)
    assert problems(fit) == {"Q2": "empty score"}
    assert f"Nobody scored {gone}" in fit.problems["advice"][0]
    assert fit.pool.category_probabilities(0)[2, gone] < 0.005
    assert np.isfinite(cl.score(fit.pool, scores)["estimate"]).all()


@pytest.mark.parametrize("people", [300, 1500])
def test_reversed_items_can_be_kept(people):
    truth = cl.ItemPool(thresholds=[[-1.5, -0.5, 0.2]] * 9, a=1.6, models="GRM", D=1)
    clean = exam(people, truth)
    recorded = clean.assign(Q1=3 - clean["Q1"], Q4=3 - clean["Q4"])
    fit, plain = cl.calibrate(recorded, "GRM", keep_reversed=True), cl.calibrate(clean, "GRM")
    assert problems(fit) == {"Q1": "reversed", "Q4": "reversed"}
    pd.testing.assert_frame_equal(cl.score(fit.pool, recorded), cl.score(plain.pool, clean))


@pytest.mark.parametrize("priors", [True, False])
def test_a_repeated_item_does_not_reach_the_pool(priors):
    scores = exam()
    with pytest.warns(UserWarning, match="runaway slope"):
        fit = cl.calibrate(scores.assign(again=scores["Q5"], thrice=scores["Q5"]), priors=priors)
    assert problems(fit) == dict.fromkeys(["Q5", "again", "thrice"], "runaway slope")
    assert fit.pool.a.max() < 3


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", ["2PL", "3PL"])
def test_small_samples_give_finite_sensible_estimates(model):
    for seed in range(10):
        truth = bank(30, model, seed)
        fit = cl.calibrate(scores_of(truth, cl.Normal().sample(50, seed), seed), model)
        assert fit.pool.a.max() < 7
        assert np.abs(fit.pool.b).max() < 6
        assert fit.pool.standard_errors.notna().all(axis=None)
    assert "weak priors" in " ".join(fit.notes())


def test_a_fit_that_has_not_converged_has_no_pool():
    with pytest.warns(UserWarning, match="still changing after cycle 2"):
        fit = cl.calibrate(exam(), max_cycles=2)
    assert not fit.converged
    assert "NOT CONVERGED" in repr(fit)
    with pytest.raises(ValueError, match=r"has no pool.*Allow more cycles"):
        _ = fit.pool


@pytest.mark.parametrize("model", ["Rasch", "2PL", "3PL"])
@pytest.mark.parametrize("people", [100, 2000])
def test_coin_flips_give_no_pool(model, people):
    with pytest.warns(UserWarning, match="no common ability"):
        fit = cl.calibrate(np.random.default_rng(1).integers(0, 2, (people, 20)), model)
    assert not fit.converged


def test_too_few_people_for_the_cross_product_give_no_errors_and_no_pool():
    with pytest.warns(UserWarning, match='do not determine.*"observed"'):
        fit = cl.calibrate(exam(30), priors=False, se_method="cross-product")
    assert not fit.converged


def test_forms_with_nothing_in_common_are_named():
    scores = exam(1600)
    scores.iloc[:800, :10] = scores.iloc[800:, 10:] = np.nan
    with pytest.warns(UserWarning, match="fall into 2 sets"):
        cl.calibrate(scores)
    anchors = TRUTH.replace(ids=scores.columns).subset(["Q0", "Q1", "Q18", "Q19"])
    assert not cl.calibrate(scores, fixed=anchors).warning


def test_each_item_can_have_its_own_model():
    scores = exam().assign(Q0=lambda x: x["Q0"] + x["Q1"]).drop(columns="Q1")
    fit = cl.calibrate(scores, {"Q0": "grm", "Q2": "3PL"})
    assert fit.pool.to_frame()["model"].tolist()[:3] == ["GRM", "3PL", "2PL"]


def test_the_pool_keeps_its_errors_in_a_file_and_text_stays_text(tmp_path):
    fit = cl.calibrate(exam().rename(columns={"Q0": "<b>=1"}))
    cl.write_pool(fit.pool, tmp_path / "bank.csv")
    assert cl.read_pool(tmp_path / "bank.csv") == fit.pool
    assert "<b>" not in fit._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "4PL"}, "no model '4PL'"),
        ({"model": "GRM+2PL"}, "no model"),
        ({"model": ["2PL"] * 3}, "3 entries for 20 items"),
        ({"model": {"Q77": "2PL"}}, "Did you mean 'Q7'"),
        ({"D": 0}, "D must be above 0"),
        ({"fixed": TRUTH, "D": 1}, "has D = 1.7"),
        ({"fixed": TRUTH.subset([1, 2])}, "do not name the items"),
        ({"fixed": "bank.csv"}, "fixed must be"),
        ({"se_method": "sandwich"}, "no se_method"),
        ({"priors": "no"}, "priors must be"),
        ({"prior": False}, "no setting 'prior'. Did you mean 'priors'"),
        ({"max_cycles": 0}, "max_cycles must be"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        cl.calibrate(exam(100), **options)


def test_bad_answers_are_explained():
    scores = exam(100)
    with pytest.raises(ValueError, match="3 or more items"):
        cl.calibrate(scores.iloc[:, :2])
    with pytest.raises(ValueError, match=r"not be a Calibration\. Use its \.pool"):
        cl.item_fit(cl.calibrate(scores), scores)
    partial = scores.assign(Q0=scores["Q0"] + scores["Q1"])
    with pytest.raises(ValueError, match=r"scores above 1: Q0.*'3PL\+GPCM'"):
        cl.calibrate(partial, "3PL")
    with pytest.raises(ValueError, match="'Q0' has scores up to 2"):
        cl.calibrate(partial, fixed=TRUTH.replace(ids=scores.columns))
    with pytest.raises(ValueError, match="the limit is 15,000"):
        cl.calibrate(np.random.default_rng(1).integers(0, 2, (30, 8000)))


def test_without_priors_a_guessing_parameter_may_reach_zero():
    fit = cl.calibrate(exam(3000), "3PL", priors=False)
    assert fit.pool.c.min() < 0.002
    assert fit.log_likelihood > cl.calibrate(exam(3000), "3PL").log_likelihood


def test_answers_with_no_chance_in_them_give_no_pool():
    scalogram = (np.arange(200)[:, None] / 200 > np.linspace(0.1, 0.9, 8)).astype(int)
    with pytest.raises(ValueError, match=r"0 \(runaway slope\)"):
        cl.calibrate(scalogram, "2PL")
    with pytest.warns(UserWarning, match="too steep to believe"):
        assert not cl.calibrate(scalogram, "Rasch").converged


def test_an_essays_small_slope_for_each_point_is_not_low():
    essays = cl.ItemPool(thresholds=[np.linspace(-2, 2, 15)] * 4, a=1.5, models="GRM", D=1)
    fit = cl.calibrate(exam(pool=essays), "GPCM")
    assert fit.pool.a.max() < 0.3
    assert fit.problems.empty


def test_models_are_compared_on_the_same_items_when_one_is_left_out():
    scores = exam(1500)
    for model in ("Rasch", "2PL", "3PL"):
        with pytest.warns(UserWarning, match="Q3"):
            spoiled = cl.calibrate(scores.assign(Q3=1 - scores["Q3"]), model)
        assert spoiled.bic == pytest.approx(cl.calibrate(scores.drop(columns="Q3"), model).bic)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("model", ["2PL", "3PL"])
def test_a_prior_does_not_hide_wrong_keys_in_a_small_sample(model):
    choices = pd.read_csv(cl.example("swesat_2022_quant_choices.csv"))
    key = dict(pd.read_csv(cl.example("swesat_2022_quant_key.csv")).to_numpy())
    wrong = {item: "B" if key[item] == "A" else "A" for item in list(key)[4::10]}
    named, alarms = [], 0
    for first in range(0, 1000, 200):
        fit = cl.calibrate(choices[first : first + 200], model, key=key | wrong, unanswered="wrong")
        found = fit.problems[fit.problems["problem"].str.contains("key|slope")]
        named += [item in set(found["item"]) for item in wrong]
        alarms += len(set(found.query("not in_pool")["item"]) - wrong.keys())
    assert np.mean(named) >= 0.9
    assert alarms == 0


def test_a_very_hard_item_with_an_attractive_option_is_named_and_kept():
    rng, theta = np.random.default_rng(1), cl.Normal().sample(4000, 1)
    right = scores_of(TRUTH.extend(cl.ItemPool([2.5], a=1.8, c=0.2, D=1.7)), theta) == 1
    choices = np.where(right, "A", rng.choice(["B", "C"], right.shape))
    choices[~right[:, -1], -1] = np.where(theta[~right[:, -1]] > 0.3, "B", "C")
    fit = cl.calibrate(pd.DataFrame(choices).add_prefix("Q"), "3PL", key="A" * 21)
    assert problems(fit) == {"Q20": "wrong key?"}
    assert "Q20" in fit.pool.ids


@pytest.mark.parametrize("model", ["Rasch", "GRM"])
def test_many_reversed_items_are_found_or_named(model):
    truth = cl.ItemPool(thresholds=[[-1.5, -0.5, 0.4]] * 10, a=1.6, models="GRM", D=1)
    clean = exam(pool=truth)
    plain = cl.calibrate(clean, model)
    for count in (4, 6):
        turned = clean.columns[:count].tolist()
        recorded = clean.assign(**{item: 3 - clean[item] for item in turned})
        with pytest.warns(UserWarning, match="4 items run against the others"):
            found = cl.calibrate(recorded, model, keep_reversed=True)
        assert found.log_likelihood == pytest.approx(plain.log_likelihood)
        named = cl.calibrate(recorded, model, reverse=turned)
        assert not named.warning
        pd.testing.assert_frame_equal(cl.score(named.pool, recorded), cl.score(plain.pool, clean))


def test_steep_items_stay_when_all_are_steep():
    truth = cl.ItemPool(thresholds=[[0, 0.7, 1.5]] * 12, a=np.linspace(3, 5, 12), models="GRM", D=1)
    scores = scores_of(truth, cl.Normal(1, 1.6).sample(1500, 1))
    fit = cl.calibrate(scores, "GRM", fixed=truth.subset(range(6)))
    assert fit.problems.empty
    np.testing.assert_allclose(fit.pool.a, truth.a, rtol=0.15)


def test_a_fixed_pool_that_would_distort_the_scale_is_refused():
    scores, known = exam(), TRUTH.replace(ids=exam().columns).subset(exam().columns[:12])
    letters = scores.replace({0: "B", 1: "A"})
    cases = {
        "do not name the items": (scores.to_numpy(), known.replace(ids=map(str, range(1, 13))), {}),
        "'q_01', and the fixed pool has 'Q1'": (scores.rename(columns={"Q1": "q_01"}), known, {}),
        "score lower on these fixed items: Q2": (scores.assign(Q2=1 - scores["Q2"]), known, {}),
        "Rasch items have a = 1": (scores, known.replace(a=known.a / 10), {"model": "Rasch"}),
        r"column key on Q0 \(A, against C\)": (
            letters, known.replace(attributes={"key": list("Caaaaaaaaaaa")}), {"key": "A" * 20},
        ),
        "'Q1' is fixed": (scores, known, {"reverse": ["Q1"]}),
    }  # fmt: skip
    for message, (answers, fixed, options) in cases.items():
        with pytest.raises(ValueError, match=message):
            cl.calibrate(answers, fixed=fixed, **options)
