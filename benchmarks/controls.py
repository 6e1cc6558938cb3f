"""How long each control of the lessons and dashboards takes to redraw, in a real browser.

    python benchmarks/controls.py            # everything
    python benchmarks/controls.py 0 6 app    # two lessons and the dashboards

The clock runs in the page, from the key press or click until the new picture is painted. Each
slider visits both ends, and each menu every option. A move counts as its median over the rounds.
Then every control is put at its slowest setting, and each is moved again.
The audit page simulates in the background. Its clock stops when the old verdict has gone. The next
move comes once the new verdict and its map are shown, while the plan is being worked out.
The last column is the kernel's CPU time for a move, which other work on the computer hardly alters.
"""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Locator, Page, sync_playwright

from catlab.commands.handout import choose_lessons
from catlab.widgets.frame import pages

GOAL_MS = 300
PANELS = ".catlab-live > :first-child, .catlab-steps"
#: Not the folded menus of a file's columns, most of whose choices only make it unreadable.
CONTROLS = (
    ":is(.widget-slider, .widget-dropdown, .widget-toggle-buttons, .widget-gridbox, "
    ".widget-hbox:has(> button:not(.mod-primary))):not(.jupyter-widget-Collapse-contents *)"
)
#: The milliseconds of each move, round by round. A move that changes nothing is null.
#: The control is left as it was, or after the move `endOn`.
MEASURE = """async (control, [rounds, endOn]) => {
    const view = control.closest(".catlab-live")?.querySelector(".catlab-view")
        ?? document.querySelector(".catlab-verdict").parentElement;
    const pause = ms => new Promise(done => setTimeout(done, ms));
    const auditing = () => view.textContent.includes("Simulating the test")
        || view.querySelector(".catlab-verdict:not(.catlab-waiting)")
            && !document.querySelector(".catlab-view img");
    const timed = async (move, patience = 3000) => {
        let watcher;
        const changed = new Promise(done => {
            watcher = new MutationObserver(() => done(true));
            watcher.observe(view, {childList: true, subtree: true});
        });
        const start = performance.now();
        move();
        const redrawn = await Promise.race([changed, pause(patience)]);
        watcher.disconnect();
        await Promise.all([...view.querySelectorAll("img")].map(image => image.decode()));
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        const ms = performance.now() - start;
        do await pause(50); while (auditing());
        return redrawn ? ms : null;
    };
    const handle = control.querySelector(".noUi-handle"), menu = control.querySelector("select");
    const press = key => () => handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
    const pick = place => () => {
        menu.selectedIndex = place;
        menu.dispatchEvent(new Event("change", {bubbles: true}));
    };
    // Ending on the option that was chosen leaves the panel as it was for the next control.
    const endingOn = (all, now) => {
        const first = (control.firstChoice ??= now);
        return [...all.slice(first + 1), ...all.slice(0, first + 1)];
    };
    const buttons = [...control.querySelectorAll("button:enabled")];
    const active = buttons.findIndex(button => button.classList.contains("mod-active"));
    const box = control.querySelector("input[type=number]");
    const type = count => () => {
        box.value = count;
        box.dispatchEvent(new Event("change", {bubbles: true}));
    };
    const moves = box ? [5, 0].map(type)
        : handle ? ["End", "ArrowLeft", "Home", "ArrowRight"].map(press)
        : menu ? endingOn([...menu.options].map((_, place) => pick(place)), menu.selectedIndex)
        : endingOn(buttons.slice(-5).map(button => () => button.click()), active);
    const readout = control.querySelector(".widget-readout"), first = readout?.textContent;
    const times = [];
    for (let round = 0; round < rounds; round++) {
        times.push([]);
        for (const move of moves) times[round].push(await timed(move));
    }
    // A test that has ended has no answer buttons left to press.
    if (moves[endOn]) await timed(moves[endOn], 500);
    else if (readout) await timed(() => {
        readout.textContent = first;
        readout.dispatchEvent(new KeyboardEvent("keydown", {keyCode: 13, bubbles: true}));
    });
    return times;
}"""


@contextlib.contextmanager
def served(scratch: Path, *arguments: str) -> Iterator[str]:
    """A `catlab` server with settings of its own. Gives its address."""
    private = {f"JUPYTER_{name}_DIR": str(scratch / name) for name in ("CONFIG", "DATA")}
    log = scratch / f"{arguments[0]}.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "catlab", *arguments, "--no-browser"],
            env=os.environ | private | {"CATLAB_STATIC": ""},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        while not (found := re.search(r"http://127\.0\.0\.1:\d+/\S*", log.read_text("utf-8"))):
            if server.poll() is not None:
                sys.exit(log.read_text("utf-8"))
            time.sleep(0.1)
        yield found[0]
    finally:
        server.terminate()
        server.wait()


def run_lesson(page: Page) -> None:
    # The indicator also reads "idle" before there is a kernel, when Run All does nothing.
    page.locator(".jp-Toolbar-kernelName", has_text="Python 3").wait_for()
    page.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.locator(".catlab-live").first.wait_for(state="attached")
    page.locator(".jp-InputPrompt", has_text="*").last.wait_for(state="detached")


def kernel_cpu_ms() -> float:
    ours = psutil.Process().children(recursive=True)
    kernels = (
        x
        for x in ours
        if x.status() != psutil.STATUS_ZOMBIE and "ipykernel_launcher" in x.cmdline()
    )
    return 1000 * sum(sum(kernel.cpu_times()[:2]) for kernel in kernels)


def moved(control: Locator, rounds: int, end_on: int | None) -> np.ma.MaskedArray:
    control.evaluate("control => control.scrollIntoView()")
    return np.ma.masked_invalid(np.array(control.evaluate(MEASURE, [rounds, end_on]), dtype=float))


def measure(page: Page, name: str, rounds: int) -> list[float]:
    """Print a row for each control, and return each one's slowest move."""
    slowest = []
    page.set_viewport_size({"width": 1300, "height": 1000})
    for panel in page.locator(PANELS).all():
        controls, rows, heaviest = panel.locator(CONTROLS).all(), [], []
        for control in controls:
            label = [*control.locator(".widget-label").all_text_contents(), ""][0] or "Unlabelled"
            before, times = kernel_cpu_ms(), moved(control, rounds, None)
            if not times.count():
                sys.exit(f"{name}: {label} never redrew.")
            moves, cpu = np.ma.median(times, axis=0), (kernel_cpu_ms() - before) / times.count()
            rows.append((label, np.ma.median(moves), moves.max(), cpu))
            # A slider's steps from its ends mean nothing from another place.
            is_slider = control.locator(".noUi-handle").count()
            heaviest.append(2 * int(moves[::2].argmax()) if is_slider else int(moves.argmax()))
        for control, move in zip(controls, heaviest, strict=True):
            moved(control, 0, move)
        for control, move, (label, usual, alone, cpu) in zip(controls, heaviest, rows, strict=True):
            again = np.ma.median(moved(control, rounds, move), axis=0) if controls[1:] else []
            slowest.append(np.ma.append(again, alone).max())
            figures = usual, alone, slowest[-1], cpu
            print(f"| {name} | {label} |", *(f"{ms:.0f} |" for ms in figures), flush=True)
    return slowest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", nargs="*", help="lessons' numbers, or app (default: everything)")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    numbers = [word for word in options.what if word != "app"]
    lessons = choose_lessons(numbers) if numbers or not options.what else []
    dashboards = pages() if "app" in options.what or not options.what else []
    chromium = shutil.which(os.environ.get("CATLAB_CHROMIUM", "chromium"))
    if chromium is None:
        sys.exit("No Chromium found. Install it, or set CATLAB_CHROMIUM to its path.")

    slowest: list[float] = []
    print("| Page | Control | Median, ms | Slowest, ms | Others at their heaviest, ms | CPU, ms |")
    print("|---|---|--:|--:|--:|--:|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        @contextlib.contextmanager
        def opened(*arguments: str) -> Iterator[tuple[Page, str]]:
            """A new server each time, so that finished kernels do not fill the memory."""
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                command = [part.format(folder) for part in arguments]
                with served(Path(folder), *command) as address, browser.new_page() as page:
                    page.set_default_timeout(300_000)
                    yield page, address

        for lesson in lessons:
            with opened("lab", "{}/lessons") as (page, address):
                page.goto(re.sub(r"/lab\S*\?", f"/lab/tree/{lesson.name}?", address))
                run_lesson(page)
                slowest += measure(page, lesson.stem, options.rounds)
        for dashboard in dashboards:
            with opened("app", "--ready", "0") as (page, address):
                page.goto(address.replace("/?", f"/voila/render/{dashboard.name}.ipynb?"))
                page.locator(".catlab-masthead").wait_for()
                page.wait_for_load_state("networkidle")
                slowest += measure(page, dashboard.name, options.rounds)
    met = sum(ms < GOAL_MS for ms in slowest)
    print(f"\n{met} of {len(slowest)} controls redraw in under {GOAL_MS} ms at their slowest.")


if __name__ == "__main__":
    main()
