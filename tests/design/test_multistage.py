"""Multistage tests, against an exact calculation over every path of a small panel."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import catlab as cl

B = np.array([-0.3, 0.4, -1.2, -0.8, 0.9, 1.3, -1.6, -1.1, -0.1, 0.3, 1.1, 1.8])
A, C = np.linspace(0.7, 1.6, 12)[[5, 2, 9, 0, 7, 3, 11, 4, 1, 8, 6, 10]], 0.15
POOL = cl.ItemPool(b=B, a=A, c=C, D=1.7)
STAGES = [[[0, 1]], [[2, 3], [4, 5]], [[6, 7], [8, 9], [10, 11]]]
PANELS = {
    "information": cl.Panel(STAGES),
    "estimate": cl.Panel(STAGES, "estimate", [[0.0], [-0.5, 0.6]]),
    "number right": cl.Panel(STAGES, "number right", [[2], [[2, 9], [0, 3]]]),
}
GRID = np.linspace(-8, 8, 1601)
THETA = cl.Normal().sample(300, seed=1)


def design(panel, stop=None, **options):
    stop = stop or cl.Stop(max_items=panel.lengths[1])
    return cl.Design(select=cl.Multistage(panel, **options), stop=stop)


def chance(theta, items):
    return C + (1 - C) / (1 + np.exp(-1.7 * A[items] * (np.c_[theta] - B[items])))


def information(theta, items):
    p = chance(theta, items)
    return (1.7 * A[items] * (p - C) / (1 - C)) ** 2 * (1 - p) / p


def likelihood(theta, items, answers):
    return np.where(answers, chance(theta, items), 1 - chance(theta, items)).prod(axis=1)


def eap(items, answers):
    weight = likelihood(GRID, items, answers) * np.exp(-(GRID**2) / 2)
    mean = np.average(GRID, weights=weight)
    return mean, np.average((GRID - mean) ** 2, weights=weight) ** 0.5


def every_test(routing):
    """A row for each of the 64 patterns of answers, with plain formulas alone."""
    peaks = information(GRID, np.arange(12)).max(axis=0)
    for answers in itertools.product([0, 1], repeat=6):
        items, path = [0, 1], [0]
        for stage in STAGES[1:]:
            estimate, right = eap(items, answers[: len(items)])[0], sum(answers[: len(items)])
            if routing == "information":
                module = np.argmax([information(estimate, own).sum() for own in stage])
            elif routing == "estimate":
                module = sum(estimate >= cut for cut in ([0] if len(stage) == 2 else [-0.5, 0.6]))
            else:
                module = right == 2 if len(stage) == 2 else path[-1] + (right >= 2 + path[-1])
            items, path = items + stage[module], [*path, int(module)]
        before = [eap(items[:k], answers[:k])[0] for k in range(6)]
        ipui = (information(before, items).diagonal() / peaks[items]).mean()
        yield "-".join(str(x + 1) for x in path), items, answers, *eap(items, answers), ipui


@pytest.mark.parametrize("routing", PANELS)
def test_the_results_are_those_of_an_exact_calculation(routing):
    columns = ["path", "items", "answers", "estimate", "se", "ipui"]
    exact = pd.DataFrame(every_test(routing), columns=columns)
    matrix = np.zeros((64, 12))
    np.put_along_axis(matrix, np.stack(exact["items"]), np.stack(exact["answers"]), axis=1)
    replay = cl.simulate(POOL, design(PANELS[routing]), responses=matrix).examinees
    assert replay["path"].tolist() == exact["path"].tolist() and exact["path"].nunique() > 3
    assert replay[columns[3:]].to_numpy() == pytest.approx(exact[columns[3:]].to_numpy(), abs=1e-4)

    size, theta = 20_000, 0.3
    exact["share"] = [likelihood(theta, row.items, row.answers)[0] for row in exact.itertuples()]
    assert exact["share"].sum() == pytest.approx(1)
    run = cl.simulate(POOL, design(PANELS[routing]), np.full(size, theta), seed=1, keep_steps=False)
    shares = exact.groupby("path")["share"].sum()
    found = run.paths.set_index("path")["share"].reindex(shares.index, fill_value=0)
    assert (abs(found - shares) < 4 * np.sqrt(shares * (1 - shares) / size)).all()
    for name in columns[3:]:
        error = run.examinees[name].std() / size**0.5
        assert abs(run.examinees[name].mean() - exact[name] @ exact["share"]) < 4 * error


def test_module_use_is_the_exposure_of_the_modules_items():
    run = cl.simulate(POOL, design(PANELS["estimate"]), THETA, seed=1)
    assert run.modules["share"].tolist() == run.items["exposure"].tolist()[::2]
    assert run.modules.iloc[-1, :3].tolist() == [3, 3, 2]
    assert run.paths["examinees"].sum() == 300


def test_a_test_stops_inside_a_module_only_on_request():
    panel, stop = PANELS["information"], cl.Stop(se=0.65)
    run = cl.simulate(POOL, design(panel, stop), THETA, seed=1)
    people = run.examinees
    assert set(people["length"]) <= {2, 4, 6} and people["length"].nunique() > 1
    assert (people["path"].str.count("-") + 1 == people["length"] / 2).all()
    ends = run.steps[run.steps["position"] % 2 == 0]
    assert (ends["se"].groupby(ends["examinee"]).agg(lambda se: (se[:-1] > 0.65).all())).all()
    free = cl.simulate(POOL, design(panel, stop, stop_inside=True), THETA, seed=1)
    assert (free.examinees["length"] % 2).any()
    assert len(cl.simulate(POOL, design(panel, cl.Stop(max_items=4)), [0]).steps) == 4
    with pytest.raises(ValueError, match=r"inside a module.*stop_inside=True"):
        design(panel, cl.Stop(max_items=5))


def test_modules_may_share_items_and_differ_in_length():
    panel = cl.Panel([[[0]], [[2, 8], [8, 4, 5]], [[9]]], "number right", [[1], []])
    run = cl.simulate(POOL, design(panel), responses=[[0] * 12, [1] * 12])
    assert run.steps["item"].tolist() == [0, 2, 8, 9, 0, 8, 4, 5, 9]
    assert run.examinees["stop_reason"].tolist() == ["end_of_form", "max_items"]
    assert run.examinees["path"].tolist() == ["1-1-1", "1-2-1"]


def test_a_replay_ends_at_a_module_that_was_not_answered():
    answers = np.ones((2, 12))
    answers[0, [4, 5]], answers[1, 4] = np.nan, np.nan
    people = cl.simulate(POOL, design(PANELS["estimate"]), responses=answers).examinees
    assert people[["path", "length"]].to_numpy().tolist() == [["1", 2], ["1-2-3", 5]]


def test_a_shortened_replay_still_ends_with_a_module():
    shorter = design(PANELS["estimate"], cl.Stop(max_items=4))
    run = cl.simulate(POOL, shorter, responses=[np.nan] + [1] * 11)
    assert run.steps["item"].tolist() == [1, 4, 5]


def test_a_live_test_takes_the_path_of_a_simulated_one():
    run = cl.simulate(POOL, design(PANELS["number right"]), [0.5], seed=3)
    test = cl.LiveTest(POOL, run.design)
    for response in run.steps["response"]:
        test.answer(response)
    assert test.finished and test.run.steps.equals(run.steps) and test.run.paths.equals(run.paths)


def test_a_panel_comes_back_from_its_table_and_from_a_file(tmp_path):
    panel = PANELS["number right"]
    table = panel.to_frame().sample(frac=1, random_state=1)
    assert cl.Panel(table, panel.routing, panel.cuts) == panel
    cl.save_design(design(panel), tmp_path / "panel.toml")
    assert cl.load_design(tmp_path / "panel.toml") == design(panel)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: cl.Panel([[0, 1], [2, 3]]), "a stage is a list of modules"),
        (lambda: cl.Panel([[[0]], []]), "modules in stage 2"),
        (lambda: cl.Panel([[[0]], [[1], []]]), "Module 2 of stage 2 has no items"),
        (lambda: cl.Panel([[[0]], [[1], [0]]]), "Item '0' is in stages 1 and 2"),
        (lambda: cl.Panel(STAGES, "number_right"), "Did you mean 'number right'?"),
        (lambda: cl.Panel(STAGES, cuts=[[0], [0, 1]]), "Routing by information uses no cuts"),
        (lambda: cl.Panel(STAGES, "estimate"), "needs cuts"),
        (lambda: cl.Panel(STAGES, "estimate", [[0], [0]]), "needs 2 cut point(s)"),
        (lambda: cl.Panel(STAGES, "estimate", [[0], [1, 0]]), "from the lowest up"),
        (lambda: cl.Panel(STAGES[1:], "estimate", [[0, 1]]), "first stage must have one module"),
        (lambda: cl.Multistage(STAGES), "cl.Panel(stages)"),
        (lambda: design(PANELS["estimate"], cl.Stop(max_items=7)), "shortest path has 6"),
        (lambda: design(PANELS["estimate"]).replace(content=cl.KingsburyZara()), "assemble_panel"),
        (
            lambda: cl.Switch(design(PANELS["estimate"]).select, cl.MaxInformation(), cl.Mixed()),
            "cannot hold a multistage test",
        ),
        (
            lambda: cl.simulate(POOL, cl.Design(stop=cl.Stop(max_items=2)), [0]).paths,
            "Only a multistage test",
        ),
    ],
)
def test_what_cannot_work_is_refused(build, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        build()
