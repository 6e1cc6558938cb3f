"""Install catlab as a user would, away from the checkout, and try its commands.

`wheel` builds one from the working tree; `git` installs the last commit by its URL.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BANK = "item;area;b\n" + "".join(f"q{n};{'xy'[n % 2]};{n / 10 - 2}\n" for n in range(40))
COMMANDS = {
    "handout 1 --out course": "course/keys/01_items_and_information.ipynb",
    "report 1 --out reports": "reports/01_items_and_information.html",
    "study three_plans --examinees 20 --out study": "study/measures.csv",
    "calibrate answers.csv --out calibration": "calibration/bank.csv",
    "audit bank.csv --scaling 1.7 --length 8 --examinees 300 --out audit": "audit/report.html",
}


def run(*words: object, folder: Path) -> str:
    done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{words} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def served(catlab: str, command: str, page: str, folder: Path) -> str:
    """Start a server, and fetch one page from it."""
    log = folder / f"{command}.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [catlab, command, "--no-browser"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        for _ in range(600):
            if found := re.search(
                r"(http://127\.0\.0\.1:\d+)/[^\s?]*(\S*)", log.read_text(errors="replace")
            ):
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                return direct.open(f"{found[1]}/{page}{found[2]}", timeout=120).read().decode()
            time.sleep(0.1)
        sys.exit(f"catlab {command} did not start:\n{log.read_text(errors='replace')}")
    finally:
        server.terminate()
        server.wait(60)


def check(source: str, folder: Path) -> None:
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = (shutil.which("python", path=scripts), "-m", "pip")
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT, folder=folder)
        wanted = str(next(folder.glob("*.whl")))
    run(
        *pip,
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "constraints.txt",
        wanted,
        folder=folder,
    )

    catlab, work = str(shutil.which("catlab", path=scripts)), folder / "my wörk"
    work.mkdir()
    (work / "bank.csv").write_text(BANK)
    shutil.copy(ROOT / "data" / "real" / "sweden_mathematics_2018.csv", work / "answers.csv")
    if "1PL (40)" not in run(catlab, "inspect", "bank.csv", "--scaling", 1.7, folder=work):
        sys.exit("catlab inspect did not count the bank's items.")
    for command, result in COMMANDS.items():
        run(catlab, *command.split(), folder=work)
        if not (work / result).is_file():
            sys.exit(f"catlab {command} did not write {result}.")
    for command, page, words in (
        ("lab", "api/contents/00_start_here.ipynb", "Start here"),
        ("app", "", "Audit a pool"),
    ):
        if words not in served(catlab, command, page, work):
            sys.exit(f"catlab {command} served a page without {words!r}.")
    print(f"Installed from {source}: every command works.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?", choices=["wheel", "git"], default="wheel")
    options = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        os.environ |= {f"JUPYTER_{kind}_DIR": str(Path(name, kind)) for kind in ("CONFIG", "DATA")}
        check(options.source, Path(name))
