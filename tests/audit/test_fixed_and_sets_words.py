"""What an audit says of sets and fixed items is true, and its advice holds when it is followed."""

import re

import numpy as np
import pytest

import catlab as cl
from catlab.audit.full_audit import Audit
from catlab.reports import audit_sections

PEOPLE = cl.Normal(0, 1)
SMALL = {"examinees": 100, "seed": 1}
PLAIN = cl.generate_pool(60, b=PEOPLE, D=1.7, seed=1)
EASIEST_FIRST = PLAIN.ids[np.argsort(PLAIN.b)].tolist()


def in_passages(sizes, pool=PLAIN):
    names = np.repeat([f"P{number}" for number in range(len(sizes))], sizes).tolist()
    return pool.replace(attributes={"passage": names + [None] * (len(pool) - len(names))})


def in_sets(length, count, items, rows=(), **more):
    rule = cl.ShadowTest(rows, sets=cl.ItemSets("passage", count, items))
    return cl.Design(content=rule, stop=cl.Stop(max_items=length), **more)


def opening(items, stop):
    rule = cl.Switch(cl.FixedForm(items), cl.MaxInformation(), when=cl.AfterItems(len(items)))
    return cl.Design(select=rule, stop=stop)


def audit_of(pool, design):
    return Audit(cl.inspect_bank(pool.to_frame()[["a", "b"]], D=1.7), design, PEOPLE, **SMALL)


@pytest.mark.parametrize("sizes", [[5] * 12, [2] * 30, [30, 30], [4, 4], [20, 3, *[1] * 37]])
@pytest.mark.parametrize("length", [1, 7, 20, 30, 55])
def test_the_numbers_in_the_remedy_fit_the_pool_and_the_length(sizes, length):
    pool, stop = in_passages(sizes), cl.Stop(max_items=length)
    remedies = cl.diagnose(pool, cl.Design(stop=stop), PEOPLE, **SMALL).remedies()
    numbers = re.search(r"count=(\d+), items=\((\d+), (\d+)\)", remedies["python"]).groups()
    count, least, most = map(int, numbers)
    assert f"--set-count {count} --set-items {least},{most}" in remedies["command"]
    in_sets(length, count, (least, most)).content.check(pool, stop)


def test_the_remedy_names_what_cannot_go_with_sets():
    pool = in_passages([5] * 12).replace(content=["A", "B"] * 30)
    design = cl.Design(content=cl.KingsburyZara(), stop=cl.Stop(se=0.4, max_items=10))
    remedies = cl.diagnose(pool, design, PEOPLE, **SMALL).remedies()
    assert "stop=cl.Stop(max_items=10)" in remedies["python"]
    assert "Leave out --balance and --se." in remedies["command"]


def test_a_conflict_reads_as_sentences_and_a_dropped_blueprint_is_not_blamed():
    found = cl.diagnose(in_passages([5] * 12), in_sets(10, 1, 5), PEOPLE, **SMALL)
    assert re.search(r": \(1\) .*; \(2\) .*\. It was simulated", found.feasibility())
    assert "\n" not in found.faults()[0] and "true cause" not in repr(found)


def test_a_cap_that_the_sets_cannot_hold_is_not_blamed_on_an_area():
    # Only the first passage is long enough, and it happens to be all of the area A.
    pool = in_passages([6, *[3] * 18]).replace(content=["A"] * 6 + ["B"] * 54)
    rows = [{"attribute": "content", "value": "B", "most": 5}]
    design = in_sets(5, 1, 5, rows, exposure=cl.SympsonHetter(0.5))
    found = cl.diagnose(pool, design, PEOPLE, **SMALL)
    assert "1 set by passage" in found.faults()[0] and "has too few items" not in repr(found)


def test_an_area_of_single_items_does_not_lack_sets():
    easy = cl.generate_pool(40, b=cl.Normal(-2, 0.3), D=1.7, seed=1)
    pool = in_passages([5] * 4, easy).replace(content=["read"] * 20 + ["words"] * 20)
    rows = [{"attribute": "content", "value": "words", "least": 2, "most": 2}]
    said = repr(cl.diagnose(pool, in_sets(4, 1, 2, rows), PEOPLE, **SMALL))
    assert "“read” lacks sets with enough harder" in said and "“words” lacks harder" in said


def test_a_small_weak_spot_does_not_hide_a_bad_opening():
    easy = PLAIN.subset(EASIEST_FIRST[:50]).extend(
        cl.ItemPool(b=[-4] * 6, ids=range(60, 66), D=1.7)
    )
    design = opening(list(range(60, 66)), cl.Stop(max_items=16))
    found = cl.diagnose(easy, design, PEOPLE, reliability=0.5, examinees=300, seed=1)
    value = found.checks["value"]
    assert 0.05 < value["weak_spot"] < 0.2 and value["under_floor"] > 0.9
    assert found.verdict().startswith("No.") and "under the IPUI threshold" in found.verdict()
    assert "The fixed opening of 6 items has an IPUI" in " ".join(found.faults())
    assert "served badly after the fixed opening" in audit_sections.checks(found)


def test_tests_that_all_end_inside_the_opening_say_nothing_about_the_pool():
    design = opening(EASIEST_FIRST[:20], cl.Stop(se=0.99, max_items=25))
    found = cl.diagnose(PLAIN, design, PEOPLE, **SMALL)
    assert found.run.examinees["length"].max() < 20
    assert "Every test ended within the fixed opening" in repr(found)
    assert "selection rule" not in repr(found) and "Everyone gets" not in repr(found)


def test_the_badly_served_are_a_share_of_all_examinees_not_of_those_past_the_opening():
    pool = cl.ItemPool(b=[0] * 12 + [-6] * 5, D=1.7)
    design = opening(list(range(12)), cl.Stop(se=0.42, max_items=15))
    found = cl.diagnose(pool, design, PEOPLE, **SMALL)
    past = (found.run.examinees["length"] > 12).mean()
    assert 0 < found.badly_served <= past < 1
    assert f"{1 - past:.0%} of tests end within it" in repr(found)


def test_the_first_page_says_when_a_form_fails_only_for_being_a_form():
    stop = cl.Stop(max_items=15)
    best = audit_of(
        PLAIN, cl.Design(select=cl.FixedForm(cl.assemble_form(PLAIN, 15, PEOPLE)), stop=stop)
    )
    assert set(best.diagnosis.failed) <= {"weak_spot", "badly_served", "under_floor"}
    assert "passes every other check" in best.summary()["What the verdict means."][0]
    poor = audit_of(
        PLAIN, cl.Design(select=cl.FixedForm(EASIEST_FIRST[:3]), stop=cl.Stop(max_items=3))
    )
    assert (
        "reliability" in poor.diagnosis.failed and "What the verdict means." not in poor.summary()
    )


def test_an_opening_of_no_fixed_length_is_named_as_a_cause():
    easiest = EASIEST_FIRST[:10]
    rule = cl.Switch(cl.FixedForm(easiest), cl.MaxInformation(), when=cl.Mixed())
    design = cl.Design(select=rule, stop=cl.Stop(max_items=10))
    found = cl.diagnose(PLAIN, design, PEOPLE, **SMALL)
    assert "weak_spot" in found.failed and "opening may be the true cause" in repr(found)
    with pytest.raises(ValueError, match=r"no fixed length.*cl\.AfterItems"):
        cl.prescribe(PLAIN, design, PEOPLE, 5)


def test_the_advice_to_leave_out_a_set_warns_of_its_enemies():
    pool, sets = in_passages([5] * 12), cl.ItemSets("passage", 1, 2)
    design = cl.Design(content=cl.ShadowTest((), [[0, 9]], sets), stop=cl.Stop(max_items=2))
    with pytest.raises(ValueError, match="such as enemies, take those out"):
        cl.retire(pool, design, PEOPLE)
    with pytest.raises(ValueError, match="enemy set"):
        cl.diagnose(pool.subset(pool.ids[5:]), design, PEOPLE, **SMALL)
