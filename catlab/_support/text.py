"""Lists and numbers, as they stand in a sentence."""

import math
from collections.abc import Sequence
from typing import Any


def listed(texts: list[str], last: str = "and") -> str:
    return f"{', '.join(texts[:-1])} {last} {texts[-1]}" if len(texts) > 1 else "".join(texts)


def two_digits(size: float) -> int:
    """The decimals to round to, for two significant digits of a number of this size."""
    return 1 - math.floor(math.log10(size))


def first_few(things: Sequence[Any], most: int = 6, between: str = ", ") -> str:
    """The first few, and how many more there are."""
    more = f"{between}and {len(things) - most:,} more" if len(things) > most else ""
    return between.join(str(thing)[:120] for thing in things[:most]) + more


def counted(number: int, one: str = "item", many: str = "items") -> str:
    return f"{number:,} {one if number == 1 else many}"
