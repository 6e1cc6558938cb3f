"""Python runs this at the start of each process that the tests start. It changes no result.

`make check-install` runs the commands without it.
"""

import gc
import importlib
import importlib.util
import sys
import types


def defer_the_grammar():
    """jsonschema imports a checker of web addresses, which takes over a second to build."""
    name = "rfc3987_syntax"
    if name in sys.modules or not importlib.util.find_spec(name):
        return

    def load():
        if sys.modules[name] is deferred:
            del sys.modules[name]
        return importlib.import_module(name)

    deferred = sys.modules[name] = types.ModuleType(name)
    deferred.is_valid_syntax = lambda term, value: load().is_valid_syntax(term, value)


defer_the_grammar()
gc.set_threshold(20_000)  # imports make many objects, and almost no garbage
