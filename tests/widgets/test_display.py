"""Charts and live widgets."""

import base64
import re
from types import SimpleNamespace

import altair as alt
import numpy as np
import pandas as pd
import pytest
from helpers import bank, fixed

import catlab as cl
from catlab import charts
from catlab.charts.picture import Picture
from catlab.charts.values import values_of
from catlab.widgets import AnswerSheet, ArithmeticQuiz, Live, slider
from catlab.widgets.quiz_questions import arithmetic_pool

WIDGET = "application/vnd.jupyter.widget-view+json"


def line(height):
    return charts.curves([0, 1], {"y": [0, 1 / height]}, title="A line", y_title="Height")


@pytest.fixture
def shown(monkeypatch):
    """What a notebook would store of each output."""
    outputs = []

    def display(bundle, **_):
        outputs.append(bundle)
        return SimpleNamespace(update=lambda newer, **_: bundle.update(newer))

    monkeypatch.setattr("catlab.widgets.live.display", display)
    return outputs


def test_a_stored_notebook_gets_a_picture_and_no_widget(shown):
    Live(line, height=slider("Height", 1, 0, 2))._ipython_display_()
    (bundle,) = shown
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert 'alt="A line.' in bundle["text/html"]
    assert WIDGET not in bundle


def test_the_kept_picture_follows_the_controls(shown, monkeypatch):
    monkeypatch.setenv("CATLAB_STATIC", "")
    panel = Live(line, height=slider("Height", 1, 0, 2))
    panel._ipython_display_()
    panel.controls["height"].value = 2
    assert [WIDGET in bundle for bundle in shown] == [True, False]
    assert all(text in shown[1]["text/html"] for text in ("Height: 2", "0.50", "Run All"))


def test_a_chart_fits_its_pane_and_keeps_the_size_of_its_text():
    run = cl.simulate(bank(30), fixed(6), [0.5], seed=1)
    pair = charts.beside(charts.progress(run), charts.ipui_by_step(run))
    for chart in (pair, charts.progress(run), charts.pool_map(run.pool)):
        for width in (300, 600, 950):
            source = re.search(r"base64,([^\"]+)", Picture(chart.to_dict(), width).html())[1]
            drawn = int(re.search(rb'width="(\d+)"', base64.b64decode(source))[1])
            assert 0.85 * width < drawn < 1.08 * width


def test_each_value_is_where_its_mark_is():
    chart = charts.curves([0, 1, 2], {"a; <b>": [0, 4, 1]}, title="T", x_title="X", y_title="Y's")
    first, second, third = values_of(chart.to_dict())
    assert second[4] == "a; <b>; X: 1; Y's: 4"
    assert second[0] == pytest.approx((first[0] + third[0]) / 2, abs=0.2)
    assert first[1] - second[1] == pytest.approx(4 * (first[1] - third[1]), abs=0.5)
    run = cl.simulate(bank(30), fixed(6), [0.5], seed=1)
    bars = [x for x in values_of(charts.ipui_by_step(run).to_dict()) if x[2] > x[0]]
    heights = np.array([bottom - top for _, top, _, bottom, _ in bars])
    assert heights / heights[0] == pytest.approx(run.steps["ipui"] / run.steps["ipui"][0], abs=0.01)


def test_a_users_own_chart_is_drawn_and_keeps_its_width():
    data = alt.Chart(pd.DataFrame({"a": [1, 2], "b": [3, 5], "c": ["x", "y"]}))
    plain = data.mark_line().encode(x="a", y="b", tooltip=["a", "b"])
    assert [value[4] for value in values_of(Picture(plain.to_dict(), 400).spec)] == [
        "a: 1; b: 3",
        "a: 2; b: 5",
    ]
    assert Picture(plain.properties(width=123).to_dict(), 800).spec["width"] == 123
    for chart in (
        plain.encode(column="c"),
        plain.encode(color=alt.Color("c").legend(columns=1)),
        plain | plain,
        plain & plain,
        plain.facet("c"),
        data.mark_bar().encode(alt.X("a").bin(), y="count()"),
    ):
        picture = Picture(chart.to_dict(), 400)
        assert "<img" in picture.html()
        assert all("NaN" not in value[4] for value in values_of(picture.spec))


def test_an_error_in_a_control_is_shown_and_then_cleared():
    panel = Live(line, height=slider("Height", 1, 0, 2))
    with pytest.raises(ZeroDivisionError):
        panel.controls["height"].value = 0
    assert "ZeroDivisionError" in panel.error.value
    assert not panel.view.value
    panel.controls["height"].value = 2
    assert not panel.error.value
    assert "0.50" in panel.view.value
    with pytest.raises(ZeroDivisionError):
        Live(line, height=slider("Height", 0, 0, 2))


def test_labels_stay_text():
    pool = cl.ItemPool(b=[0, 1], ids=['"><script>', "a.b"], D=1)
    shown = Live(lambda: (charts.item_curves(pool), "<script>")).view.value
    drawing = base64.b64decode(re.search(r"base64,([^\"]+)", shown).group(1)).decode()
    assert "<script>" not in shown + drawing
    assert "&lt;script&gt;" in drawing


def test_charts_are_valid_and_can_be_restyled():
    run = cl.simulate(bank(30), fixed(6), [0.5], seed=1)
    chart = charts.beside(charts.progress(run), charts.ipui_by_step(run), charts.next_item(run, 6))
    assert (
        chart.configure_axis(grid=False).to_dict(validate=True)["config"]["axis"]["grid"] is False
    )


def test_a_chart_by_ability_draws_the_runs_own_means_or_says_what_is_missing():
    pool = cl.generate_pool(40, D=1.7, seed=1)
    run = cl.simulate(pool, cl.Design(stop=cl.Stop(max_items=5)), np.repeat([1, -1], 20), seed=1)
    (drawn,) = charts.by_ability(run, "se").to_dict()["datasets"].values()
    means = run.examinees.groupby("theta")["se"].mean()
    assert {row["x"]: row["y"] for row in drawn} == pytest.approx(means.to_dict(), abs=1e-4)
    for measure, missing in [("accuracy", "a cut score"), ("fidelity", "a study with groups")]:
        with pytest.raises(ValueError, match=missing):
            charts.by_ability(run, measure)


def test_a_button_flips_its_answer():
    sheet = AnswerSheet([1, 0, 1])
    sheet.children[2].click()
    assert sheet.value == (1, 1, 1)
    assert sheet.children[2].description == "2 ✓*"
    sheet.children[-1].click()
    assert (sheet.value, sheet.label) == ((1, 0, 1), "1 ✓, 2 ✗, 3 ✓")


def test_answers_that_do_not_count_cannot_be_flipped():
    counted = slider("Counted", 1, 1, 3)
    buttons = AnswerSheet([1, 0, 1], counted).children[1:4]
    assert [button.disabled for button in buttons] == [False, True, True]
    counted.value = 2
    assert [button.disabled for button in buttons] == [False, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_each_arithmetic_question_has_one_right_option(seed):
    for row in arithmetic_pool(seed).to_frame().itertuples():
        sum_in_python = row.question.translate({ord("×"): "*", ord("−"): "-", ord("²"): "**2"})
        assert eval(sum_in_python.replace("% of", "/100*")) == pytest.approx(row.answer)
        assert row.options.count(row.answer) == 1
        assert len(set(row.options)) == 4
        assert min(row.options) > 0


def test_the_quiz_scores_clicks_and_starts_again():
    quiz = ArithmeticQuiz(length=4, seed=1)
    keypad, items = quiz.controls["clicks"], quiz.pool.to_frame()
    for right in (True, True, False, True):
        (answer,) = [
            x.answer for x in items.itertuples() if f">{x.question} =" in keypad.question.value
        ]
        next(b for b in keypad.buttons if (b.description == str(answer)) == right).click()
    assert quiz.run.steps["response"].tolist() == [1, 1, 0, 1]
    assert f"{quiz.run.ipui:.2f}" in keypad.question.value
    for _ in range(3):
        seen = set(quiz.pool.attributes["question"][quiz.run.steps["item"]])
        keypad.restart.click()
        assert "Question 1 of 4" in keypad.question.value
        assert seen and not seen & set(quiz.pool.attributes["question"])
        keypad.buttons[0].click()
