"""Other people's standard errors: in a bank's columns, or in a file beside it."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, real_file, upload

import catlab as cl
from catlab.commands import main
from catlab.io.questions import Unsettled

BANK = """ID,MODEL,PAR1,PAR2,PAR3
one,1PL,-0.5,,
two,2PL,1.2,0.4,
three,3PL,0.9,-1.1,0.2
pc,PC,-1,0,1.5
gpc,GPC,0.8,0.7,
gr,GR,1.5,-0.6,0.9
"""
ERRORS = """ID,MODEL,PAR1,PAR2,PAR3
gr,6,0.61,0.62,0.63
unused,2,1,1,NA
one,1,0.11,NA,NA
two,2,0.21,0.22,NA
three,3,0.31,0.32,0.33
pc,4,0.41,0.42,0.43
gpc,5,0.51,0.52,NA
"""


def read(text, errors=None, **options):
    return cl.read_pool(upload(text), standard_errors=errors and upload(errors), **options)


def known(pool):
    return {item: row.dropna().to_dict() for item, row in pool.standard_errors.iterrows()}


def test_every_testdesign_model_is_joined_by_id():
    pool = read(BANK, ERRORS)
    assert pool.replace(standard_errors=None) == read(BANK)
    assert known(pool) == {
        "one": {"se_b": 0.11},
        "two": {"se_a": 0.21, "se_b": 0.22},
        "three": {"se_a": 0.31, "se_b": 0.32, "se_c": 0.33},
        "pc": {"se_b1": 0.41, "se_b2": 0.42, "se_b3": 0.43},
        "gpc": {"se_a": 0.51, "se_b": 0.52},  # with one threshold it is a 2PL item
        "gr": {"se_a": 0.61, "se_b1": 0.62, "se_b2": 0.63},
    }
    assert cl.read_pool(upload(BANK), standard_errors=pool.standard_errors) == pool


def test_only_the_items_that_are_kept_need_a_row():
    pool = read(BANK + "bad,2PL,0,1,\n", ERRORS, drop_unusable=True, where={"MODEL": "2PL"})
    assert list(known(pool)) == ["two"]


POSITIVE = "ID,MODEL,PAR1,PAR2\n" + "".join(f"{i},2PL,1.{i},0.{i + 4}\n" for i in range(4))
SMALL = "ID,MODEL,PAR1,PAR2\n" + "".join(f"{i},2PL,0.1{i},0.1{i}\n" for i in range(4))


@pytest.mark.parametrize(
    ("bank", "errors", "message"),
    [
        (BANK, ERRORS.replace("two,", "deux,"), "no row for two"),
        (BANK, ERRORS + "two,2,0.2,0.2,NA\n", "two different rows for item 'two'"),
        (BANK, ERRORS.replace("gr,6", "gr,5"), "row 2: the item is GPC here, and GR in"),
        (BANK, ERRORS.replace("gr,6", "gr,NRM"), "no model 'NRM'"),
        (BANK, ERRORS.replace("0.22,NA", "0.22,0.23"), "too many parameters"),
        (BANK, ERRORS.replace("0.52,NA", "0.52,0.53"), "has no threshold 2"),
        (BANK, ERRORS.replace("0.32", "#REF!"), "error of b is '#REF!' in row 6, not a number"),
        (BANK, BANK, "the same numbers"),
        (ERRORS.replace("unused,2,1,1,NA\n", ""), BANK, "changed places"),
        (SMALL, POSITIVE, "changed places"),
        ("id,b\none,0.5", ERRORS, "has TestDesign's layout"),
        ("b\n0.5", "id,se_b\n0,0.1", "need a column of ids"),
        ("id,b\nx,0.5", "id,b\nx,0.1", "no standard errors in its columns"),
        ("id,b\nx,0.5", "id,se_b,b_se\nx,0.1,0.2", "both se_b and b_se"),
        ("id,a1,d\nx,1.2,0.5", "id,se_a1,se_d\nx,0.1,0.2", "se_d is not plainly"),
        ("id,se_a,se_b\nx,0.1,0.2", "id,a,b\nx,1.2,0.5", "go beside their bank"),
    ],
)
def test_a_wrong_file_is_named(bank, errors, message):
    with pytest.raises(ValueError, match=message):
        read(bank, errors, D=1)


def test_a_table_serves_any_bank_and_replaces_its_own():
    assert known(read("id,a1,d\nx,2,1", "item,se_a,SE(b)\nx,0.1,0.2")) == {
        "x": {"se_a": 0.1, "se_b": 0.2}
    }
    with pytest.raises(ValueError, match="se_b is not plainly"):
        read("id,a,b\nx,2,1", "id,se_b\nx,0.2", D=1, columns={"intercept": "b"})
    errors = pd.DataFrame({"item": ["x"], "se_b": [0.2]})
    reading = cl.inspect_bank(upload("id,b,se_b\nx,0.5,0.1"), D=1, standard_errors=errors)
    assert known(reading.pool) == {"x": {"se_b": 0.2}}
    assert reading.pool.attributes["se_b (file)"] == [0.1]
    assert "not the bank's own" in reading.text()


def test_testdesign_s_errors_given_as_the_bank_are_asked_about():
    text = "ID,MODEL,PAR1,PAR2,PAR3\n" + "".join(f"{i},3,0.1{i},0.2{i},0.05\n" for i in range(20))
    with pytest.raises(Unsettled, match="file of standard errors") as asked:
        read(text)
    (answer,) = asked.value.questions[0].answers.values()
    assert read(text, **answer).b[1] == 0.21
    assert len(read(text.replace("0.20,", "-0.20,"))) == 20


@pytest.mark.parametrize(
    "header",
    [
        "a,se_a,b,se_b,g,se_g",
        "a,a_se,b,b_se,c,c_se",
        "a,SE(a),b,SE(b),c,SE(c)",
        "slope,a SE,difficulty,b SE,guessing,Std. Error (guessing)",
        "a,SEa,b,SEb,c,SEc",
        "a,s.e.,b,s.e.,c,s.e.",
    ],
)
def test_a_bank_s_own_columns(header, tmp_path):
    pool = read(f"id,{header}\nx,1.2,0.1,-0.5,0.2,0.25,0.03", D=1)
    assert known(pool) == {"x": {"se_a": 0.1, "se_b": 0.2, "se_c": 0.03}}
    assert len(pool.attributes) == 3 - header.count("se_a") - header.count("se_b")
    cl.write_pool(pool, tmp_path / "pool.csv")
    assert cl.read_pool(tmp_path / "pool.csv") == pool


@pytest.mark.parametrize(
    ("text", "options", "why"),
    [
        ("a1,d,se_a1,se_d\n1.2,0.5,0.1,0.1", {}, "has intercepts"),
        ("a,b,d1,d2,se_a,se_b\n1,0,1,-1,0.1,0.1", {"steps": "b-d"}, "location with steps"),
        ("a,b,g,u,se_a,se_d\n1.2,0.5,0,1,0.1,0.1", {}, "which parameter se_d"),
        ("a,b,g,se_a,se_g\n1.2,0.5,0.2,0.1,0.6", {}, "logit scale"),
        ("a,b,g,se_a,se_g_logit\n1.2,0.5,0.2,0.1,0.1", {}, "which parameter se_g_logit"),
        ("a,b,SE\n1.2,0.5,0.1", {}, "which parameter SE"),
        ("a,b,se_a,se_b\n1.2,0.5,0.1,-9", {}, "se_b is '-9' in row 2"),
        ("a,b,se_a,se_b\n1.2,0.5,0.1,fixed", {}, "not a number"),
        ("b,se_b,b_se\n0.5,0.1,0.2", {}, "both se_b and b_se"),
    ],
)
def test_in_doubt_they_stay_attributes(text, options, why):
    reading = cl.inspect_bank(upload(text), D=1, **options)
    assert reading.pool.standard_errors is None
    assert {x for x in text.split("\n")[0].split(",") if "se" in x} <= {*reading.pool.attributes}
    assert why in reading.text()
    assert reading.facts["Std. errors"] == "none"


def test_other_columns_are_left_alone():
    pool = read("id,b,SE,sec,use,pbis,se_pbis,se_c\nx,0.5,0.1,30,1,0.4,0.02,NA", D=1)
    assert known(pool) == {"x": {"se_b": 0.1}}
    assert list(pool.attributes) == ["SE", "sec", "use", "pbis", "se_pbis"]


def test_they_follow_the_parameters_of_a_reversed_item():
    text = (
        "id,a,b,c,b1,b2,b3,se_c,se_b1,se_b2,se_b3\n"
        "x,-1,0.5,0.2,,,,0.05,,,\ny,-1,,,1,-1,,,0.1,0.2,0\nz,1,,,-1,0,1,,0.1,0.2,0.3"
    )
    assert known(read(text, D=1, model="GRM", keep_reversed=True)) == {
        "x": {"se_d": 0.05},
        "y": {"se_b1": 0.2, "se_b2": 0.1},
        "z": {"se_b1": 0.1, "se_b2": 0.2, "se_b3": 0.3},
    }


def test_winsteps_gives_its_model_error():
    pool = read("; ITEM\n;ENTRY MEASURE ST REALSE MODLSE NAME\n 1 .5 1 .14 .12 x")
    assert (known(pool), pool.attributes["MODLSE"]) == ({"x": {"se_b": 0.12}}, [".12"])


def test_mirt_s_calibration_of_a_real_exam():
    path = ROOT / "tests" / "reference" / "rmirt_quant_2pl.csv"
    errors = cl.read_pool(path, D=1).standard_errors
    np.testing.assert_array_equal(errors, pd.read_csv(path)[["se_a", "se_b"]])


def test_the_command_says_where_they_are_from(tmp_path, capsys):
    (bank := tmp_path / "bank.csv").write_text(BANK)
    (errors := tmp_path / "se.csv").write_text(ERRORS)
    assert main(["inspect", str(bank), "--standard-errors", str(errors)]) == 0
    told = capsys.readouterr().out
    assert "Std. errors se_a (4 of 6, median 0.410)" in told
    assert "from se.csv" in told


def test_testdesign_s_real_files():
    items, errors = (real_file(f"testdesign_itempool_{x}bayes_320.csv") for x in ("", "se_"))
    pool = cl.read_pool(items, standard_errors=errors)
    assert list(pool.standard_errors) == ["se_a", "se_b", "se_c"]
    np.testing.assert_array_equal(pool.standard_errors, pd.read_csv(errors).filter(like="PAR"))
    with pytest.raises(ValueError, match="changed places"):
        cl.read_pool(errors, standard_errors=items)
    with pytest.raises(Unsettled, match="file of standard errors"):
        cl.read_pool(errors)
