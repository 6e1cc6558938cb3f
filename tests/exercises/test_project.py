"""The final project: fixed cases, a fair score, and a model memo that is true."""

import hashlib
import itertools
import re

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from scipy.special import ndtr

import catlab as cl
from catlab.exercises import project
from catlab.exercises.class_list import read_class, register
from catlab.exercises.project import cases, drawing, limits
from catlab.exercises.project.result import verdict
from catlab.reports.notebooks import find_notebook, read_notebook

SEED = 0
SAME_AREAS = 6  # a case that has the areas of the practice case
NOTHING = pd.DataFrame(columns=["content", "b", "count"])


@pytest.fixture(scope="module")
def case():
    return project.case(SEED)


@pytest.fixture(scope="module")
def good():
    return project.notes(SEED)


def quickly(case, order, design):
    return case.rehearse(order, design, deliveries=5)


def failed(result):
    return set(result.table.index[result.table["verdict"] != "met"])


def spread(brief, b):
    areas = np.resize(list(brief.shares), brief.budget)
    return pd.DataFrame({"content": areas, "b": b, "count": 1})


def test_the_case_of_a_seed_never_changes():
    """Teachers have handed these out. If this fails, undo the change: never update the digest."""
    drawn = [project.practice_case(), *map(project.case, (0, 1, 100, 79124019))]
    text = "".join(
        f"{x.pool.a.tolist()}{x.pool.b.tolist()}{x.pool.content.tolist()}{x.pool.D:g}"
        f"{x.brief.population.mean}{x.brief.population.sd}{x.brief.cut}{x.brief.shares}"
        f"{x.brief.budget}{x.brief.limits.tolist()}"
        for x in drawn
    )
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "3eecbaf41e49bff9"
    # Unrounded, so that a small change shows here before it moves some other seed's limit.
    setting, items, flaws, _ = cases._drawn("0")
    reached = limits.reached(setting, items, limits.repairs(setting, flaws))
    assert reached == pytest.approx((0.23269048, 0.23207482, 0.20694603), abs=1e-7)


def test_flaws_vary_and_are_what_the_notes_say():
    seen, fingerprint = set(), hashlib.sha256()
    for number in range(40):
        stream = drawing.Stream(str(number))
        setting = drawing.draw_setting(stream)
        items, flaws = drawing.draw_items(stream, setting)
        fingerprint.update(f"{items.to_numpy().tolist()}{setting.length}{setting.among}".encode())
        assert len({flaw.area for flaw in flaws}) == len(flaws)
        assert flaws[0].low < setting.cut < flaws[0].high
        assert (items.groupby("content")["a"].median() > 1.09).all()  # new items are not weak
        for kind, area, low, high, _ in flaws:
            own = items[items["content"] == area]
            inside = own[(own["b"] > low) & (own["b"] < high)]
            assert {
                "gap": inside.empty,
                "weak items": len(inside) > 0 and inside["a"].max() <= 0.5,
                "off target": own["b"].max() <= low or own["b"].min() >= high,
                "thin area": 2 <= len(own) - setting.shares[area] * setting.length <= 5,
                "surplus": own["b"].between(low, high).sum() >= 25,
            }[kind], (number, kind)
            seen.add(kind)
    assert len(seen) == 5
    assert fingerprint.hexdigest()[:16] == "432d48430cef140e"  # as above, for many more draws


def test_content_balancing_meets_every_possible_brief():
    pool = cl.ItemPool(b=np.zeros(4), content=list("abcd"), D=1.7)
    for percentages in {x for row in drawing._PERCENTAGES for x in itertools.permutations(row)}:
        rule = cl.KingsburyZara(dict(zip("abcd", percentages, strict=True)))
        for length in (16, 18, 20, 22):
            counts = rule.per_area(pool, length)
            assert all(abs(100 * counts[x] - rule.targets[x] * 100 * length) < 99.9 for x in "abcd")


@pytest.mark.parametrize("seed", [0, 1, 79124019])
def test_only_a_plan_aimed_at_the_flaws_is_accepted(seed):
    case, (_, order, design) = project.case(seed), project.notes(seed)
    result = case.score(order, design)
    assert (result.accepted, result.feedback) == (True, [])
    even = case.brief.population.mean + np.linspace(-2, 2, case.brief.budget)
    for thoughtless in (NOTHING, spread(case.brief, 0.0), spread(case.brief, even)):
        assert not quickly(case, thoughtless, design).accepted
    # The limits' own simulation agrees with the engine.
    setting, items, *_ = cases._drawn(str(seed))
    ours = limits.reached(setting, items, order)
    assert result.table["value"][list(ours._fields)].tolist() == pytest.approx(ours, abs=0.004)


def test_the_measures_are_the_packages(case, good):
    theta = case.brief.population.sample(300, seed=1)
    design = good.design.replace(stop=cl.Stop(se=0.3, max_items=12))
    run = cl.simulate(case.pool, design, theta, seed=1)
    ours, summary = case.brief.measure(run), run.summary()["value"]
    assert ours[["se", "overlap"]].tolist() == pytest.approx(summary[["se", "overlap"]].tolist())
    assert ours["se_near_cut"] == pytest.approx(
        run.examinees["se"][abs(theta - case.brief.cut) <= 0.5].mean()
    )
    # A wide bound changes nothing, but makes the board score the answers again.
    bounded = cl.EAP(design.estimate.mean, design.estimate.sd, bounds=(-9, 9))
    again = case.brief.measure(
        cl.simulate(case.pool, design.replace(estimate=bounded), theta, seed=1)
    )
    assert again["se"] == pytest.approx(again["reported_se"], abs=1e-4)


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (0.19, 0.003, "met"),
        (0.195, 0.003, "unclear"),
        (0.205, 0.003, "unclear"),
        (0.21, 0.003, "not met"),
        (0.2, 0, "met"),
        (0.2001, 0, "not met"),
    ],
)
def test_a_verdict_respects_the_monte_carlo_error(value, error, expected):
    assert verdict(value, error, 0.2) == expected


def test_a_narrow_prior_gains_nothing(case, good):
    narrow = good.design.replace(estimate=cl.EAP(case.brief.population.mean, 0.25))
    honest, cheat = quickly(case, NOTHING, good.design), quickly(case, NOTHING, narrow)
    assert cheat.deliveries["reported_se"].mean() < case.brief.se
    assert cheat.table.at["se", "value"] > honest.table.at["se", "value"] > case.brief.se
    assert "Your design reports a mean SE" in repr(cheat)


def test_other_settings_gain_nothing(case, good):
    def tried(**changes):
        return quickly(case, good.order, good.design.replace(**changes))

    assert tried(optimum=cl.DifficultyOnly()).table.equals(tried().table)
    assert "unbalanced" in failed(tried(content=None))
    assert failed(tried(stop=cl.Stop(max_items=case.brief.length + 1))) >= {"length"}
    assert failed(tried(exposure=None)) == {"overlap"}
    shares = case.brief.shares
    shares[good.flaws[0].area] -= 0.1
    shares[good.flaws[2].area] += 0.1
    assert "unbalanced" in failed(tried(content=cl.KingsburyZara(shares)))
    assert case.brief.shares != shares


def test_a_design_can_be_made_after_each_delivery(case, good):
    pools = []

    def newest_items(pool):
        pools.append(pool)
        return cl.Design(select=cl.FixedForm(list(pool.ids[-10:])), stop=cl.Stop(max_items=10))

    assert quickly(case, good.order, newest_items).table.at["overlap", "value"] == pytest.approx(1)
    errors = np.array([x.b - cl.add_items(case.pool, good.order).b for x in pools])
    assert not errors[:, : len(case.pool)].any()
    assert errors[:, len(case.pool) :].std(axis=0, ddof=1).mean() == pytest.approx(0.4, abs=0.1)


def test_the_boards_examinees_are_fixed_and_in_no_rehearsal(case, good):
    short = good.design.replace(stop=cl.Stop(max_items=2))
    hidden = case.score(NOTHING, short).deliveries
    assert hidden.equals(case.score(NOTHING, short).deliveries)
    assert hidden["se"].is_unique
    assert not quickly(case, NOTHING, short).deliveries["se"].isin(hidden["se"]).any()


def test_feedback_names_no_flaw(case, good):
    far = pd.DataFrame({"content": [good.flaws[2].area], "b": [4.5], "count": [3]})
    result = quickly(case, far, good.design)
    words = " ".join(result.feedback)
    assert f"3 of the {case.brief.budget} new items" in words
    assert "examinees received: 3." in words
    assert not [area for area in case.brief.shares if area in words]
    assert "not accepted yet" in result._repr_html_()


def test_a_design_without_the_shares_gets_no_advice_on_items_and_no_diagnosis(case, good):
    unfinished = cl.Design(stop=cl.Stop(max_items=5))
    content, wait = quickly(case, good.order, unfinished).feedback
    assert "content rule" in content
    assert "Correct the design first" in wait
    with pytest.raises(ValueError, match="can hide the pool's flaws"):
        case.by_area(unfinished)


def test_two_cases_cannot_be_mixed(case, good):
    practice = project.practice_case()
    same_areas = project.case(SAME_AREAS)
    assert same_areas.brief.shares.keys() == practice.brief.shares.keys()
    run = cl.simulate(practice.pool, cl.Design(stop=cl.Stop(max_items=2)), np.zeros(5), seed=1)
    for other in (case, same_areas):
        with pytest.raises(ValueError, match="Did you mix the practice case"):
            other.brief.measure(run)
    with pytest.raises(ValueError, match="made from another brief"):
        quickly(practice, NOTHING, good.design)


def test_the_tables_of_a_case(case, good):
    run, areas = case.simulate(good.design), case.by_area(good.design)
    items = case.pool.to_frame().assign(exposure=run.items["exposure"].to_numpy())
    for area, own in items.groupby("content"):
        near = own[(own["b"] - case.brief.cut).abs() <= 0.5]
        given = run.steps[run.steps["item"].isin(own["item"])]
        expected = [len(own), len(near), near["a"].mean(), own["exposure"].max()]
        expected.append(given["ipui"].mean())
        assert areas.loc[area].tolist() == pytest.approx(expected, nan_ok=True)
    before, after = (case.compare({"Ours": good.design}, x) for x in (None, good.order))
    assert before["Limit"].tolist() == case.brief.limits.tolist()
    assert before["Ours"].tolist() == case.brief.measure(run)[:5].tolist()
    assert after.at["Mean SE", "Ours"] < case.brief.se < before.at["Mean SE", "Ours"]


def test_a_typed_plan_is_read_or_its_slip_is_named(case, good):
    assert case.order_from(good.order.to_numpy().tolist()).equals(good.order)
    assert case.order_from([]).empty
    area = good.flaws[0].area
    for rows, words in [
        ([[area, 1, 2], [area, 0, 7, 4]], "Row 2 .* decimal comma"),
        ([area, 0.7, 4], "its own square brackets"),
        ([[area, 0.7 - 4]], "missing"),
        ([[0.7, area, 4]], "area must come first"),
        ([[area, "0,7", 4]], "must be numbers"),
        ([[area, 4, 0.7]], "count must be a whole number"),
        (good.order, "must be a list of rows"),
    ]:
        with pytest.raises(ValueError, match=words):
            case.order_from(rows)


def test_bad_plans_are_refused(case, good):
    order, design, budget = good.order, good.design, case.brief.budget
    for bad_order, bad_design, words in [
        (pd.concat([order, order]), design, f"budget is {budget}. Remove {budget} of them"),
        (order.assign(count=-1), design, "count must be a whole number"),
        (order.assign(count=0.5), design, "count must be a whole number"),
        (order.assign(a=3), design, "cannot choose a or c"),
        (order.assign(b=50), design, "difficulty of 50"),
        (order.assign(b=np.nan), design, "b is nan"),
        (order.assign(content="cooking"), design, "cooking"),
        (order.drop(columns="b"), design, r"Add \['b'\]"),
        ([["law", 0, 1]], design, "order_from"),
        (order, None, "design must be"),
        (order, cl.Design, "design must be"),
        (order, lambda pool: None, "design must be"),
        (order, design.replace(start=np.zeros(500)), "no earlier scores"),
    ]:
        with pytest.raises(ValueError, match=words):
            case.score(bad_order, bad_design)
    with pytest.raises(ValueError, match="seed must be a whole number"):
        project.case("practice G")


def test_the_lessons_model_answer_has_the_lessons_figures():
    cells = read_notebook(find_notebook("29")).cells
    shown = [
        x.data.get("text/markdown", "") for c in cells for x in c.get("outputs", []) if "data" in x
    ]
    (results,) = (text for text in shown if text.startswith("In the practice case"))
    (answer,) = (cell.source for cell in cells if cell.source.startswith("<details>"))
    figures = re.findall(r"\*\*(.+?)\*\*|([\d,]+ dollars|\d+ new items)", results)
    assert len(figures) == 6
    assert [x for x in map("".join, figures) if x not in answer] == []


def test_the_guide_and_its_model_memo(tmp_path, capsys):
    page, names = (ROOT / "docs" / "project.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", page)), names)
    case, order, design, plan = (names[x] for x in ("case", "order", "design", "verdict"))
    brief, items = case.brief, case.pool.to_frame()
    present = case.score(NOTHING, design)
    even = case.score(spread(brief, -0.2 + np.linspace(-2, 2, brief.budget)), design)
    measures = {"se": "Mean SE", "se_near_cut": "Mean SE near the cut score", "overlap": "Overlap"}
    assert plan.accepted
    assert failed(present) == failed(even) == set(measures)
    assert (plan.deliveries[list(measures)] < brief.limits[list(measures)]).all(axis=None)
    assert max(x.table["mc_error"].max() for x in (plan, present, even)) < 0.0015

    larger, theta = cl.add_items(case.pool, order), brief.population.sample(2000, seed=1)
    form = cl.assemble_form(larger, brief.length, brief.population, blueprint=design.content)
    fixed = design.replace(select=cl.FixedForm(form), content=None, exposure=None)
    fixed_se = brief.measure(cl.simulate(larger, fixed, theta, seed=1))["se"]
    middle = items[items["b"].between(-2.1, 0.3)].groupby("content")["a"]
    hardest = items[items["content"] == "number"]["b"].max()
    ratio = present.table.at["se", "value"] / plan.table.at["se", "value"]
    counts = order.groupby("content")["count"].sum()
    said = [
        f"is for seed {case.name.removeprefix('Case ')}",
        f"Pay {2000 * plan.new_items:,} dollars for {plan.new_items} new items, "
        f"{counts['algebra']} in algebra and {counts['number']} in number",
        f"adaptive test of {brief.length} items",
        f"pool has {len(items)} items",
        f"student is at {brief.population.mean}, and the cut score is {brief.cut}",
        f"its {middle.size()['algebra']} items",
        f"is {middle.mean()['algebra']:.1f}. In the other areas it is "
        f"{middle.mean().drop('algebra').mean():.1f}",
        f"no item above {hardest:.1f}, and {ndtr((-0.2 - round(hardest, 1)) / 0.9):.0%} of our",
        f"Geometry has {((items['content'] == 'geometry') & (items['b'] >= 2.7)).sum()} items",
        f"the {design.exposure.size} most informative",
        f"about {brief.length * (ratio**2 - 1):.0f} more items",
        f"its SE is {fixed_se:.2f}",
    ]
    for area, own in order.groupby("content"):
        amounts, levels = ("{:g}, {:g} and {:g}".format(*own[x]) for x in ("count", "b"))
        said.append(f"Write {amounts} {area} items with the difficulties {levels}.")
    for name, label in measures.items():
        row = [brief.limits[name], *(x.table.at[name, "value"] for x in (present, even, plan))]
        said.append(f"| {label} | {' | '.join(f'{x:.3f}' for x in row)} |")
    memo = page.replace("\n> ", " ").replace("−", "-")
    assert [words for words in said if words not in memo] == []

    (tmp_path / "names.txt").write_text("Bo Li\n", encoding="utf-8")
    (student,) = read_class(tmp_path / "names.txt")
    (tmp_path / "class.csv").write_bytes(register([student], 1))
    names["print_notes"](tmp_path / "class.csv")
    assert (
        f"Bo Li, case {student.seed(1)}\n{project.notes(student.seed(1))}"
        in capsys.readouterr().out
    )
