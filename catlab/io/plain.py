"""Parts as plain data, the shape that a TOML file has. `settings.KINDS` lists the parts."""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from catlab._support import validate
from catlab._support.settings import KINDS, is_own
from catlab.items.standard_errors import is_error_name

#: Keys whose `kind` goes without saying.
_USUAL_KINDS = {
    "design": "Design", "stop": "Stop", "population": "Population", "pool": "RandomPool",
    "parts": "RandomPool", "exposure": "Randomesque",
}  # fmt: skip
#: Keys whose tables hold the user's own names.
_NAMED = {"targets", "attributes", "standard_errors"}


def to_plain(value: Any) -> Any:
    """Every setting is written out, but for the defaults that follow the scale of ability."""
    if value is None:
        return {"kind": "None"}  # TOML has no word for it
    if type(value).__name__ in KINDS:
        _require_readable(value)
        return {"kind": type(value).__name__} | {
            name: to_plain(getattr(value, name))
            for name, parameter in inspect.signature(type(value)).parameters.items()
            if (getattr(value, name) is not None or parameter.default is not None)
            and not validate.unstated(getattr(value, name))
        }
    if isinstance(value, pd.DataFrame) and all(map(is_error_name, value)):
        # NaN would differ from itself when a study is compared with the one that it resumes.
        return to_plain(value.astype(object).where(value.notna(), None).to_dict("list"))
    if isinstance(value, Mapping) and all(isinstance(name, str) for name in value):
        return {name: to_plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple) or np.ndim(value) == 1:
        return [to_plain(entry) for entry in value]
    if isinstance(value, str | int | float | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    raise ValueError(
        f"{value!r} cannot be saved: a file holds only catlab's own parts, those of yours that "
        "have @cl.register, and names that are text. Run such a study without a folder, and "
        "save its tables yourself."
    )


def _require_readable(part: Any) -> None:
    """Refuse a user's part that would not come back as it is."""
    name, fields = type(part).__name__, inspect.signature(type(part)).parameters
    if KINDS[name] is not type(part):
        raise ValueError(f"The class {name} has been defined again. Build the design again too.")
    if is_own(type(part)) and (
        vars(part).keys() != fields.keys() - {"kind"}
        or any(isinstance(setting, Mapping) for setting in vars(part).values())
    ):
        raise ValueError(
            f"{name} cannot be saved. Declare each setting with its type, as in `by: float = 0.5`, "
            "and write no __init__. No setting may be a dict, or be named kind."
        )


def from_plain(value: Any, place: str) -> Any:
    key = place.rpartition(".")[2]
    if key == "blueprint":  # its rows are plain data, which the rule itself checks
        return value
    if isinstance(value, list):
        return [from_plain(entry, place) for entry in value]
    parts = ("select", "estimate", "until_mixed", "exposure", "when")
    if isinstance(value, str) and key in parts and (key, value) != ("until_mixed", "limits"):
        raise ValueError(f'In {place}: write a part as a table, such as {{ kind = "{value}" }}.')
    if not isinstance(value, dict):
        return value
    if key in _NAMED and value != {"kind": "None"}:
        return {name: from_plain(entry, f"{place}.*") for name, entry in value.items()}
    fields = dict(value)
    name = fields.pop("kind") if isinstance(value.get("kind"), str) else None
    if name == "None" and not fields:
        return None
    if name is not None and name not in KINDS:
        raise ValueError(
            f"In {place}: there is no kind {name!r}. {validate.suggestion(name, KINDS)}"
        )
    kind = KINDS.get(name or _USUAL_KINDS.get(key, ""))
    if kind is None:
        if key == "content" and not place.endswith("design.content"):  # a pool's areas and shares
            return value
        example = '"KingsburyZara", targets = { ... }' if key == "content" else '"Normal", mean = 0'
        raise ValueError(f"In {place}: say what this is, as in {{ kind = {example} }}.")
    check_names(kind, fields, place)
    return build(kind, {k: from_plain(v, f"{place}.{k}") for k, v in fields.items()}, place)


def check_names(kind: Any, fields: Mapping[str, Any], place: str) -> None:
    validate.names(fields, inspect.signature(kind).parameters, f"In {place}: {kind.__name__}")


def build(kind: Any, fields: Mapping[str, Any], place: str) -> Any:
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.default is parameter.empty and name not in fields:
            raise ValueError(f"In {place}: {kind.__name__} needs {name}. Add it.")
    try:
        return kind(**fields)
    except (ValueError, TypeError) as error:
        raise ValueError(f"In {place}: {error}") from None
