"""The lessons and dashboards as a reader meets them, in a real browser with no network."""

import re

import nbformat
import psutil
from playwright.sync_api import expect

from catlab._support.resources import lessons
from catlab.commands import main
from catlab.exercises.checking import find_key
from catlab.widgets.frame import pages

LIVE_CHART = ".widget-html-content img"
NO_NEWS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def tab_with(page, text):
    return page.locator(".jp-NotebookPanel", has_text=text)


def run_all(notebook):
    # The indicator also reads "idle" before there is a kernel, when Run All does nothing.
    expect(notebook.locator(".jp-Toolbar-kernelName")).to_contain_text("Python 3")
    expect(notebook.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
        "data-status", "idle"
    )
    page = notebook.page
    # While it lays out a long lesson, the page can miss anywidget's two seconds for starting up.
    page.evaluate("new Promise(done => requestIdleCallback(done))")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()


def run_to_the_end(notebook):
    """Until then the page moves under the pointer, and a control waits behind the cells."""
    run_all(notebook)
    expect(notebook.locator(".catlab-pane").first).to_be_attached(timeout=180_000)
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=180_000)
    # Run All makes the last cell the active one, and scrolls to it whenever it is laid out.
    expect(notebook.locator(".jp-Cell").last).to_have_class(re.compile("jp-mod-active"))
    notebook.page.evaluate("new Promise(done => requestIdleCallback(done))")


def finish_the_quiz(page):
    for number in range(1, 11):
        expect(page.get_by_text(f"Question {number} of 10")).to_be_visible()
        page.locator(".catlab-option").first.click()
    expect(page.get_by_text("Finished. Your IPUI is")).to_be_visible()
    expect(page.locator(LIVE_CHART).first).to_have_attribute("alt", re.compile("After 10 items"))


def test_lesson_0_and_a_study_in_jupyterlab(page, serve, tmp_path):
    folder, study = tmp_path / "my lessons", lessons()[6]
    folder.mkdir()
    text = study.read_text(encoding="utf-8")  # nbval runs it at full size
    smaller = text.replace("examinees = 10_000 ", "examinees = 200 ", 1)
    (folder / study.name).write_text(smaller.replace("pools = 15 ", "pools = 2 ", 1), "utf-8")
    address = serve("catlab", "lab", folder, "--no-browser", *NO_NEWS)
    assert "token=" in address
    page.goto(address)
    lab = tab_with(page, "0. Start here¶")
    run_to_the_end(lab)
    expect(page.get_by_text("Question 1 of 10")).to_be_in_viewport()
    finish_the_quiz(page)
    stub = lab.locator(".jp-CodeCell", has_text='check("0.1", answer)')
    stub.locator(".cm-content").fill(f'check("0.1", {find_key("0.1").solve()!r})')
    page.keyboard.press("Shift+Enter")
    expect(lab.get_by_text("✓ Right.")).to_be_visible()

    lab.get_by_role("link", name="6. Pool and population").first.click()
    lab = tab_with(page, "6. Pool and population¶")
    stored_picture = lab.get_by_alt_text("The pool and the examinees")
    expect(stored_picture).to_have_js_property("complete", True)
    assert stored_picture.evaluate("image => image.naturalWidth") > 500
    run_to_the_end(lab)
    chart = lab.locator(LIVE_CHART).first
    before = chart.get_attribute("alt")
    lab.locator(".noUi-handle").first.press("End")
    expect(chart).not_to_have_attribute("alt", before)
    expect(lab.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    expect(lab.get_by_text("We ran 13 × 200 ").last).to_be_visible()


#: Each drawing after the first waits for the test to open the gate, so no clock is involved.
GATED = """
import time
from pathlib import Path

from catlab.widgets import Live, slider

drawn = []


def draw(place):
    while drawn and not Path("gate").exists():
        time.sleep(0.01)
    drawn.append(place)
    return f"Drawn: {drawn}"


Live(draw, place=slider("Place", 0, 0, 40))
"""


def test_dragging_a_slider_builds_no_backlog(page, serve, tmp_path):
    folder = tmp_path / "lessons"
    folder.mkdir()
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(GATED)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / lessons()[0].name)  # the one that `catlab lab` opens
    page.goto(serve("catlab", "lab", folder, "--no-browser", *NO_NEWS))
    run_all(tab_with(page, "drawn"))
    expect(page.locator(".catlab-view")).to_have_text("Drawn: [0]")

    page.locator(".noUi-handle").hover()
    track, readout, passed = page.locator(".noUi-base").bounding_box(), ".widget-readout", []
    page.mouse.down()
    for step in range(1, 22):
        page.mouse.move(track["x"] + track["width"] * step / 20, track["y"])
        passed.append(page.inner_text(readout))
    page.mouse.up()
    assert len(set(passed)) >= 15
    (folder / "gate").touch()
    expect(page.locator(".catlab-view", has_text="40]")).to_have_text(
        f"Drawn: [0, {passed[0]}, 40]"
    )


def test_the_dashboards(page, serve, servers):
    page.goto(serve("catlab", "app", "--no-browser"))
    expect(page.get_by_role("heading", level=2)).to_have_text([x.title for x in pages()])
    page.get_by_role("link", name="Take an adaptive test").click()
    finish_the_quiz(page)
    assert "import" not in page.inner_text("body")
    expect(page.locator(".catlab-kept")).to_have_count(0)  # only JupyterLab needs that picture

    page.get_by_role("link", name="Compare two designs").click()
    expect(page).to_have_title("Compare two designs")
    expect(page.get_by_text("A has the higher IPUI")).to_be_visible()
    page.get_by_label("Exposure").last.select_option(label="Not controlled")
    expect(
        page.get_by_text("no difference is clearly larger than Monte Carlo error")
    ).to_be_visible()
    page.locator(".noUi-handle").nth(1).press("End")
    expect(page.get_by_role("row", name="Mean test length")).to_contain_text("40.0")
    assert page.locator(LIVE_CHART).evaluate("image => image.naturalWidth") > 500
    assert "import" not in page.inner_text("body")

    page.goto("about:blank")
    kernels = psutil.Process(servers[0].pid).children()
    assert len(kernels) >= len(pages()) - 1  # the last page's next one may not have started
    servers[0].terminate()
    assert servers[0].wait(60) == 0
    assert not any(kernel.is_running() for kernel in kernels)


def fits_the_screen(page):
    return page.locator("body, .catlab-live, .catlab-view div").evaluate_all(
        "all => all.every(x => x.scrollWidth <= x.clientWidth && x.clientWidth <= innerWidth)"
    )


def scale_of(chart):
    return chart.evaluate("image => image.width / image.naturalWidth")


def test_the_dashboards_on_a_phone_and_a_projector(page, serve):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve("catlab", "app", "--no-browser", "--ready", 0))
    page.get_by_role("link", name="Take an adaptive test").click()
    page.locator(".catlab-option").first.dblclick(delay=200)
    expect(page.get_by_text("Question 2 of 10")).to_be_visible()
    page.locator(".catlab-option").first.evaluate("x => [x.click(), x.click()]")  # a slow server
    expect(page.get_by_text("Question 3 of 10")).to_be_visible()
    page.get_by_role("button", name="Start again").click()  # it comes after any further answer
    expect(page.get_by_text("Question 1 of 10")).to_be_visible()
    options = page.locator(".catlab-option")
    assert options.evaluate_all("all => all.every(x => x.scrollWidth <= x.clientWidth)")
    assert fits_the_screen(page) and scale_of(page.locator(LIVE_CHART)) > 0.9

    page.get_by_role("link", name="Compare two designs").click()
    expect(page.get_by_role("slider", name="Most items")).to_have_count(2)
    page.wait_for_function(f"document.querySelector('{LIVE_CHART}').naturalWidth < 400")
    assert fits_the_screen(page)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.wait_for_function(f"document.querySelector('{LIVE_CHART}').naturalWidth > 1000")
    expect(page.get_by_text("A has the higher IPUI")).to_be_in_viewport(ratio=1)


def test_a_lesson_as_a_page_until_the_server_stops(page, serve, servers):
    address = serve("catlab", "app", "--no-browser", "--ready", 0)
    lesson = address.replace("/?", f"/voila/render/{lessons()[1].name}?")
    assert page.request.get(lesson.partition("?")[0], max_redirects=0).status in (302, 403)
    page.goto(lesson)
    chart = page.locator(LIVE_CHART).first
    expect(page.get_by_role("slider").first).to_have_accessible_name(re.compile(r"\w"))
    before = chart.get_attribute("alt")
    page.get_by_role("slider").first.press("End")
    expect(chart).not_to_have_attribute("alt", before)
    chart.hover(position={"x": 200, "y": 150})
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile(r"Ability θ: −?\d"))
    assert not any(hidden in page.inner_text("body") for hidden in ("import ", "Exercises"))
    expect(page.locator("mjx-container").first).to_be_attached()
    page.get_by_text("The code", exact=True).nth(1).click()
    expect(page.get_by_text("import numpy as np")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("[...document.images].every(x => x.width > 0.8 * x.naturalWidth)")

    (kernel,) = psutil.Process(servers[0].pid).children()
    page.get_by_role("link", name="All lessons and dashboards").click()
    kernel.wait(90)  # well before it would count as abandoned
    page.goto(address.replace("/?", "/voila/render/take_a_test.ipynb?"))
    expect(page.get_by_role("button", name="Start again")).to_be_visible()
    expect(page.locator(".catlab-pane")).to_be_attached()
    assert page.problems == []
    servers[0].terminate()
    expect(page.get_by_role("alert").filter(has_text="server has stopped")).to_be_visible()
    expect(page.locator(".catlab-view")).to_have_js_property("inert", True)
    page.goto("about:blank")
    page.problems.clear()  # of the connection that was cut


def test_the_second_day(page, serve, tmp_path):
    address = serve("catlab", "lab", tmp_path, "--no-browser", *NO_NEWS)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(address)
    lab = tab_with(page, "0. Start here")
    run_to_the_end(lab)
    expect(lab.locator(".catlab-live")).to_have_count(2)
    expect(page.get_by_text("Question 1 of 10")).to_be_in_viewport()
    expect(lab.locator(".catlab-kept").first).to_be_hidden()
    finish_the_quiz(page)
    result = re.search(r"You got .*", lab.locator(".catlab-view").first.inner_text())[0]
    expect(lab.locator(".catlab-kept").first).to_contain_text(result)
    with page.expect_response(lambda x: x.request.method == "PUT" and "contents" in x.url):
        page.keyboard.press("Control+s")
    assert page.problems == []

    page.goto("about:blank")
    page.goto(serve("catlab", "lab", tmp_path, "--no-browser", *NO_NEWS))  # with no kernel
    kept = page.locator(".catlab-kept").first
    kept.scroll_into_view_if_needed()
    expect(kept).to_contain_text(result)
    expect(kept.get_by_alt_text("After 10 items")).to_be_visible()
    expect(kept.get_by_text("Run All Cells")).to_be_visible()
    expect(page.get_by_text(re.compile("model not found")).first).to_be_hidden()
    page.goto("about:blank")
    page.problems[:] = [x for x in page.problems if "widget model not found" not in x]


def test_the_browser_tests_notice_problems(page, tmp_path):
    (tmp_path / "bad.html").write_text("<img src=no.png><script>console.error('a'); b()</script>")
    page.goto((tmp_path / "bad.html").as_uri())
    for expected in ("ERR_FILE_NOT_FOUND: file:", "a {", "b is not defined"):
        assert any(expected in problem for problem in page.problems), expected
    page.problems.clear()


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
