"""Items that a calibration cannot use, or can use only with care, and what to do about each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.text import listed
from catlab.calibration.em import Solution
from catlab.calibration.priors import needs_prior, runs_away
from catlab.io.answer_sheets import AnswerSheets

FEW_ANSWERS, _FEW_AT_A_SCORE = 50, 5
#: Slopes on the scale of z: under the first, b means nothing; under the second, an item is weak.
_NO_SLOPE, _LOW_SLOPE = 0.05, 0.3
# In standard errors. A sound item rises with ability, so a modest fall is strong evidence. An
# option needs more, unless its item falls, because every wrong option of every item is tried.
_LIKELY, CLEAR = 1.65, 3.0
_FEWEST_TO_JUDGE = 20
#: Whether the item is left out, and the advice.
_OF_SLOPES = {
    "negative slope": (
        True,
        "People of higher ability score lower on it. Check its key or its scoring, and calibrate "
        "again. If it is a questionnaire item that is worded in reverse, name it in the option "
        "reverse.",
    ),
    "no slope": (
        True,
        "Its scores are unrelated to ability. Check its key; rewrite it or drop it.",
    ),
    "runaway slope": (
        True,
        "Its discrimination is too high to believe. Check whether it repeats another item, or is "
        "computed from other items; if so, keep one of them.",
    ),
    "slope in doubt": (
        False,
        "In these answers its scores do not rise with ability. Its discrimination is above 0 only "
        "because the model or the prior says so. Check its key, and collect more answers.",
    ),
    "low slope": (
        False,
        "It hardly separates low from high ability, and its difficulty is uncertain. Review it.",
    ),
    "held by the prior": (
        False,
        "Its estimates grew without limit, and a prior holds them. Check whether it repeats "
        "another item, or is far too hard for these people.",
    ),
}


class Problem(NamedTuple):
    column: int
    problem: str
    left_out: bool
    advice: str


def unusable(counts: Ints) -> Bools:
    """The items on which everyone has the same score."""
    return np.count_nonzero(counts, axis=1) < 2


def in_counts(counts: Ints, new: Bools) -> Iterator[Problem]:
    """What the number of people at each score shows, before any model is fitted."""
    for column in np.flatnonzero(new).tolist():
        own, total = np.trim_zeros(counts[column], "b"), counts[column].sum()
        if not total:
            yield Problem(column, "no answers", True, "Nobody answered it. Give it to some people.")
        elif own[-1] == total:
            yield Problem(column, "one score only", True, _one_score(len(own) - 1, total))
        elif empty := np.flatnonzero(own == 0).astype(str).tolist():
            advice = (
                f"Nobody scored {listed(empty, 'or')}, so the thresholds beside that score are "
                "guesses. Check the scoring. Then collect more answers, or merge the score with "
                "its neighbour and number the scores again from 0."
            )
            yield Problem(column, "empty score", False, advice)
        elif total < FEW_ANSWERS:
            advice = f"It has {total} answers, so its estimates are rough. Give it to more people."
            yield Problem(column, "few answers", False, advice)
        elif own.min() < _FEW_AT_A_SCORE:
            advice = (
                f"Only {own.min()} of {total:,} people scored {own.argmin()}, so its estimates are "
                "rough. Check that these are no typing errors, and collect more answers."
            )
            yield Problem(column, "rare score", False, advice)


def _one_score(score: int, total: int) -> str:
    found = f"Everyone who answered it ({total:,}) scored {score}, so it has no finite difficulty."
    if score:
        return f"{found} Try it on people of lower ability, or drop it."
    return f"{found} Check its key. Then try it on people of higher ability, or drop it."


def rises(solution: Solution) -> Floats:
    """For each column: how clearly its scores rise with ability, in standard errors, or NaN.

    The Rasch model and the prior keep a slope above 0, so this asks the expected counts instead.
    """
    found = np.full(len(solution.priors.held), np.nan)
    for group, counts in zip(solution.estimates.groups, solution.expected.counts, strict=True):
        total = counts.sum(axis=(1, 2))
        judged = (total.round() >= _FEWEST_TO_JUDGE) & ~unusable(counts.sum(axis=2))
        correlations = _correlations(counts[judged], solution.grid.nodes)
        found[group.items[judged]] = correlations * np.sqrt(total[judged])
    return found


def _correlations(counts: Floats, nodes: Floats) -> Floats:
    """Between each item's score and z."""
    shares = counts / counts.sum(axis=(1, 2), keepdims=True)
    scores = np.arange(counts.shape[1]) - (shares.sum(axis=2) @ np.arange(counts.shape[1]))[:, None]
    z = nodes - (shares.sum(axis=1) @ nodes)[:, None]
    variances = (shares.sum(axis=2) * scores**2).sum(axis=1)
    variances *= (shares.sum(axis=1) * z**2).sum(axis=1)
    return np.einsum("jkq,jk,jq->j", shares, scores, z) / np.sqrt(variances)


def wrong_keys(
    sheets: AnswerSheets, ability: Floats, rise: Floats, counts: Ints, new: Bools
) -> Iterator[Problem]:
    """Items on which the ablest people prefer another option to the key."""
    if sheets.choices is None:
        return
    ability = (ability - ability.mean()) / (ability.std() or 1)
    by_item, size = np.ascontiguousarray(sheets.choices.T), len(sheets.options) + 1
    for column, item in enumerate(sheets.items):
        if item not in sheets.key or not new[column]:
            continue
        chosen = by_item[column] + 1
        people = np.bincount(chosen, minlength=size)[1:]
        means = np.bincount(chosen, ability, size)[1:] / np.maximum(people, 1)
        key = sheets.key[item]
        if counts[column, 1:].any():
            right = sheets.options.index(key)
            rival, rivals = means[right], people[right]
        else:
            rival, rivals = 0.0, len(ability)
        lead = (means - rival) / np.sqrt(1 / np.maximum(people, 1) + 1 / rivals)
        # A rare option of a very hard item can draw a few able people without being right.
        lead[people < 0.1 * people.sum()] = 0
        if lead.max() > (_LIKELY if rise[column] < 0 else CLEAR):
            best = lead.argmax()
            than = (
                f"those who chose the key, {key}"
                if rival
                else f"the others, and nobody chose the key, {key}"
            )
            advice = (
                f"The {people[best]:,} people who chose {sheets.options[best]} have a higher mean "
                f"ability than {than}. Read the item. If {sheets.options[best]} is right, correct "
                "the key and calibrate again; if not, find out why it attracts them."
            )
            # A very hard item can rise with ability, and still have such an option.
            yield Problem(column, "wrong key?", not rise[column] > _LIKELY, advice)


def in_slopes(solution: Solution, rise: Floats, counts: Ints) -> Iterator[Problem]:
    groups = solution.estimates.groups
    ran_away = solution.priors.held & ~needs_prior(counts)
    for group in (group for group in groups if group.role != "fixed"):
        free = group.role == "free"
        whole = group.slope * (group.top if group.family == "GPCM" else 1)  # once for each step
        tests = {
            "negative slope": (rise[group.items] < -_LIKELY) | (whole < -_NO_SLOPE),
            "no slope": free & (whole < _NO_SLOPE),
            "runaway slope": free & runs_away(group, groups),
            "slope in doubt": rise[group.items] < 0,
            "low slope": free & (whole < _LOW_SLOPE),
            "held by the prior": ran_away[group.items],
        }
        for name, marks in tests.items():
            yield from (Problem(x, name, *_OF_SLOPES[name]) for x in group.items[marks].tolist())


def in_reversal(reversed_: Bools) -> Iterator[Problem]:
    advice = "It is kept as reverse-keyed. Check that it is worded in reverse."
    return (Problem(x, "reversed", False, advice) for x in np.flatnonzero(reversed_).tolist())
