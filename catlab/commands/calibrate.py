"""`catlab calibrate`: from a file of answers to a bank and a report."""

import argparse
import re
import shlex
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import catlab as cl
from catlab._support.files import create, draft_folder, move_in
from catlab.calibration.calibrate import CalibrationWarning
from catlab.calibration.job import CYCLES
from catlab.calibration.review import OPTIONAL_TABLES, Review
from catlab.calibration.standard_errors import METHODS
from catlab.calibration.starting import DEFAULT_MODEL, MODELS
from catlab.commands import bank_options
from catlab.io.answer_sheets import AnswerSheets, read_sheets
from catlab.io.questions import Unsettled, as_flags
from catlab.io.writing import csv_bytes
from catlab.reports.calibration import report
from catlab.reports.values import read_value

_READING = (
    "key", "unanswered", "ignore", "keep", "missing", "first_code", "codes", "key_row", "header",
    "sheet", "encoding",
)  # fmt: skip
_AUDITED_LENGTH = 20


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("answers", metavar="ANSWERS", help="a row for each person, or each answer")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.set_defaults(if_interrupted="Any earlier bank and report are as they were.")

    add = parser.add_argument_group("the model").add_argument
    add(
        "--model", default=DEFAULT_MODEL,
        help=f"{', '.join(MODELS)}; or one for right-or-wrong items and one for the others, as "
        f"in the default, {DEFAULT_MODEL}",
    )  # fmt: skip
    add("--scaling", dest="D", type=float, help="D: 1 (the default) or 1.7; also that of --fixed")
    add("--fixed", metavar="BANK", help="known items; the others are placed on their scale")
    add(
        "--bank", action="append", default=[], metavar="OPTION=VALUE",
        help="an option of cl.read_pool for --fixed, such as drop_unusable=True; may be repeated",
    )  # fmt: skip
    add(
        "--reverse",
        action="append",
        metavar="ITEM",
        help="it is worded in reverse; may be repeated",
    )
    add("--keep-reversed", action="store_true", help="find the items that are worded in reverse")
    add("--no-priors", action="store_true", help="plain maximum likelihood")
    add("--se-method", choices=METHODS, help="for the standard errors")
    add("--max-cycles", type=int, default=CYCLES, metavar="N", help=f"of EM ({CYCLES})")
    add(
        "--adaptive", action=argparse.BooleanOptionalAction,
        help="whether people's items depended on their answers, if the report misjudges it",
    )  # fmt: skip

    add = parser.add_argument_group("reading the answers").add_argument
    add("--key", help="the right options: a file with the columns item and key, or A,C,B,...")
    add("--unanswered", choices=("skip", "wrong"), help="a blank is not given (skip), or wrong")
    add("--ignore", action="append", metavar="COLUMN", help="it is no item; may be repeated")
    add("--keep", action="append", metavar="COLUMN", help="it is an item, though it looks odd")
    add("--missing", action="append", metavar="CODE", help="it means no answer, such as 9")
    add("--first-code", type=int, choices=(0, 1), help="the code of the lowest answer")
    add("--codes", metavar="WORDS", help="from the lowest, such as Never,Sometimes,Often")
    add("--key-row", action=argparse.BooleanOptionalAction, help="a row named key holds the key")
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the items")
    bank_options.add_table_flags(add, "person, item or response, such as response=mark")


def run(options: argparse.Namespace) -> None:
    fixed, sheets, folder = _fixed(options), _sheets(options), options.out
    with draft_folder(folder) as draft:
        with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
            fit = cl.calibrate(
                sheets,
                options.model,
                D=options.D,
                fixed=fixed,
                priors=not options.no_priors,
                reverse=options.reverse,
                keep_reversed=options.keep_reversed,
                se_method=options.se_method,
                max_cycles=options.max_cycles,
            )
        if not fit.converged:
            raise ValueError(f"No bank was written. {fit.warning}")
        review, following = Review(fit, sheets, options.adaptive), _audit_command(fit, folder)
        cl.write_pool(fit.pool, draft / "bank.csv")
        (draft / "tables").mkdir()
        for name, table in review.tables().items():
            create(draft / "tables" / f"{name}.csv", csv_bytes(table))
        faults = [*review.faults(), *_blanks(sheets, options)]
        page = report(review, Path(options.answers), faults, following, _settings(options))
        create(draft / "report.html", page.encode())
        archive = move_in(draft, folder, (Path("tables", f"{x}.csv") for x in OPTIONAL_TABLES))
    print(f"Wrote {folder / 'bank.csv'}, with report.html and tables beside it.")
    if archive:
        print(f"The earlier files are in {archive}.")
    print(review.verdict(), *faults, f"To judge the bank: {following}", sep="\n")


def _sheets(options: argparse.Namespace) -> AnswerSheets:
    given = {name: x for name in _READING if (x := getattr(options, name)) is not None}
    try:
        return read_sheets(options.answers, **given, **bank_options.table_options(options))
    except Unsettled as unsettled:
        raise ValueError(unsettled.text(_spell)) from None
    except ValueError as error:  # its remedies name the options as Python does
        raise ValueError(re.sub(r"\b(\w+)=\[\.\.\.\]", r"--\1", str(error))) from None


def _blanks(sheets: AnswerSheets, options: argparse.Namespace) -> list[str]:
    """Where some people answered every item, a blank may be an omitted answer."""
    if options.unanswered or not sheets.blanks or sheets.scores.min(axis=1).max() < 0:
        return []
    return [
        f"Blank answers ({sheets.blanks:,}) count as not given. If this exam scores them as wrong, "
        "calibrate again with --unanswered wrong."
    ]


def _spell(options: Mapping[str, Any]) -> str:
    words = []
    for name, value in options.items():
        if isinstance(value, list):
            words += [shlex.quote(f"--{name}={entry}") for entry in value]
        elif value is False:
            words.append(f"--no-{name.replace('_', '-')}")
        else:
            words.append(bank_options.spell({name: value}))
    return " ".join(words)


def _fixed(options: argparse.Namespace) -> cl.ItemPool | None:
    given = {name: read_value(name, x) for name, x in bank_options.pairs(options.bank, "--bank")}
    if options.fixed is None:
        if given:
            raise ValueError("--bank needs --fixed BANK.")
        return None
    try:
        return cl.read_pool(options.fixed, **{"D": options.D} | given)
    except Unsettled as unsettled:
        raise ValueError(unsettled.text(lambda x: as_flags("--bank", x))) from None


def _audit_command(fit: cl.Calibration, folder: Path) -> str:
    length = min(_AUDITED_LENGTH, max(len(fit.pool) // 2, 1))
    words = ["catlab", "audit", str(folder / "bank.csv"), "--length", str(length)]
    if (people := fit.population) != cl.Normal(0, 1):
        words += ["--mean", f"{people.mean:.3g}", "--sd", f"{people.sd:.3g}"]
    return shlex.join([*words, "--out", str(folder / "audit")])


def _settings(options: argparse.Namespace) -> dict[str, str]:
    """With the report's notes, all that is needed to repeat the calibration."""
    given = {name: x for name in _READING[1:] if (x := getattr(options, name)) is not None}
    entries = {
        "Answers": Path(options.answers).name,
        "Key": options.key
        and (Path(options.key).name if Path(options.key[:200]).is_file() else options.key),
        "Read with": _spell(given | bank_options.table_options(options)),
        "Model": options.model,
        "Fixed bank": options.fixed and " ".join([Path(options.fixed).name, *options.bank]),
    }
    return {name: text for name, text in entries.items() if text}
