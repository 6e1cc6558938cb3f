"""`catlab report`: a notebook, run with new parameters, as one HTML file that needs no network."""

import argparse
import itertools
import re
from pathlib import Path

from catlab._support.files import require_writable, write_new
from catlab._support.resources import NOTEBOOKS
from catlab.commands.execution import execute
from catlab.reports import lesson
from catlab.reports.export import to_html
from catlab.reports.notebooks import (
    checked_parameters,
    default_parameters,
    find_notebook,
    read_notebook,
)
from catlab.reports.values import Unquoted, read_yaml


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("notebook", help="an .ipynb file, a lesson's number, or: audit, scorecard, compare_designs")
    add(
        "-p", dest="pairs", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
        help="set a parameter; this wins over -f",
    )  # fmt: skip
    add(
        "-f", dest="files", type=Path, action="append", default=[], metavar="FILE",
        help="a YAML file of parameters",
    )  # fmt: skip
    either = parser.add_mutually_exclusive_group(required=True).add_argument
    either("--out", type=Path, metavar="DIR", help="the folder for the report")
    either("--path", action="store_true", help="only print where the notebook is, for papermill")
    # argparse takes -1e-3 and -inf for flags, and has no public setting for it.
    parser._negative_number_matcher = re.compile(r"-(\.?\d|inf$)")


def run(options: argparse.Namespace) -> None:
    """Write NAME.html in the folder, or NAME-2.html and so on if that is taken."""
    source, folder = find_notebook(options.notebook), options.out
    if options.path:
        if options.pairs or options.files:
            raise ValueError(
                "--path runs nothing, so it takes no -p or -f. Give them to papermill."
            )
        print(source.resolve())
        return
    wanted = {name: value for path in options.files for name, value in read_yaml(path).items()}
    wanted |= {name: Unquoted(text) for name, text in options.pairs}
    notebook = read_notebook(source)
    parameters = checked_parameters(notebook, wanted)
    require_writable(folder)
    # A user's notebook expects its own folder; paths given to one of ours start from here.
    home = Path.cwd() if source.is_relative_to(NOTEBOOKS) else source.parent
    done = execute(lesson.ready_to_run(notebook), parameters, home, for_html=True)
    report = lesson.as_report(done)
    if lesson.is_lesson(notebook):
        report, last = lesson.with_opening(report, notebook, parameters), {}
    else:
        last = default_parameters(notebook) | parameters
    page = to_html(report, source.stem, last).encode()
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"{source.stem}{ending}.html" for ending in endings)
    print(next(path for path in paths if write_new(path, page)))
