"""The `catlab` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from catlab import __version__, load_study, run_study, study_names


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a narrow encoding must not fail a finished run
        sys.stdout.reconfigure(errors="replace")
    parser = _parser()
    options, extra = parser.parse_known_args(argv)
    options.extra = extra
    if options.extra and options.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(options.extra)}")
    try:
        options.run(options)
    except (ValueError, OSError) as error:
        print(f"catlab: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        advice = " Run the same command to resume." if options.run is _study else ""
        print(f"catlab: interrupted.{advice}", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="catlab", description="A course on adaptive testing.")
    parser.add_argument("--version", action="version", version=f"catlab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    lab = commands.add_parser(
        "lab",
        help="copy the lessons to a folder and open JupyterLab",
        description="Files already in the folder are never replaced. Other options, written as "
        "--name or --name=value, go to JupyterLab.",
    )
    lab.add_argument("folder", nargs="?", type=Path, default=Path("catlab-lessons"), metavar="DIR")
    lab.add_argument("--port", type=int, help="the port for JupyterLab")
    lab.set_defaults(run=_lab)

    report = commands.add_parser("report", help="run a notebook and write one offline HTML file")
    report.add_argument(
        "notebook", help="an .ipynb file, a lesson's number, or: scorecard, compare_designs"
    )
    report.add_argument(
        "-p", dest="pairs", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
        help="set a parameter; this wins over -f",
    )  # fmt: skip
    report.add_argument(
        "-f", dest="files", type=Path, action="append", default=[], metavar="FILE",
        help="a YAML file of parameters",
    )  # fmt: skip
    report.add_argument("--out", type=Path, required=True, metavar="DIR")
    report.set_defaults(run=_report)

    study = commands.add_parser(
        "study",
        help="run a simulation study; run it again to resume",
        epilog=f"The published studies: {', '.join(study_names())}.",
    )
    study.add_argument("study", metavar="NAME|FILE", help="a published study, or a TOML file")
    study.add_argument("--out", type=Path, required=True, metavar="DIR")
    study.add_argument("--workers", type=int, metavar="N", help="processes (default: all cores)")
    study.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")
    study.add_argument("--format", choices=["csv", "parquet"], default="csv")
    for name in ("examinees", "replications", "seed"):
        study.add_argument(f"--{name}", type=int, metavar="N", help="in place of the study's own")
    study.set_defaults(run=_study)
    return parser


# Each command imports what it needs when it runs, so that the others start quickly.


def _lab(options: argparse.Namespace) -> None:
    from catlab.commands.lab import open_lab

    port = [] if options.port is None else [f"--port={options.port}"]
    open_lab(options.folder, [*port, *options.extra])


def _report(options: argparse.Namespace) -> None:
    from catlab.commands.report import find_notebook, write_report

    wanted = {name: value for path in options.files for name, value in _read_yaml(path).items()}
    print(write_report(find_notebook(options.notebook), wanted | dict(options.pairs), options.out))


def _study(options: argparse.Namespace) -> None:
    given = {
        "population.examinees": options.examinees,
        "replications": options.replications,
        "seed": options.seed,
    }
    study = load_study(options.study).set({k: v for k, v in given.items() if v is not None})
    results = run_study(
        study,
        options.out,
        workers=options.workers,
        scheduler=options.scheduler,
        format=options.format,
    )
    print(f"{results!r}\nThe tables are in {options.out}.")


def _read_yaml(path: Path) -> dict[str, Any]:
    import yaml

    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{path} must hold one parameter a line, such as 'seed: 2'.")
    return content
