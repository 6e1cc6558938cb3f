"""An audit without code, in four steps: the bank, the test, the verdict and the plan."""

from __future__ import annotations

import asyncio
from importlib.resources import files
from typing import Any

import ipywidgets as W

from catlab import charts
from catlab._support.pages import render
from catlab.audit.diagnosis import Diagnosis
from catlab.audit.full_audit import Audit
from catlab.reports.audit_inputs import open_audit
from catlab.widgets import desk_findings as findings
from catlab.widgets.background import simulated, start
from catlab.widgets.desk_report import ReportBox, Request, Writer
from catlab.widgets.desk_settings import EXAMPLE, BankStep, TestStep
from catlab.widgets.live import Live
from catlab.widgets.messages import note

_STYLE = (files("catlab.widgets") / "desk.css").read_text(encoding="utf-8")


class AuditDesk:
    """A dashboard that audits an uploaded item bank.

    A made-up bank is used until you upload one. The verdict and the item-writing plan come from the
    same simulations as those of the full report, which a button writes. When a control changes,
    they are removed at once, and the new ones appear when they are ready. `catlab app` has a page
    for it. Lesson 19 is about such audits.

    Parameters
    ----------
    write : function
        The button calls `write(parameters, folder)`. It must write report.html and any order.csv in
        the folder, as `write_audit` in the example does.
    seed : int
        The seed of the simulations.

    Attributes
    ----------
    bank : BankUpload
        The control that holds the bank.
    controls : dict
        The controls of the test, by name.
    widget : ipywidgets.Box
        The whole dashboard.

    Examples
    --------
    >>> from catlab.commands.audit import write_audit
    >>> desk = widgets.AuditDesk(write_audit)
    >>> desk.bank.name
    'bank.csv'
    """

    def __init__(self, write: Writer, seed: int = 1) -> None:
        self.seed = seed
        self.task: asyncio.Task[None] | None = None
        self.bank, self.test, self.report = BankStep(), TestStep(self._update), ReportBox(write)
        self.controls = self.test.controls | {"new_items": self.test.new_items}
        self.verdict, self.evidence, self.plan, self.map = W.HTML(), W.HTML(), W.HTML(), _Map()
        given = [_step("1. The bank", self.bank), _step("2. The test", self.test)]
        found = [
            _step("3. The verdict", self.verdict, self.map.widget, self.evidence),
            _step("4. The item-writing plan", self.test.new_items, self.plan, self.report),
        ]
        columns = W.Box([W.VBox(given), W.VBox(found)]).add_class("catlab-steps")
        style = W.HTML(render("<style>{{ style|safe }}</style>", style=_STYLE))
        self.widget = W.VBox([style, columns]).add_class("catlab-desk")
        self.bank.observe(self._update, "readings")
        audit = self._open()  # not in the background, so that the page opens complete
        self._show_verdict(audit, "")
        self._show_plan(audit)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self.widget._repr_mimebundle_() | {"text/plain": "The audit dashboard"}

    def _update(self, _change: Any) -> None:
        if self.task is not None:
            self.task.cancel()
        if self.bank.value is None:
            self._withdraw("No verdict yet.", "The bank has not been read. See step 1.")
            return
        try:
            audit = self._open()
        except ValueError as refusal:
            self._withdraw("No verdict yet.", refusal)
            return
        self._clear(findings.no_verdict(self.bank.title, "Simulating the test…"))
        self.task = start(self._audit(audit))

    def _open(self) -> Audit:
        """The audit of the present settings, which the report's button is given too."""
        bank, pool = self.bank, self.bank.value.pool
        self.test.follow(pool)
        settings: dict[str, Any] = self.test.parameters(pool) | {"seed": self.seed}
        audit = open_audit(bank.title, bank.value, **settings)
        file = f"{EXAMPLE}.csv" if bank.is_example else bank.name
        words = f"Bank: {bank.title}, {len(pool):,} items; {self.test.words(pool)}"
        self.report.offer(Request(file, bank.content, settings | {"reading": bank.options}, words))
        return audit

    async def _audit(self, audit: Audit) -> None:
        try:
            await simulated(lambda: audit.diagnosis.findings())
            self._show_verdict(audit, "being worked out…")
            await simulated(lambda: audit.prescription and audit.prescription.findings())
            self._show_plan(audit)
        except Exception as problem:  # no reader of a page sees Jupyter's log
            self._withdraw("The audit could not be made.", problem)

    def _show_verdict(self, audit: Audit, plan: str) -> None:
        self.verdict.value = findings.verdict(self.bank.title, audit, plan)
        self.evidence.value, self.plan.value = findings.evidence(audit), "<p>Working…</p>"
        self.map.show(audit.diagnosis)

    def _show_plan(self, audit: Audit) -> None:
        if audit.prescription is None:
            self.verdict.value = findings.verdict(self.bank.title, audit, "")
            self.plan.value = note(audit.no_plan)
            return
        brief = findings.plan_in_brief(audit.prescription)
        self.verdict.value = findings.verdict(self.bank.title, audit, brief)
        self.plan.value = findings.plan(audit.prescription)

    def _withdraw(self, reason: str, detail: object) -> None:
        self._clear(findings.no_verdict(self.bank.title, reason, detail))
        self.report.offer(None)

    def _clear(self, card: str) -> None:
        self.verdict.value, self.evidence.value, self.plan.value = card, "", ""
        self.map.show(None)


class _Map(Live):
    """Where the pool is weak, or nothing while there is no diagnosis."""

    def __init__(self) -> None:
        self._found: Diagnosis | None = None
        super().__init__(lambda: () if self._found is None else charts.weak_map(self._found))

    def show(self, found: Diagnosis | None) -> None:
        self._found = found
        self._redraw(None)


def _step(title: str, *parts: W.Widget) -> W.VBox:
    return W.VBox([W.HTML(render("<h2>{{ title }}</h2>", title=title)), *parts])
