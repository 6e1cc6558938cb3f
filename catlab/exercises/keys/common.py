"""Formulas that several keys need, written apart from the engine that they check."""

from typing import Any

import numpy as np

NO_D = "It looks as if D was left out. The exponent is −D · a · (θ − b)."


def chance(logit: Any) -> Any:
    return 1 / (1 + np.exp(-logit))


def worth(logit: Any) -> Any:
    return 4 * chance(logit) * chance(-logit)
