"""The lessons as a reader meets them, in a real browser with no network."""

import re

from playwright.sync_api import expect

from catlab.cli import main
from catlab.resources import lessons

expect.set_options(timeout=90_000)
LIVE_CHART = ".widget-html-content img"
NO_NEWS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def test_a_slider_redraws_its_chart_in_jupyterlab(page, serve, tmp_path):
    address = serve("catlab", "lab", tmp_path / "my lessons", "--no-browser", *NO_NEWS)
    assert "token=" in address
    page.goto(address)
    expect(page.get_by_role("heading", name="0. Start here")).to_be_visible()

    page.set_viewport_size({"width": 1300, "height": 6000})  # JupyterLab draws only cells in view
    page.get_by_role("link", name="1. Items and information").first.click()
    lesson = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
    stored_picture = lesson.get_by_alt_text("Response curve")
    expect(stored_picture).to_have_js_property("complete", True)
    assert stored_picture.evaluate("image => image.naturalWidth") > 500
    expect(page.get_by_text("| Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()

    chart = lesson.locator(LIVE_CHART)
    before = chart.get_attribute("src")
    lesson.locator(".noUi-handle").nth(1).press("ArrowRight")
    expect(lesson.get_by_text("Your item peaks at θ = 1.10")).to_be_visible()
    assert chart.get_attribute("src") != before
    assert page.outside == []


def test_the_quiz_can_be_finished_in_voila(page, serve):
    page.goto(serve("voila", lessons()[0], "--no-browser", "--Voila.ip=127.0.0.1"))
    for number in range(1, 11):
        expect(page.get_by_text(f"Question {number} of 10")).to_be_visible()
        page.locator(".catlab-option").first.click()
    expect(page.get_by_text("Finished. Your IPUI is")).to_be_visible()
    expect(page.locator(LIVE_CHART).first).to_have_attribute("alt", re.compile("After 10 items"))


def test_a_report_shows_charts_and_formulas_offline(page, tmp_path):
    changed = ["-p", "examinees", "300", "-p", "length", "12", "-p", "fresh_pools", "3"]
    assert main(["report", "6", *changed, "--out", str(tmp_path)]) == 0
    (report,) = tmp_path.iterdir()
    page.goto(report.as_uri())
    text = page.inner_text("body")
    assert "13 × 300 tests of 12 items" in text
    assert not any(hidden in text for hidden in ("import ", "$", "Exercises", "Run the notebook"))
    assert page.locator("math").first.bounding_box()["width"] > 10
    images = page.locator("img").evaluate_all(
        "all => all.map(x => x.naturalWidth > 500 && !!x.alt)"
    )
    assert images == [True, True]
    assert page.locator("script").count() == 0
    assert page.outside == []
