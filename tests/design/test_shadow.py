import itertools
import os
import pickle
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from scipy.optimize import milp

import catlab as cl
from catlab._fast import Block
from catlab._fast.shortlists import NO_ITEM
from catlab._fast.solver import Limits
from catlab.design.selection import Selection


def row(attribute, value, least=None, most=None, **more):
    return {"attribute": attribute, "value": value, "least": least, "most": most, **more}


POOL = cl.generate_pool(120, a=cl.Uniform(0.5, 1.5), D=1.7, seed=1).replace(
    content=np.resize(["algebra", "geometry", "number"], 120),
    attributes={"depth": np.resize([1, 2, 3, 4], 120), "graph": np.arange(120) % 5 == 0},
)
ROWS = [
    row("content", "algebra", 4, 5),
    row("content", ["geometry", "number"], most=8),
    row("depth", [3, 4], least=7),
    row("graph", True, 4, 4, name="graphs"),
    {"where": {"content": "number", "depth": [1, 2]}, "least": 2},
    row("item", 17, least=1),
]
ENEMIES = [set(range(first, first + 4)) for first in range(0, 80, 4)]
STOP = cl.Stop(max_items=12)
DESIGN = cl.Design(content=cl.ShadowTest(ROWS, ENEMIES), stop=STOP)


@dataclass(frozen=True, eq=False)
class Listed(Selection):
    """Merits from a table, examinee × item."""

    table: np.ndarray

    def merit(self, batch, items):
        return self.table[batch.examinee]


def random_case(rng, items, length, examinees):
    """Overlapping or nested rows and enemies, as a ShadowTest and as plain arrays."""
    group = rng.integers(0, 6, items)
    if rng.random() < 0.3:
        sets = [group < 4, group < 2, group == 0, group == 2, group == 5]
    else:
        sets = [rng.random(items) < rng.uniform(0.2, 0.6) for _ in range(rng.integers(2, 6))]
    sets = [marks for marks in sets if marks.any()]
    least = [max(round(marks.mean() * length) + rng.integers(-1, 2), 0) for marks in sets]
    most = [low + rng.integers(0, 3) for low in least]
    enemies = [rng.choice(items, 3, replace=False) for _ in range(rng.integers(0, 3))]
    pool = cl.ItemPool(np.zeros(items), D=1, attributes={f"s{i}": x for i, x in enumerate(sets)})
    content = cl.ShadowTest(
        [row(f"s{i}", True, least[i], most[i]) for i in range(len(sets))], enemies
    )
    members = np.array([*sets, *(np.isin(range(items), ids) for ids in enemies), [True] * items])
    least, most = [*least, *[0] * len(enemies), length], [*most, *[1] * len(enemies), length]
    batch = Block(pool, np.arange(examinees), 1, {})
    batch.closed_items[:] = rng.random(batch.closed_items.shape) < 0.1
    return content, batch, (members.astype(int), np.array(least), np.array(most))


def by_brute_force(merit, given, blocked, limits):
    members, least, most = limits
    rests = itertools.combinations(np.flatnonzero(~blocked), most[-1] - len(given))
    rests = np.array(list(rests), dtype=int).reshape(-1, most[-1] - len(given))
    counts = members.T[rests].sum(axis=1) + members[:, given].sum(axis=1)
    rests = rests[((counts >= least) & (counts <= most)).all(axis=1)]
    return rests[merit[rests].sum(axis=1).argmax()] if len(rests) else []


def by_plain_solver(merit, given, blocked, limits):
    held = np.isin(range(len(merit)), given)
    bounds = (held * 1, (held | ~blocked) * 1)
    options = {"mip_rel_gap": 0}
    x = milp(-1e3 * merit, integrality=1, bounds=bounds, constraints=limits, options=options).x
    return [] if x is None else np.flatnonzero((x > 0.5) & ~held)


@pytest.mark.parametrize(
    ("reference", "items", "length", "cases"),
    [(by_brute_force, 14, 5, 80), (by_plain_solver, 80, 10, 12)],
)
def test_choices_agree_with_a_slow_obvious_method(reference, items, length, cases):
    rng, outcomes = np.random.default_rng(items), set()
    for case in range(cases):
        content, batch, limits = random_case(rng, items, length, examinees=3)
        among, stop = 1 + 2 * (case % 2), cl.Stop(max_items=length)
        offer = next(content.offers(batch.pool))
        while len(batch) and batch.given < length:
            merit = rng.normal(size=(3, items))
            rule = Listed((merit - 2) * 10.0 ** rng.integers(-12, 12))  # no scale may matter
            chosen = content.choose(batch, offer, rule, stop, among)
            for i, draw in enumerate(batch.random("randomesque")):
                own = merit[batch.examinee[i]]
                rest = reference(own, batch.items[i], batch.closed_items[i], limits)
                best = sorted(rest, key=lambda item, own=own: -own[item])[:among] or [NO_ITEM]
                assert chosen[i] == best[int(draw * len(best))]
                outcomes.add(chosen[i] == NO_ITEM)
            batch.record(chosen.clip(0), np.zeros(len(batch), dtype=int))
            batch.drop(chosen == NO_ITEM)
    assert False in outcomes and (True in outcomes or reference is by_plain_solver)


def test_a_fractional_optimum_is_not_taken_for_a_test():
    # Half of each of three mutual enemies, with half of item 3, would beat every real test.
    pool, content = cl.ItemPool(np.zeros(5), D=1), cl.ShadowTest([], [{0, 1}, {1, 2}, {0, 2}])
    rule = Listed(np.array([[9.0, 9.2, 9.1, 1.0, 0.0]]))
    design = cl.Design(select=rule, content=content, stop=cl.Stop(max_items=2))
    assert cl.simulate(pool, design, [0], seed=1).steps["item"].tolist() == [1, 3]
    with pytest.raises(ValueError, match=r"(?s)set 1.*set 2.*set 3.*test length: exactly 4"):
        content.check(pool, cl.Stop(max_items=4))


def assert_blueprint_met(run):
    for _, steps in run.steps.groupby("examinee"):
        test = POOL.to_frame().iloc[steps["item"]]
        assert test["item"].nunique() == len(test) == 12
        assert 4 <= (test["content"] == "algebra").sum() <= 5
        assert (test["depth"] >= 3).sum() >= 7
        assert test["graph"].sum() == 4
        assert ((test["content"] == "number") & (test["depth"] <= 2)).sum() >= 2
        assert 17 in test["item"].tolist()
        assert all(test["item"].isin(ids).sum() <= 1 for ids in ENEMIES)


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"select": cl.LikelihoodWeighted()},
        {"select": cl.RandomSelection()},
        {"exposure": cl.Randomesque(4), "estimate": cl.ML()},
        {"select": Listed(np.where(np.arange(120) < 6, -1.0, np.full((15, 1), -np.inf)))},
    ],
    ids=["MFI", "LWI", "random", "randomesque", "shunned items"],
)
def test_every_test_meets_every_row(parts):
    run = cl.simulate(POOL, DESIGN.replace(**parts), np.linspace(-4, 4, 15), seed=2)
    assert len(run.steps) == 15 * 12
    assert_blueprint_met(run)


@pytest.mark.parametrize("enemies", [(), [{0, 2}]], ids=["greedy", "solver"])
def test_items_of_merit_minus_infinity_are_a_last_resort(enemies):
    pool = cl.ItemPool(np.zeros(6), D=1, content=list("xxyyzz"))
    rule = Listed(np.array([[5, -900, 4, -np.inf, -np.inf, -np.inf]]))
    content = cl.ShadowTest([row("content", area, 1, 1) for area in "xyz"], enemies)
    design = cl.Design(select=rule, content=content, stop=cl.Stop(max_items=3))
    items = cl.simulate(pool, design, [0], seed=1).steps["item"].tolist()
    assert items == ([2, 1, 4] if enemies else [0, 2, 4])


def test_a_test_does_not_depend_on_who_else_is_tested():
    # Items that tie leave the solver a choice, which must not follow from earlier solves.
    pool, theta = POOL.replace(a=1, b=POOL.b.round()), np.linspace(-2, 2, 20)
    whole = cl.simulate(pool, DESIGN, theta, seed=3).steps
    theta[::2] = 3
    others = cl.simulate(pool, DESIGN, theta[:12], seed=3).steps.query("examinee % 2 == 1")
    assert others["item"].equals(whole["item"].loc[others.index])


def test_replay_uses_recorded_items_and_strands_those_who_have_too_few():
    rng = np.random.default_rng(4)
    responses = np.where(rng.random((6, 120)) < 0.2, np.nan, rng.integers(0, 2, (6, 120)))
    responses[:, 17] = [1, 0, np.nan, 1, 0, 1]
    run = cl.simulate(POOL, DESIGN, responses=responses, seed=1)
    assert run.examinees["length"].tolist() == [12, 12, 0, 12, 12, 12]
    assert not np.isnan(responses[run.steps["examinee"], run.steps["item"]]).any()
    assert_blueprint_met(run)


def test_choosing_again_after_items_are_unblocked():
    content, batch = DESIGN.content, Block(POOL, np.arange(2), 1, {})
    arguments = (batch, next(content.offers(POOL)), cl.MaxInformation(), STOP, 1)
    batch.closed_items[1, POOL.attributes["graph"].astype(bool)] = True
    first, stranded = content.choose(*arguments)
    assert first != stranded == NO_ITEM
    batch.closed_items[:] = False
    assert content.choose(*arguments).tolist() == [first, first]


def test_a_blueprint_is_a_plain_value():
    content = DESIGN.content
    assert content.blueprint[1] == {
        "attribute": "content",
        "value": ["geometry", "number"],
        "most": 8,
    }
    stated = {name: value for name, value in vars(content).items() if value is not None}
    copies = [
        cl.ShadowTest(pd.DataFrame(ROWS), [np.array(sorted(ids))[::-1] for ids in ENEMIES]),
        cl.ShadowTest(content.blueprint, content.enemies),
        cl.ShadowTest(**tomllib.loads(tomli_w.dumps(stated))),
        pickle.loads(pickle.dumps(content)),
    ]
    for copy in copies:
        assert (copy, hash(copy), repr(copy)) == (content, hash(content), repr(content))


def test_a_blueprint_from_a_csv_file(tmp_path):
    path = tmp_path / "blueprint.csv"
    path.write_text("attribute,value,least,most\ndepth,4,9,\ngraph,True,,0\nitem,7,1,inf\n")
    design = DESIGN.replace(content=cl.ShadowTest(pd.read_csv(path)))
    test = POOL.to_frame().iloc[cl.simulate(POOL, design, [0], seed=1).steps["item"]]
    assert (test["depth"] == 4).sum() >= 9 and not test["graph"].any() and 7 in test.index


@pytest.mark.parametrize(
    ("rows", "enemies", "message"),
    [
        ("blueprint.csv", (), "must be a DataFrame or a list of rows"),
        (["algebra"], (), "row 1 must be something like"),
        ([row("depth", 1, 1, lest=2)], (), "no column 'lest'. Did you mean 'least'?"),
        ([row("depth", None, 1)], (), "give attribute and value, or where alone"),
        ([row("depth", 1, 1, where={"graph": True})], (), "or where alone"),
        ([{"where": "depth > 1", "most": 1}], (), "where in the blueprint's row 1 must be"),
        ([row("depth", [], 1)], (), "has the value []"),
        ([row("depth", [1, np.nan], 1)], (), "with no blanks"),
        ([row("depth", 1, 1), row("depth", 2)], (), "row 2 sets no limit"),
        ([row("depth", 1, 0.4)], (), "least in the blueprint's row 1 must be a whole number"),
        ([row("depth", 1, 3, 2)], (), "least (3) above most (2)"),
        ([row("dept", 1, 1)], (), "no attribute 'dept'. Did you mean 'depth'?"),
        ([row("content", "algbra", 1)], (), "content = 'algbra'. Did you mean 'algebra'?"),
        ([row("depth", [1, 9], most=1)], (), "No item has depth = 9. Choose from: 1, 2, 3, 4."),
        ([row("item", 500, 1)], (), "row 1 (item = 500) cannot be used. The pool has no item"),
        ([], [{1, 500}], "enemy set 1 [1, 500] cannot be used. The pool has no item '500'"),
        ([], [1, 2], "enemies must be a list of sets"),
        ([], [[1, "1"]], "has one item"),
        ([row("item", [1, 2], 3, name="B")], (), "needs 3 items, but the blueprint's row 'B' has"),
    ],
)
def test_bad_blueprints_are_refused(rows, enemies, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        cl.simulate(POOL, DESIGN.replace(content=cl.ShadowTest(rows, enemies)), [0])


def test_only_a_fixed_length_is_accepted():
    for stop in cl.Stop(se=0.3), cl.Stop(se=0.3, max_items=12), cl.Stop(cut=0, max_items=12):
        with pytest.raises(ValueError, match=r"fixed length.*ends early"):
            cl.simulate(POOL, DESIGN.replace(stop=stop), [0])
    DESIGN.content.check(POOL, cl.Stop(se=0.3, min_items=12, max_items=12))


def test_an_exposure_cap_that_cannot_hold_is_refused():
    graphs = cl.ShadowTest([row("graph", True, 6)])
    graphs.check(POOL, STOP, cap=0.25)
    with pytest.raises(ValueError, match=r"6 of the 24 items in .*row 1 .* 6 / 0.2 = 30"):
        graphs.check(POOL, STOP, cap=0.2)
    with pytest.raises(ValueError, match="12 of the 120 items in the pool"):
        graphs.check(POOL, STOP, cap=0.05)
    # No row asks for graphs, yet every test needs six.
    with pytest.raises(ValueError, match=r"(?s)cap of 0.2 cannot hold.*row 1.*the test length"):
        cl.ShadowTest([row("graph", False, most=6)]).check(POOL, STOP, cap=0.2)


@pytest.mark.parametrize(
    ("extra", "named"),
    [
        ([row("depth", 1, 6)], ["row 3", "row 7", "the test length"]),
        ([row("item", 18, 1)], ["row 6", "row 7", "enemy set 5"]),
        ([{"where": {"graph": True, "depth": [1, 3]}, "least": 5}], ["row 'graphs'", "row 7"]),
    ],
)
def test_a_conflict_is_named_with_nothing_to_spare(extra, named):
    with pytest.raises(ValueError, match="No test from this pool meets") as refusal:
        cl.ShadowTest(ROWS + extra, ENEMIES).check(POOL, STOP)
    assert re.findall(r"\n- (.*?)(?: \(| \[|:)", str(refusal.value)) == named


def test_random_conflicts_are_real_and_minimal():
    rng, refused = np.random.default_rng(6), 0
    tests = np.array(list(itertools.product([0, 1], repeat=10)))
    for _ in range(80):
        content, batch, (members, least, most) = random_case(rng, 10, 6, examinees=1)
        met = (tests @ members.T >= least) & (tests @ members.T <= most)
        limits = Limits(members > 0, least, most)
        if met.all(axis=1).any():
            content.check(batch.pool, cl.Stop(max_items=6))
            continue
        refused += 1
        with pytest.raises(ValueError, match=r"No test from|Every test needs"):
            content.check(batch.pool, cl.Stop(max_items=6))
        named = met[:, limits.conflict()]
        assert not named.all(axis=1).any()
        assert all(np.delete(named, i, axis=1).all(axis=1).any() for i in range(named.shape[1]))
    assert refused >= 10


def science_pool(folder):
    items = pd.read_csv(folder / "testdesign_itempool_science_1000.csv").merge(
        pd.read_csv(folder / "testdesign_itemattrib_science_1000.csv"), on="ID"
    )
    partial = items["MODEL"] == "GPC"
    steps = items[["PAR2", "PAR3", "PAR4"]].to_numpy()
    return items.set_index("ID"), cl.ItemPool(
        b=items["PAR2"].mask(partial),
        a=items["PAR1"],
        c=items["PAR3"].mask(partial, 0),
        D=1,
        models=["GPCM" if mark else None for mark in partial],
        thresholds=[tuple(x[~np.isnan(x) & mark]) for x, mark in zip(steps, partial, strict=True)],
        ids=items["ID"],
        attributes=items[["LEVEL", "STANDARD", "OBJECTIVE", "DOK", "TYPE"]],
    )


def test_the_real_science_blueprint_holds_for_every_examinee():
    if not os.environ.get("CATLAB_REAL_BANKS"):
        pytest.skip("Set CATLAB_REAL_BANKS to the folder of real item banks.")
    folder = Path(os.environ["CATLAB_REAL_BANKS"])
    items, pool = science_pool(folder)
    assert (pool.to_frame()["model"] == "GPCM").sum() == 82
    table = pd.read_csv(folder / "testdesign_constraints_science_1000.csv").head(31)
    objectives = "1A,1B 1C 1I 1G,1D 1F,1E 1J 1K,1H,2A,2B 2C 2D,4A 4D,4B 4E,4C 4F,3A 3D,3B 3E,3C 3F"
    deep = [depth for depth in items["DOK"].unique() if depth >= 3]
    types = ["DRAG", "EQTN", "FILL", "GRAPH", "HOTS", "MATCH", "SRMU", "SRSI"]
    conditions = [
        {},
        *({"LEVEL": level} for level in (3, 4, 5)),
        *({"STANDARD": standard} for standard in (1, [2, 4], 3)),
        *({"OBJECTIVE": group.split()} for group in objectives.split(",")),
        {"STANDARD": 1, "DOK": [2, *deep]},
        {"STANDARD": [2, 4], "DOK": deep},
        {"STANDARD": 3, "DOK": deep},
        *({"TYPE": kind} for kind in types),
    ]
    rows = {"name": table["CONSTRAINT_ID"], "least": table["LB"], "most": table["UB"]}
    content = cl.ShadowTest(pd.DataFrame(rows | {"where": conditions}))
    design = cl.Design(content=content, stop=cl.Stop(max_items=30))
    run = cl.simulate(pool, design, np.linspace(-2.5, 2.5, 6), seed=5)
    assert run.steps.groupby("examinee")["item"].nunique().tolist() == [30] * 6
    # The counts come from the file's own conditions, which pandas can nearly read as they are.
    for condition, least, most in table[["CONDITION", "LB", "UB"]].fillna("DOK == DOK").to_numpy():
        counted = items.query(re.sub(r"%in% c\((.*?)\)", r"in [\1]", condition)).index
        counts = run.steps["item"].isin(counted).groupby(run.steps["examinee"]).sum()
        assert counts.between(least, most).all(), condition
