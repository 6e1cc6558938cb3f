import os
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)


@pytest.fixture
def page(servers):
    """A Chromium page that can reach nothing but this machine. `page.outside` lists attempts.

    The test fails if a request fails or the console shows an error. Both go in `page.problems`.
    """
    names = [os.environ.get("CATLAB_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    browser_path = next(filter(None, map(shutil.which, names)), None)
    if browser_path is None:
        give_up = pytest.fail if os.environ.get("CATLAB_REQUIRE_BROWSER") else pytest.skip
        give_up("No Chromium found. Install it, or set CATLAB_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.outside = []
        page.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"),
            lambda route: (page.outside.append(route.request.url), route.abort()),
        )
        page.set_default_timeout(90_000)
        page.problems = []
        watch_for_problems(page)
        yield page
        problems = page.outside + page.problems  # leaving a page cuts off its requests
        browser.close()
    assert problems == []


def watch_for_problems(page):
    note = page.problems.append

    def failed(request):
        if request.failure != "net::ERR_ABORTED":  # cancelled, as when following a link
            note(f"{request.failure}: {request.url}")

    page.on("requestfailed", failed)
    page.on("response", lambda reply: reply.status >= 400 and note(f"{reply.status}: {reply.url}"))
    page.on("console", lambda line: line.type == "error" and note(f"{line.text} {line.location}"))
    page.on("pageerror", lambda error: note(error.stack or error.message))


@pytest.fixture
def servers():
    """What `serve` has started. `page` asks for it too, so that the browser closes first."""
    started = []
    yield started
    for server in started:
        server.terminate()
        server.wait(60)


def is_listening(port):
    """JupyterLab prints its address a moment before it listens there."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def serve(servers, tmp_path):
    """Start `python -m ...` with live widgets and its own settings; return its address."""

    def start(*arguments):
        private = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
        # Two servers that start together could both find the usual port free.
        worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
        private["JUPYTER_PORT"] = str(8888 + 10 * worker)
        log = tmp_path / f"server-{len(servers)}.log"
        with log.open("wb") as output:
            server = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                env=os.environ | private | {"CATLAB_STATIC": ""},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        servers.append(server)
        for _ in range(600):
            address = re.search(r"http://127\.0\.0\.1:(\d+)/\S*", log.read_text(errors="replace"))
            if address and is_listening(int(address[1])):
                return address.group()
            if server.poll() is not None:
                break
            time.sleep(0.1)
        pytest.fail(log.read_text(errors="replace"))

    return start
