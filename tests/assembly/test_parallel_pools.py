from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import AREAS, bank, fixed, mixed_bank, real_file

import catlab as cl
from catlab.assembly import pool_balance
from catlab.assembly.pool_needs import Needs

PEOPLE = cl.Normal(0, 1)


def split(pool, count, design, population=PEOPLE, examinees=200, seed=1):
    found = cl.split_pool(pool, count, design, population, examinees=examinees, seed=seed)
    assert sorted(item for part in found.pools for item in part.ids) == sorted(pool.ids)
    return found


@pytest.mark.parametrize("seed", [1, 2])
def test_two_halves_are_alike_in_information_and_in_precision(seed):
    pool = cl.generate_pool(300, b=PEOPLE, a=cl.Uniform(0.5, 1.5), c=0.2, D=1.7, seed=seed)
    halves, theta = split(pool, 2, fixed(30), examinees=None), PEOPLE.sample(4000, seed=77)
    first, second = halves.pools
    assert (
        np.abs(cl.relative_efficiency(first, second, np.linspace(-2.5, 2.5, 201)) - 1).max() < 0.03
    )
    errors = [
        cl.simulate(x, fixed(30), theta, seed=77).examinees["se"].mean() for x in halves.pools
    ]
    assert errors[0] == pytest.approx(errors[1], rel=0.01)
    assert halves.parallel
    assert halves.efficiency["pool 2"].to_numpy() == pytest.approx(
        cl.relative_efficiency(second, first, halves.efficiency.index)
    )


def test_the_search_finds_the_most_even_split_of_a_small_pool():
    pool, rng = bank(12), np.random.default_rng(1)
    needs = Needs(pool, fixed(3), "a test")
    run = cl.simulate(pool, fixed(3), [-1, 0, 1], seed=1)
    values = pool_balance.features(needs, run, np.linspace(-2, 2, 9), 2)
    every = (np.isin(np.arange(12), half).astype(int) for half in combinations(range(12), 6))
    best, found = (
        min(pool_balance.imbalance(values, part, 2) for part in parts)
        for parts in (every, pool_balance.splits(needs, values, 2, rng))
    )
    assert found == pytest.approx(best)


@pytest.mark.parametrize(("pool", "count"), [(bank, 3), (mixed_bank, 2)])
def test_areas_and_sizes_differ_by_one_item_at_most(pool, count):
    found = split(pool(101, content=AREAS), count, fixed(3, content=cl.KingsburyZara()))
    counts = np.array([[np.sum(x.content == area) for x in found.pools] for area in AREAS])
    assert (found.areas.to_numpy() == counts).all()
    assert np.ptp(counts, axis=1).max() <= 1
    assert np.ptp(counts.sum(axis=0)) <= 1


def test_each_pool_gets_its_share_of_a_rare_kind_and_a_design_that_runs():
    pool = bank(60).replace(attributes={"kind": ["essay"] * 6 + ["choice"] * 54})
    rows = [{"attribute": "kind", "value": "essay", "least": 2}]
    design = fixed(4, content=cl.ShadowTest(rows, enemies=[{10, 11, 12, 13}]))
    found = split(pool, 3, design, examinees=20)
    for part, own in zip(found.pools, found.designs, strict=True):
        assert np.sum(part.attributes["kind"] == "essay") == 2
        assert len(cl.simulate(part, own, [0], seed=1).steps) == 4


@pytest.mark.parametrize("sets", [None, cl.ShadowTest(sets=cl.ItemSets("passage", 2, 2))])
def test_passages_stay_whole(sets):
    pool = bank(42).replace(attributes={"passage": np.repeat(np.arange(12), [3, 4] * 6)})
    found = split(pool, 2, fixed(4, content=sets), examinees=20)
    first, second = (set(part.attributes["passage"]) for part in found.pools)
    assert not first & second
    assert ("looks like passages" in repr(found)) == (sets is None)


def test_the_solver_moves_just_enough_items_for_each_pool_to_hold_a_test():
    pool = bank(12).replace(attributes={"kind": ["essay"] * 4 + ["choice"] * 8})
    rows = [{"attribute": "kind", "value": "essay", "least": 2}]
    needs = Needs(pool, fixed(3, content=cl.ShadowTest(rows)), "a test")
    wish = np.repeat(np.eye(2), 6, axis=1)  # every essay in the first pool
    mended = needs.nearest(wish)
    assert (mended.sum(axis=0) == 1).all()
    assert all(needs.can_run(part) for part in mended)
    assert (mended * wish).sum() == 10


def test_an_item_with_no_match_makes_pools_that_are_not_parallel():
    pool = cl.ItemPool(b=np.zeros(10), a=[4] + [0.5] * 9, content="<b>area", D=1.7)
    found = split(pool, 2, fixed(3))
    assert not found.parallel
    assert repr(found).startswith("The pools are not parallel")
    assert "The pools are not parallel" in found._repr_html_()


def test_a_check_too_small_to_tell_does_not_call_pools_parallel():
    found = split(bank(200), 2, fixed(5), examinees=20)
    assert not found.parallel
    assert "cannot tell" in repr(found)


def test_a_pool_that_cannot_meet_the_design_is_named():
    pool = bank(20, content=None).replace(content=["<b>rare"] + ["usual"] * 19)
    found = split(pool, 2, fixed(4, content=cl.KingsburyZara({"<b>rare": 0.25, "usual": 0.75})))
    lacking = next(n for n, part in enumerate(found.pools, 1) if "<b>rare" not in part.content)
    assert not found.parallel
    assert f"Pool {lacking} cannot meet the design" in repr(found)
    assert found.table["se"].isna().to_dict() == {
        x: x == f"pool {lacking}" for x in found.table.index
    }
    assert "<b>" not in found._repr_html_()


def test_an_area_that_one_pool_lacks_is_not_dropped_from_equal_shares():
    pool = bank(20).replace(content=["rare"] + ["usual"] * 19)
    design = fixed(2, content=cl.KingsburyZara())
    assert "cannot meet the design" in repr(split(pool, 2, design))


def test_a_t_score_scale_gives_the_same_split():
    pool = bank(60)
    scaled = pool.replace(b=50 + 10 * pool.b, a=pool.a / 10)
    other = split(scaled, 2, fixed(5, estimate=cl.EAP(50, 10)), cl.Normal(50, 10))
    assert list(other.pools[0].ids) == list(split(pool, 2, fixed(5)).pools[0].ids)
    assert other.efficiency.index[[0, -1]].tolist() == [25, 75]


@pytest.mark.parametrize(
    ("count", "select", "message"),
    [
        (1, cl.MaxInformation(), "at least 2"),
        (21, cl.MaxInformation(), "20 items cannot make 21 pools"),
        (2, cl.FixedForm([1, 2]), "names every item"),
        (2, cl.Switch(cl.FixedForm([1]), cl.MaxInformation(), cl.AfterItems(1)), "fixed opening"),
    ],
)
def test_bad_input_is_refused(count, select, message):
    with pytest.raises(ValueError, match=message):
        split(bank(20), count, fixed(2, select=select))


def test_both_halves_of_the_real_reading_pool_can_meet_its_blueprint():
    pool = cl.read_pool(real_file("testdesign_itempool_reading_303.csv"))
    columns = pd.read_csv(real_file("testdesign_itemattrib_reading_303.csv")).drop(columns="ID")
    blueprint = cl.read_blueprint(real_file("testdesign_constraints_reading_303.csv"))
    halves = split(pool.replace(attributes=columns), 2, fixed(30, content=blueprint), examinees=20)
    assert (halves.table["length"] == 30).all()
    assert not set(halves.pools[0].attributes["STID"]) & set(halves.pools[1].attributes["STID"])


def test_pools_that_run_out_of_items_are_not_called_parallel():
    pool, design = (
        cl.generate_pool(40, D=1.7, seed=1),
        cl.Design(stop=cl.Stop(se=0.2, max_items=40)),
    )
    halves = cl.split_pool(pool, 2, design, cl.Normal(), examinees=100, seed=1)
    assert not halves.parallel and "cannot all be used" in halves.findings[0]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_equal_shares_give_the_banks_counts_in_every_part(seed):
    pool = cl.generate_pool(90, content=["x", "y", "z"], D=1.7, seed=seed)
    design = cl.Design(content=cl.KingsburyZara(), stop=cl.Stop(max_items=10))
    options = {"examinees": 100, "seed": seed}
    halves = cl.split_pool(pool, 2, design, cl.Normal(), **options).pools
    best = cl.assemble_pool(pool, 25, design, cl.Normal(), **options).pool
    for part in (*halves, best):
        uses = cl.simulate(part, design, [0], seed=1).items["exposure"]
        assert uses.groupby(part.areas).sum().to_dict() == {"x": 4, "y": 3, "z": 3}
