"""Pools that know how well their parameters are known."""

import pickle

import numpy as np
import pandas as pd
import pytest

import catlab as cl

NAN = np.nan


@pytest.fixture
def pool():
    return cl.ItemPool(
        b=[-1, 0, NAN],
        a=[1, 1.5, 2],
        thresholds=[(), (), (0, 1)],
        models="GRM",
        ids=["x", "y", "z"],
        attributes={"depth": [1, 2, 3]},
        standard_errors={"se_b2": 0.4, "se_b": [0.2, None, NAN], "se_c": NAN, "se_a": 0.1},
        D=1.7,
    )


def test_the_table_is_a_copy_by_id_with_only_the_known_columns(pool):
    expected = pd.DataFrame(
        {"se_a": 0.1, "se_b": [0.2, NAN, NAN], "se_b2": [NAN, NAN, 0.4]},
        index=pd.Index(["x", "y", "z"], name="item"),
    )
    for copy in (pool.standard_errors, pool.to_frame()):
        copy.loc[:, "se_a"] = 9.0
    pd.testing.assert_frame_equal(pool.standard_errors, expected)
    assert list(pool.to_frame())[-4:] == [*expected, "depth"]


@pytest.mark.parametrize("errors", [None, {}, {"se_b": NAN}, pd.DataFrame({"se_a": [pd.NA] * 2})])
def test_nothing_known_is_none(errors):
    pool = cl.ItemPool(b=[0, 1], standard_errors=errors, D=1)
    assert pool.standard_errors is None
    assert pool == cl.ItemPool(b=[0, 1], D=1)


@pytest.mark.parametrize(
    ("errors", "message"),
    [
        ({"se_b": [0.1, -0.2]}, "Item 'y' has se_b = -0.2"),
        ({"se_a": np.inf}, "se_a = inf"),
        ({"se_g": 0.1}, "column 'se_g'. Keep only"),
        ({"se_b0": 0.1}, "column 'se_b0'"),
        ({"se_b1": 0.1}, "no threshold 1"),
        ({"se_b": [0.1]}, "1 values for 2 items"),
        ({"se_b": ["small", 1]}, "must hold numbers"),
        ({"se_b": [[1], [1]]}, "flat list"),
        ([0.1, 0.2], "a dict or a DataFrame"),
        (pd.DataFrame([[1, 2]] * 2, columns=["se_b"] * 2), "twice"),
        (pd.DataFrame({"se_b": [1, 2]}, index=["x", "w"]), "no row for the item 'y'"),
    ],
)
def test_bad_standard_errors_are_named(errors, message):
    with pytest.raises(ValueError, match=message):
        cl.ItemPool(b=[0, 1], ids=["x", "y"], standard_errors=errors, D=1)


def test_rows_are_matched_by_id_or_as_b_is(pool):
    assert pool.replace(standard_errors=pool.standard_errors[::-1]) == pool
    table = pd.DataFrame({"id": [2, 0, 1], "b": [0.0, 1, 2], "se_b": [0.1, 0.2, 0.3]})
    for b, errors in ((table["b"], table[["se_b"]][::-1]), ([0, 1, 2], table[["se_b"]])):
        made = cl.ItemPool(b, ids=table["id"], standard_errors=errors, D=1)
        assert made.standard_errors["se_b"].to_dict() == {2: 0.1, 0: 0.2, 1: 0.3}


def test_items_keep_theirs_in_other_pools(pool):
    assert pool.subset(["y", "x"]).standard_errors["se_b"].tolist()[1] == 0.2
    assert list(pool.subset(["y"]).standard_errors) == ["se_a"]
    plan = pd.DataFrame({"content": ["All items"], "b": [1.5], "a": [2], "count": [2]})
    grown = cl.add_items(pool, plan)
    assert grown.subset(pool.ids) == pool
    assert grown.standard_errors[3:].isna().all(axis=None)
    joined = cl.ItemPool(b=[0], ids=["w"], D=1.7).extend(pool)
    np.testing.assert_array_equal(joined.standard_errors["se_a"], [NAN, 0.1, 0.1, 0.1])


@pytest.mark.parametrize(
    "change",
    [
        {"a": 1},
        {"b": [1, 0, NAN]},
        {"c": [0.1, 0, 0]},
        {"d": [0.9, 1, 1]},
        {"D": 1},
        {"thresholds": [(), (), (-1, 2)]},
        {"models": "GPCM"},
    ],
)
def test_other_parameters_have_no_standard_errors_unless_given(pool, change):
    assert pool.replace(**change).standard_errors is None
    again = pool.replace(**change, standard_errors=pool.standard_errors)
    assert again.standard_errors.equals(pool.standard_errors)


def test_other_labels_leave_them(pool):
    renamed = pool.replace(ids=["z", "y", "x"], content="algebra", a=pool.a)
    np.testing.assert_array_equal(renamed.standard_errors, pool.standard_errors)


def test_equality_and_pickles_include_them(pool):
    assert pickle.loads(pickle.dumps(pool)) == pool
    assert pool != pool.replace(standard_errors=None)
    assert pool != pool.replace(standard_errors=pool.standard_errors * 2)


def test_their_names_are_attributes_only_in_a_pool_without_them():
    plain = cl.ItemPool(b=[0, 1], attributes={"se_b": 0.1}, D=1)
    assert plain.subset([1]).standard_errors is None
    assert plain != cl.ItemPool(b=[0, 1], standard_errors={"se_b": 0.1}, D=1)
    with pytest.raises(ValueError, match="'se_b' is one of a pool's own"):
        plain.replace(standard_errors={"se_a": 0.1})
