"""Which columns of answers are the items of a fixed pool, and whether they can set the scale."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from catlab._support.arrays import Bools, Floats, Ints
from catlab._support.text import first_few
from catlab.io.answer_sheets import AnswerSheets
from catlab.io.answer_table import places_of
from catlab.io.cells import caseless
from catlab.io.scoring_keys import option_name
from catlab.items.pool import ItemPool, label_text

_CERTAIN = 4.0  # standard errors
_NEAR_1 = 1.5  # a factor


def places_in(pool: ItemPool, items: pd.Index) -> Ints:
    """Where each column's item is in the pool, or −1. Ids match as they do in files."""
    known, texts = list(map(label_text, pool.ids)), list(map(label_text, items))
    places = places_of(texts, known)
    bare = items.equals(pd.RangeIndex(len(items)))
    if bare and len(items) == len(pool) > 1 and places.min() < 0:
        return np.arange(len(pool))  # a bare matrix is in pool order
    # A bank that numbers its items from 1 would meet its neighbours' answers.
    if places.max() < 0 or (bare and pool.ids.dtype.kind != "i" and "0" not in known):
        raise ValueError(
            f"The answers' columns ({first_few(items.tolist())}) do not name the items of the "
            f"fixed pool ({first_few(pool.ids.tolist())}). Head each column with its item's id."
        )
    for twice in items[pd.Index(places).duplicated() & (places >= 0)]:
        raise ValueError(f"Item {str(twice)!r} has two columns of responses. Keep one.")
    taken = set(places.tolist())
    unanswered = {_outline(label): label for place, label in enumerate(known) if place not in taken}
    for text in (text for text, place in zip(texts, places, strict=True) if place < 0):
        if alike := unanswered.get(_outline(text)):
            raise ValueError(
                f"The answers have {text!r}, and the fixed pool has {alike!r}. "
                "If they are one item, spell them alike. If not, give the new one another name."
            )
    return places


def _outline(label: str) -> str:
    """An id without its separators and leading zeros."""
    return " ".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", caseless(label)))


def require_same_key(pool: ItemPool, places: Ints, sheets: AnswerSheets) -> None:
    stored = pool.attributes.get("key", [None] * len(pool))
    differing = [
        f"{item} ({sheets.key[item]}, against {theirs})"
        for item, place in zip(sheets.items, places, strict=True)
        if place >= 0 and item in sheets.key
        if (theirs := option_name(label_text(stored[place]))) not in ("", sheets.key[item])
    ]
    if differing:
        raise ValueError(
            f"The key differs from the fixed pool's column key on {first_few(differing)}. Correct "
            "one. If the options were reordered for this exam, delete that column."
        )


def require_unit_slopes(pool: ItemPool) -> None:
    if not 1 / _NEAR_1 < (usual := np.median(pool.a)) < _NEAR_1:
        raise ValueError(
            f"Rasch items have a = 1, and the fixed pool's items have about {usual:.2g}, so the "
            "two disagree on the scale. Use the 2PL or the GPCM for the new items."
        )


def require_rising(items: pd.Index, rises: Floats, fixed: Bools) -> None:
    if falling := items[fixed & (rises < -_CERTAIN)].tolist():
        raise ValueError(
            f"People of higher ability score lower on these fixed items: {first_few(falling)}. "
            "That would distort the scale. Check their key and scoring, or ignore their columns."
        )
