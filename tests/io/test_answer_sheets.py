"""Reading answers when there is no pool yet, and reading a key from a file."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, bank, fixed, real_file, upload
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import catlab as cl
from catlab.io.answer_sheets import read_sheets
from catlab.io.questions import Unsettled

REAL = ROOT / "data" / "real"
SCORES = [[1, 0, -1], [0, 1, 1], [-1, -1, -1], [1, 1, 0]]
CHOICES = "person,x,y,z\nAnn,B,c,2\nBo,b,A,\nCy,,D,0"
QUIZ = cl.ItemPool(b=[0, 1, 2], ids=["x", "y", "z"], D=1)


def read(source, **options):
    return read_sheets(upload(source) if isinstance(source, str) else source, **options)


def exam(people=60, items=6):
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.integers(0, 2, (people, items))).add_prefix("q")


def answers_to(source, **options):
    """The options that the questions offer."""
    with pytest.raises(Unsettled) as raised:
        read(source, **options)
    return [answer for x in raised.value.questions for answer in x.answers.values()]


@pytest.mark.parametrize(
    ("text", "items", "options"),
    [
        ("x,y,z\n1,0,\n0,1,1\nNA,NA,NA\n1,1,0", "xyz", {}),
        ("Spring\n\nx;y;Student ID;z\n1,0;0;a;\n0;1;b;1\n;;c;\n1;1;d;0\n;;;", "xyz", {}),
        (",id,x,y,z\n1,a,1,0,.\n2,b,0,1,1\n3,c,,,\n4,d,TRUE,1,0\n", "xyz", {}),
        ("id,x,y,z\na,2,1,9\nb,1,2,2\nc,9,9,9\nd,2,2,1", "xyz", {"first_code": 1, "missing": 9}),
        ("id,x,y,z\na,1,0,\nb,0,1,1\nc,,,\nd,1,1,0\nb,0,1,1", "xyz", {}),
        ("id,1,2,3\na,1,0,\nb,0,1,1\nc,,,\nd,1,1,0", "123", {}),
        ("id,x,y,z\na,yes,no,\nb,No,yes,yes\nc,,,\nd,yes,yes,no", "xyz", {"codes": "no,yes"}),
        ("1,0,\n0,1,1\n,,\n1,1,0", [0, 1, 2], {"header": False}),
        ("p1 1 0 NA\np2 0 1 1\np3 NA NA NA\np4 1 1 0", [0, 1, 2], {"header": False}),
        (
            "person,item,score,day\na,x,1,1\na,y,0,1\nb,z,1,1\nb,y,1,1\nb,x,0,1\nc,x,,1\n"
            "d,x,1,1\nd,y,1,1\nd,z,0,1\nd,z,1,2\nd,w,7,1",
            "xyz",
            {"where": {"day": 1}, "ignore": ["w"]},
        ),
    ],
)
def test_the_same_answers_in_many_layouts(text, items, options):
    sheets = read(text, **options)
    assert (sheets.items.tolist(), sheets.scores.tolist()) == (list(items), SCORES)
    assert (sheets.scores.dtype, sheets.choices, sheets.key) == (np.int8, None, {})


@given(st.integers(0, 99), st.integers(0, 1), st.sampled_from(range(7)))
def test_any_scores_survive_any_form(seed, first, form):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, 3, (30, 5)).astype(float)
    scores[rng.random(scores.shape) < 0.2] = np.nan
    table = pd.DataFrame(scores + first).rename_axis(index="person", columns="item")
    long = table.melt(ignore_index=False, value_name="response")
    forms = [table.to_numpy(), table.to_numpy().tolist(), table.astype("Int8"), long]
    forms += [table.astype(object), table.to_csv(sep=";", decimal=","), long.to_csv()]
    np.testing.assert_array_equal(read(forms[form], first_code=first).to_frame(), scores)


def test_labels_are_kept_and_the_source_is_not_changed():
    table = pd.DataFrame(np.array([[1, 2, 2], [2, 1, 1]], np.int8), ["a", "b"], [7, 3, 5])
    sheets = read(table, first_code=1)
    assert (sheets.items.tolist(), sheets.people.tolist()) == ([7, 3, 5], ["a", "b"])
    assert table.to_numpy().tolist() == [[1, 2, 2], [2, 1, 1]]
    named = exam().assign(person=range(100, 160), year=[1, 2] * 30)
    chosen = read(named, where={"year": 2}, ignore="year")
    assert chosen.people.tolist() == list(range(101, 160, 2))
    np.testing.assert_array_equal(chosen.scores, exam()[1::2])


def test_the_steps_of_a_simulation():
    run = cl.simulate(bank(30), fixed(5), np.linspace(-2, 2, 40), seed=1)
    expected = run.steps.pivot(index="examinee", columns="item", values="response")
    found = cl.read_responses(run.steps, unanswered="wrong")
    assert found.columns.tolist() == run.steps["item"].unique().tolist()
    np.testing.assert_array_equal(found[expected.columns], expected)


@pytest.mark.parametrize("pool", [None, QUIZ])
def test_a_blank_may_be_wrong_but_an_absent_row_is_not(pool):
    long = "person,item,score\na,x,\na,y,1\nb,x,0"
    found = cl.read_responses(upload(long), pool, unanswered="wrong")
    np.testing.assert_array_equal(found, [[0, 1], [0, np.nan]])
    wide = cl.read_responses(upload("id,x,y\na,,1\nb,0,"), pool, unanswered="wrong")
    assert wide.to_numpy().tolist() == [[0, 1], [0, 0]]
    assert read(long, unanswered="wrong").blanks == read(long, unanswered="skip").blanks == 1


@pytest.mark.parametrize(
    "key",
    [
        {"x": "B", "y": "e"},
        pd.Series({"y": "E", "x": "b", "z": None}),
        ["B", "E", None],
        "B, E,",
        pd.DataFrame({"item": ["x", "y"], "key": ["B", "E"]}),
        pd.DataFrame({"x": ["B"], "y": ["E"]}),
        pd.DataFrame({"key": ["B", "E"]}, ["x", "y"]),
        b"item,key\nx,B\ny,E\nz,NA",
        b"Form A\r\n\r\nArea;Correct answer;Item ID\r\nsums;e;Y\r\nsums;B;x\r\n;;",
        b"x\tB\ny\tE",
        b"Aufgabe,Loesung\nx,B\ny,E",
        b"x,y,z\nB,E,",
        b"item,x,y\nkey,B,E",
        b"B,E,",
        b"key\nB\nE\nNA",
    ],
)
def test_a_key_in_many_forms(key, tmp_path):
    if isinstance(key, bytes):
        (tmp_path / "key.csv").write_bytes(key)
        key = str(tmp_path / "key.csv")
    sheets = read(CHOICES, key=key)
    assert sheets.scores.tolist() == [[1, 0, 2], [1, 0, -1], [-1, 0, 0]]
    assert (sheets.options, sheets.key) == (tuple("ABCDE"), {"x": "B", "y": "E"})
    assert (sheets.choices.tolist(), sheets.blanks) == ([[1, 2, -1], [1, 0, -1], [-1, 3, -1]], 2)
    with_pool = cl.read_responses(upload(CHOICES.replace(",2", ",1")), QUIZ, key=key)
    np.testing.assert_array_equal(with_pool, sheets.to_frame().clip(upper=1))


def test_numbered_options_and_a_key_for_an_ignored_item():
    sheets = read(np.array([[1, 10, 2], [2.0, 2, np.nan]]), key={0: 2, 1: "10", 2: 1}, ignore=[2])
    assert (sheets.options, sheets.scores.tolist()) == (("1", "2", "10"), [[0, 1], [1, 0]])


def test_a_row_named_key_is_not_silently_a_person():
    text = "id,x,y\nKEY,A,E\np,A,B\nq,C,B"
    assert answers_to(text) == [{"key_row": True}, {"key_row": False}]
    for options in ({"key_row": True}, {"key": "ae"}):
        sheets = read(text, **options)
        assert (sheets.people.tolist(), sheets.scores.tolist()) == (["p", "q"], [[1, 0], [0, 0]])
    assert len(read(text, key="AB", key_row=False).people) == 3
    with pytest.raises(ValueError, match="differ on y"):
        read(text, key="AB", key_row=True)
    assert {"key_row": True} in answers_to("id,name,x\n0,Answer key,A\n1,Bo,B", ignore=["name"])


@pytest.mark.parametrize(
    ("name", "values", "can_be"),
    [
        ("Gender", [0, 1] * 30, True),
        ("testForm", [0, 1] * 30, True),
        ("kon", [1, 2] * 30, True),
        ("alder", [14, 15, 16] * 20, True),
        ("nr", range(60), True),
        ("poang", exam().sum(axis=1), True),
        ("Unnamed: 9", [0, 1] * 30, True),
        ("w", np.linspace(0.1, 2, 60), False),
        ("skola", [101, 102] * 30, False),
        ("town", ["Lund", "Umeå"] * 30, False),
        ("when", pd.date_range("2027-01-01", periods=60), False),
    ],
)
@pytest.mark.parametrize("saved", [False, True])
def test_a_column_of_other_data_is_asked_about(name, values, can_be, saved):
    table = exam().assign(**{name: values})
    source = table.to_csv(index=False) if saved else table
    if saved and name.startswith("Unnamed"):
        source = source.replace(name, "").replace("q0,", "q0,,", 1).replace("q5,", "q5", 1)
        name = "column 2"
    offered = answers_to(source)
    assert offered[0] == {"ignore": [name]}
    assert read(source, ignore=[name]).scores.shape == (60, 6)
    assert ({"keep": [name]} in offered) == can_be
    if can_be:
        assert read(source, keep=[name]).scores.shape == (60, 7)
    else:
        assert {"ignore": [name]} in answers_to(source, keep=True)


def test_items_may_all_be_named_score():
    assert read(exam().add_prefix("score_")).scores.shape == (60, 6)


@pytest.mark.parametrize("code", [9, 99, -9, -1, 999])
def test_a_code_for_no_answer_is_asked_about(code):
    matrix = exam().to_numpy().copy()
    matrix[3, 2] = code
    assert answers_to(matrix)[0] == {"missing": [code]}
    assert read(matrix, missing=[code]).scores[3, 2] == -1
    if 0 < code < 100:
        assert read(matrix, keep=[2]).scores[3, 2] == code


def test_counting_from_1_is_asked_about():
    matrix = exam().to_numpy() + 1
    assert answers_to(matrix) == [{"first_code": 1}, {"first_code": 0}]
    matrix[0, 0] = 0
    options = answers_to(matrix)[1]
    assert options == {"first_code": 1, "missing": [0]}
    np.testing.assert_array_equal(read(matrix, **options).scores[1:], exam()[1:])


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (sparse.csr_array(np.eye(3)), {}, "0 could be a wrong answer"),
        ([[0, 1], [1]], {}, "differ in length"),
        ([0, 1], {}, r"shape \(2,\)"),
        ({"x": [0, 1]}, {}, "must be something like"),
        (np.full((3, 2), np.nan), {}, "holds no answers"),
        (np.linspace(0, 1, 40).reshape(20, 2), {}, "cannot be items"),
        (np.eye(3), {"sheet": "first"}, "sheet is for a file"),
        (np.eye(3), {"first_code": 1}, "below first_code=1"),
        (np.eye(3), {"unanswered": "zero"}, "'wrong' or 'skip'"),
        (np.eye(3), {"ignore": [5]}, "no item '5', which ignore names"),
        (np.eye(3), {"ignore": [1], "keep": [1]}, "Both ignore and keep"),
        (np.eye(3), {"key_row": True}, "No row"),
        ("1,2,3\n1,0,1\n0,0,1", {}, "a header or a person"),
        ("id,x,x\na,1,0", {}, "two columns for item 'x'"),
        ("id,x\na,1\na,0", {}, "two different rows for 'a'"),
        ("id,x\na,1\n,0", {}, "row 3 has no id"),
        ("id,x\na,1\nb,0\nTotal,1", {}, "'Total' is a summary"),
        ("id,x,y\na,1,#REF!\nb,0,1", {}, "row 2.*spreadsheet error"),
        ("id,x,y\na,1,0.5\nb,0,1", {}, "row 2, the answer to item 'y' is '0.5'"),
        ("person,item,mark\na,x,1", {}, "plainly the response"),
        ("person,item,score\na,x,1\na,x,0", {}, "'a' has two different answers to item 'x'"),
        ("person,item,score\na,x,1\nb,X,0", {}, "items 'x' and 'X'"),
        ("person,item,answer\na,x,A", {"key": "A"}, "no order"),
        (CHOICES, {}, r"(?s)no key for 'x', 'y'.*key="),
        (CHOICES, {"key": {"x": "B"}}, "no key for 'y'"),
        (CHOICES, {"key": {"x": "B", "y": "A", "w": "C"}}, "no item 'w', which the key names"),
        (CHOICES, {"key": "BA"}, "2 answers for 3 items"),
        (CHOICES, {"key": "BAC"}, "'2', which is not a letter"),
        (CHOICES, {"key": "absent.csv"}, "no file 'absent.csv'"),
        (CHOICES, {"key": upload("item,key\nx,A\nx,B")}, "two keys for item 'x'"),
        (CHOICES, {"key": upload("item,key\nx,#N/A")}, "cannot have the key"),
        ("q1,q2\nA,B", {"key": upload("q1,q2")}, "ids, and no right answers"),
        (pd.DataFrame({"x": [[0], [1]]}), {}, "one answer in each cell"),
        (CHOICES, {"key": upload(CHOICES)}, "not plainly a key"),
        (CHOICES, {"key": "BA", "ignore": "z", "first_code": 1}, "first_code is for scores"),
    ],
)
def test_refusals_name_the_cause(source, options, message):
    with pytest.raises(ValueError, match=message):
        read(source, **options)


@pytest.mark.parametrize(
    ("pool", "options"),
    [(None, {"top_code": 5}), (None, {"first_item": 0}), (QUIZ, {"ignore": ["x"]})],
)
def test_an_option_that_cannot_apply_is_refused(pool, options):
    with pytest.raises(ValueError, match=f"leave {next(iter(options))} out"):
        cl.read_responses(upload("x,y\n0,1"), pool, **options)


def test_a_large_matrix_is_not_copied():
    matrix = np.full((20_000, 1000), np.nan)
    matrix[::7], matrix[::11] = 0, 1
    tracemalloc.start()
    read(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 4


def test_the_real_exams():
    path, key = (REAL / f"swesat_2022_quant_{x}.csv" for x in ("choices", "key"))
    sheets, table = read_sheets(path, key=key), pd.read_csv(path, index_col=0)
    right = table == pd.read_csv(key)["key"].tolist()
    np.testing.assert_array_equal(sheets.to_frame(), right.astype(float).mask(table.isna()))
    np.testing.assert_array_equal(np.array([*sheets.options, ""])[sheets.choices], table.fillna(""))
    assert sheets.blanks == table.isna().sum().sum()
    maths = REAL / "sweden_mathematics_2018.csv"
    np.testing.assert_array_equal(cl.read_responses(maths), pd.read_csv(maths))


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("mars_resp_shortform_long.csv", {}, (341, 36)),
        ("prosetta_resp_DeCESD_v2.csv", {"first_code": 1}, (747, 48)),
        ("testdesign_resp_fatigue_95.csv", {}, (100, 95)),
    ],
)
def test_other_real_answers(name, options, shape):
    assert read_sheets(real_file(name), **options).scores.shape == shape
    assert not options or options in answers_to(real_file(name))


def test_a_long_file_is_read_in_parts(monkeypatch):
    monkeypatch.setattr("catlab.io.sheet_layout._ROWS_AT_A_TIME", 50)
    long = exam().rename_axis(index="person", columns="item").melt(ignore_index=False).to_csv()
    np.testing.assert_array_equal(read(long + "\n" * 99).scores, exam())
    with pytest.raises(ValueError, match="row 362 has no person"):
        read(long + ",q0,1")
