"""A blueprint's file gives the rules that it states, or is refused at the row."""

import io

import pandas as pd
import pytest
from helpers import real_file

import catlab as cl

EXAMPLE = cl.example("reading_blueprint.csv")
HEADER = "CONSTRAINT_ID,TYPE,WHAT,CONDITION,LB,UB,ONOFF\n"
SETS = "L,Number,Item,,20,20,\nN,Number,Stimulus,,4,4,\nP,Count,Item,Per Passage,4,6,on\n"
STIMULI = "STID,GENRE,WORDS\nS1,poem,100\nS2,news,300\nS3,poem,\n"


def file(text):
    return io.BytesIO(text.encode())


def read(text, **options):
    return cl.read_blueprint(file(text), **options)


def rows(*given):
    return cl.ShadowTest(list(given), sets=cl.ItemSets("STID")).blueprint


def given_tests(pool, shadow, length, theta):
    """Each simulated test, as the ids of its items in order."""
    design = cl.Design(content=shadow, stop=cl.Stop(max_items=length))
    steps = cl.simulate(pool, design, theta, seed=1).steps
    assert len(steps) == length * len(theta)
    return [test["item"].tolist() for _, test in steps.groupby("examinee")]


def assert_sets(column, count):
    assert column.nunique() == (column != column.shift()).sum() == count
    assert column.value_counts().between(4, 6).all()


def test_every_test_from_the_example_meets_its_blueprint():
    bank = pd.read_csv(cl.example("reading_bank.csv"), skiprows=2, index_col="item")
    pool = cl.read_pool(cl.example("reading_bank.csv"))
    for ids in given_tests(pool, cl.read_blueprint(EXAMPLE), 20, [-1, 1]):
        test = bank.loc[ids]
        passages = test.drop_duplicates("passage")
        assert_sets(test["passage"], 4)
        assert passages["content"].value_counts().tolist() == [2, 2]
        assert test["skill"].value_counts().between(5, 8).sum() == 3
        assert test["seconds"].sum() <= 1140
        assert passages["words"].sum() <= 1800
        assert not {"R056", "R080"} <= set(ids)


@pytest.mark.parametrize(
    ("name", "theta"),
    [("Seconds to answer", 0), ("Words to read", -1), ("One reveals the other", 0)],
)
def test_the_example_s_sums_and_enemies_bind(name, theta):
    pool, table = cl.read_pool(cl.example("reading_bank.csv")), pd.read_csv(EXAMPLE, index_col=0)
    merit = pool.information([theta])[0]
    shadows = map(cl.read_blueprint, (table, table.drop(name)))
    with_it, without = (merit[shadow.best_test(pool, merit, 20)].sum() for shadow in shadows)
    assert without > with_it + 0.01


def test_a_design_of_another_length_is_refused():
    pool, shadow = cl.read_pool(cl.example("reading_bank.csv")), cl.read_blueprint(EXAMPLE)
    with pytest.raises(ValueError, match="Test length"):
        given_tests(pool, shadow, 19, [0])


def test_the_same_blueprint_however_it_was_saved(tmp_path):
    shadow, table = cl.read_blueprint(EXAMPLE), pd.read_csv(EXAMPLE)
    table.to_excel(tmp_path / "plan.xlsx", sheet_name="Plan", startrow=2)
    assert cl.read_blueprint(tmp_path / "plan.xlsx", sheet="Plan") == shadow
    table = table.rename(columns={"least": "Min.", "most": "MAXIMUM"}).assign(Notes="see, a; b")
    assert read("Our plan\n\n" + table.to_csv(sep=";", decimal=",", index=False)) == shadow
    assert read(table.to_csv(na_rep="NA")) == shadow
    assert cl.read_blueprint(table.replace({"of": {"passage": "sets"}}), sets="passage") == shadow


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("algebra", "algebra"),
        ("1; 2.5;007", [1, 2.5, "007"]),
        ("1, 2", [1, 2]),
        ("a | b\nc", ["a", "b", "c"]),
        ("Space, shape; Data", ["Space, shape", "Data"]),
        ("“Space, shape”", "Space, shape"),
        ('"a;b", c', ["a;b", "c"]),
        ("NA", "NA"),
    ],
)
def test_the_values_in_a_cell(cell, value):
    table = pd.DataFrame({"attribute": ["x"], "value": cell, "max": 3})
    assert cl.read_blueprint(table).blueprint == rows({"attribute": "x", "value": value, "most": 3})


@pytest.mark.parametrize(
    ("cell", "limit"),
    [("1\xa0200", 1200), ("1,200.5", 1200.5), ("1.200,5", 1200.5), ("1.200.000", 12e5),
     ("1.234", 1.234), ("0,125", 0.125), ("1,2000", 1.2)],
)  # fmt: skip
def test_a_limit_with_thousands_marks(cell, limit):
    assert read(f'sum,max\nwords,"{cell}"').blueprint[0]["most"] == limit


def test_the_other_columns_of_a_spreadsheet():
    shadow = read(
        "condition;take;order;each;sum;of;min;max;onoff\n"
        "x > 1;All or none\nx = 0;none\n;;level\n;;;;b;;-0,5;inf\n"
        "x = 2;;;unit;;;0;1\n;;;;;unit;2\nnonsense;;;;;;;;off\n"
    )
    assert shadow.sets == cl.ItemSets("unit")
    assert shadow.blueprint == rows(
        {"condition": "x > 1", "take": "all or none"},
        {"condition": "x = 0", "most": 0},
        {"order": "level"},
        {"sum": "b", "least": -0.5},
        {"condition": "x = 2", "each": "unit", "least": 0, "most": 1},
        {"of": "sets", "least": 2},
    )


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("Number,Item,DOK,1,3", {"each": "DOK", "least": 1, "most": 3}),
        ("Number,Item,Per Test,1,NA", {"least": 1}),
        ("Number,Passage,X == 1,1,2", {"condition": "X == 1", "of": "sets", "least": 1, "most": 2}),
        ("Sum,Item,TIME,0.5,9", {"sum": "TIME", "least": 0.5, "most": 9}),
        ('Sum,Item,"T[X %in% c(1, 2)]",,9', {"sum": "T", "condition": "X %in% c(1, 2)", "most": 9}),
        ('Sum,Item,"T, X == 1",,9', {"sum": "T", "condition": "X == 1", "most": 9}),
        ("Average,Item,P,0.55,0.7", {"sum": "P", "least": 11, "most": 14}),
        ("Mean,Testlet,W,,300", {"sum": "W", "of": "sets", "most": 1200}),
        ("Enemy,Stimulus,X == 1,,", {"condition": "X == 1", "of": "sets", "most": 1}),
        ("Include,Item,X == 1,NA,NA", {"condition": "X == 1", "take": "all"}),
        ("Not Include,Item,X == 1,,", {"condition": "X == 1", "most": 0}),
        ("AllorNone,Item,X == 1,,", {"condition": "X == 1", "take": "all or none"}),
        ("Order,Item,LEVEL,,", {"order": "LEVEL"}),
        ("Order,Passage,LEVEL,,", {"order": "LEVEL", "of": "sets"}),
    ],
)
def test_each_type_of_testdesign(line, row, tmp_path):
    shadow = read(f"{HEADER}{SETS}C,{line},\nD,Unknown,Item,?,,,OFF\n")
    assert shadow.blueprint == rows({"name": "L", "least": 20, "most": 20}, {"name": "C"} | row)
    assert shadow.sets == cl.ItemSets("STID", count=4, items=(4, 6))
    design = cl.Design(content=shadow, stop=cl.Stop(max_items=20))
    cl.save_design(design, tmp_path / "design.toml")
    assert cl.load_design(tmp_path / "design.toml") == design


def test_conditions_on_stimuli_are_looked_up_in_their_own_file():
    text = HEADER + SETS + "A,Exclude,Stimulus,!WORDS > 200,,,\nB,Number,Stimulus,GENRE,1,2,\n"
    shadow = read(text, stimuli=file(STIMULI), sets="unit")
    assert shadow.sets.attribute == "unit"
    assert [(x["name"], x["attribute"], x["value"], x["most"]) for x in shadow.blueprint[1:]] == [
        ("A", "unit", ["S1"], 0),
        ("B, GENRE = poem", "unit", ["S1", "S3"], 2),
        ("B, GENRE = news", "unit", ["S2"], 2),
    ]
    with pytest.warns(UserWarning, match="takes WORDS from the pool"):
        read(HEADER + SETS + "A,Sum,Stimulus,WORDS,0,500,", stimuli=file(STIMULI))
    for condition, cause in [("WORDS > 900", "No set"), ("GENRE > 1", "'poem'"), ("X > 1", "'X'")]:
        with pytest.raises(ValueError, match=rf"row 5 \(A\).*{cause}"):
            read(f"{HEADER}{SETS}A,Include,Stimulus,{condition},,,", stimuli=file(STIMULI))


def test_the_items_of_a_set_can_come_from_the_stimuli():
    text = HEADER + "N,Number,Stimulus,,1,2,"
    shadow = read(text, stimuli=file("STID,LB,UB\n1,3,5\n2,3,5"))
    assert shadow.sets == cl.ItemSets("STID", count=(1, 2), items=(3, 5))
    with pytest.raises(ValueError, match="differs between stimuli"):
        read(text, stimuli=file("STID,LB,UB\n1,3,5\n2,3,4"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,a,b\n1,1,0", "not a blueprint"),
        ("attribute,value,minimun\nx,1,2", "no column 'minimun'"),
        ("min,least\n1,2", "mean the same"),
        ("name,min,max\nall,1,2\nAlgebra,,", r"row 3 \(Algebra\).*no limit"),
        ("min,max\n3,2", "row 2: .*above most"),
        ("min,max\n1.5,2", "row 2: .*whole number"),
        ("min,max\n20%,", "row 2: .*'20%' is not a number"),
        ("min,max\n#REF!,2", "spreadsheet error"),
        ('sum,max\nwords,"1,200"', "thousands"),
        ("sum;max\nwords;1.200", "thousands"),
        ("sum\tmin\nwords\t1.200", "thousands"),
        ("attribute;value;max\nx;1,5;2", "one number or two"),
        ("attribute,value,max\nx,,2", "row 2: .*value"),
        ("condition,max\nx == y,2", "row 2: .*character 6"),
        ("condition,take\nx == 1,some", "take is 'some'"),
        ("enemies,max\na;b,2", "row of their own"),
        ("name,enemies\nE,a", "row 2 .*one item"),
        ("of,max\nsets,2", "which attribute"),
        ("of,max\nunit,2\nitms,3", "row 3: of is 'itms'"),
        ("of,each,condition,min\nunit,,,1\n,unit,x > 1,1", "row 3: Within each set"),
        (HEADER + "C1,Median,Item,X,1,2,", r"row 2 \(C1\): TYPE is 'Median'"),
        (HEADER + "C1,Number,Form,,1,2,", "WHAT is 'Form'"),
        (HEADER + "C1,Number,Item,,1,2,no", "ONOFF is 'no'"),
        (HEADER + "C1,Number,Item,,1,2,OFF", "Every row"),
        (HEADER + "C1,Enemy,Item,X == 1,0,2,", "empty LB and UB"),
        (HEADER + "C1,Exclude,Item,,,,", "needs a CONDITION"),
        (HEADER + "C1,Mean,Item,X,1,2,", "needs a Number row"),
        (HEADER + SETS + "C1,Mean,Item,X[Y > 1],1,2,", "Write the row as a Sum"),
        (HEADER + "C1,Number,Stimulus,,2,2,", "Per Stimulus"),
    ],
    ids=lambda text: text.removeprefix(HEADER)[:24],
)
def test_what_cannot_be_read_is_refused_at_its_row(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("True", "False"), ("1", "0")])
def test_true_is_found_however_the_bank_spells_it(yes, no):
    pool = cl.read_pool(file(f"item,b,NEW\nx,0,{yes}\ny,2,{no}\nz,0,{yes}"), D=1)
    assert given_tests(pool, read(HEADER + "C,Exclude,Item,NEW == TRUE,,,"), 1, [0]) == [["y"]]


def test_an_option_that_would_do_nothing_is_refused():
    with pytest.raises(ValueError, match="Leave stimuli out"):
        read("min,max\n1,2", stimuli=file(STIMULI))


def real_tests(name, theta, **options):
    """The blueprint, its table, and each simulated test's rows of the items' attributes."""
    items, attributes, constraints = (
        real_file(f"testdesign_{part}_{name}.csv")
        for part in ("itempool", "itemattrib", "constraints")
    )
    shadow, bank = cl.read_blueprint(constraints, **options), pd.read_csv(attributes)
    tests = given_tests(cl.read_pool(items, attributes=attributes), shadow, 30, theta)
    table = pd.read_csv(constraints, index_col=0)
    return shadow, table, [bank.set_index("ID", drop=False).loc[ids] for ids in tests]


def matching(test, condition):
    """The number of items, by pandas's own reading of the condition."""
    return len(test.query(condition.replace("%in% c(", "in (").replace("&", "and")))


def test_every_test_meets_testdesign_s_science_file():
    shadow, table, tests = real_tests("science_1000", [-1.5, 1])
    assert [row["name"] for row in shadow.blueprint] == table.index.tolist()
    for test in tests:
        found = table["CONDITION"].drop(["C1", "C32"]).map(lambda x, t=test: matching(t, x))
        counts = table.loc["C2":"C31"]
        assert found[counts.index].between(counts["LB"], counts["UB"]).all()
        assert test["LEVEL"].is_monotonic_increasing
        assert found["C33"] <= 1
        assert (found["C34"], found["C35"]) == (2, 0)
        assert found["C36"] in (0, 2)


def test_every_test_meets_testdesign_s_reading_file():
    stimuli = real_file("testdesign_stimattrib_reading_303.csv")
    shadow, table, tests = real_tests("reading_303", [-1, 1], stimuli=stimuli)
    assert shadow.sets == cl.ItemSets("STID", count=6, items=(4, 6))
    assert [row["name"] for row in shadow.blueprint] == [f"C{n}" for n in (1, *range(4, 18))]
    for test in tests:
        assert_sets(test["STID"], 6)
        assert test["SUBCONTENT"].value_counts().between(1, 3).sum() == 14
        for row in table.loc["C4":"C17"].drop("C6").itertuples():
            assert row.LB <= matching(test, row.CONDITION) <= row.UB, row.Index
