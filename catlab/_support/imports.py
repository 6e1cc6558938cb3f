"""Shorter waits for the imports of Jupyter and Altair."""

import gc
import importlib.util
import sys
from typing import Any

_GRAMMAR = "rfc3987_syntax"


def collect_rarely() -> None:
    """For a process of catlab's own. Imports make many objects, and almost no garbage."""
    gc.set_threshold(20_000)
    gc.freeze()  # those made so far are never searched again


def defer_grammar() -> None:
    """jsonschema imports a checker of web addresses, which takes over a second to build.

    After this, it is built when it is first used.
    """
    if _GRAMMAR in sys.modules or not (spec := importlib.util.find_spec(_GRAMMAR)):
        return
    module = sys.modules[_GRAMMAR] = importlib.util.module_from_spec(spec)

    def built(name: str) -> Any:
        if vars(module).pop("__getattr__", None) and spec.loader:
            del module.is_valid_syntax
            spec.loader.exec_module(module)
        return getattr(module, name)

    def is_valid_syntax(term: str, value: str) -> Any:
        return built("is_valid_syntax")(term, value)

    vars(module).update(__getattr__=built, is_valid_syntax=is_valid_syntax)
