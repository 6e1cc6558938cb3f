"""The audit page's widgets. test_desk_in_browser.py drives the page."""

import asyncio
import html
import pickle
import threading

import pytest
from helpers import send

from catlab.audit import full_audit
from catlab.audit.cancelling import cancelled_by
from catlab.io import remedies
from catlab.reports.audit_inputs import open_audits
from catlab.widgets import AuditDesk
from catlab.widgets.messages import in_page_words

BANK = "D = 1.7\nid,part,b\n" + "".join(f"q{n},{'xy'[n % 2]},{n / 10 - 2}\n" for n in range(40))


class Writer:
    """Keeps the audit that the report would be of. It waits until its `gate` is open."""

    def __init__(self):
        self.gate = threading.Event()
        self.gate.set()

    def __call__(self, parameters, folder):
        self.gate.wait()
        (self.audit,) = open_audits(**parameters).values()
        folder.mkdir()
        for name in ("report.html", "order.csv"):
            (folder / name).touch()


@pytest.fixture(scope="module")
def open_desk():
    """Every desk opens with the same audit, which is simulated once. Later ones are its own."""
    results = {}

    def once(simulate):
        def remembered(*case, **settings):
            key = simulate, pickle.dumps((case, settings))
            if key not in results:
                results[key] = simulate(*case, **settings)
            return results[key]

        return remembered

    def opened(writer):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(full_audit, "diagnose", once(full_audit.diagnose))
            return AuditDesk(writer)

    return opened


@pytest.fixture
def desk(open_desk):
    made = open_desk(writer := Writer())
    made.writer = writer
    return made


def text(widget):
    return html.unescape(widget.value)


def test_every_control_reaches_the_report_whose_verdict_is_shown(desk):
    changes = {
        "length": 9, "balance": "pool", "cap": 0.5, "cuts": "1, -0.5", "mean": 0.3, "sd": 1.2,
        "calibration_size": "150", "floor": 0.8, "new_items": 2,
    }  # fmt: skip
    assert changes.keys() == desk.controls.keys()

    async def change():
        for name, value in changes.items():
            desk.controls[name].value = value
            assert "Simulating" in desk.verdict.value
            assert (desk.plan.value, desk.evidence.value, desk.map.view.value) == ("", "", "")
        await desk.task

    asyncio.run(change())
    desk.report.button.click()
    audit = desk.writer.audit
    assert (audit.design.stop.max_items, audit.design.exposure_cap) == (9, 0.5)
    assert (audit.theta.mean, audit.theta.sd, audit.floor, audit.new_items) == (0.3, 1.2, 0.8, 2)
    assert (audit.diagnosis.cuts, len(audit.design.content.targets)) == ((-0.5, 1), 3)
    assert all(x in text(desk.verdict) for x in (audit.diagnosis.verdict(), "Made-up example"))
    assert all(x in text(desk.verdict) for x in audit.diagnosis.faults())
    assert audit.diagnosis.overview() in text(desk.evidence)
    assert audit.calibration_size == 150
    assert all(x in text(desk.evidence) for x in audit.diagnosis.parameter_findings())
    assert all(x in text(desk.plan) for x in audit.prescription.findings())


def test_a_map_without_the_cap_says_so(desk):
    assert "For this map" not in desk.evidence.value
    desk.controls["cap"].value = 0.1
    assert all(x in desk.verdict.value for x in ("7 / 0.1 = 70 are needed", "more faults"))
    assert "For this map, the test was simulated without the exposure cap" in desk.evidence.value


def test_a_cancelled_audit_stops(desk):
    desk.report.button.click()
    unwanted, reached = threading.Event(), []
    with cancelled_by(unwanted):
        reached.append(desk.writer.audit.diagnosis)
        unwanted.set()
        reached.append(desk.writer.audit.prescription)
    assert len(reached) == 1


def test_a_report_outlives_a_change_and_names_its_settings(desk):
    async def change_meanwhile():
        desk.writer.gate.clear()
        desk.report.button.click()
        desk.controls["length"].value = 12
        desk.writer.gate.set()
        await desk.report.task
        assert "report.html" in desk.report.links.value
        assert "earlier settings" in desk.report.news.value
        assert "Items in a test: 20" in desk.report.news.value
        desk.controls["length"].value = 20
        assert desk.report.news.value == ""

    asyncio.run(change_meanwhile())


def test_a_failed_report_is_told(open_desk):
    def fail(_parameters, _folder):
        raise OSError("<No room>")

    report = open_desk(fail).report
    report.button.click()
    assert "&lt;No room&gt;" in report.links.value
    assert not report.button.disabled


def test_shares_are_never_dropped_in_silence(desk):
    desk.controls["new_items"].value = 0
    send(desk.bank, BANK)
    assert "&lt;b&gt;mine.csv" in desk.verdict.value
    assert "with no rule on content" in desk.evidence.value
    assert "no content areas" in desk.test.children[1].children[0].value
    desk.bank.picker.roles["content"].value = "part"
    assert desk.test.children[1].children == (desk.controls["balance"],)
    assert "with a blueprint of content" in desk.evidence.value


def test_wrong_turns_leave_no_verdict(desk):
    def refused(message):
        assert message in text(desk.verdict) + text(desk.bank.status)
        assert "No verdict" in desk.verdict.value
        assert (desk.plan.value, desk.report.button.disabled) == ("", True)

    desk.controls["cuts"].value = "0,5"
    refused("“Cut scores” cannot read")
    desk.controls["sd"].value = 0
    refused("“SD of ability” must be above 0")
    send(desk.bank, "x,y\nu,v")
    refused("Name them under “Columns and rows”")
    desk.controls["cuts"].value, desk.controls["sd"].value = "", 1
    send(desk.bank, "scaling,b\n1,400.5\n1,500\n1,600")
    refused("Describe them with “Mean ability” and “SD of ability”")


def test_each_remedy_has_words_for_a_page():
    phrases = [x for name, x in vars(remedies).items() if name.isupper()]
    assert phrases
    assert [x for x in phrases if in_page_words(x) == x] == []


@pytest.mark.parametrize("typed", ["1,500", "5", "many"])
def test_a_calibration_sample_that_cannot_be_used_withdraws_the_verdict(desk, typed):
    desk.controls["calibration_size"].value = typed
    assert f"“Calibration sample” cannot use “{typed}”" in text(desk.verdict)
    assert desk.report.button.disabled
