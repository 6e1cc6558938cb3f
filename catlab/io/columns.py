"""Which column of a bank holds what. Where a name could mean two things, the user is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from catlab._support import validate
from catlab._support.text import first_few
from catlab.io import cells, remedies
from catlab.io.names import LABELS, NUMBERED, STATISTICS, error_subject, role_of, words
from catlab.io.questions import Question, Unsettled
from catlab.io.tables import Table, find_roles, heading, is_nameless
from catlab.items.pool import REVERSE_KEYED

#: The roles that take a list of columns, and all that `columns=` may name.
SERIES = ("thresholds", "steps", "intercepts")
DIFFICULTIES = ("b", "intercept", "negative_intercept")
_PARAMETERS = ("a", *DIFFICULTIES, "c", "d", "slip", *SERIES)
ROLES = ("item", "content", "model", *_PARAMETERS, "scaling", REVERSE_KEYED)

#: Ends the name of a column that a reader computed from a program's own fields.
WORKED_OUT = " (worked out)"

_FAMILY_OF = {"cb": "GRM", "betaj": "GRM", "extrmt": "GRM", "deltaj": "GPCM", "catgr": "GPCM"}


@dataclass
class Roles:
    """The column, or columns, of each role; and what the names say of the model."""

    of: dict[str, Any] = field(default_factory=dict)
    program: str = "a table"
    D: float | None = None
    model: str | None = None
    steps: str | None = None
    #: Columns that are used up without having a role of their own.
    spent: list[str] = field(default_factory=list)
    #: Whether the user named the thresholds.
    stated: bool = False
    #: The columns of standard errors, by a pool's names, where the format settles them.
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def used(self) -> list[str]:
        return [*self.spent, *(name for names in self.of.values() for name in np.ravel(names))]


@dataclass
class Layout:
    """A bank's table, with its roles known."""

    table: Table
    roles: Roles
    #: Why an item cannot be used, by row, where only its program's conventions tell.
    faults: dict[int, str] = field(default_factory=dict)


def stated_roles(table: Table, named: Mapping[str, Any]) -> dict[str, Any]:
    """`columns=` with the file's own spelling. None means that the file has no such column."""
    validate.names(named, ROLES, "columns")
    stated: dict[str, Any] = {}
    for role, names in named.items():
        found = [] if names is None else [table.column(name) for name in np.ravel(names).tolist()]
        if len(found) > 1 and role not in SERIES:
            raise ValueError(f"{role} takes one column, not {names!r}.")
        stated[role] = (found if role in SERIES else found[0]) if found else None
    for rivals in (DIFFICULTIES, ("d", "slip"), SERIES):
        if len(both := [role for role in rivals if stated.get(role)]) > 1:
            raise ValueError(f"columns names both {both[0]} and {both[1]}. Keep one.")
    return stated


def label_roles(table: Table, stated: Mapping[str, Any]) -> dict[str, str]:
    """The columns of ids, areas and models."""
    taken = Roles(dict(stated)).used
    free = [name for name in table.columns if name not in taken]
    places = find_roles(list(map(cells.folded, free)), LABELS)
    found = {role: free[place] for role, place in places.items()}
    first = table.columns[0]
    if "item" not in found and is_nameless(first) and first not in taken:
        found["item"] = first  # the row names that R and pandas write
    if "content" in found and not table.frame[found["content"]].any():
        del found["content"]
    chosen = {role: stated.get(role, found.get(role)) for role in LABELS}
    return {role: name for role, name in chosen.items() if name}


class RoleFinder:
    """Works out a table's roles, one decision at a time."""

    def __init__(self, table: Table, stated: Mapping[str, Any]) -> None:
        self.table, self.stated = table, stated
        self.roles = Roles(label_roles(table, stated) | {k: v for k, v in stated.items() if v})
        self.roles.stated = bool(stated.get("thresholds"))
        self._values = {name: cells.numbers(table.frame[name]) for name in self._free()}
        self._series: dict[str, dict[int, str]] = {}
        for name in self._free():
            match = NUMBERED.fullmatch(cells.folded(heading(name)))
            if not match:
                continue
            if self._series.setdefault(match[1], {}).setdefault(int(match[2]), name) != name:
                raise ValueError(f"{table.file} has two columns named {match[0]}. Rename one.")

    def find(self) -> Roles:
        self._refuse_other_models()
        self._take_scaling()
        for role in ("a", "c"):
            self._take(role, self._named(role))
        if not self._has(*DIFFICULTIES):
            self._take("b", self._named("b"))
            if not self._has("b"):
                self._take("intercept", self._named("intercept"))
        if not self.stated.keys() & SERIES:
            self._take_series()
        self._take_difficulty()
        self._ask_about_numbered_columns()
        self._ask_about_c()
        self._take_upper_asymptote()
        self._ask_about_near_misses()
        self._ask_about_reverse_keys()
        return self.roles

    def _free(self) -> list[str]:
        used = self.roles.used
        return [name for name in self.table.columns if name not in used]

    def _has(self, *roles: str) -> bool:
        return any(role in self.roles.of for role in roles)

    def _name(self, role: str) -> str:
        return cells.folded(self.roles.of.get(role, "")).removeprefix("items")

    def _filled(self, name: str) -> np.ndarray:
        return self._values[name][np.isfinite(self._values[name])]

    def _named(self, role: str) -> list[str]:
        """The free columns with this role's names, but for those of words, such as "easy"."""
        names = [x for x in self._free() if role_of(cells.folded(heading(x))) == role]
        figures = list(filter(self._has_figures, names))
        return figures or (names if role == "a" else [])

    def _has_figures(self, name: str) -> bool:
        """An error counts: it stands where a number should be."""
        return any(re.search(r"\d", x) or cells.is_error(x) for x in self.table.frame[name])

    def _ask(self, cause: str, answers: Mapping[str, Mapping[str, Any]]) -> None:
        options = {meaning: {"columns": roles} for meaning, roles in answers.items()}
        raise Unsettled(self.table.file, [Question(cause, options)])

    def _take(self, role: str, names: list[str]) -> None:
        if role in self.stated or not names:
            return
        if len(names) > 1:
            answers = {f"{role} is {name}": {role: name} for name in names}
            self._ask(f"Several columns could be {role}: {first_few(names)}.", answers)
        self.roles.of[role] = names[0]

    def _refuse_other_models(self) -> None:
        for name in (name for name in self._free() if name.lower() in ("logit(g)", "logit(u)")):
            raise ValueError(
                f"{self.table.file} has {name}, from mirt's printSE. Export the plain values: "
                "coef(fit, simplify = TRUE)$items."
            )
        for place, name in self._series.get("a", {}).items():
            if place > 1 and self._filled(name).any() and "a" not in self.stated:
                raise ValueError(
                    f"{self.table.file} has a second slope, {name}. catlab's items measure one "
                    f"ability. Fit one dimension, or take one scale's rows {remedies.CHOOSE_ROWS} "
                    f"and name its slope {remedies.NAME_COLUMNS}."
                )

    def _take_scaling(self) -> None:
        """A column d or D is the scaling constant only if it looks like nothing else."""
        names = self._named("scaling")
        for name in (name for name in self._named("d") if cells.folded(heading(name)) == "d"):
            values = set(self._filled(name))
            deliberate = name == "D" and bool({"b", "d"} & set(self.table.columns))
            if (values and values <= {1.7, 1.702}) or (deliberate and values <= {1, 1.7, 1.702}):
                names.append(name)
        self._take("scaling", names)

    def _take_series(self) -> None:
        series = {
            stem: [columns[place] for place in sorted(columns)]
            for stem, columns in self._series.items()
            if stem not in ("a", "ak")
        }
        if self._name("b") != "bj" or self._name("a") != "alphaj":
            series.pop("c", None)  # catR's modified graded model alone calls its steps c
        filled = {k: names for k, names in series.items() if any(map(self._has_figures, names))}
        series = filled or (dict(list(series.items())[:1]) if self._has("b") else {})
        if len(series) > 1:
            answers = {
                f"{first_few(names)} are {role}": {role: names}
                for names in series.values()
                for role in SERIES
            }
            self._ask("There are several numbered sets of parameters.", answers)
        for stem, names in series.items():
            self.roles.of[self._series_role(stem, names)] = names

    def _series_role(self, stem: str, names: list[str]) -> str:
        roles, located = self.roles, self._has("b")
        roles.model = _FAMILY_OF.get(stem)
        if roles.model:
            roles.program = "catR's table" if stem.endswith("j") else roles.program
            return "thresholds"
        if self._name("b") in ("bj", "lambdaj") and stem in ("c", "delta"):
            roles.program = "catR's table"
            roles.model, roles.steps = ("GRM", "b-d") if stem == "c" else ("GPCM", "b+d")
            return "steps"
        if stem == "d" and not located and self._name("a") == "a1":
            roles.program, roles.D, roles.model = "R mirt's slopes and intercepts", 1, "GRM"
            return "intercepts"
        if stem == "intercept":
            return "intercepts"
        if located and stem in ("d", "step", "tau"):
            roles.model = "GPCM"
            return "steps"
        if stem == "tau" and self._named("unclear"):
            self._ask_what(self._named("unclear")[0])
        if stem in ("d", "beta", "tau"):
            self._ask(
                f"{first_few(names)} could be thresholds or intercepts.",
                {
                    "thresholds, on the ability scale": {"thresholds": names},
                    "intercepts: the logit is a·θ + d": {"intercepts": names},
                },
            )
        return "thresholds"

    def _take_difficulty(self) -> None:
        if self._has(*DIFFICULTIES):
            name = self.roles.of.get("b")
            values = self._filled(name) if name and "b" not in self.stated else np.empty(0)
            if len(values) >= 20 and 0 <= values.min() < values.max() <= 1 and len(str(name)) > 1:
                self._ask(
                    f"Every {name} lies from 0 to 1, like the share of right answers, which "
                    "catlab cannot use: such items must be calibrated first.",
                    {"they are IRT difficulties all the same": {"b": name}},
                )
            return
        plain_d = [name for name in self._named("d") if cells.folded(name) in ("d", "itemsd")]
        if plain_d and self._name("a") == "a1":
            self.roles.of["intercept"] = plain_d[0]
            self.roles.program, self.roles.D = "R mirt's slopes and intercepts", 1
            return
        for name in [*self._named("unclear"), *plain_d]:
            if not self._has(*SERIES) or np.isnan(self._values[name]).any():
                self._ask_what(name)
        self._ask_about_numbered_columns()
        if self._has(*SERIES):
            return
        cause = (
            f"This does not look like an item bank: none of its columns "
            f"({first_few(self.table.columns, 12)}) is named like a difficulty, an intercept or a "
            f"threshold. (If it has no header, {remedies.GIVE_HEADER}. If it is a "
            "program's report, its layout is not known: copy the parameters into a table.)"
        )
        if not self._fractional() and any(map(error_subject, self.table.columns)):
            cause += f" Standard errors go beside their bank, {remedies.GIVE_ERRORS}."
            raise ValueError(f"{self.table.file}: {cause}")
        if not self._fractional():
            raise ValueError(f"{self.table.file}: {cause} Name them {remedies.NAME_COLUMNS}.")
        self._ask(cause, {f"{name} is the difficulty": {"b": name} for name in self._fractional()})

    def _ask_what(self, name: str) -> None:
        self._ask(
            f"The column {name} could be a difficulty or an intercept.",
            {
                f"the logit is a·(θ − {name})": {"b": name},
                f"the logit is a·θ + {name}": {"intercept": name},
                f"the logit is a·θ − {name}": {"negative_intercept": name},
            },
        )

    def _ask_about_numbered_columns(self) -> None:
        """Steps under an unknown name must not pass for attributes."""
        if self._has(*SERIES) or self.stated.keys() & SERIES:
            return
        sets: dict[str, list[str]] = {}
        for name in self._fractional():
            if re.search(r"(?<!\d)\d(?!\d)", name):
                sets.setdefault(re.sub(r"\d", "", name), []).append(name)
        for names in (names for names in sets.values() if len(names) > 1):
            roles = [role for role in SERIES if role != "steps" or self._has("b")]
            answers: dict[str, Any] = {f"they are {role}": {role: names} for role in roles}
            self._ask(
                f"{first_few(names)} may be the parameters of items with several scores.",
                answers | {"they are something else": {"thresholds": None}},
            )

    def _ask_about_reverse_keys(self) -> None:
        named = (x for x in self._free() if cells.folded(x) == cells.folded(REVERSE_KEYED))
        for name in named:
            if REVERSE_KEYED not in self.stated and 1 in cells.flags(self.table.frame[name]):
                self._ask(
                    f"The column {name} marks some items.",
                    {
                        "catlab must reverse the answers to them": {REVERSE_KEYED: name},
                        "my answers are already reversed": {REVERSE_KEYED: None},
                    },
                )

    def _ask_about_c(self) -> None:
        """IRTPRO and flexMIRT call the intercept c."""
        if self._has("a") and self._has("b") and self._has("c") and "c" not in self.stated:
            a, b, c = (self._values.get(self.roles.of[role], np.nan) for role in "abc")
            with np.errstate(invalid="ignore"):
                alike = np.abs(c + a * b) < 0.01 * (1 + np.abs(a) + np.abs(b))
            if np.mean(alike & (c != 0)) > 0.8:
                name = self.roles.of["c"]
                self._ask(
                    f"The column {name} is −a·b, so it looks like an intercept.",
                    {"it is": {"c": None}, "it is the guessing parameter": {"c": name}},
                )

    def _fractional(self) -> list[str]:
        """The free columns that could hold a parameter."""
        return [
            name
            for name in self._free()
            if (self._filled(name) % 1).any()
            and not any(map(STATISTICS.fullmatch, words(name)))
            and error_subject(heading(name)) is None
        ][:20]

    def _take_upper_asymptote(self) -> None:
        if self.stated.keys() & {"d", "slip"}:
            return
        names = self._named("d")
        for name in names:
            values = self._filled(name)
            if values.size and (not 0.5 < np.median(values) <= 1 or (values > 1).sum() > 1):
                self._ask(
                    f"The column {name} is named like an upper asymptote, but its values are not "
                    "near 1 and below it.",
                    {
                        "it is something else, to keep as an attribute": {"d": None},
                        "it is the chance of a slip, 1 − the asymptote": {"slip": name},
                        "it is the upper asymptote": {"d": name},
                    },
                )
        self._take("d", names)

    def _ask_about_near_misses(self) -> None:
        """A slope called "a_2019" must not pass for an attribute, leaving every slope 1.

        So a column with fitting values is in doubt; more so if even b has an unknown name.
        """
        foreign = not role_of(cells.folded(self.stated.get("b") or "b"))

        def fits(role: str, values: np.ndarray) -> bool:
            if role == "c":
                return foreign and values.min() >= 0 and np.median(values) <= 0.5
            typical = 0.3 < np.median(values) < 4 and (foreign or values.max() > 1)
            return bool(typical and (values > 0).mean() > 0.9)

        for role, meaning in (("a", "slope"), ("c", "guessing parameter")):
            doubtful = [
                name
                for name in self._fractional()
                if role in map(role_of, words(name)) or fits(role, self._filled(name))
            ]
            if doubtful and not self._has(role) and role not in self.stated:
                answers = {f"it is {name}": {role: name} for name in doubtful}
                self._ask(
                    f"{first_few(doubtful)} may be the {meaning}.",
                    {**answers, "there is none": {role: None}},
                )
