"""Which model each column of answers gets, and where its estimates start."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from catlab._support import validate
from catlab._support.arrays import Floats, Ints
from catlab._support.text import first_few
from catlab.calibration.curves import Curves, curves_of, grouped
from catlab.calibration.em import Estimates
from catlab.calibration.priors import GUESS_MEAN
from catlab.engine.responses import NOT_GIVEN
from catlab.items.pool import ItemPool, label_text
from catlab.items.span import usual_range

MODELS = ("Rasch", "2PL", "3PL", "GRM", "GPCM")
DEFAULT_MODEL = "2PL+GPCM"
_NEARLY_COMPLETE, _ROUNDS = 0.9, 40
_SPELLINGS = {name.lower(): name for name in MODELS} | {"pcm": "Rasch", "graded": "GRM"}


def tally(scores: Ints) -> Ints:
    """Item × score: how many people got it."""
    each = [np.count_nonzero(scores == score, axis=0) for score in range(max(scores.max(), 1) + 1)]
    return np.column_stack(each)


def top_scores(counts: Ints) -> Ints:
    return np.maximum(((counts > 0) * np.arange(counts.shape[1])).max(axis=1), 1)


def models_for(model: Any, items: pd.Index, tops: Ints, new: np.ndarray) -> list[str]:
    """A name from MODELS for each item that is `new`, and "" for the others."""
    if isinstance(model, Mapping | pd.Series):
        named = {label_text(item): name for item, name in model.items()}
        texts = list(map(label_text, items))
        for stray in named.keys() - texts:
            hint = validate.suggestion(stray, texts)
            raise ValueError(f"model names the item {stray!r}, which has no answers. {hint}")
        asked = [named.get(text, DEFAULT_MODEL) for text in texts]
    elif isinstance(model, list | tuple | np.ndarray):
        if len(model) != len(items):
            raise ValueError(
                f"model has {len(model)} entries for {len(items)} items. Give one for each item, "
                "one for all, or {item: model}."
            )
        asked = list(model)
    else:
        asked = [model] * len(items)
    models = [_model(x, top) if own else "" for x, top, own in zip(asked, tops, new, strict=True)]
    if unsuited := items[(tops > 1) & np.isin(models, ["2PL", "3PL"])].tolist():
        name = models[items.get_indexer(pd.Index(unsuited[:1]))[0]]
        raise ValueError(
            f"The {name} is for right-or-wrong items, but these have scores above 1: "
            f"{first_few(unsuited)}. Give them a model too, as in '{name}+GPCM' or '{name}+GRM'."
        )
    return models


def _model(asked: Any, top: int) -> str:
    """Of "3PL+GRM", the first is for right-or-wrong items and the second for the others."""
    names = [_SPELLINGS.get(part.strip().lower(), "") for part in str(asked).split("+")]
    if "" in names or len(names) > 2 or names[1:] in (["2PL"], ["3PL"]):
        raise ValueError(
            f"There is no model {asked!r}. Choose from {', '.join(MODELS)}; or join one for "
            "right-or-wrong items and one for the others, as in '3PL+GRM'."
        )
    return names[-1] if top > 1 else names[0]


def held_fixed(pool: ItemPool, places: Ints) -> Estimates:
    """The pool's items among the columns, with the population that its scale suggests."""
    low, high = usual_range(pool)
    columns, mean, sd = np.flatnonzero(places >= 0), (low + high) / 2, (high - low) / 8
    groups = curves_of(pool.subset(pool.ids[places[columns]]), mean, sd)
    return Estimates([replace(group, items=columns[group.items]) for group in groups], mean, sd)


def targeting(scores: Ints, tops: Ints, counts: Ints) -> tuple[float, Floats]:
    """A rough slope for all items, and the mean z of the people who were given each.

    In an adaptive test every item is answered correctly about half the time. Started at one
    difficulty, the items would settle on a false maximum. This is a simple form of PROX: a person
    stands above their items by the logit of their score, and an item below its people likewise.
    """
    answers = counts.sum(axis=1)
    if answers.sum() > _NEARLY_COMPLETE * scores.size:
        return 1.0, np.zeros(len(tops))
    from scipy.sparse import csr_array

    people, items = np.nonzero(scores != NOT_GIVEN)
    given = csr_array((np.ones(len(people)), (people, items)), scores.shape)
    shares = scores[people, items] / tops[items]
    lengths = np.bincount(people, minlength=len(scores))
    lead = logit((np.bincount(people, shares, len(scores)) + 0.5) / (lengths + 1))
    ease = logit((np.bincount(items, shares, len(tops)) + 0.5) / (answers + 1))
    takers = np.zeros(len(tops))
    for _ in range(_ROUNDS):
        ability = given @ (takers - ease) / np.maximum(lengths, 1) + lead
        ability -= ability[lengths > 0].mean()
        takers = given.T @ ability / np.maximum(answers, 1)
    sd = max(ability[lengths > 0].std(), 0.1)
    return float(np.clip(sd, 1, 2)), takers / sd


def first_guesses(
    models: list[str], counts: Ints, tops: Ints, slopes: Floats, takers: Floats
) -> list[Curves]:
    """Curves for the items that have a model, from the share of people at each score."""
    groups = []
    for (model, top), items in grouped(list(zip(models, tops, strict=True))).items():
        if not model:
            continue
        family = model if model != "Rasch" else "GPCM" if top > 1 else "2PL"
        own = counts[items, : top + 1] + 0.5
        at_least = own[:, :0:-1].cumsum(axis=1)[:, ::-1] / own.sum(axis=1, keepdims=True)
        if family == "3PL":
            at_least = np.maximum((at_least - 0.2) / 0.8, at_least / 4)
        # 1.2 undoes the averaging over abilities.
        values = [slopes[items, None], 1.2 * logit(at_least) - (slopes * takers)[items, None]]
        if family == "3PL":
            values.append(np.full((len(items), 1), GUESS_MEAN))
        role: Any = "rasch" if model == "Rasch" else "free"
        groups.append(Curves(family, role, items, np.hstack(values), np.ones(len(items))))
    return groups
