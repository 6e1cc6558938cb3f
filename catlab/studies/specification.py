"""A study from the tables of its file, which may be changes to another study."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from catlab._support import validate
from catlab.io.plain import build, check_names, from_plain
from catlab.studies.study import Study, value_at


def study_from_plain(plain: Mapping[str, Any], base: Study | None = None) -> Study:
    """A study from a file's tables; with `base`, they are changes to that study."""
    check_names(Study, plain, "the study")
    settings = {name: value for name, value in plain.items() if name != "factors"}
    if base is None:
        study = build(Study, {k: part_from_plain(v, k) for k, v in settings.items()}, "the study")
    else:
        base = dataclasses.replace(base, factors={}) if "factors" in plain else base
        study = base.set(_changes(settings, base, ""))
    if "factors" not in plain:
        return study
    return dataclasses.replace(study, factors=_factors(plain["factors"], study))


def part_from_plain(value: Any, place: str) -> Any:
    """As `from_plain`. A true pool, like a pool, is a `RandomPool` unless it names its kind."""
    if isinstance(value, dict) and place.rpartition(".")[2] == "true_pool":
        value = {"kind": "RandomPool"} | value
    return from_plain(value, place)


def _changes(table: Mapping[str, Any], study: Study, place: str, under: str = "") -> dict[str, Any]:
    """Changes by path. A table with no `kind` changes only the settings that it names."""
    changes: dict[str, Any] = {}
    for name, value in table.items():
        path = under + name
        if (
            isinstance(value, dict)
            and "kind" not in value
            and dataclasses.is_dataclass(value_at(study, path))
        ):
            changes |= _changes(value, study, place, f"{path}.")
        else:
            changes[path] = part_from_plain(value, place + path)
    return changes


def _factors(factors: Any, study: Study) -> dict[str, Any]:
    validate.kind("factors", factors, dict, "[factors.length]")
    built = {}
    for name, factor in factors.items():
        place = f"factors.{name}"
        validate.kind(place, factor, dict, '{ path = "pool.size", values = [50, 100] }')
        if all(isinstance(level, dict) for level in factor.values()):
            built[name] = {
                level: _changes(table, study, f"{place}.{level}.")
                for level, table in factor.items()
            }
        else:
            built[name] = from_plain({"kind": "Vary"} | factor, place)
    return built
