"""`catlab audit` and `catlab inspect` on a bank of passages."""

import pandas as pd
import pytest

import catlab as cl
from catlab.commands import audit, main
from catlab.io.plain import from_plain

BANK, BLUEPRINT = (str(cl.example(f"reading_{name}.csv")) for name in ("bank", "blueprint"))


def run(out, *flags):
    return main(["audit", BANK, "--length", "20", "--out", str(out), *flags])


def test_inspect_names_the_passage_column(capsys):
    assert main(["inspect", BANK]) == 0
    assert "passage looks like a column of passages" in capsys.readouterr().out


def test_with_no_plan_the_report_is_written_and_an_earlier_plan_is_moved(tmp_path, capsys):
    (tmp_path / "order.csv").write_text("earlier")
    assert run(tmp_path, "--examinees", "100") == 0
    assert "no item-writing plan" in capsys.readouterr().out
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Not known." in report and "--sets passage --set-count" in report
    assert (tmp_path / "earlier-1" / "order.csv").read_text() == "earlier"
    assert pd.read_csv(tmp_path / "tables" / "sets.csv")["items"].sum() == len(cl.read_pool(BANK))


@pytest.mark.parametrize(
    ("flags", "content"),
    [
        (["--blueprint", BLUEPRINT], cl.read_blueprint(BLUEPRINT)),
        (
            ["--sets", "passage", "--set-count", "4", "--set-items", "4,6"],
            cl.ShadowTest(sets=cl.ItemSets("passage", 4, (4, 6))),
        ),
    ],
)
def test_the_flags_make_the_design(flags, content, tmp_path, monkeypatch):
    asked = {}
    monkeypatch.setattr(audit, "write_audit", lambda parameters, _: asked.update(parameters))
    assert run(tmp_path, *flags) == 0
    assert from_plain(asked["design"], "design").content == content


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set-count", "4"], "needs --sets"),
        (["--stimuli", BLUEPRINT], "needs --blueprint"),
        (["--blueprint", BLUEPRINT, "--set-count", "3"], "leave out --set-count"),
        (["--blueprint", BLUEPRINT, "--balance", "equal"], "--balance cannot"),
        (["--sets", "passage", "--se", "0.3"], "Leave out --se"),
        (["--sets", "pasage"], "no attribute 'pasage'"),
        (["--sets", "passage", "--separate-items"], "Keep one"),
    ],
)
def test_flags_that_cannot_work_are_refused_at_once(flags, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(audit, "execute", None)
    assert run(tmp_path, *flags) == 1
    assert message in capsys.readouterr().err
