import itertools

import numpy as np
import pytest
from helpers import AREAS, bank, fixed, mixed_bank, real_file

import catlab as cl

NORMAL = cl.Normal(0, 1)
THETA = NORMAL.quantile((np.arange(500) + 0.5) / 500)
ALGEBRA = {"attribute": "content", "value": "Algebra"}


def mean_se(pool, forms, theta=THETA, sd=1.0):
    """For each row of places in the pool."""
    return ((pool.information(theta)[:, forms].sum(axis=-1) + sd**-2) ** -0.5).mean(axis=0)


def all_forms(size, length, allowed=lambda form: True):
    return np.array([x for x in itertools.combinations(range(size), length) if allowed(list(x))])


def with_passages(pool, size):
    return pool.replace(attributes={"passage": np.arange(len(pool)) // size})


def test_the_form_reaches_the_stated_precision_and_beats_a_peaked_one():
    pool = cl.generate_pool(300, b=NORMAL, a=cl.Uniform(0.5, 1.5), c=0.2, D=1.7, seed=1)
    peaked = np.argsort(-pool.information(THETA).mean(axis=0))[:30].tolist()
    theta = NORMAL.sample(20_000, seed=2)
    ours, theirs = (
        cl.simulate(pool, fixed(30, select=cl.FixedForm(form)), theta, seed=3).examinees["se"]
        for form in (cl.assemble_form(pool, 30, NORMAL), peaked)
    )
    assert ours.mean() + 2 * ours.sem() <= 0.301
    assert ours.mean() < theirs.mean()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("make", [bank, mixed_bank])
def test_no_form_of_a_tiny_pool_is_better(make, seed):
    pool = make(12, seed=seed, content=AREAS)
    rules = {"blueprint": [ALGEBRA | {"least": 2}], "enemies": [[0, 1, 2], [3, 4]]}

    def allowed(form):
        apart = all(len(set(form) & set(enemies)) <= 1 for enemies in rules["enemies"])
        return apart and (pool.content[form] == "Algebra").sum() >= 2

    for forms, given in ((all_forms(12, 4), {}), (all_forms(12, 4, allowed), rules)):
        form = cl.assemble_form(pool, 4, **given)
        assert sorted(form) in forms.tolist()
        assert mean_se(pool, form) <= 1.001 * mean_se(pool, forms).min()
        for cuts in ([0.5], [-1, 0.2, 1]):
            at_cuts = pool.information(cuts)
            least = at_cuts[:, cl.assemble_form(pool, 4, cut=cuts, **given)].sum(axis=1).min()
            assert least >= 0.998 * at_cuts[:, forms].sum(axis=2).min(axis=0).max()


@pytest.mark.parametrize("seed", range(3))
def test_no_form_of_passages_is_better(seed):
    pool = with_passages(bank(16, seed=seed), 4)
    rule = cl.ShadowTest(sets=cl.ItemSets("passage", count=2, items=(2, 3)))
    forms = all_forms(16, 5, lambda x: sorted(np.bincount(np.array(x) // 4))[-2:] == [2, 3])
    form = cl.assemble_form(pool, 5, blueprint=rule)
    assert sorted(form) in forms.tolist()
    assert mean_se(pool, form) <= 1.001 * mean_se(pool, forms).min()
    assert np.count_nonzero(np.diff(np.array(form) // 4)) == 1


def test_no_exchange_of_one_item_improves_a_form_from_a_large_pool():
    pool = bank(2000, seed=5)
    form = cl.assemble_form(pool, 20)
    information = pool.information(THETA[2::5])
    total, others = 1 + information[:, form].sum(axis=1), np.delete(information, form, axis=1)
    for item in form:
        exchanged = (total - information[:, item])[:, None] + others
        assert (exchanged**-0.5).mean(axis=0).min() > 0.999 * (total**-0.5).mean()


def test_one_cut_gets_the_most_informative_items_there():
    pool = bank(200)
    form = cl.assemble_form(pool, 20, cut=1)
    assert set(form) == set(np.argsort(-pool.information(1))[:20])
    assert (np.diff(pool.b[form]) >= 0).all()
    assert type(form) is list and type(form[0]) is int


def test_with_both_the_cut_comes_first_and_the_population_second():
    pool = bank(14, "1PL", seed=2)
    forms, at_cut = all_forms(14, 7), pool.information(0.5)
    near = forms[at_cut[forms].sum(axis=1) >= 0.99 * np.sort(at_cut)[-7:].sum()]
    assert len(near) > 1
    for mean in (-1.5, 2):
        form = cl.assemble_form(pool, 7, cl.Normal(mean, 1), cut=0.5)
        assert sorted(form) == near[mean_se(pool, near, THETA + mean).argmin()].tolist()


def test_the_scale_and_the_kind_of_population_do_not_matter():
    pool = bank(60)
    form, t_scores = cl.assemble_form(pool, 10), pool.replace(b=50 + 10 * pool.b, a=pool.a / 10)
    assert cl.assemble_form(t_scores, 10, cl.Normal(50, 10)) == form
    assert cl.assemble_form(pool, 10, THETA) == form
    for alike in ([1.0], cl.Normal(1, 1e-6)):
        assert cl.assemble_form(pool, 10, alike) == cl.assemble_form(pool, 10, cut=1)
    with pytest.raises(ValueError, match="not on the standard scale"):
        cl.assemble_form(t_scores, 10)
    with pytest.raises(ValueError, match="middle is 0, which does not fit"):
        cl.assemble_form(t_scores, 10, NORMAL)


def test_content_balancing_and_both_lists_of_enemies_hold():
    pool = bank(60, content=AREAS)
    balance = cl.KingsburyZara({"Algebra": 0.7, "Geometry": 0.3, "Statistics": 0})
    form = cl.assemble_form(pool, 10, blueprint=balance)
    assert sorted(pool.content[form]) == ["Algebra"] * 7 + ["Geometry"] * 3
    best = cl.assemble_form(pool, 10)
    form = cl.assemble_form(pool, 10, blueprint=cl.ShadowTest([], [best[:5]]), enemies=[best[5:]])
    assert max(len(set(form) & set(half)) for half in (best[:5], best[5:])) == 1


def test_an_order_row_comes_before_difficulty():
    pool = bank(30).replace(attributes={"part": np.arange(30) % 3})
    form = cl.assemble_form(pool, 9, blueprint=[{"order": "part"}])
    assert form == sorted(form, key=lambda item: (item % 3, pool.b[item]))


def test_passages_are_not_split_without_a_word():
    with pytest.warns(UserWarning, match="cl.ItemSets\\('passage'\\)") as caught:
        cl.assemble_form(with_passages(bank(12), 4), 4)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"length": 31}, "needs 31 items, but the pool has 30"),
        ({"length": 2.5}, "length must be a whole number"),
        ({"length": 501}, "the limit is 500"),
        ({"population": 0.5}, "population must be something like"),
        ({"population": [0, np.nan]}, "nan at index 1"),
        ({"population": cl.Normal(0, 100)}, "SD is 99.*does not fit"),
        ({"cut": 50}, "The cut is 50"),
        ({"enemies": [range(28)]}, "enemy set 1"),
        ({"enemies": [range(28)], "cut": 0}, "enemy set 1"),
        ({"enemies": [range(28)], "cut": [0, 1]}, "enemy set 1"),
        ({"blueprint": [ALGEBRA | {"least": 6}]}, "cannot all hold"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(ValueError, match=message):
        cl.assemble_form(bank(30, content=AREAS), **{"length": 5} | changes)


@pytest.mark.parametrize("name", ["reading_303", "science_1000"])
def test_a_real_blueprint_is_met(name):
    file = lambda kind: real_file(f"testdesign_{kind}_{name}.csv")  # noqa: E731
    pool = cl.read_pool(file("itempool"), attributes=file("itemattrib"))
    stimuli = file("stimattrib") if "reading" in name else None
    rule = cl.read_blueprint(file("constraints"), stimuli=stimuli)
    places = pool.positions(cl.assemble_form(pool, 30, blueprint=rule))
    matrix, least, most = rule.limits(pool, 30).constraint()
    sets = rule.set_of(pool)[places]
    totals = matrix[:, [*places, *len(pool) + np.unique(sets[sets >= 0])]].sum(axis=1)
    assert (least <= totals).all() and (totals <= most).all()
    peaked = rule.best_test(pool, pool.information(THETA).mean(axis=0), 30)
    assert mean_se(pool, places) < mean_se(pool, peaked)
