"""A design in plain words. Each part has a template, `words`, that names its own settings."""

from collections.abc import Mapping
from string import Formatter
from typing import Any

from catlab._support.text import listed
from catlab._support.validate import unstated
from catlab.audit.fixed_items import subject
from catlab.design.design import Design
from catlab.design.exposure import ItemEligibility
from catlab.design.stopping import Stop
from catlab.engine.eligibility import learns
from catlab.engine.loop import on_scale, scale_of
from catlab.items.distributions import Distribution
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale


class Words(Formatter):
    """Fills templates. `{x:ability}` and `{x:distance}` are put on the reporting scale."""

    def __init__(self, scale: ReportingScale) -> None:
        self.scale = scale

    def of(self, part: Any) -> str:
        if not hasattr(part, "words"):
            return "a rule of the user's own"
        text = self.format(part.words, **vars(part))
        if prior := getattr(part, "prior", None):
            text += self.format(
                ", with a normal prior of mean {:ability} and SD {:distance}", *prior
            )
        bounds = getattr(part, "bounds", None)
        if bounds is not None and not unstated(bounds):
            text += self.format(", between {:ability} and {:ability}", *bounds)
        return text

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "part":
            return self.of(value)
        if format_spec == "ability":
            places = value if isinstance(value, tuple) else (value,)
            return listed([self.scale.text(round(self.scale.score(x), 3)) for x in places])
        if format_spec == "distance":
            return self.scale.text(round(self.scale.sd * value, 4))
        if format_spec == "percent":
            return f"{100 * value:.3g}%"
        if isinstance(value, Mapping):
            return listed([f"{area} {100 * share:.3g}%" for area, share in value.items()])
        return super().format_field(value, format_spec)


def in_words(design: Design, pool: ItemPool, scale: ReportingScale) -> dict[str, str]:
    words, start = Words(scale), on_scale(design, pool)[0]
    select = design.select.on_scale(scale_of(design, pool)._replace(has_start=False))
    if isinstance(start, Distribution):
        first = f"drawn from {words.of(start)}"
    else:
        first = (
            "each examinee's own" if isinstance(start, tuple) else words.format("{:ability}", start)
        )
    control = design.exposure
    if control and learns(pool, design):  # which a blueprint may choose in place of Sympson–Hetter
        control = ItemEligibility(control.cap, control.population, control.bands)
    return {
        "Starting ability": first,
        "Item selection": words.of(select),
        "Ability estimation": words.of(design.estimate),
        "Content balancing": words.of(design.content_rule),
        "Exposure control": words.of(control) if control else "none",
        "Stopping rule": _stop(design.stop, words) + _end_of_form(design),
        "IPUI compares each item with": words.of(design.optimum),
    }


def _end_of_form(design: Design) -> str:
    fixed, stop = design.select.preassembled, design.stop
    if not (fixed and fixed.lengths):
        return ""
    early = stop.shortest != stop.max_items and bool(fixed.unbroken)
    runs_out = fixed.lengths[0] < (stop.max_items or fixed.lengths[1] + 1)
    return (
        "; never inside a module" * early + f"; or at the end of the {subject(design)}" * runs_out
    )


def _stop(stop: Stop, words: Words) -> str:
    cuts = f"the cut score{'s' * (len(stop.cuts) > 1)} {{cut:ability}}"
    rules = ["the standard error is {se:distance} or less"] * (stop.se is not None)
    if stop.cuts and stop.indifference is None:
        rules.append(f"the {{confidence:percent}} confidence interval excludes {cuts}")
    elif stop.cuts:
        rules.append(
            f"the sequential probability ratio test decides {cuts}, with {{confidence:percent}} "
            "confidence and an indifference region of ±{indifference:distance}"
        )
    rules += ["no unused item has information of {information:g}"] * (stop.information is not None)
    if stop.rule is not None:
        rules.append("a rule of the user's own says so")
    if not rules:
        return f"after {stop.max_items} item{'s' * (stop.max_items != 1)}"
    text = "when " + ", or when ".join(rules)
    text += "; at least {min_items} items" * (stop.min_items > 1)
    return words.format(text + "; at most {max_items} items" * bool(stop.max_items), **vars(stop))
