"""How long a dashboard takes to open in a real browser, and what a further handout costs.

    python benchmarks/pages.py           # everything
    python benchmarks/pages.py app 0 29  # the dashboards, and the handouts of two lessons

A dashboard's clock runs in the page, from the request until its first control is painted. Each
visit waits until the server is idle, except the last reload, which follows another at once.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from controls import served
from playwright.sync_api import Browser, Page, sync_playwright
from timing import SEED, seconds, table

from catlab.commands.handout import choose_lessons
from catlab.widgets.frame import pages

LESSONS = ["0", "1", "4", "6", "24", "29"]
FURTHER_STUDENTS = 4
WATCH = """window.usable = new Promise(done => {
    const look = () => document.querySelector(".catlab-option, select")?.offsetWidth
        ? setTimeout(() => done(performance.now() / 1000)) : requestAnimationFrame(look);
    look();
})"""


def with_children() -> list[psutil.Process]:
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def family_seconds() -> float:
    """The CPU time of this process and all that it has started, living or not."""
    total = 0.0
    for process in with_children():
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def wait_until_idle() -> None:
    pause = 1.5  # longer than Voilà's before it runs the next copy of a page
    while seconds(lambda: time.sleep(pause), clock=family_seconds) > 0.2:
        pass


def opening(page: Page, address: str, *, when_idle: bool = True) -> float:
    if when_idle:
        wait_until_idle()
    if page.url == address:
        page.reload(wait_until="commit")
    else:
        page.goto(address, wait_until="commit")
    return page.evaluate("window.usable")


def visits(browser: Browser, front: str, name: str) -> list[float]:
    """Each new page has an empty cache."""
    address = front.replace("/?", f"/voila/render/{name}.ipynb?")
    with browser.new_page() as page:
        page.add_init_script(WATCH)
        direct = opening(page, address)
        page.goto("about:blank")  # which ends the kernel
    with browser.new_page() as page:
        page.add_init_script(WATCH)
        page.goto(front)
        times = [opening(page, address, when_idle=idle) for idle in (True, True, False)]
        page.goto("about:blank")
    return [direct, *times]


def dashboards(rounds: int) -> None:
    chromium = shutil.which(os.environ.get("CATLAB_CHROMIUM", "chromium"))
    if chromium is None:
        sys.exit("No Chromium found. Install it, or set CATLAB_CHROMIUM to its path.")
    began = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, served(Path(folder), "app") as front:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(front).close()
        started = time.perf_counter() - began
        wait_until_idle()
        memory = sum(x.memory_full_info().uss for x in with_children()[1:]) / 1e9
        table(["Start to front page, s", "Idle server and kernels, GB"], [[started, memory]])
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            times = ([visits(browser, front, x.name) for _ in range(rounds)] for x in pages())
            table(
                ["Seconds to open", "By its address", "From the front page", "Reload", "At once"],
                ([x.title, *np.median(y, axis=0)] for x, y in zip(pages(), times, strict=True)),
            )


def handout_seconds(lesson: Path, students: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        names = Path(folder, "class.txt")
        names.write_text("".join(f"Student {x}\n" for x in range(students)), encoding="utf-8")
        options = ["--class", str(names), "--seed", str(SEED), "--out", folder]
        command = [sys.executable, "-m", "catlab", "handout", lesson.stem, *options]
        return seconds(
            lambda: subprocess.run(command, check=True, capture_output=True), clock=family_seconds
        )


def handouts(lessons: list[Path]) -> Iterator[list[object]]:
    for lesson in lessons:
        first = handout_seconds(lesson, 1)
        further = (handout_seconds(lesson, 1 + FURTHER_STUDENTS) - first) / FURTHER_STUDENTS
        yield [lesson.stem, first, further, further / first]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", nargs="*", default=["app", *LESSONS], help="app, or lessons")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if "app" in options.what:
        dashboards(options.rounds)
    if numbers := [word for word in options.what if word != "app"]:
        header = ["Handout", "First student, CPU s", "Each further one", "Ratio"]
        table(header, handouts(choose_lessons(numbers)))


if __name__ == "__main__":
    main()
