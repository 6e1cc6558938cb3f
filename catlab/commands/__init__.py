"""The `catlab` command. Each subcommand is a module here, with `add_flags` and `run`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from catlab import __version__
from catlab._support import imports
from catlab.commands import bank_options, console
from catlab.io.questions import Unsettled

_COMMANDS = {
    "lab": "copy the lessons to a folder and open JupyterLab",
    "app": "open the dashboards, with no code in sight",
    "handout": "write student copies of the lessons, and the teacher's keys",
    "report": "run a notebook and write one offline HTML file",
    "study": "run a simulation study; run it again to resume",
    "calibrate": "estimate item parameters from answers; write a bank and a report",
    "inspect": "show how an item bank is read",
    "audit": "judge item banks; write a report and an item-writing plan",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the command has this process to itself
        imports.collect_rarely()
    console.spell_out_missing_characters()
    options = argparse.Namespace(if_interrupted="")
    try:
        options = _parse(sys.argv[1:] if argv is None else argv)
        options.run(options)
    except (ValueError, OSError) as error:
        print(f"catlab: {_message(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"catlab: interrupted. {options.if_interrupted}".strip(), file=sys.stderr)
        return 130
    return 0


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}{f': {error.filename}' if error.filename else ''}."
    return error.text(bank_options.spell) if isinstance(error, Unsettled) else str(error)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="catlab", description="A course on adaptive testing.")
    parser.add_argument("--version", action="version", version=f"catlab {__version__}")
    parser.set_defaults(takes_extra=False, if_interrupted="")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {name: commands.add_parser(name, help=text) for name, text in _COMMANDS.items()}
    # Only the chosen command is imported, since Jupyter's libraries are slow to load.
    if chosen := next((word for word in argv if word in _COMMANDS), None):
        command = import_module(f"catlab.commands.{chosen}")
        command.add_flags(parsers[chosen])
        parser.set_defaults(run=command.run)
    options, extra = parser.parse_known_args(argv)
    options.extra = extra
    if options.extra and not options.takes_extra:
        parser.error(f"unrecognized arguments: {' '.join(options.extra)}")
    return options
