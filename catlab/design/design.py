"""A whole design: the settings alone. The engine applies them."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from catlab._support import pages, validate
from catlab._support.settings import part, setting
from catlab._support.validate import Unstated, like
from catlab.design.content import Content
from catlab.design.estimation import EAP, Estimator
from catlab.design.exposure import Exposure
from catlab.design.optimum import Optimum, OwnPeak
from catlab.design.selection import MaxInformation, Preassembled, Selection
from catlab.design.stopping import Stop, StoppingRule
from catlab.items.distributions import Distribution

NO_START = Unstated(0)
_RULE_METHODS = ("merit", "best", "choose", "curves", "on_scale", "stop_reasons")


def _start(name: str, value: Any) -> Any:
    if value is None or isinstance(value, Unstated):
        return NO_START
    if isinstance(value, Distribution):
        return value
    for text in (x for x in np.array(value, object).flat if isinstance(x, str | bytes)):
        raise ValueError(
            f"start is an ability, such as 0.5, and text is not an ability: {text!r}. It "
            "cannot name an item. Give a number, with no quotation marks."
        )
    starts = validate.numbers(name, value).tolist()
    return tuple(starts) if np.ndim(value) else starts[0]


def _stop(name: str, value: Any) -> Stop:
    if isinstance(value, StoppingRule):
        return Stop(rule=value)
    return validate.kind(name, value, Stop, "cl.Stop(max_items=20)")


@part
class Design:
    """The rules of an adaptive test. Only `stop` is required.

    Lesson 3 teaches the parts of a design.

    Parameters
    ----------
    start : float, list of float, or distribution
        The ability for which the first item is chosen: one number, a number for each examinee, or
        a distribution such as `Uniform(-0.5, 0.5)`. It is not a prior; the estimator has its own.
        Left out, or None, it is 0; or the prior's mean (with no prior, the pool's median b) if that
        is beyond ±4. A rule that averages over ability then picks its own first item.
    select : Selection
        How the next item is chosen, such as `MaxInformation()` or `LikelihoodWeighted()`. A test
        that was assembled in advance is a `FixedForm` or a `Multistage`.
    estimate : Estimator
        How ability is estimated: `EAP()`, `MAP()`, `ML()`, `WL()` or `Owen()`.
    content : KingsburyZara or ShadowTest, optional
        Content balancing.
    exposure : Randomesque, Progressive, SympsonHetter or ItemEligibility, optional
        Exposure control.
    stop : Stop
        When the test ends. A `StoppingRule` alone stands for `Stop(rule=...)`.
    optimum : OwnPeak, ReferenceItem, AtCut, AtSuccess, DifficultyOnly or Weighted
        What IPUI takes for a perfect item. It changes nothing in the test itself.

    Examples
    --------
    >>> design = cl.Design(estimate=cl.ML(), stop=cl.Stop(se=0.3, max_items=40))
    >>> design.replace(stop=cl.Stop(max_items=15)).stop
    Stop(max_items=15)
    """

    _: KW_ONLY
    start: float | Sequence[float] | Distribution = setting(_start, default=NO_START)
    select: Selection = setting(
        like(Selection, "cl.MaxInformation() or cl.Rule(your_function)"), default=MaxInformation()
    )
    estimate: Estimator = setting(like(Estimator, "cl.EAP() or cl.ML()"), default=EAP())
    content: Content | None = setting(like(Content, "cl.KingsburyZara({...})"), default=None)
    exposure: Exposure | None = setting(like(Exposure, "cl.Randomesque(5)"), default=None)
    stop: Stop = setting(_stop)
    optimum: Optimum = setting(like(Optimum, "cl.OwnPeak()"), default=OwnPeak())

    def _check_together(self) -> None:
        for own, names in ((self.select, _RULE_METHODS), (self.estimate, ("estimate", "final"))):
            for name in (name for name in names if not callable(getattr(own, name))):
                raise ValueError(f"{name!r} is a method of {type(own).__name__}. Rename yours.")
        for name in ("prior", "bounds"):
            if np.shape(getattr(self.estimate, name, None) or (0, 1)) != (2,):
                raise ValueError(f"An estimator's {name!r} is a pair of numbers. Rename yours.")
        if not self.optimum.weight(np.arange(1, min(self.stop.shortest, 10**6) + 1)).any():
            raise ValueError(
                f"A test may end after {self.stop.shortest} items, and IPUI's weights for those "
                "are all 0. Raise min_items, or weight an earlier item."
            )
        low, high = getattr(self.estimate, "bounds", None) or (-np.inf, np.inf)
        for cut in (cut for cut in self.stop.cuts if not low < cut < high):
            raise ValueError(
                f"The cut {cut:g} is not inside the estimator's bounds, ({low:g}, "
                f"{high:g}), so everyone would get the same decision. Widen the bounds."
            )
        if fixed := self.select.preassembled:
            self._check_rules_beside(fixed)
            self._check_length_of(fixed)

    def _check_rules_beside(self, fixed: Preassembled) -> None:
        if fixed.whole and self.content:
            raise ValueError(
                "A form or a panel has its items already, so content balancing has nothing to "
                "choose. Leave content out, and give the blueprint to cl.assemble_form or "
                "cl.assemble_panel."
            )
        if fixed.whole and self.exposure:
            raise ValueError(
                "A form or a panel has its items already, so exposure control has nothing to "
                "choose. Leave exposure out. To lower exposure, rotate forms or panels that come "
                "from the parallel pools of cl.split_pool."
            )
        if not fixed.then_free and (self.content or self.exposure):
            raise ValueError(
                "Beside content balancing or exposure control, a fixed form can only open the "
                "test: cl.Switch(cl.FixedForm(items), rule, when=cl.AfterItems(len(items)))."
            )
        if fixed.opening and self.exposure_cap < 1:
            raise ValueError(
                f"Everyone sees the opening item {fixed.opening[0]!r}, so an exposure cap of "
                f"{self.exposure_cap:g} cannot hold. Use cl.Randomesque(n), or no fixed opening."
            )

    def _check_length_of(self, fixed: Preassembled) -> None:
        if fixed.lengths is None:
            return
        (shortest, longest), stop = fixed.lengths, self.stop
        if stop.shortest > longest or stop.min_items > shortest:
            raise ValueError(
                f"{stop!r} asks for {stop.shortest} items, and the "
                + (
                    f"panel's shortest path has {shortest}"
                    if fixed.panel
                    else f"form has {longest}"
                )
                + f". Use cl.Stop(max_items={longest})."
            )
        if stop.max_items in fixed.unbroken:
            raise ValueError(
                f"max_items={stop.max_items} would end a test inside a module. Use "
                f"max_items={longest}, or allow it with cl.Multistage(panel, stop_inside=True)."
            )

    @property
    def content_rule(self) -> Content:
        """`content`, or the rule that allows anything."""
        return self.content or Content()

    @property
    def exposure_cap(self) -> float:
        """The largest share of examinees that may see one item; 1 if no rule sets a cap."""
        return self.exposure.cap if self.exposure else 1.0

    def replace(self, **changes: Any) -> Design:
        """A copy with some `changes`. They have the names of the constructor's parameters."""
        validate.names(changes, vars(self), "A design")
        return dataclasses.replace(self, **changes)

    def describe(self) -> dict[str, str]:
        """Each part as text."""
        parts = {name: repr(part) for name, part in vars(self).items() if part is not None}
        if isinstance(self.start, tuple):
            parts["start"] = f"one per examinee ({len(self.start):,})"
        return parts

    def __repr__(self) -> str:
        return f"Design({', '.join(f'{name}={text}' for name, text in self.describe().items())})"

    def _repr_html_(self) -> str:
        return pages.facts(self.describe(), "Design")


A_DESIGN = like(Design, "cl.Design(stop=cl.Stop(max_items=20))")
