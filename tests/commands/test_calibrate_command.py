"""`catlab calibrate`, from answer sheets to an audit."""

import shlex

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import bank, fixed, scores_of

import catlab as cl
from catlab.commands import main

CHOICES, KEY = (str(cl.example(f"swesat_2022_quant_{name}.csv")) for name in ("choices", "key"))
TRUTH = bank(30, "2PL", a=cl.Uniform(0.6, 1.2)).replace(ids=[f"Q{n}" for n in range(30)])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exam(pool=TRUTH, mean=0, people=1200):
    scores = scores_of(pool, cl.Normal(mean, 1).sample(people, 1))
    return pd.DataFrame(scores, columns=pool.ids).astype(int)


def calibrate(answers, *flags):
    if not isinstance(answers, str):
        answers.to_csv("answers.csv", index=False)
        answers = "answers.csv"
    return main(["calibrate", answers, *flags, "--out", "out"])


def page(tmp_path):
    return BeautifulSoup((tmp_path / "out" / "report.html").read_text("utf-8"), "html.parser")


def words(tmp_path):
    return " ".join(page(tmp_path).get_text(" ").split())


def test_a_real_exam_gives_a_bank_that_the_printed_command_audits(tmp_path, capsys):
    assert calibrate(CHOICES, "--key", KEY, "--unanswered", "wrong", "--model", "2PL") == 0
    fit = cl.calibrate(CHOICES, "2PL", key=KEY, unanswered="wrong")
    assert cl.read_pool("out/bank.csv") == fit.pool
    text, fits = words(tmp_path), pd.read_csv("out/tables/item_fit.csv")
    assert "The bank holds all 80 items, calibrated on 5,000 people." in text
    assert "−231,383.0" in text
    assert f"beyond chance in {(fits['s_x2_p'] < 0.05 / 80).sum()} of 80 items" in text
    assert f"for {(pd.read_csv('out/tables/person_fit.csv')['p'] < 0.01).sum()} of 5,000" in text
    images = page(tmp_path).select("img")
    assert len(images) == 3
    assert all(x["alt"] and x["src"].startswith("data:") for x in images)
    assert not page(tmp_path).select("script, link, a")
    command = capsys.readouterr().out.split("To judge the bank: catlab ")[1]
    assert main([*shlex.split(command), "--examinees", "500", "--new-items", "0"]) == 0
    assert (tmp_path / "out" / "audit" / "tables" / "parameter_error.csv").exists()


def test_a_clean_exam_raises_no_alarm_and_a_second_run_keeps_the_first(tmp_path):
    assert calibrate(exam()) == 0
    assert "None of the checks below found a fault" in words(tmp_path)
    first = (tmp_path / "out" / "bank.csv").read_bytes()
    assert calibrate(exam(), "--model", "Rasch", "--scaling", "1.7") == 0
    assert (tmp_path / "out" / "earlier-1" / "bank.csv").read_bytes() == first
    assert cl.read_pool("out/bank.csv").D == 1.7


def test_faults_are_named_and_the_users_text_stays_text(tmp_path, capsys):
    scores = exam().astype(float)
    scores.iloc[::50, 7] = np.nan
    twin = scores["Q5"].where(np.arange(len(scores)) % 2 == 0, scores["Q6"])
    odd = scores.assign(**{"<script>x": 1 - scores["Q3"], "=twin": twin}).drop(columns="Q3")
    assert calibrate(odd) == 0
    said = capsys.readouterr().out
    for fault in ("<script>x (negative slope)", "Q5 with =twin", "Blank answers (24)"):
        assert fault in said
        assert fault in words(tmp_path)
    assert not page(tmp_path).select("script")
    assert "'=twin" in (tmp_path / "out" / "tables" / "estimates.csv").read_text("utf-8")


def test_a_drifted_anchor_is_named_and_the_advice_mends_the_scale(tmp_path):
    now = TRUTH.replace(b=TRUTH.b + 1.0 * (TRUTH.ids == "Q2"))
    anchors, scores = TRUTH.subset(TRUTH.ids[:12]), exam(now, mean=0.5, people=2000)
    cl.write_pool(anchors, "anchors.csv")
    assert calibrate(scores, "--fixed", "anchors.csv") == 0
    assert "These fixed items have drifted: Q2." in words(tmp_path)
    cl.write_pool(anchors.subset(anchors.ids != "Q2"), "steady.csv")
    assert calibrate(scores, "--fixed", "steady.csv") == 0
    assert "have drifted" not in words(tmp_path).split("Next.")[0]
    assert float(words(tmp_path).split("--mean ")[1].split()[0]) == pytest.approx(0.5, abs=0.08)
    assert cl.read_pool("out/bank.csv").b[2] == pytest.approx(now.b[2], abs=0.15)


def test_an_adaptive_log_gets_only_the_checks_that_hold(tmp_path):
    pool = bank(80, "2PL")
    design = fixed(15, exposure=cl.Randomesque(10))
    log = cl.simulate(pool, design, cl.Normal().sample(3000, 1), seed=1).steps
    assert calibrate(log[["examinee", "item", "response"]]) == 0
    assert "Only infit, outfit and drift were checked" in words(tmp_path)
    assert "--no-adaptive" in words(tmp_path)
    assert pd.read_csv("out/tables/item_fit.csv")["s_x2"].isna().all()
    assert not (tmp_path / "out" / "tables" / "item_pairs.csv").exists()


def test_a_fit_that_has_not_converged_writes_nothing(tmp_path, capsys):
    assert calibrate(exam(), "--max-cycles", "1") == 1
    assert "No bank was written. The estimates were still changing" in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))


def test_each_question_is_settled_by_the_flags_that_it_prints(capsys):
    scores = exam(people=300).assign(age=np.arange(300) % 40 + 18)
    scores.iloc[::30, 2] = -9
    flags = []
    while calibrate(scores, *flags):
        offered = capsys.readouterr().err.split("\n  ")[1].split("   ")[0]
        assert offered.startswith("--")
        assert not set(shlex.split(offered)) <= set(flags)
        flags += shlex.split(offered)
    assert sorted(set(flags)) == ["--ignore=age", "--missing=-9"]
    assert len(cl.read_pool("out/bank.csv")) == 30


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--bank", "sheet=x"], "--bank needs --fixed"),
        (["--model", "5PL"], "no model '5PL'"),
        (["--fixed", "none.csv"], "none.csv"),
        (["--fixed", str(cl.example("bank.csv"))], """--bank 'columns={"b": "Beta"}'"""),
    ],
)
def test_bad_flags_get_one_message(flags, message, capsys):
    assert calibrate(exam(people=100), *flags) == 1
    assert message in capsys.readouterr().err
