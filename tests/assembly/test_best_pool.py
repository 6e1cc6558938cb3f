from itertools import combinations

import numpy as np
import pytest
from helpers import AREAS, bank, fixed, mixed_bank

import catlab as cl
from catlab.assembly.pool_demand import Demand

PEOPLE = cl.Normal(0, 1)
OPENING = cl.Switch(cl.FixedForm([3, 4]), cl.MaxInformation(), when=cl.AfterItems(2))


def assemble(pool, size, design, population=PEOPLE, examinees=300, seed=1, **options):
    return cl.assemble_pool(
        pool, size, design, population, examinees=examinees, seed=seed, **options
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_the_best_60_of_1000_reach_an_ipui_of_0_975(seed):
    people, design = cl.Normal(1, 0.7), fixed(20, start=1, estimate=cl.EAP(1, 0.7))
    best = cl.assemble_pool(cl.generate_pool(1000, D=1.7, seed=seed), 60, design, people, seed=1)
    run = cl.simulate(best.pool, design, people.sample(4000, seed=77), seed=77)
    assert (len(best.pool), best.objective) == (60, "ipui")
    assert run.ipui >= 0.975
    chosen = best.table.loc["chosen"]
    assert chosen["ipui"] == pytest.approx(run.ipui, abs=6 * chosen["ipui_mc_error"])
    assert best.table.loc["random", "ipui"] < 0.94 < best.table.loc["whole bank", "ipui"]


def test_the_choice_is_nearly_the_best_of_all_by_brute_force():
    pool, design, theta = bank(7), fixed(2), PEOPLE.sample(1000, seed=5)
    errors = {
        ids: cl.simulate(pool.subset(ids), design, theta, seed=5).examinees["se"].mean()
        for ids in combinations(range(7), 3)
    }
    assert errors[tuple(assemble(pool, 3, design).pool.ids)] <= 1.02 * min(errors.values())


def test_an_items_gain_is_the_rise_in_the_worth():
    pool, cells = bank(20), np.arange(20) % 2
    demand = Demand(pool, cells, np.linspace(-3, 3, 13), None)
    demand.learn(cl.simulate(pool, fixed(5), PEOPLE.sample(100, seed=1), seed=1))
    chosen, items = np.arange(20) < 6, np.arange(20)
    rises = [demand.worth(chosen | (items == x)) - demand.worth(chosen) for x in items[6:]]
    assert demand.stakes(chosen, items)[6:] == pytest.approx(rises, abs=1e-10)


def test_with_unequal_slopes_the_default_is_precision_and_ipui_comes_with_a_warning():
    usual, flat = (assemble(bank(200), 30, fixed(10), objective=x) for x in (None, "ipui"))
    assert usual.objective == "se"
    assert usual.table.loc["chosen", "se"] < 0.85 * usual.table.loc["random", "se"]
    assert "Warning" not in repr(usual)
    assert flat.table.loc["chosen", "ipui"] > usual.table.loc["chosen", "ipui"]
    assert flat.table.loc["chosen", "se"] > flat.table.loc["random", "se"]
    assert "measures worse than the random one" in repr(flat)
    assert "measures worse than the random one" in flat._repr_html_()


def test_under_a_rule_on_the_se_the_tests_get_shorter():
    table = assemble(bank(200), 40, cl.Design(stop=cl.Stop(se=0.35, max_items=30))).table
    assert table.loc["chosen", "length"] < 0.8 * table.loc["random", "length"]


def test_tests_that_run_out_are_reported():
    best = assemble(bank(60), 8, cl.Design(stop=cl.Stop(se=0.2)))
    assert best.table.loc["chosen", "ran_out"] > 0.9
    assert "ran out of items" in repr(best)


def test_a_pool_with_nothing_to_spare_has_the_opening_and_each_area():
    content = cl.KingsburyZara(dict(zip(AREAS, [0.6, 0.3, 0.1], strict=True)))
    best = assemble(bank(90, content=AREAS), 10, fixed(10, select=OPENING, content=content))
    assert {3, 4} <= set(best.pool.ids)
    assert [np.sum(best.pool.content == area) for area in AREAS] == [6, 3, 1]


def test_an_exposure_cap_holds_in_the_chosen_pool():
    design = fixed(4, content=cl.KingsburyZara(), exposure=cl.SympsonHetter(0.4))
    best = assemble(bank(60, content=AREAS[:2]), 16, design)
    run = cl.simulate(best.pool, best.design, PEOPLE.sample(3000, seed=3), seed=3)
    assert run.items["exposure"].max() < 0.44


def test_a_blueprint_is_met_even_if_it_needs_the_worst_items():
    pool = bank(40)
    weak = pool.a <= np.sort(pool.a)[2]
    pool = pool.replace(attributes={"weak": weak.astype(int)})
    rows = [{"attribute": "weak", "value": 1, "least": 3}]
    design = fixed(5, content=cl.ShadowTest(rows, enemies=[set(np.flatnonzero(~weak)[:20])]))
    best = assemble(pool, 6, design, examinees=40)
    assert best.pool.attributes["weak"].sum() == 3
    assert len(cl.simulate(best.pool, best.design, [0], seed=1).steps) == 5


@pytest.mark.parametrize("sets", [None, cl.ShadowTest(sets=cl.ItemSets("passage", 2, 2))])
def test_passages_stay_whole(sets):
    pool = bank(32).replace(attributes={"passage": np.arange(32) // 4})
    best = assemble(pool, 14, fixed(4, content=sets), examinees=20)
    assert np.unique(best.pool.attributes["passage"], return_counts=True)[1].tolist() == [4] * 3
    assert "You asked for 14" in repr(best)
    assert ("looks like passages" in repr(best)) == (sets is None)


def test_a_t_score_scale_gives_the_same_choice():
    pool = bank(80)
    scaled = pool.replace(b=50 + 10 * pool.b, a=pool.a / 10)
    other = assemble(scaled, 15, fixed(5, estimate=cl.EAP(50, 10)), cl.Normal(50, 10))
    assert list(other.pool.ids) == list(assemble(pool, 15, fixed(5)).pool.ids)


def test_polytomous_items_and_listed_abilities_with_their_own_starts():
    theta = PEOPLE.sample(50, seed=1)
    table = assemble(mixed_bank(60), 12, fixed(4, start=theta), theta).table
    assert table.loc["chosen", "se"] < 0.9 * table.loc["random", "se"]


def test_a_fresh_seed_is_kept_and_repeats_the_result():
    first = assemble(bank(40), 10, fixed(3), seed=None)
    again = assemble(bank(40), 10, fixed(3), seed=first.seed)
    assert first.pool == again.pool
    assert first.table.equals(again.table)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"size": 40}, "Ask for fewer"),
        ({"size": 3}, "Every test needs 5 items"),
        ({"objective": "IPUI"}, "Did you mean 'ipui'"),
        ({"examinees": 3}, "at least 20"),
        ({"population": "normal"}, r"cl.Normal\(0, 1\)"),
        ({"design": fixed(5, start=[0, 1])}, "start has a value for each"),
        ({"design": fixed(5, exposure=cl.SympsonHetter(0.2))}, "25 are needed"),
        ({"design": fixed(2, select=cl.FixedForm([1, 2]))}, "names every item"),
    ],
)
def test_bad_input_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        assemble(**{"pool": bank(40), "size": 10, "design": fixed(5)} | changes)
