"""Conditions select what R would select, and whatever else is refused at its place."""

import random

import numpy as np
import pandas as pd
import pytest

from catlab.design.conditions import MAX_CHARACTERS, parse

FRAME = pd.DataFrame(
    {
        "DOK": [1, 2, 3, None, 2],
        "TYPE": ["MC", "CR", None, "MC", 'a "b" & c'],
        "pt.bis": [-0.2, 0.001, 0.3, 0.15, None],
        "is new": [True, False, True, False, False],
    }
)


class Items:
    def having(self, name, values):
        return FRAME[name].isin(values).to_numpy()

    def numbers(self, name):
        return FRAME[name].to_numpy(float)

    def blank(self, name):
        return FRAME[name].isna().to_numpy()


def selected(text):
    return np.flatnonzero(parse(text).holds(Items())).tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("DOK == 2", [1, 4]),
        ("DOK=2.0", [1, 4]),
        ("DOK == 2L", [1, 4]),
        ("DOK != 2", [0, 2]),
        ("DOK <> 2", [0, 2]),
        ("!DOK == 2", [0, 2]),
        ("!(DOK >= 2)", [0]),
        ("2 < DOK", [2]),
        ("DOK ≥ 3", [2]),
        ("DOK %in% c(1, 3)", [0, 2]),
        ("DOK IN (1, 3)", [0, 2]),
        ("DOK %in% 3:2", [1, 2, 4]),
        ("DOK %in% c(-1:1, 3)", [0, 2]),
        ("!DOK %in% 1:2", [2, 3]),  # in R, NA %in% anything is FALSE
        ("DOK not in (1, 2)", [2, 3]),
        ("is.na(DOK) || TYPE == 'CR'", [1, 3]),
        ("!is.na(TYPE) && DOK > 1", [1, 4]),
        ("TYPE == “MC” and not DOK = 2", [0]),
        ("TYPE == ‘CR’ or DOK == 1 & TYPE == 'MC'", [0, 1]),
        ("(TYPE == 'CR' | DOK == 1) & TYPE == 'MC'", [0]),
        ("DOK == 9 | TYPE == 'MC'", [0, 3]),  # NA | TRUE is TRUE
        ("!(DOK == 2 & TYPE == 'CR')", [0, 2, 3, 4]),  # NA & FALSE is FALSE
        (r'TYPE == "a \"b\" & c"', [4]),
        ("pt.bis < .15", [0, 1]),
        ("pt.bis <= 1e-3\n& pt.bis > -2E-1", [1]),
        ("`is new` == TRUE", [0, 2]),
    ],
)
def test_a_condition_selects_what_r_would(text, rows):
    assert selected(text) == rows


def test_random_conditions_agree_with_three_valued_logic_in_pandas():
    chance, table = random.Random(1), FRAME.convert_dtypes()

    def draw(depth):
        """A text with no needless brackets, its truth, and how tightly it binds."""
        if depth == 0:
            name, value = chance.choice(["DOK", "pt.bis"]), chance.choice([0.15, 1, 2])
            sign, method = chance.choice([("==", "eq"), ("!=", "ne"), ("<", "lt"), (">=", "ge")])
            return f"{name} {sign} {value}", getattr(table[name], method)(value), 3
        binding = chance.randrange(3)
        parts = [draw(chance.randrange(depth)) for _ in range(2)]
        left, right = (text if own >= binding else f"({text})" for text, _, own in parts)
        x, y = (truth for _, truth, _ in parts)
        forms = [(f"{left} | {right}", x | y), (f"{left} & {right}", x & y), (f"!{left}", ~x)]
        return *forms[binding], binding

    for _ in range(100):
        text, truth, _ = draw(4)
        assert selected(text) == np.flatnonzero(truth.fillna(False)).tolist(), text


def test_names_and_listed_values():
    condition = parse('ID %in% c("a", "b") | ID == "a" & !is.na(x.y) & ID != "c" & DOK > 1')
    assert condition.names == {"ID", "x.y", "DOK"}
    assert (condition.listed("ID"), condition.listed("DOK")) == (["a", "b"], [])
    assert parse("ID == 12345678901234567891").listed("ID") == [12345678901234567891]


@pytest.mark.parametrize(
    ("before", "after", "remedy"),
    [
        ("", "", "name of an attribute"),
        ("DOK", "", "Expected =="),
        ("item ", "type == 1", "backticks"),
        ("TYPE == ", "MC", "quotes"),
        ("TYPE == ", '"MC', "quotes"),
        ("OBJECTIVE == ", "1A", "quotes"),
        ("TYPE < ", '"MC"', "needs a number"),
        ("DOK == ", "NA", "is.na"),
        ("TYPE == ", '""', "is.na"),
        ("DOK == ", "c(1, 2)", "%in%"),
        ("DOK == 1", ":2", "%in%"),
        ("p < 0", ",15", "point"),
        ("1 < DOK ", "< 3", "with &"),
        ("DOK ", "+ 1 > 2", "Expected =="),
        ("DOK > ", "1e999", "a number"),
        ("(DOK > 1", "", "closing"),
        ("DOK > 1", ")", "the end"),
        ("DOK %in% ", "0.5:2", "whole numbers"),
        ("DOK %in% ", "1:1e12", "ranges have over"),
        ("", "abs(b) < 1", "only functions"),
        ("(" * 31, "(" * 5000, "nested"),
        ("!" * 31, "!" * 5000, "nested"),
    ],
    ids=lambda text: text[:12],
)
def test_a_refusal_points_at_the_place(before, after, remedy):
    with pytest.raises(ValueError, match=f"character {len(before) + 1}\\. .*{remedy}") as caught:
        parse(before + after)
    _, line, pointer = str(caught.value).split("\n")
    assert line[pointer.index("^") :][:20] == after[:20]


def test_a_long_condition_is_read_up_to_the_limit():
    assert selected(" | ".join(["DOK == 3"] * 1500)) == [2]
    with pytest.raises(ValueError, match="the limit is"):
        parse(" " * (MAX_CHARACTERS + 1))
