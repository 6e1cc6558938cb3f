"""Made-up pools for simulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from catlab import randomness, validate
from catlab.distributions import Distribution, Normal
from catlab.pool import MOST_ITEMS, ItemPool

STANDARD_NORMAL = Normal()


def generate_pool(
    size: int,
    *,
    D: float | None = None,
    b: Distribution | float = STANDARD_NORMAL,
    a: Distribution | float = 1.0,
    c: Distribution | float = 0.0,
    d: Distribution | float = 1.0,
    content: str | Sequence[str] | None = None,
    seed: int | None = None,
) -> ItemPool:
    """Draw `size` items. Each parameter is a distribution or one value for all.

    The `content` areas are dealt out in turn, so they get equal shares. Pools with different
    `content` are drawn independently, even under one seed.
    """
    size = validate.count("size", size, most=MOST_ITEMS)
    seed = randomness.settle_seed(seed)
    areas = [content] if isinstance(content, str) else [] if content is None else list(content)
    if content is not None and not areas:
        raise ValueError("content is empty. Name at least one area, or leave it out.")
    parameters: dict[str, Any] = {
        name: source.sample(size, seed, stream=" ".join(map(str, [name, *areas])))
        if isinstance(source, Distribution)
        else np.full(size, validate.number(f"{name}, unless it is a distribution,", source))
        for name, source in (("a", a), ("b", b), ("c", c), ("d", d))
    }
    labels = [areas[i % len(areas)] for i in range(size)] if areas else None
    return ItemPool(D=D, content=labels, **parameters)
