"""Audits of passages, forms, panels and fixed openings, and of a cap that is learned."""

import numpy as np
import pandas as pd
import pytest

import catlab as cl
from catlab.audit import samples
from catlab.audit.design_words import in_words
from catlab.audit.full_audit import Audit
from catlab.audit.standards import noise_factor
from catlab.engine import sample_sizes

PEOPLE = cl.Normal(0, 1)
SMALL = {"examinees": 100, "seed": 1}
PLAIN = cl.generate_pool(60, b=PEOPLE, D=1.7, seed=1)
PASSAGES = PLAIN.replace(attributes={"passage": np.repeat(list("ABCDEFGHIJKL"), 5)})
EASIEST_FIRST = PLAIN.ids[np.argsort(PLAIN.b)].tolist()
TEN = cl.Design(stop=cl.Stop(max_items=10))
IN_SETS = cl.Design(
    content=cl.ShadowTest(sets=cl.ItemSets("passage", 2, 2)), stop=cl.Stop(max_items=4)
)
FORM = TEN.replace(select=cl.FixedForm(EASIEST_FIRST[:10]))
STAGES = [[EASIEST_FIRST[28:33]], [EASIEST_FIRST[10:15], EASIEST_FIRST[45:50]]]
PANEL = TEN.replace(select=cl.Multistage(cl.Panel(STAGES)))
OPENING = TEN.replace(
    select=cl.Switch(cl.FixedForm(EASIEST_FIRST[:6]), cl.MaxInformation(), when=cl.AfterItems(6))
)


def passages_given(run):
    return run.steps.assign(passage=run.pool.attributes["passage"][run.item_positions])


def test_a_pool_of_passages_gets_no_verdict_from_a_test_of_single_items():
    assert cl.diagnose(PLAIN, TEN, PEOPLE, **SMALL).sound
    found = cl.diagnose(PASSAGES, TEN, PEOPLE, **SMALL)
    counts = passages_given(found.run).groupby("examinee")["passage"].nunique()
    assert not found.sound and not found.close and found.verdict().startswith("Not known.")
    assert f"drew on {counts.min()} to {counts.max()} of the 12 sets" in found.faults()[0]
    assert "cl.ItemSets('passage'" in repr(found)
    for advise in (cl.retire, lambda *case, **more: cl.prescribe(*case, 3, **more)):
        with pytest.raises(ValueError, match=r"drew on \d+ to \d+ .*separate_items=True"):
            advise(PASSAGES, TEN, PEOPLE, **SMALL)


def test_items_can_be_stated_to_be_separate():
    found = cl.diagnose(PASSAGES, TEN, PEOPLE, separate_items=True, **SMALL)
    assert found.sound and "stated to be separate" in repr(found)
    with pytest.raises(ValueError, match="Keep one"):
        cl.diagnose(PASSAGES, IN_SETS, PEOPLE, separate_items=True, **SMALL)


def test_a_form_is_doubted_only_if_it_returns_to_a_passage():
    for items, doubted in (([0, 1, 5, 6], False), ([0, 5, 1, 6], True)):
        design = cl.Design(select=cl.FixedForm(items), stop=cl.Stop(max_items=4))
        assert cl.diagnose(PASSAGES, design, PEOPLE, **SMALL).ignores_sets == doubted


def test_under_a_learned_cap_items_keep_to_it_and_sets_are_counted(monkeypatch):
    monkeypatch.setattr(samples, "availability", None)  # no calibration may be made
    design = IN_SETS.replace(exposure=cl.SympsonHetter(0.15))
    found = cl.diagnose(PASSAGES, design, PEOPLE, **SMALL)
    assert found.feasible and not found.ignores_sets
    assert found.items["exposure"].max() <= 0.15
    seen = passages_given(found.run).groupby("passage")["examinee"].nunique() / 100
    assert found.sets.set_index("set")["exposure"][seen.index].tolist() == seen.tolist()
    assert found.sets["per_test"].dropna().tolist() == pytest.approx([2] * len(seen))
    assert f"not on sets: {(seen > 0.15).sum()} set" in repr(found)
    assert noise_factor(found.run) == 1
    assert in_words(design, PASSAGES, found.scale)["Exposure control"].startswith("item eligib")


def test_retirement_under_a_learned_cap_keeps_the_cap(monkeypatch):
    monkeypatch.setattr(samples, "availability", None)
    design = cl.Design(exposure=cl.ItemEligibility(0.4), stop=cl.Stop(max_items=3))
    spare = cl.retire(PLAIN, design, PEOPLE, loss=0.2, **SMALL)
    assert len(spare.items) and spare.after.items["exposure"].max() <= 0.4


def test_slow_designs_get_fewer_examinees():
    assert sample_sizes.usual_size(PASSAGES, IN_SETS) == sample_sizes.WITH_SLOW_SOLVER
    assert sample_sizes.usual_size(PASSAGES, TEN) is None


def test_a_whole_audit_leaves_out_slow_advice_unless_its_size_is_stated(monkeypatch):
    monkeypatch.setattr(sample_sizes, "WITH_SLOW_SOLVER", 100)
    bank = cl.inspect_bank(PLAIN.to_frame()[["b"]].assign(seconds=np.arange(60) % 7), D=1.7)
    rule = cl.ShadowTest([{"sum": "seconds", "most": 5}])
    design = cl.Design(content=rule, stop=cl.Stop(max_items=2))
    audit = Audit(bank, design, PEOPLE)
    assert audit.retirement is None and "--examinees" in audit.no_retirement
    assert not Audit(bank, design, PEOPLE, examinees=100).no_retirement


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        (FORM, "for a form"),
        (PANEL, "for a panel"),
        (IN_SETS, "given in sets"),
        (
            TEN.replace(
                content=cl.ShadowTest([{"where": {"item": [1, 2]}, "take": "all or none"}])
            ),
            "all or none",
        ),
    ],
)
def test_advice_on_single_items_is_refused_before_any_simulation(design, reason, monkeypatch):
    monkeypatch.setattr(samples.Sample, "sit", None)
    with pytest.raises(ValueError, match=reason):
        cl.prescribe(PASSAGES, design, PEOPLE, 5)
    with pytest.raises(ValueError, match=reason):
        cl.retire(PASSAGES, design, PEOPLE)


def test_a_new_item_needs_its_set_and_what_is_summed(tmp_path):
    pool = PASSAGES.replace(attributes=PASSAGES.attributes | {"Seconds": np.full(60, 30)})
    timed = TEN.replace(content=cl.ShadowTest([{"sum": "seconds", "most": 300}]))
    plan = pd.DataFrame({"content": ["All items"], "b": [2.0], "count": [2]})
    with pytest.raises(ValueError, match="total of seconds"):
        cl.prescribe(pool, timed, PEOPLE, 5)
    for design, column in ((timed, "Seconds"), (IN_SETS, "passage")):
        with pytest.raises(ValueError, match=f"Add a column '{column}'"):
            cl.add_items(pool, plan, design)
    plan.assign(passage="M", seconds=45).to_csv(tmp_path / "order.csv", index=False)
    added = cl.add_items(pool, tmp_path / "order.csv", timed).to_frame()[60:]
    assert added[["passage", "Seconds"]].to_numpy().tolist() == [["M", 45]] * 2


def test_a_plan_states_the_other_attributes_that_it_was_verified_with():
    pool = PLAIN.subset(EASIEST_FIRST[:24]).replace(attributes={"Depth": [1, 2, 2] * 8})
    design = cl.Design(
        content=cl.ShadowTest([{"condition": "depth >= 2", "least": 2}]), stop=cl.Stop(max_items=4)
    )
    plan = cl.prescribe(pool, design, PEOPLE, 3, miss=0, **SMALL)
    assert set(plan.order["Depth"]) == {2}
    pd.testing.assert_frame_equal(cl.add_items(pool, plan.order).to_frame(), plan.pool.to_frame())


def test_retirement_leaves_a_row_for_each_value_its_items():
    pool = PLAIN.extend(cl.ItemPool(b=[9], D=1.7)).replace(attributes={"kind": [1] * 60 + [2]})
    rule = cl.ShadowTest([{"each": "kind", "least": 1}])
    design = cl.Design(content=rule, stop=cl.Stop(max_items=3))
    assert 60 in cl.retire(pool, design, PEOPLE, loss=0.3, **SMALL).pool.ids


def test_the_faults_of_a_form_are_not_blamed_on_the_pool():
    found = cl.diagnose(PLAIN, FORM, PEOPLE, **SMALL)
    assert found.faults()[0].startswith("The form lacks harder items")
    assert "The pool" not in repr(found) and "gave 10 of the pool's 60 items" in repr(found)


def test_the_end_of_a_form_is_not_running_out():
    design = FORM.replace(stop=cl.Stop(se=0.01))
    found = cl.diagnose(PLAIN.subset(EASIEST_FIRST[:10]), design, PEOPLE, **SMALL)
    assert found.measures["value"][["ran_out", "missed_se"]].tolist() == [0, 1]
    assert in_words(design, PLAIN, found.scale)["Stopping rule"].endswith("end of the form")


def test_a_panel_reports_its_paths_on_the_reporting_scale():
    scale = cl.ReportingScale(50, 10)
    found = cl.diagnose(PLAIN, PANEL, cl.Normal(50, 10), scale=scale, **SMALL)
    path = found.run.examinees["path"].value_counts(normalize=True)
    assert f"most common is {path.index[0]}, with {path.iloc[0]:.1%}" in repr(found)
    assert found.paths["estimate"].tolist() == pytest.approx(50 + 10 * found.run.paths["estimate"])


def test_a_bad_opening_is_no_weak_spot_and_is_never_retired():
    found = cl.diagnose(PLAIN, OPENING, PEOPLE, **SMALL)
    first = found.run.steps.query("position <= 6")["ipui"].mean()
    assert "under_floor" in found.failed and "weak_spot" not in found.failed
    assert f"opening of 6 items has an IPUI of {first:.3f}" in repr(found)
    spare = cl.retire(PLAIN, OPENING, PEOPLE, loss=0.2, **SMALL)
    assert len(spare.items) and not set(spare.items["item"]) & set(EASIEST_FIRST[:6])


@pytest.mark.parametrize("design", [FORM, PANEL, OPENING, IN_SETS])
def test_a_perfect_pool_has_no_named_items_and_no_sets(design):
    with pytest.raises(ValueError, match="perfect pool"):
        cl.perfect_requests(design, [0.0], D=1.7)
