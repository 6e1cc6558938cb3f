"""Every exercise of the course: the forms that students give, and solutions that stand alone."""

import hashlib
import re
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import catlab as cl
from catlab._support.resources import lessons
from catlab.exercises import check, points, your_numbers
from catlab.exercises.checking import find_key
from catlab.reports.notebooks import read_notebook

NAMES = [
    f"{lesson}.{number}"
    for lesson in range(len(lessons()))
    for number in import_module(f"catlab.exercises.keys.lesson_{lesson}").KEYS
]
FUNCTIONS = [name for name in NAMES if find_key(name).cases]
DRAWN = [name for name in NAMES if find_key(name).draw]
CHOICES = [x for x in NAMES if x not in FUNCTIONS + DRAWN and isinstance(find_key(x).solve(), str)]
NUMBERS = [name for name in NAMES if name not in FUNCTIONS + CHOICES]
SHARES = {
    "2.2",
    "8.2",
    "9.1",
    "9.2",
    "12.2",
    "13.1",
    "13.2",
    "17.1",
    "18.3",
    "23.1",
    "24.1",
    "26.3",
    "27.2",
    "28.1",
}

LETTER_FORMS = ["{}", " {} ", "({})", "{})", "{}.", "**{}.**", "'{}'", "option {}", "Answer: {}"]
NUMBER_FORMS = [
    lambda x: round(x, 3),
    np.float32,
    Fraction,
    lambda x: Decimal(f"{x:.3f}"),
    lambda x: [x],
    lambda x: {x},
    lambda x: {"answer": x},
    lambda x: np.array([[x]]),
    lambda x: pd.Series([x], index=["mine"]),
    lambda x: f"{x:.3f}",
    lambda x: f"{x:.3f}".replace(".", ",").replace("-", "−"),
    lambda x: f"{x:,.3f}",
    lambda x: f"{x:.6e}",
    lambda x: f"about {x:.3f} items.",
    lambda x: f"{x:.1%}",
]
PERCENT_FORMS = [lambda x: round(100 * x, 1), lambda x: f"{100 * x:.1f} percent"]
RESULT_FORMS = [
    lambda x: np.round(x, 2),
    lambda x: np.round(x, 3).tolist(),
    lambda x: x[..., None],
    lambda x: pd.DataFrame(np.atleast_1d(x)),
    lambda x: iter(np.atleast_1d(x)),
    lambda x: dict(enumerate(np.atleast_1d(x))),
    lambda x: np.vectorize("{:.2f}".format)(x).tolist(),
]
PERCENT_RESULT_FORMS = [lambda x: 100 * x, lambda x: np.round(100 * x), lambda x: f"{x:.0%}"]


def returning(form, calculation):
    return lambda *case: form(np.asarray(calculation(*case), dtype=float))


def draws(name):
    return [your_numbers(name, seed) for seed in range(15)] if name in DRAWN else [{}]


@pytest.mark.parametrize("name", CHOICES)
def test_forms_of_a_letter(name):
    key = find_key(name)
    right = key.solve()
    for message, option in {key.why: key.solve, **key.mistakes}.items():
        letter = option()
        for answer in [letter.upper(), [letter], *(x.format(letter) for x in LETTER_FORMS)]:
            verdict = check(name, answer)
            assert (verdict.right, verdict.message) == (letter == right, message), answer
    for answer in [f"{right} or z", f"not {right}", "abcd", [right, "z"], 2, np.ones(3), ""]:
        verdict = check(name, answer)
        assert (verdict.right, "only the letter" in verdict.message) == (False, True), answer


@pytest.mark.parametrize("name", NUMBERS)
def test_forms_of_a_number(name):
    key = find_key(name)
    for given in draws(name):
        right = float(key.solve(**given))
        for form in NUMBER_FORMS + PERCENT_FORMS * (name in SHARES):
            assert check(name, form(right), **given), form(right)
            for hint, mistake in key.mistakes.items():
                answer = form(float(mistake(**given)))
                assert check(name, answer, **given).message == hint, answer


@pytest.mark.parametrize("name", NUMBERS)
def test_a_number_in_a_form_that_cannot_count_is_told_why(name):
    key = find_key(name)
    for given in draws(name):
        right = float(key.solve(**given))
        rounded = check(name, round(right, 2), **given)
        assert rounded or re.search("rounded.* decimals", rounded.message), right
        if name in SHARES:
            rounded = check(name, round(100 * right), **given)
            assert rounded or "rounded" in rounded.message, right
        whole, part = f"{right:.3f}".split(".")
        faults = {
            "comma": (int(whole), int(part)),
            "2 numbers": [right, right],
            "Call it": key.solve,
            "quotation marks": f"{right} / 1",
            "type ItemPool": cl.ItemPool(b=[0], D=1),
            "NaN": np.nan,
        }
        for words, answer in faults.items():
            verdict = check(name, answer, **given)
            assert (verdict.right, words in verdict.message) == (False, True), verdict


@pytest.mark.parametrize("name", FUNCTIONS)
def test_forms_of_what_a_function_returns(name):
    key = find_key(name)
    for form in RESULT_FORMS + PERCENT_RESULT_FORMS * (name in SHARES):
        assert check(name, returning(form, key.solve))
        for hint, mistake in key.mistakes.items():
            verdict = check(name, returning(form, mistake))
            assert (verdict.right, verdict.message) == (False, hint)
    coarse = check(name, returning(lambda x: np.round(x, 1), key.solve))
    assert coarse or "rounded" in coarse.message
    if name not in {*SHARES, "7.2"}:  # in 7.2, a hundred times the answer is a known mistake
        assert "percentage" in check(name, returning(lambda x: 100 * x, key.solve)).message


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("7.2", lambda y, cost: cost * y.index.to_series().diff() / y.diff() / 100, "✓"),
        ("7.2", lambda y, cost: cost * y.index.diff() / y.diff() / 100, "✓"),
        ("7.2", lambda y, cost: cost * y.index.diff(-1) / y.diff(-1) / 100, "✓"),
        ("7.2", lambda y, cost: cost * np.diff(y.index) / y.diff().dropna() / 100, "✓"),
        ("7.2", lambda y, cost: cost * y.index.diff() / y.diff(), "whole unit"),
        ("7.2", lambda y, cost: cost * np.diff(y.index) / y.diff() / 100, "starts with NaN"),
        ("7.2", lambda y, cost: (cost * y.index.diff() / y.diff() / 100).fillna(0), "first number"),
        ("9.2", lambda steps, size, limit: 0.2, "✗"),
        ("11.2", lambda counts: [0, *np.maximum.accumulate(counts).sum(axis=1)], "first number"),
        ("17.2", lambda choice: -abs(choice.probability(choice.estimate) - 0.7).T, "swapped"),
        ("17.2", cl.Rule(lambda choice: choice.b), "decorating"),
        ("18.2", lambda a, b: {"a": 1.7 * a, "b": b}, "✓"),
        ("18.2", lambda a, b: (np.array([1.7 * a]), b), "✓"),
        ("18.2", lambda a, b: {1.7 * a, b}, "type set"),
        ("18.2", lambda a, b: (b, 1.7 * a), "reversed"),
        ("18.2", lambda a, b: 1.7 * a, "one number, where 2 are wanted"),
    ],
)
def test_functions_as_students_write_them(name, answer, words):
    assert words in repr(check(name, answer))


DIGESTS = {
    ("0.2", *(f"{lesson}.1" for lesson in range(1, 20))): "78e434f94d60a5d2",
    ("20.1", "21.1", "22.1", "23.1"): "33228c04f2ccc045",
    ("24.1",): "a93261444f8df273",
    ("25.1",): "7e068b56f915122d",
    ("26.1",): "c2611fd43bacf363",
    ("27.1",): "c7c4bd0a8d517f21",
    ("28.1",): "4b11121fa4d02418",
    ("29.1",): "8d3ea19d8c0d89d9",
}


@pytest.mark.parametrize("names", DIGESTS, ids=lambda names: f"{names[0]}-{names[-1]}")
def test_the_numbers_of_a_seed_never_change(names):
    """Teachers hold keys to the copies that they have handed out. New exercises get a new row."""
    assert sorted(DRAWN) == sorted(name for row in DIGESTS for name in row)
    text = "".join(str(your_numbers(x, seed)) for x in names for seed in [*range(25), 79124019])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == DIGESTS[names]


@pytest.mark.parametrize("name", DRAWN)
def test_only_numbers_that_could_be_drawn_earn_the_point(name, monkeypatch):
    monkeypatch.setattr(points, "_EARNED", set())
    key, given = find_key(name), your_numbers(name, 3)
    first = next(iter(given))
    edited = given | {first: np.multiply(given[first], 1.001).tolist()}
    if name == "11.1":  # its givens are counts
        edited = given | {"m": 1}
    assert repr(check(name, key.solve(**edited), **edited)).startswith("Practice only.")
    assert check(key, key.solve(**given), **given)
    assert not points.earned(name)
    assert repr(check(name, key.solve(**given), **given)).startswith("✓ Right.")
    assert not check(name, "no idea", **given)
    assert points.earned(name)


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_exercises_use_nothing_of_their_lesson_but_the_seed(path):
    """So no value of any other parameter can break one: to use it would be a NameError here."""
    cells = read_notebook(path).cells
    pairs = [(x, y) for x, y in pairwise(cells) if "nbgrader" in y.metadata]
    assert len(pairs) >= 3
    for stub, solution in pairs:
        for seed in [0, 1, 2, 79124019] if "seed" in stub.source else [1]:
            names = {"np": np, "pd": pd, "cl": cl, "check": check, "your_numbers": your_numbers}
            names["seed"] = seed
            exec(stub.source, names)
            del names["seed"]
            exec(solution.source, names)  # it ends in an assert
