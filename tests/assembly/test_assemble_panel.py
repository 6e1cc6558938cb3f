import itertools

import numpy as np
import pytest
from helpers import AREAS, bank, fixed, mixed_bank

import catlab as cl

NORMAL = cl.Normal(0, 1)
ROUTINGS = ["information", "estimate", "number right"]


def sit(pool, panel, theta, **parts):
    design = fixed(panel.lengths[0], select=cl.Multistage(panel), **parts)
    return cl.simulate(pool, design, theta, seed=3)


def paths(panel):
    return [
        [item for module in path for item in module] for path in itertools.product(*panel.stages)
    ]


def assert_sound(pool, panel, run, modules, lengths):
    assert [[len(module) for module in stage] for stage in panel.stages] == [
        [length] * count for count, length in zip(modules, lengths, strict=True)
    ]
    assert panel.to_frame()["item"].is_unique
    for stage in panel.stages:
        assert (np.diff([pool.b[pool.positions(module)].mean() for module in stage]) > 0).all()
    assert (run.modules["share"] > 0.25 / np.repeat(modules, modules)).all()


@pytest.mark.parametrize("routing", ROUTINGS)
def test_the_panel_reaches_the_stated_precision(routing):
    pool = cl.generate_pool(300, b=NORMAL, a=cl.Uniform(0.5, 1.5), c=0.2, D=1.7, seed=1)
    panel = cl.assemble_panel(pool, [1, 3, 3], [10, 10, 10], NORMAL, routing=routing)
    run = sit(pool, panel, NORMAL.sample(5000, seed=2))
    assert panel.routing == routing
    assert run.examinees["se"].mean() + 3 * run.examinees["se"].sem() <= 0.254
    assert_sound(pool, panel, run, [1, 3, 3], [10, 10, 10])


def test_every_module_is_used_although_the_real_exam_has_few_items_to_spare():
    answers, key = (cl.example(f"swesat_2022_quant_{name}.csv") for name in ("choices", "key"))
    pool = cl.calibrate(answers, "2PL", key=key, unanswered="wrong").pool
    for routing in ROUTINGS:
        panel = cl.assemble_panel(pool, routing=routing)
        run = sit(pool, panel, NORMAL.sample(2000, seed=2))
        assert_sound(pool, panel, run, [1, 3, 3], [10, 10, 10])


@pytest.mark.parametrize("routing", ROUTINGS)
def test_mixed_items_on_t_scores_beat_the_best_form(routing):
    pool = mixed_bank(90)
    steps = [50 + 10 * np.array(own) for own in pool.thresholds]
    b = np.where([len(own) for own in steps], np.nan, 50 + 10 * pool.b)
    pool, people = pool.replace(b=b, a=pool.a / 10, thresholds=steps), cl.Normal(55, 10)
    theta, estimate = people.sample(1000, seed=2), cl.EAP(55, 10)
    panel = cl.assemble_panel(pool, [1, 2, 1, 3], [3, 2, 1, 4], people, routing=routing)
    run = sit(pool, panel, theta, estimate=estimate)
    assert_sound(pool, panel, run, [1, 2, 1, 3], [3, 2, 1, 4])
    form = fixed(10, select=cl.FixedForm(cl.assemble_form(pool, 10, people)), estimate=estimate)
    assert (
        run.examinees["se"].mean() < cl.simulate(pool, form, theta, seed=3).examinees["se"].mean()
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_tiny_panel_is_near_the_best_of_all(seed):
    """Every 1-2 panel of two items a module, with every cut, by the exact mean posterior SD."""
    pool, grid = bank(7, "2PL", seed=seed), np.linspace(-5, 5, 61)
    right, prior = pool.probability(grid).T, np.exp(-(grid**2) / 2)
    answers = np.array(list(itertools.product([0, 1], repeat=2)))

    def likelihood(pair):
        return np.where(answers[..., None], right[list(pair)], 1 - right[list(pair)]).prod(axis=1)

    def mean_sd(first, easy, hard, cut):
        second = np.array([likelihood(hard if x.sum() >= cut else easy) for x in answers])
        joint = likelihood(first)[:, None] * second * prior / prior.sum()
        return np.sqrt(joint.sum(axis=2) * (joint @ grid**2) - (joint @ grid) ** 2).sum()

    trios = itertools.permutations(itertools.combinations(range(7), 2), 3)
    every = [mean_sd(*x, cut) for x in trios if len({*sum(x, ())}) == 6 for cut in (1, 2)]
    panel = cl.assemble_panel(pool, [1, 2], [2, 2], routing="number right")
    assert mean_sd(*panel.stages[0], *panel.stages[1], panel.cuts_into(2).item()) < 1.03 * min(
        every
    )


def test_every_path_meets_the_blueprint():
    pool = bank(90, content=AREAS)
    pool = pool.replace(attributes={"seconds": np.round(60 * pool.a)})
    enemies = np.argsort(-pool.a)[:24].reshape(8, 3).tolist()
    rows = [{"each": "content", "least": 3, "most": 5}, {"sum": "seconds", "most": 1100}]
    panel = cl.assemble_panel(pool, [1, 2, 2], [4, 4, 4], blueprint=rows, enemies=enemies)
    for path in paths(panel):
        assert all(3 <= (pool.content[path] == area).sum() <= 5 for area in AREAS)
        assert pool.attributes["seconds"][path].sum() <= 1100
        assert all(len(set(path) & set(ids)) <= 1 for ids in enemies)
    assert panel == cl.assemble_panel(pool, [1, 2, 2], [4, 4, 4], blueprint=rows, enemies=enemies)


def test_each_passage_lies_together_in_one_module():
    pool = bank(48).replace(attributes={"passage": np.arange(48) // 4})
    rule = cl.ShadowTest(sets=cl.ItemSets("passage", count=3, items=(3, 4)))
    table = cl.assemble_panel(pool, [1, 2], [7, 3], blueprint=rule).to_frame()
    passages = table.groupby(table["item"] // 4)
    assert (passages[["stage", "module"]].nunique() == 1).all(axis=None)
    assert sorted(passages.size()) == [3, 3, 3, 4]
    assert np.count_nonzero(np.diff(table["item"] // 4)) == 3
    with pytest.raises(ValueError, match="module of 5 items cannot be filled with sets"):
        cl.assemble_panel(pool, [1, 2], [5, 5], blueprint=rule)
    with pytest.warns(UserWarning, match="passages"):
        cl.assemble_panel(pool, [1, 2], [5, 5])


def test_identical_items_cannot_be_routed_by_information_and_the_advice_holds():
    pool = cl.ItemPool(b=np.zeros(20), D=1.7)
    with pytest.raises(ValueError, match=r'would get 0%.*routing="estimate"'):
        cl.assemble_panel(pool, [1, 2], [5, 5])
    assert cl.assemble_panel(pool, [1, 2], [5, 5], routing="estimate").shape == (1, 2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"lengths": [10, 10]}, "1 × 10 \\+ 3 × 10 = 40 different items, but the pool has 30"),
        ({"lengths": [5]}, "one length for each stage"),
        ({"lengths": 5}, "a number for each stage"),
        ({"lengths": [5, 0]}, "An entry of lengths"),
        ({"lengths": [1, 5]}, "too few.*longer modules before it"),
        ({"modules": [2, 3]}, "Start with 1"),
        ({"modules": [1, 7, 7, 7], "lengths": [1] * 4}, "paths is 343; the limit is 125"),
        ({"routing": "number_right"}, "Did you mean 'number right'"),
        ({"blueprint": [{"order": "b"}]}, "cannot keep the blueprint's order"),
        ({"enemies": [range(28)]}, "enemy set 1"),
        ({"blueprint": [{"attribute": "content", "value": "Algebra", "least": 9}]}, "all 3 paths"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(ValueError, match=message):
        cl.assemble_panel(
            bank(30, content=AREAS), **{"modules": [1, 3], "lengths": [5, 5]} | changes
        )
