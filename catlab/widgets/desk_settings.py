"""The audit page's first two steps: the bank, and the test that it is for."""

import re
from collections.abc import Callable
from typing import Any

import ipywidgets as W
import numpy as np

from catlab._support.pages import facts, render
from catlab._support.resources import EXAMPLE_OPTIONS, example
from catlab._support.text import counted, first_few
from catlab.audit.full_audit import NEW_ITEMS
from catlab.audit.standards import FLOOR
from catlab.calibration.plausible import FEWEST_ANSWERS
from catlab.design.content import KingsburyZara
from catlab.design.design import Design
from catlab.design.estimation import EAP
from catlab.design.exposure import SympsonHetter
from catlab.design.stopping import Stop
from catlab.io.cells import number
from catlab.io.plain import to_plain
from catlab.io.reading import Reading
from catlab.items.distributions import Normal
from catlab.items.pool import ItemPool, label_text
from catlab.widgets.controls import choice, slider
from catlab.widgets.desk_sets import SetControls
from catlab.widgets.messages import AREAS, MEAN, PICKER, SD, in_page_words, note
from catlab.widgets.upload import BankUpload

EXAMPLE = "Made-up example"
_BALANCES = {
    "Equal shares": "equal", "Shares as in the bank": "pool", "My own shares": "own",
    "No rule": "none",
}  # fmt: skip
_CAPS = {"None": 0.0} | {f"{cap:.0%} of examinees": cap for cap in (0.5, 0.4, 0.3, 0.25, 0.2, 0.1)}
_CALIBRATION = "Calibration sample"
_FACTS = """{% for x in doubts %}{{ x }}{% endfor %}
<details><summary>How the file was read</summary>{{ facts }}</details>"""


class BankStep(BankUpload):
    """It names no Python option, and folds its questions away once they are answered."""

    def __init__(self) -> None:
        self._facts = W.HTML()
        self._answered = W.Accordion([W.VBox()], titles=["Your answers about the file"])
        self.back = W.Button(description="Back to the example", layout={"width": "max-content"})
        self.back.on_click(self._show_example)
        super().__init__(example("bank.csv"), EXAMPLE_OPTIONS)

    @property
    def title(self) -> str:
        return EXAMPLE if self.is_example else self.name

    def _show_example(self, _button: W.Button) -> None:
        self._start_with(example("bank.csv"), EXAMPLE_OPTIONS)

    def _success(self, result: Reading) -> str:
        pool, areas = result.pool, list(dict.fromkeys(result.pool.areas))
        where = f"in {counted(len(areas), 'area', 'areas')} ({first_few(areas, 4)})"
        if pool.content is None:
            where = "with no content areas"
        return f"{self.title}: {counted(len(pool))} {where}."

    def _parts(self, questions: list[W.VBox], result: Reading | None) -> list[W.Widget]:
        if not self.uploaded:
            return [self.status, self.button]
        if result is None:
            return [*super()._parts(questions, result), self.back]
        doubts = list(map(note, result.suspicions))
        told = {name: in_page_words(fact) for name, fact in result.facts.items()}
        self._facts.value = render(_FACTS, doubts=doubts, facts=facts(told))
        self._answered.children[0].children = questions
        button, status, *picker = super()._parts([], result)
        answered = [self._answered] if questions else []
        return [button, status, self._facts, *answered, *picker, self.back]


class TestStep(W.VBox):
    """The design and the examinees. `changed` is called after each change of a control."""

    def __init__(self, changed: Callable[[Any], None]) -> None:
        self._changed = changed
        self.controls: dict[str, Any] = {
            "length": slider("Items in a test", 20, 3, 100),
            "balance": choice("Content areas", _BALANCES, menu=True),
            "cap": choice("Exposure cap", _CAPS, menu=True),
            "cuts": W.Text(
                description="Cut scores",
                placeholder="None, or like -0.5 1",
                continuous_update=False,
            ),
            "mean": W.FloatText(0, step=0.1, description=MEAN),
            "sd": W.FloatText(1, step=0.1, description=SD),
            "calibration_size": W.Text(
                description=_CALIBRATION,
                placeholder="Unknown, or like 500",
                tooltip="How many people answered each item when it was calibrated",
                continuous_update=False,
            ),
            "floor": slider("IPUI threshold", FLOOR, 0.5, 0.95, 0.05),
        }
        #: It stands beside the plan, in the last step.
        self.new_items = slider("New items, at most", NEW_ITEMS, 0, 200)
        for control in (*self.controls.values(), self.new_items):
            control.observe(changed, "value")
        self.shares: dict[Any, W.FloatText] = {}
        self._areas = W.VBox()
        self._no_areas = W.HTML(
            note(
                "This bank has no content areas, so the test has no rule on content. If a column "
                f"holds the areas, choose it as “{AREAS}”, under “{PICKER}”.",
                problem=True,
            )
        )
        length, self._balance, *others = self.controls.values()
        self._areas.children = [self._balance]
        self.sets = SetControls(changed)
        super().__init__([length, self._areas, self.sets, *others])

    def follow(self, pool: ItemPool) -> None:
        """Offer only the rules on content that can be applied to this pool."""
        self.sets.follow(pool)
        if pool.content is None:
            self._areas.children = [self._no_areas]
        elif self._balance.value != "own":
            self._areas.children = [self._balance]
        else:
            areas = list(dict.fromkeys(pool.content))
            if areas != list(self.shares):
                equal = np.diff(np.linspace(0, 100, len(areas) + 1).round(1)).round(1)
                self.shares = {
                    area: W.FloatText(share, description=f"% {area}", tooltip=str(area))
                    for area, share in zip(areas, equal, strict=True)
                }
                for box in self.shares.values():
                    box.observe(self._changed, "value")
            self._areas.children = [self._balance, *self.shares.values()]

    def parameters(self, pool: ItemPool) -> dict[str, Any]:
        """Those of the audit report."""
        value = {name: control.value for name, control in self.controls.items()}
        if not value["sd"] > 0:
            raise ValueError(f"“{SD}” must be above 0.")
        population = Normal(value["mean"], value["sd"])
        balance = self._content(pool)
        shares = dict.fromkeys(pool.areas.tolist(), 0.0) if balance else {}
        if balance:
            shares |= {label_text(area): share for area, share in balance.shares(pool).items()}
        in_sets = self.sets.rule(shares, value["length"])
        design = Design(
            start=population.mean,
            estimate=EAP(population.mean, population.sd),
            content=in_sets or balance,
            exposure=SympsonHetter(value["cap"]) if value["cap"] else None,
            stop=Stop(max_items=value["length"]),
        )
        return {
            "design": to_plain(design),
            # Left unstated, N(0, 1) is refused for a bank that is on another scale.
            "population": {} if population == Normal(0, 1) else to_plain(population),
            "cut": _cuts(value["cuts"]),
            "calibration_size": _people(value["calibration_size"]),
            "floor": value["floor"],
            "new_items": self.new_items.value,
            "separate_items": self.sets.separate,
        }

    def words(self, pool: ItemPool) -> str:
        """The settings, by the labels of their controls."""
        shown = [*self.controls.values(), *self.sets.shown, self.new_items]
        if pool.content is None:
            shown.remove(self._balance)
        elif self._balance.value == "own":
            shown += self.shares.values()
        values = {x.description: getattr(x, "label", x.value) for x in shown}
        return "; ".join(
            f"{name}: {format(x, 'g') if isinstance(x, float) else str(x) or 'None'}"
            for name, x in values.items()
        )

    def _content(self, pool: ItemPool) -> KingsburyZara | None:
        if pool.content is None or self._balance.value == "none":
            return None
        if self._balance.value == "equal":
            return KingsburyZara()
        if self._balance.value == "pool":
            sizes = pool.to_frame()["content"].value_counts(normalize=True, sort=False)
            return KingsburyZara(sizes.to_dict())
        shares = {area: box.value for area, box in self.shares.items()}
        if min(shares.values()) < 0:
            raise ValueError("No share of a content area can be below 0.")
        if abs((total := sum(shares.values())) - 100) > 1:
            raise ValueError(f"The shares of the content areas add up to {total:g}%, not to 100%.")
        return KingsburyZara({area: share / total for area, share in shares.items()})


def _people(text: str) -> int | None:
    if not text.strip():
        return None
    if not re.fullmatch(r"\d{1,9}", text.strip()) or int(text) < FEWEST_ANSWERS:
        raise ValueError(
            f"“{_CALIBRATION}” cannot use “{text}”. Write how many people answered each item, at "
            f"least {FEWEST_ANSWERS}, in digits only, like 1500."
        )
    return int(text)


def _cuts(text: str) -> list[float] | None:
    # 0,5 may be one cut score or two, so a comma separates only before a space.
    parts = re.split(r"[,;]?\s+|;", text.strip()) if text.strip() else []
    cuts = [np.nan if "," in part else number(part) for part in parts]
    if not np.isfinite(cuts).all():
        raise ValueError(
            f"“Cut scores” cannot read “{text}”. Write numbers with a decimal point, and a space "
            "between them, like -0.5 1."
        )
    return sorted(set(cuts)) or None
