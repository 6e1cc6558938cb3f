import os
import re
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def page():
    """A Chromium page that can reach nothing but this machine. `page.outside` lists attempts."""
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
        yield page
        browser.close()


@pytest.fixture
def serve(tmp_path):
    """Start `python -m ...` with live widgets and its own settings; return its address."""
    servers = []

    def start(*arguments):
        private = {f"JUPYTER_{name}_DIR": str(tmp_path / name) for name in ("CONFIG", "DATA")}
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
            if address := re.search(
                r"http://127\.0\.0\.1:\d+/\S*", log.read_text(errors="replace")
            ):
                return address.group()
            if server.poll() is not None:
                break
            time.sleep(0.1)
        pytest.fail(log.read_text(errors="replace"))

    yield start
    for server in servers:
        server.terminate()
        server.wait(60)
