"""Readers that pass their options on, so that each list of options is written once."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from catlab._support import validate

Reader = TypeVar("Reader", bound=Callable[..., Any])


def options_of(*takers: Callable[..., Any], owner: str = "") -> Callable[[Reader], Reader]:
    """In a reader's signature, show the keyword-only parameters of `takers` for `**options`.

    Any other keyword is refused with a suggestion. `owner` is the reader's name in that message.
    """
    parameters = (x for taker in takers for x in inspect.signature(taker).parameters.values())
    options = {x.name: x for x in parameters if x.kind is x.KEYWORD_ONLY}

    def decorate(reader: Reader) -> Reader:
        signature = inspect.signature(reader)
        own = {name: x for name, x in signature.parameters.items() if x.kind is not x.VAR_KEYWORD}

        @functools.wraps(reader)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            validate.names(keywords, [*options, *own], owner or reader.__name__)
            return reader(*arguments, **keywords)

        shown = signature.replace(parameters=[*own.values(), *options.values()])
        checked.__signature__ = shown  # type: ignore[attr-defined]
        return cast(Reader, checked)

    return decorate
