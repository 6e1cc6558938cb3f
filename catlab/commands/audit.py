"""`catlab audit`: the report notebook, run on a user's banks."""

import argparse
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import catlab as cl
from catlab._support.files import create, draft_folder, move_in
from catlab._support.resources import NOTEBOOKS
from catlab.audit.full_audit import NEW_ITEMS
from catlab.audit.prescription import MISS
from catlab.audit.retirement import LOSS
from catlab.audit.samples import EXAMINEES
from catlab.audit.standards import FLOOR, RELIABILITY, TOLERANCE
from catlab.commands import bank_options, design_options
from catlab.commands.execution import CellError, execute
from catlab.io.plain import to_plain
from catlab.reports.audit_inputs import open_audits
from catlab.reports.audit_tables import OPTIONAL_TABLES, place_of
from catlab.reports.export import to_html
from catlab.reports.notebooks import read_notebook
from catlab.reports.values import read_value

_SETTINGS = {
    "new_items": (int, f"the most to order ({NEW_ITEMS}, or more if the design needs it)"),
    "target_ipui": (float, "order the fewest found that reach this IPUI"),
    "target_se": (float, "or this mean standard error"),
    "miss": (float, f"the SD by which new items miss their difficulty b ({MISS})"),
    "loss": (float, f"the most that retiring items may cost ({LOSS})"),
    "floor": (float, f"the IPUI threshold ({FLOOR})"),
    "tolerance": (float, f"a fault counts if it affects more than this share ({TOLERANCE})"),
    "reliability": (float, f"the least that will do ({RELIABILITY})"),
    "calibration_size": (int, "how many people answered each item when it was calibrated"),
    "examinees": (int, f"how many to simulate ({EXAMINEES}; more for cuts, fewer for blueprints)"),
    "seed": (int, "(1)"),
}


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("banks", nargs="+", metavar="BANK", help="several are compared, in order")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.set_defaults(if_interrupted="Any earlier report is as it was.")
    # argparse takes a list such as -0.6,0.4 for a flag, and has no public setting for it.
    parser._negative_number_matcher = re.compile(r"-\.?\d")

    add = parser.add_argument_group("the scores").add_argument
    add(
        "--cut", action="extend", type=design_options.numbers, metavar="X[,X...]",
        help="cut scores; may be repeated",
    )  # fmt: skip
    add(
        "--report-scale", metavar="MEAN,SD",
        help="report MEAN + SD × θ, such as 50,10; or name two points, such as -3=100,3=300. Cuts, "
        "standard errors and the examinees are then given on this scale",
    )  # fmt: skip
    add("--scale-name", metavar="NAME", help="such as T-score")

    design_options.add_to(parser)

    add = parser.add_argument_group("the examinees").add_argument
    add("--mean", type=float, help="of a normal population (θ = 0)")
    add("--sd", type=float, help="(1 on the scale of θ)")
    add("--abilities", metavar="FILE", help="a file of abilities, in place of --mean and --sd")
    add("--ability-column", metavar="NAME")
    add("--responses", metavar="FILE", help="real answers, on which the test is also replayed")
    add(
        "--answers", action="append", default=[], metavar="OPTION=VALUE",
        help="an option of cl.read_responses, such as first_code=1; may be repeated",
    )  # fmt: skip

    add = parser.add_argument_group("the audit").add_argument
    for name, (kind, meaning) in _SETTINGS.items():
        flag = "--" + name.replace("_", "-")
        add(flag, type=kind, help=meaning, metavar="N" if kind is int else "X")
    add(
        "--separate-items", action="store_true",
        help="the items can be given one by one, although a column looks like their passage",
    )  # fmt: skip
    bank_options.add_to(parser)


def run(options: argparse.Namespace) -> None:
    scale = _scale(options)
    population, normal = _population(options, scale)
    parameters = {
        "banks": options.banks,
        "reading": bank_options.given(options),
        "design": to_plain(design_options.given(options, normal, scale)),
        "population": population,
        "scale": vars(scale),
        "cut": options.cut,
        "responses": _responses(options),
        "separate_items": options.separate_items,
    } | {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    archive = write_audit(parameters, options.out)
    planned = (options.out / "order.csv").exists()
    print(
        f"Wrote {options.out / 'report.html'}, with {'order.csv and ' * planned}tables beside it."
    )
    if not planned:
        print("There is no item-writing plan. The report's first page says why.")
    if archive:
        print(f"The earlier files are in {archive}.")


def write_audit(parameters: Mapping[str, Any], folder: Path) -> Path | None:
    """Write report.html, tables/ and any order.csv. Returns where earlier ones went, if any."""
    open_audits(**parameters)  # a mistake in a file is told now, in its own words
    # Everything is made aside, so that a failure leaves the folder as it was.
    with draft_folder(folder) as draft:
        notebook = read_notebook(NOTEBOOKS / "reports" / "audit.ipynb")
        try:
            settings = {**parameters, "out": str(draft)}
            done = execute(notebook, settings, Path.cwd(), progress=True, for_html=True)
        except CellError as failure:
            if failure.name == "ValueError":  # bad input, which its own message explains
                raise ValueError(failure.message) from None
            raise
        create(draft / "report.html", to_html(done, "audit", {}).encode())
        return move_in(draft, folder, map(place_of, OPTIONAL_TABLES))


def _scale(options: argparse.Namespace) -> cl.ReportingScale:
    text, name = options.report_scale, options.scale_name or cl.ReportingScale.name
    if text is None:
        if options.scale_name is not None:
            raise ValueError("--scale-name needs --report-scale, such as 50,10.")
        return cl.ReportingScale()
    try:
        if "=" in text:
            pairs = (part.split("=") for part in text.split(","))
            points = {float(theta): float(score) for theta, score in pairs}
        else:
            mean, sd = map(float, text.split(","))
    except ValueError:
        raise ValueError(
            "--report-scale takes the score at θ = 0 and the points for each unit of θ, such as "
            f"50,10; or two abilities with their scores, such as -3=100,3=300. Not {text!r}."
        ) from None
    if "=" in text:
        return cl.ReportingScale.through(points, name)
    return cl.ReportingScale(mean, sd, name)


def _responses(options: argparse.Namespace) -> dict[str, Any]:
    given = {
        name: read_value(name, x) for name, x in bank_options.pairs(options.answers, "--answers")
    }
    if options.responses is None and given:
        raise ValueError("--answers needs --responses FILE.")
    return {} if options.responses is None else given | {"source": options.responses}


def _population(
    options: argparse.Namespace, scale: cl.ReportingScale
) -> tuple[dict[str, Any], cl.Normal]:
    """As plain values; and a normal curve like it, on the scale of θ, for the estimator's prior."""
    given = {name: x for name in ("mean", "sd") if (x := getattr(options, name)) is not None}
    if options.abilities is None:
        if options.ability_column is not None:
            raise ValueError("--ability-column needs --abilities FILE.")
        normal = cl.Normal(given.get("mean", scale.mean), given.get("sd", scale.sd))
        prior = cl.Normal(scale.theta(normal.mean), normal.sd / scale.sd)
        return to_plain(normal) if given else {}, prior
    if given:
        raise ValueError("Give --abilities, or --mean and --sd, but not both.")
    theta = scale.theta(cl.read_abilities(options.abilities, options.ability_column))
    prior = cl.Normal(round(theta.mean(), 2), round(theta.std(), 2) or 1)
    return {"source": options.abilities, "column": options.ability_column}, prior
