"""A plan's values against the board's limits, with feedback that names no flaw."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from catlab._support import pages
from catlab.exercises.project.brief import REQUIREMENTS, Brief
from catlab.reports.noise import Figure, clearly_above

MET, UNCLEAR, MISSED = "met", "unclear", "not met"
#: These hold for every single test, so one exception decides them.
_EXACT = ["length", "unbalanced"]
RARELY = 0.05
_ADVICE = {
    "length": "A test is longer than the brief allows. Set max_items in the stopping rule.",
    "unbalanced": "Some tests have too many or too few items from an area. Does your design have "
    "a content rule, with the shares of the brief?",
    "se": "For the mean SE, compare the information that each area gives at each ability. Where "
    "is it low for many examinees, and do your new items go there?",
    "se_near_cut": "For the SE near the cut score, look only at the examinees there. Which area "
    "gives them the least information? Look at discrimination as well as difficulty.",
    "overlap": "For the overlap, find the area with the highest exposure rates. Stronger exposure "
    "control, such as a larger randomesque size, lowers them but raises the SE. New items in that "
    "area can lower both.",
}
_PAGE = """<div role="status"><p><b>{{ heading }}</b></p>{{ table|safe }}
<ul>{% for line in feedback %}<li>{{ line }}</li>{% endfor %}</ul></div>"""


def verdict(value: float, error: float, limit: float) -> str:
    figure = Figure(value, error)
    if clearly_above(figure, limit):
        return MISSED
    return MET if not error or clearly_above(Figure(limit), figure) else UNCLEAR


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """How a plan meets a brief. `Case.rehearse` and `Case.score` return it. Lesson 29 uses it.

    Attributes
    ----------
    deliveries : pandas.DataFrame
        A row for each delivery of the new items, with the values of `Brief.measure`.
    new_items : int
        The number of items in the plan.
    rarely_given : int
        How many of them reached fewer than 5% of the examinees, on average.
    """

    title: str
    brief: Brief
    deliveries: pd.DataFrame
    new_items: int
    rarely_given: int

    @property
    def table(self) -> pd.DataFrame:
        """A row for each requirement: its `limit`, `value`, `mc_error` and `verdict`."""
        rows = self.deliveries[list(REQUIREMENTS)]
        table = pd.DataFrame({"limit": self.brief.limits, "value": rows.mean()})
        table.loc["length", "value"] = rows["length"].max()
        table["mc_error"] = rows.sem().mask(table.index.isin(_EXACT), 0)
        figures = table[["value", "mc_error", "limit"]].to_numpy()
        return table.assign(verdict=[verdict(*row) for row in figures])

    @property
    def accepted(self) -> bool:
        """Whether every requirement is clearly met."""
        return bool((self.table["verdict"] == MET).all())

    @property
    def feedback(self) -> list[str]:
        """What to look at next."""
        verdicts, means, brief = self.table["verdict"], self.deliveries.mean(), self.brief
        if broken := [_ADVICE[name] for name in _EXACT if verdicts[name] != MET]:
            # Under such a design, even the right items can look useless.
            return [*broken, "Correct the design first. Until then, do not judge your new items."]
        lines = [_ADVICE[name] for name in verdicts.index[verdicts != MET]]
        if (verdicts == UNCLEAR).any():
            lines.append(
                "“Unclear” means that the value is within three Monte Carlo errors of "
                "its limit. The board accepts only a clear result, so try to lower the value."
            )
        if means["reported_se"] < 0.97 * means["se"]:
            lines.append(
                f"Your design reports a mean SE of {means['reported_se']:.3f}, but the same "
                f"answers give the board {means['se']:.3f}. The board uses EAP, with the "
                "population as the prior. Another estimator does not add information."
            )
        if (verdicts[["se", "se_near_cut", "overlap"]] == MET).all():
            return lines
        if self.deliveries["length"].max() < brief.length:
            lines.append(f"The brief allows {brief.length} items, and all your tests are shorter.")
        if means["overlap"] < 0.85 * brief.overlap:
            lines.append(
                "The overlap is far below its limit. Is your exposure control stronger than it "
                "needs to be?"
            )
        if self.new_items < brief.budget:
            lines.append(f"You have planned {self.new_items} of the {brief.budget} new items.")
        if self.rarely_given:
            lines.append(
                f"New items that fewer than {RARELY:.0%} of the examinees received: "
                f"{self.rarely_given}. Either few examinees need them, or the pool has better ones."
            )
        return lines

    def _heading(self) -> str:
        met = (self.table["verdict"] == MET).sum()
        outcome = "accepted" if self.accepted else "not accepted yet"
        return f"{self.title}: {outcome}. The plan meets {met} of {len(REQUIREMENTS)} requirements."

    def _shown(self) -> pd.DataFrame:
        rows = {}
        for name, (limit, value, error, outcome) in self.table.iterrows():
            # Significant digits, so that one unbalanced test in 10,000 is not shown as none.
            forms = (".3g", ".3g") if name in _EXACT else (".3f", ".4f")
            rows[REQUIREMENTS[str(name)]] = {
                "Verdict": outcome,
                "Limit": format(limit, forms[0]),
                "Value": format(value, forms[1]),
                "Monte Carlo error": "" if name in _EXACT else f"{error:.4f}",
                "Errors below": f"{(limit - value) / error:z.1f}" if error > 1e-9 else "",
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    def __repr__(self) -> str:
        lines = (f"- {line}" for line in self.feedback)
        return "\n".join([self._heading(), self._shown().to_string(), *lines])

    def _repr_html_(self) -> str:
        table = self._shown().to_html(border=0)
        return pages.render(_PAGE, heading=self._heading(), table=table, feedback=self.feedback)
