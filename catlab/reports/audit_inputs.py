"""From the parameters of the audit report to its audits."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from catlab._support import validate
from catlab.audit.full_audit import Audit
from catlab.audit.standards import require_no_sets
from catlab.io import remedies
from catlab.io.abilities import read_abilities
from catlab.io.banks import inspect_bank
from catlab.io.plain import from_plain
from catlab.io.questions import Unsettled, as_flags
from catlab.io.reading import Reading
from catlab.io.responses import read_responses
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.items.span import usual_range


def open_audits(
    banks: Sequence[str],
    reading: Mapping[str, Any],
    design: Mapping[str, Any],
    population: Mapping[str, Any],
    scale: Mapping[str, Any] | None = None,
    responses: Mapping[str, Any] | None = None,
    **settings: Any,
) -> dict[str, Audit]:
    """An audit for each bank, from plain values such as a notebook's parameters.

    `design` and `population` are written as in a study file; or `population` is the arguments of
    `read_abilities`, or empty for N(0, 1) on the items' scale. `scale` and `responses` are the
    arguments of `ReportingScale` and `read_responses`.
    """
    names = [Path(bank).name for bank in banks]
    if len(set(names)) < len(names):
        names = ["/".join(Path(bank).resolve().parts[-2:]) for bank in banks]
    if len(set(names)) < len(names):
        raise ValueError("Two of the banks have one name. Give each once, or rename one.")
    return {
        name: open_audit(
            name, inspect_bank(bank, **reading), design, population, scale, responses, **settings
        )
        for name, bank in zip(names, banks, strict=True)
    }


def open_audit(
    name: str,
    read: Reading,
    design: Mapping[str, Any],
    population: Mapping[str, Any],
    scale: Mapping[str, Any] | None = None,
    responses: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Audit:
    """The audit of one bank. The dashboard and the report both come here, so that they agree."""
    validate.names(scale or (), ("mean", "sd", "name"), "The reporting scale")
    scores = ReportingScale(**scale or {})
    theta: Any
    if "source" in population:
        theta = read_abilities(**population)
    else:
        usual = Normal(scores.mean, scores.sd)
        theta = from_plain(dict(population), "population.ability") if population else usual
    pool = read.pool  # raises if the file leaves something open
    if not population and usual_range(pool) != (-4, 4):
        raise ValueError(
            f"{name}: the difficulties run from {pool.b.min():.3g} to {pool.b.max():.3g}, so "
            f"the examinees are not N(0, 1). Describe them {remedies.DESCRIBE_EXAMINEES}."
        )
    recorded = _answers(pool, responses) if responses else None
    test = from_plain(dict(design), "design")
    audit = Audit(read, test, theta, scale=scores, responses=recorded, **settings)
    require_no_sets(audit.design, audit.separate_items)
    try:  # whether the rule's names and values fit this bank
        audit.design.content_rule.together(pool)
        if shares := getattr(audit.design.content, "shares", None):
            shares(pool)
    except ValueError as refusal:
        raise ValueError(f"{name}: {refusal}") from None
    return audit


def _answers(pool: ItemPool, arguments: Mapping[str, Any]) -> pd.DataFrame:
    try:
        return read_responses(pool=pool, **arguments)
    except Unsettled as unsettled:  # its options are not those of the bank
        raise ValueError(unsettled.text(partial(as_flags, "--answers"))) from None
