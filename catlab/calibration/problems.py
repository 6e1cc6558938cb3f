"""Items that a calibration cannot use, or can use only with care, and what to do about each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.text import listed
from catlab.calibration.em import Solution
from catlab.calibration.priors import MANY_ANSWERS, MANY_OTHERS, STEEPEST
from catlab.io.answer_sheets import AnswerSheets

FEW_ANSWERS, _FEW_AT_A_SCORE = 50, 5
#: Slopes on the scale of z: under the first, b means nothing; under the second, an item is weak.
_NO_SLOPE, _LOW_SLOPE = 0.05, 0.3
_CLEAR = 2.5  # standard errors
_CLEAR_AMONG_OPTIONS = 3.0  # more, because every wrong option of every item is tried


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


def falling(solution: Solution) -> Iterator[int]:
    """The columns whose scores fall as ability rises.

    The Rasch model and the prior keep a slope above 0, so the expected counts are asked too.
    """
    nodes = solution.grid.nodes
    for group, counts in zip(solution.estimates.groups, solution.expected.counts, strict=True):
        if group.role != "fixed":
            total = counts.sum(axis=(1, 2))
            clear = _correlations(counts, nodes) * np.sqrt(total) < -_CLEAR
            yield from group.items[clear | (group.slope < -_NO_SLOPE)].tolist()


def _correlations(counts: Floats, nodes: Floats) -> Floats:
    """Between each item's score and z."""
    shares = counts / counts.sum(axis=(1, 2), keepdims=True)
    scores = np.arange(counts.shape[1]) - (shares.sum(axis=2) @ np.arange(counts.shape[1]))[:, None]
    z = nodes - (shares.sum(axis=1) @ nodes)[:, None]
    variances = (shares.sum(axis=2) * scores**2).sum(axis=1) * (shares.sum(axis=1) * z**2).sum(
        axis=1
    )
    return np.einsum("jkq,jk,jq->j", shares, scores, z) / np.sqrt(variances)


def wrong_keys(
    sheets: AnswerSheets, ability: Floats, counts: Ints, new: Bools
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
        if lead.max() > _CLEAR_AMONG_OPTIONS:
            best = lead.argmax()
            than = (
                f"those who chose the key, {key}"
                if rival
                else f"the others, and nobody chose the key, {key}"
            )
            advice = (
                f"The {people[best]:,} people who chose {sheets.options[best]} have a higher mean "
                f"ability than {than}. Read the item. If {sheets.options[best]} is right, correct "
                "the key and calibrate again; if not, rewrite the item."
            )
            yield Problem(column, "wrong key?", True, advice)


def in_slopes(solution: Solution, counts: Ints, reversed_: Bools) -> Iterator[Problem]:
    for column in falling(solution):
        advice = (
            "People of higher ability score lower on it. Check its key or its scoring, and "
            "calibrate again. If it is a questionnaire item that is worded in reverse, give "
            "keep_reversed=True, or the flag --keep-reversed."
        )
        yield Problem(column, "negative slope", True, advice)
    expected = needs_prior(counts)
    for group in (group for group in solution.estimates.groups if group.role == "free"):
        steps = group.top if group.family == "GPCM" else 1  # its slope acts once for each step
        for column, slope in zip(group.items.tolist(), group.slope, strict=True):
            if slope * steps < _NO_SLOPE:
                advice = (
                    "Its scores are unrelated to ability. Check its key; rewrite it or drop it."
                )
                yield Problem(column, "no slope", True, advice)
            elif slope > STEEPEST:
                advice = (
                    "Its slope is too steep to believe. Check whether it repeats another item, or "
                    "is computed from other items; if so, keep one of them."
                )
                yield Problem(column, "runaway slope", True, advice)
            elif slope * steps < _LOW_SLOPE:
                advice = (
                    "It hardly separates low from high ability, and its difficulty is uncertain. "
                    "Review it."
                )
                yield Problem(column, "low slope", False, advice)
            elif solution.priors.held[column] and not expected[column]:
                advice = (
                    "Its estimates ran away, and a prior holds them. Check whether it repeats "
                    "another item, or is far too hard for these people."
                )
                yield Problem(column, "held by the prior", False, advice)
    for column in np.flatnonzero(reversed_).tolist():
        advice = "It is kept as reverse-keyed. Check that it is worded in reverse."
        yield Problem(column, "reversed", False, advice)


def needs_prior(counts: Ints) -> Bools:
    total = counts.sum(axis=1)
    return (total < MANY_ANSWERS) | (total - counts.max(axis=1) < MANY_OTHERS)
