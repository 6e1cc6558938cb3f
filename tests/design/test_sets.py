"""Item sets, sums, all-or-none rows and order, against a search of every possible test."""

import itertools
import re

import numpy as np
import pytest

import catlab as cl
from catlab._support.validate import Shortage
from catlab.design.sets import set_column

PASSAGES = [*"aaabbbbccdddee", None, ""]
THETA = cl.Normal().sample(3, seed=2)
STOP = cl.Stop(max_items=6)
EVERY_TEST = np.array([np.isin(range(16), x) for x in itertools.combinations(range(16), 6)])
IN_SET = np.array([[own == name for own in PASSAGES] for name in "abcde"])


def small_pool(seed):
    rng = np.random.default_rng(seed)
    attributes = {
        "passage": PASSAGES,
        "seconds": rng.integers(20, 90, 16),
        "words": rng.integers(100, 400, 5) @ IN_SET,
        "level": rng.integers(1, 4, 5) @ IN_SET,
        "skill": rng.permutation(16) % 3,
    }
    pool = cl.generate_pool(16, a=cl.Uniform(0.5, 1.5), D=1.7, seed=seed)
    return pool.replace(attributes=attributes)


def case(pool, sets, exact=True):
    """A rule, and the tests that meet it."""
    seconds, words, skill = (pool.attributes[x].astype(int) for x in ("seconds", "words", "skill"))
    rows = [
        {"sum": "seconds", "least": 250, "most": 340.5},
        {"each": "skill", "least": 1},
        {"condition": "ID %in% c(3, 4, 15)", "take": "all or none"},
    ]
    tests = EVERY_TEST
    met = (tests @ seconds >= 250) & (tests @ seconds <= 340) & (tests[:, [3, 4, 15]].std(1) == 0)
    met &= np.all([tests[:, skill == value].any(axis=1) for value in range(3)], axis=0)
    if not sets:
        return cl.ShadowTest(rows), tests[met]
    rows.append({"sum": "words", "of": "sets", "most": 620})
    taken = tests.astype(int) @ IN_SET.T
    met &= np.isin(taken, [0, 2, 3]).all(axis=1) & ((taken > 0).sum(axis=1) == 2)
    met &= (taken > 0) @ words[IN_SET.argmax(axis=1)] <= 620
    return cl.ShadowTest(rows, sets=cl.ItemSets("passage", 2, (2, 3), exact)), tests[met]


def by_brute_force(pool, tests, steps, sets, exact):
    """The items that the method gives, at the recorded estimates."""
    items, plan = [], None
    for estimate in steps["estimate_before"]:
        merit, given = pool.information(estimate), np.isin(range(16), items)
        begun = IN_SET[IN_SET[:, items].any(axis=1) & sets]
        current = begun[begun[:, items[-1]]].any(axis=0) if items else np.zeros(16, bool)
        if exact or plan is None or not (plan & current & ~given).any():
            closed = begun.any(axis=0) & ~given & ~(current & exact)
            possible = tests[tests[:, given].all(axis=1) & ~tests[:, closed].any(axis=1)]
            plan = possible[(possible @ merit).argmax()]
        rest = plan & ~given
        items.append(
            int(np.where(rest & current if (rest & current).any() else rest, merit, -1).argmax())
        )
    return items


@pytest.mark.parametrize(("sets", "exact"), [(False, True), (True, True), (True, False)])
def test_every_item_is_the_one_that_a_search_of_all_tests_gives(sets, exact, monkeypatch):
    monkeypatch.setattr("catlab.design.shadow_step.ROUNDING", 1e-9)
    monkeypatch.setattr("catlab.design.shadow_step.GAP", 0.0)
    searched = 0
    for seed in range(5):
        content, tests = case(pool := small_pool(seed), sets, exact)
        if not len(tests):
            with pytest.raises(Shortage):
                content.check(pool, STOP)
            continue
        run = cl.simulate(pool, cl.Design(content=content, stop=STOP), THETA, seed=seed)
        for _, steps in run.steps.groupby("examinee"):
            assert steps["item"].tolist() == by_brute_force(pool, tests, steps, sets, exact)
            searched += 1
        merit = pool.information(0.5)
        assert merit[content.best_test(pool, merit, 6)].sum() == pytest.approx(
            (tests @ merit).max()
        )
    assert searched >= 9


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"select": cl.LikelihoodWeighted()},
        {"exposure": cl.Randomesque(3)},
        {"exposure": cl.Progressive()},
    ],
)
def test_sets_are_delivered_together_under_any_rule(parts):
    content, tests = case(pool := small_pool(1), sets=True, exact=False)
    run = cl.simulate(pool, cl.Design(content=content, stop=STOP, **parts), THETA, seed=1)
    for items in run.steps["item"].to_numpy().reshape(3, 6):
        assert (tests == np.isin(range(16), items)).all(axis=1).any()
        names = [name for name, _ in itertools.groupby(PASSAGES[item] for item in items) if name]
        assert len(names) == len(set(names)) == 2


def test_the_quick_policy_loses_no_more_than_it_states():
    from catlab._fast import SetAssembler

    for seed in range(6):
        content, tests = case(pool := small_pool(seed), sets=True)
        merit, none = pool.information(np.linspace(-2, 2, 4)), np.zeros((4, 16), bool)
        found = SetAssembler(content.limits(pool, 6), 0.02).complete(merit, none, ~none, {})
        best = (tests @ merit.T).max(axis=0, initial=0)
        assert ((found * merit).sum(axis=1) >= 0.98 * best).all()


@pytest.mark.parametrize("sets", [None, cl.ItemSets("passage")])
def test_items_come_in_the_stated_order_and_sets_whole_by_default(sets):
    pool = small_pool(3)
    design = cl.Design(content=cl.ShadowTest([{"order": "LEVEL"}], sets=sets), stop=STOP)
    tests = cl.simulate(pool, design, THETA, seed=1).steps["item"].to_numpy().reshape(3, 6)
    rises = np.diff(pool.attributes["level"][tests].astype(int))
    assert rises.min() >= 0 and rises.max() > 0
    taken = IN_SET[:, tests].sum(axis=2)
    assert ((taken == 0) | (taken == IN_SET.sum(axis=1)[:, None])).all() == bool(sets)


def test_the_unit_of_a_sum_does_not_matter():
    def tests_in(unit):
        pool = small_pool(1)
        pool = pool.replace(attributes={"time": pool.attributes["seconds"].astype(float) * unit})
        content = cl.ShadowTest([{"sum": "time", "most": 260.5 * unit}])
        run = cl.simulate(pool, cl.Design(content=content, stop=STOP), THETA, seed=1)
        return run.steps["item"].tolist(), cl.assemble_form(pool, 6, blueprint=content)

    assert tests_in(1e-9) == tests_in(1)


def test_each_passes_over_the_values_that_its_own_condition_leaves_out():
    rows = [{"condition": "SKILL < 2", "each": "skill", "least": 3}]
    pool, design = small_pool(0), cl.Design(content=cl.ShadowTest(rows), stop=STOP)
    items = cl.simulate(pool, design, [0], seed=1).steps["item"]
    assert sorted(pool.attributes["skill"][items]) == [0, 0, 0, 1, 1, 1]


def test_a_rule_is_trimmed_for_a_part_of_its_pool():
    pool, rows = small_pool(0), [{"where": {"passage": ["a", "b"]}, "least": 1}]
    rows += [{"condition": "passage == 'a'", "most": 1}, {"condition": "seconds > 0", "most": 9}]
    content = cl.ShadowTest(rows, [{0, 5}, {1, 6, 7}])
    expected = cl.ShadowTest(
        [{"attribute": "item", "value": [3, 4, 5, 6], "least": 1}, rows[2]], [{6, 7}]
    )
    assert content.within(pool, pool.subset(range(3, 16))) == expected
    with pytest.raises(Shortage, match=r"row 1 .* needs items"):
        content.within(pool, pool.subset(range(7, 16)))
    groups = case(pool, sets=True)[0].together(pool)
    assert np.flatnonzero(groups == groups[15]).tolist() == [3, 4, 5, 6, 15]
    assert len(set(groups)) == 6


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [
        ("STID", PASSAGES, True),
        ("Passage ID", PASSAGES, True),
        ("testlet", PASSAGES, True),
        ("passage_words", PASSAGES, False),
        ("stimulus", range(16), False),
        ("passage", [None] * 16, False),
    ],
)
def test_a_passage_column_is_recognized(name, values, found):
    assert set_column(small_pool(0).replace(attributes={name: values})) == (name if found else None)


@pytest.mark.parametrize(
    ("rows", "sets", "message"),
    [
        ([], ("pasage",), "Did you mean 'passage'?"),
        ([], ("passage", 4, (2, 3)), "the number of sets: exactly 4 of 5 sets"),
        ([], ("passage", 2, (3, 2)), "The most of items"),
        ([], ("passage", (1, 2, 3)), "a number, or (least, most)"),
        ([{"sum": "seconds", "most": 60}], None, "a total seconds of at most 60"),
        ([{"sum": "passage", "most": 60}], None, "Item 14 has no passage"),
        ([{"sum": "model", "most": 60}], None, "model must hold numbers"),
        ([{"of": "sets", "most": 2}], None, "Say what they are"),
        ([{"sum": "seconds", "of": "sets", "most": 99}], ("passage",), "differs from another item"),
        ([{"order": "skill"}], ("passage",), "differs from another item"),
        ([{"order": "skill"}, {"order": "level"}], None, "sets the order already"),
        ([{"order": "skill", "most": 1}], None, "cannot have most"),
        ([{"take": "all", "least": 1}], None, "cannot have least"),
        (
            [{"condition": "ID == 0", "each": "skill", "least": 1}],
            None,
            "needs 1 item, but the blueprint's row 1 (ID == 0) for skill",
        ),
        ([{"take": "some"}], None, "'all' or 'all or none'"),
        ([{"condition": "skill == 7", "most": 1}], None, "No item has skill = 7"),
        ([{"condition": "__import__('os')", "most": 1}], None, "row 1 cannot be used"),
        (cl.ShadowTest(sets=cl.ItemSets("passage", 2)), ("passage", 3), "Leave sets out"),
    ],
)
def test_what_cannot_work_is_refused(rows, sets, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        cl.ShadowTest(rows, sets=sets and cl.ItemSets(*sets)).check(small_pool(0), STOP)
