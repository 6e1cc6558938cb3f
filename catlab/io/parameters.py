"""From a bank's columns to a, b, c, d and thresholds, with the reason if an item is unusable."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from catlab._support.arrays import Bools, Floats
from catlab._support.text import first_few
from catlab.io import cells, remedies
from catlab.io.columns import DIFFICULTIES, SERIES, Layout, Roles
from catlab.io.programs import OWN
from catlab.io.questions import Question, Unsettled
from catlab.items.pool import REVERSE_KEYED

STEP_SIGNS = {"b-d": -1, "b+d": 1}
_MODELS = {
    "": "|na|drm|dichotomous|4plm?",
    "1PL": "1plm?|rasch",
    "2PL": "2plm?",
    "3PL": "3plm?",
    "GRM": "grm?|graded(response)?(model)?|mgrm",
    "GPCM": "gpcm?2?|generali[sz]edpartialcredit(model)?|2ppc",
    "PCM": "pcm?|partialcredit(model)?|rsm",
}
_AN_ERROR = "a spreadsheet error"
_ROUNDING = 0.011  # between a printed location and the mean of printed thresholds


@dataclass
class Parameters:
    """A row per row of the table. `thresholds` is padded with NaN."""

    a: Floats
    b: Floats
    c: Floats
    d: Floats
    thresholds: Floats
    models: np.ndarray
    #: Why each row cannot be used, or "".
    faults: np.ndarray
    #: Marks the items whose parameters are for the reversed answer.
    reverse_keyed: Bools
    #: Marks those that only a negative slope makes unusable.
    reversible: Bools
    #: Marks those with a negative slope, whose asymptotes and thresholds have changed places.
    turned: Bools
    #: Marks those whose only threshold has become their b.
    single: Bools

    @property
    def matrix(self) -> Floats:
        return np.column_stack(
            [self.a, self.b, self.c, self.d, self.thresholds, self.reverse_keyed]
        )


def model_name(text: str) -> str | None:
    name = cells.folded(text)
    return next((model for model, names in _MODELS.items() if re.fullmatch(names, name)), None)


class Converter:
    def __init__(
        self, layout: Layout, model: str | None, steps: str | None, zeros: str | None
    ) -> None:
        self._file, self._frame, self._roles = layout.table.file, layout.table.frame, layout.roles
        self._model, self._sign, self._zeros = model, steps, zeros
        self._faults = np.array([layout.faults.get(row, "") for row in self._frame.index], object)

    def convert(self, keep_reversed: bool) -> Parameters:
        self._fault_errors()
        named = self._named_models()
        a = self._column("a", 1)
        a[np.isnan(a) & np.isin(named, ["1PL", "PCM"])] = 1
        c, d = self._column("c", np.nan), self._column("d", 1) - self._column("slip", 0)
        with np.errstate(all="ignore"):
            b, thresholds = self._locations(a)
        count = (~np.isnan(thresholds)).sum(axis=1)
        self._fault(np.isnan(b) & (count == 0), "it has no parameters")
        self._fault(np.isnan(a), "it has no discrimination")
        self._fault(a == 0, "its discrimination is 0")
        self._fault(np.isnan(c) & (named == "3PL"), "it is a 3PL item with no c")
        self._fault(
            (c > 0) & np.isin(named, ["1PL", "2PL"]), "its model has no c, yet c is {:g}", c
        )
        c, d = np.where(np.isnan(c), 0, c), np.where(np.isnan(d), 1, d)
        self._fault(~((c >= 0) & (c < d) & (d <= 1)), "c is {:g}, and 0 ≤ c < d ≤ 1 must hold", c)
        gaps = np.isnan(thresholds[:, :-1]) & ~np.isnan(thresholds[:, 1:])
        self._fault(gaps.any(axis=1), "one of its thresholds is missing")
        stepped = np.isin(named, ["GRM", "GPCM", "PCM"])
        if not self._roles.of.keys() & SERIES:
            self._fault(
                stepped & (named != "PCM"), "its model has thresholds, and no column holds them"
            )
        # With one threshold, every model is the 2PL.
        single = (count == 1) & (self._roles.program != OWN)
        b = np.where(single, thresholds[:, 0], b)
        thresholds[single], count[single] = np.nan, 0
        self._fault((count > 0) & ((c > 0) | (d < 1)), "it has both thresholds and an asymptote")
        self._fault((count > 0) & ~stepped & (named != ""), "its model has no thresholds")
        models = np.where(named == "PCM", "GPCM", named)
        models[count == 0] = ""
        unnamed = (count > 0) & ~stepped
        models[unnamed] = self._family(unnamed & (self._faults == ""))
        if self._model is not None and self._model not in models:
            raise ValueError(f"No item of {self._file} can be {self._model}. Leave out model.")
        # An item with a negative slope is an ordinary one whose scores count the other way.
        negative = a < 0
        c, d = np.where(negative, 1 - d, c), np.where(negative, 1 - c, d)
        for row in np.flatnonzero(negative):
            thresholds[row, : count[row]] = thresholds[row, : count[row]][::-1]
        marked = self._marked_reversed()
        self._fault(
            negative & marked,
            "it is marked as reverse-keyed, and its discrimination is negative too",
        )
        falling = (np.diff(thresholds) <= 0).any(axis=1)
        self._fault((models == "GRM") & falling, "it is graded, but its thresholds do not rise")
        b[count > 0] = np.nan
        reversible = negative & (self._faults == "") & (not keep_reversed)
        self._fault(reversible, "its discrimination is {:g}", a)
        marks = (negative | marked, reversible, negative, single)
        return Parameters(np.abs(a), b, c, d, thresholds, models, self._faults, *marks)

    def _marked_reversed(self) -> Bools:
        if REVERSE_KEYED not in self._roles.of:
            return np.zeros(len(self._frame), dtype=bool)
        given = self._frame[self._roles.of[REVERSE_KEYED]].to_numpy()
        marks = cells.flags(given)
        unclear = ~(np.isin(marks, [0, 1]) | np.isnan(marks))
        self._fault(unclear, "its mark for a reverse key is {!r}, not true or false", given)
        return marks == 1

    def _fault(self, rows: Any, reason: str, values: np.ndarray | None = None) -> None:
        for row in np.flatnonzero(rows & (self._faults == "")):
            self._faults[row] = reason if values is None else reason.format(values[row])

    def _fault_errors(self) -> None:
        for name in self._roles.used:
            column = self._frame[name].to_numpy()
            for row in np.flatnonzero(cells.errors(column)):
                if not self._faults[row].endswith(_AN_ERROR):
                    self._faults[row] = f"its {name} is {column[row]!r}, {_AN_ERROR}"

    def _numbers(self, name: str) -> Floats:
        values = cells.numbers(self._frame[name])
        wrong = np.abs(values) > 1e15
        label = name.replace("{", "{{").replace("}", "}}")
        self._fault(wrong, f"its {label} is {{!r}}, not a number", self._frame[name].to_numpy())
        return np.where(wrong, np.nan, values)

    def _column(self, role: str, otherwise: float) -> Floats:
        name = self._roles.of.get(role)
        return np.full(len(self._frame), float(otherwise)) if name is None else self._numbers(name)

    def _named_models(self) -> np.ndarray:
        if "model" not in self._roles.of:
            return np.full(len(self._frame), "", dtype=object)
        given = self._frame[self._roles.of["model"]].to_numpy()
        named = cells.each(model_name, given)
        self._fault(np.equal(named, np.array(None)), "catlab has no model {!r}", given)
        return named

    def _locations(self, a: Floats) -> tuple[Floats, Floats]:
        of = self._roles.of
        role = next((role for role in DIFFICULTIES if role in of), "b")
        slope = np.where(np.abs(a) > 0, a, 1)
        b = self._column(role, np.nan) / (
            1 if role == "b" else -slope if role == "intercept" else slope
        )
        series = next((role for role in SERIES if role in of), None)
        if self._sign is not None and series != "steps":
            raise ValueError(f"{self._file} has no location with steps, so leave out steps.")
        # Only a plain table can be padded with zeros: the programs write NA or nothing.
        plain = series is not None and self._roles.program == Roles.program
        if self._zeros is not None and not plain:
            raise ValueError(f"{self._file} is not a plain table with steps, so leave out zeros.")
        if series is None:
            return b, np.full((len(b), 1), np.nan)
        values = np.column_stack([self._numbers(name) for name in of[series]])
        if plain:
            sound = self._faults == ""  # a cell that is no number must not count as a blank
            values[~sound] = np.nan
            values = self._without_padding(values, sound & ~np.isnan(b), of[series][-1])
        if series == "intercepts":
            return b, -values / slope[:, None]
        filled = ~np.isnan(values).all(axis=1)
        if series == "steps":
            return b, self._from_steps(b, values, filled)
        mean = np.nansum(values, axis=1) / (~np.isnan(values)).sum(axis=1)
        if (filled & (np.abs(b - mean) > _ROUNDING)).any() and not self._roles.stated:
            names = of[series]
            cause = f"Items have both {of[role]} and {first_few(names)}, and it is not their mean."
            answers = {
                f"they are steps, measured from {of[role]}": {"columns": {"steps": names}},
                "they are the thresholds themselves": {"columns": {"thresholds": names}},
            }
            raise Unsettled(self._file, [Question(cause, answers)])
        return b, values

    def _without_padding(self, steps: Floats, located: Bools, last: str) -> Floats:
        """The steps, with NaN for the zeros that only fill a row. `located` rows have a b too."""
        blank, zeros = np.isnan(steps), self._zeros
        at_end = (
            np.logical_and.accumulate((blank | (steps == 0))[:, ::-1], axis=1)[:, ::-1] & ~blank
        )
        count, given = at_end.sum(axis=1), (~blank).sum(axis=1)
        if zeros is None and count.any() and steps.shape[1] > 1:
            only_zeros = (count == given) & (count > 0) & located
            # A table that leaves cells blank for some items has no need to fill them for others.
            has_blanks = blank[located | (given > 0)][:, ~blank.all(axis=0)].any()
            common = (count > 0).sum() > max(len(steps) / 50, 1)
            if only_zeros.any() and not has_blanks:
                zeros = "padding"
            elif (count > 1).any() or (common and not has_blanks):
                which = f"{last} is often" if common else "Some items' last steps are"
                answers = {
                    "the zeros only fill the rows of items with fewer scores": {"zeros": "padding"},
                    "the zeros are real values": {"zeros": "values"},
                }
                raise Unsettled(self._file, [Question(f"{which} exactly 0.", answers)])
        return np.where(at_end, np.nan, steps) if zeros == "padding" else steps

    def _from_steps(self, b: Floats, steps: Floats, filled: Any) -> Floats:
        names, sign = self._roles.of["steps"], self._sign or self._roles.steps
        unlocated = not (filled & ~np.isnan(b)).any() and "step" in names[0].lower()
        if sign is None and (unlocated or not filled.any()):
            return steps  # no location beside them, so they stand on the ability scale
        if not np.nan_to_num(steps[:, 0]).any() and np.nan_to_num(steps).any():
            steps = steps[:, 1:]  # some programs print the 0 of the lowest score
        if sign is None:
            cause = (
                f"{first_few(names)} are steps from the location, and programs differ in their "
                "sign. Look at the formula in the calibration report. "
                f"(Unless {remedies.MODEL_STATED} says otherwise, they are partial credit.)"
            )
            answers: dict[str, dict[str, object]] = {
                "threshold = b − d": {"steps": "b-d"},
                "threshold = b + d": {"steps": "b+d"},
                "they are the thresholds themselves": {"columns": {"thresholds": names}},
            }
            raise Unsettled(self._file, [Question(cause, answers)])
        self._roles.steps = sign
        self._fault(filled & np.isnan(b), "it has steps but no location")
        return b[:, None] + STEP_SIGNS[sign] * steps

    def _family(self, undecided: Any) -> str:
        """The model of the items with thresholds that name none themselves."""
        implied = self._roles.model or ("GPCM" if self._roles.steps else None)
        if undecided.any() and (self._model or implied) is None:
            answers = {"graded response": {"model": "GRM"}, "partial credit": {"model": "GPCM"}}
            cause = "The file has thresholds, and does not say of which model."
            raise Unsettled(self._file, [Question(cause, answers)])
        return self._model or implied or ""
