"""Answers that have no pool yet: what calibration starts from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from catlab._support.arrays import Ints
from catlab.engine.responses import NOT_GIVEN, response_codes


@dataclass(frozen=True)
class AnswerSheets:
    items: pd.Index
    people: pd.Index
    scores: Ints
    choices: Ints | None
    options: tuple[str, ...]
    key: dict[Any, str]
    blanks: int
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        scores = np.where(self.scores == NOT_GIVEN, np.nan, self.scores)
        return pd.DataFrame(scores, self.people, self.items)


def read_sheets(
    source: Any, *, key: Any = None, unanswered: str | None = None, ignore: Any = ()
) -> AnswerSheets:
    if key is not None or ignore or not isinstance(source, pd.DataFrame | np.ndarray | list):
        raise ValueError("Give the answers as a matrix of scores.")
    frame = pd.DataFrame(source)
    cells = frame.to_numpy().ravel()
    scores = response_codes(cells, np.full(len(cells), 100, np.int8), lambda cell: f"Cell {cell}")
    blank = scores == NOT_GIVEN
    if unanswered == "wrong":
        scores[blank] = 0
    scores = scores.reshape(frame.shape)
    return AnswerSheets(frame.columns, frame.index, scores, None, (), {}, int(blank.sum()), ())
