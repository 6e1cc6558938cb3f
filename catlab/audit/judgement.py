"""The evidence held against the limits: which checks fail, and whether the pool is sound."""

from __future__ import annotations

from functools import cached_property

import pandas as pd

from catlab.audit.checks import checks
from catlab.audit.evidence import Evidence
from catlab.audit.parameter_error import ParameterEffect
from catlab.audit.standards import Standards
from catlab.audit.trial import Trial


class Judgement(Evidence):
    """A `Diagnosis` without its sentences."""

    def __init__(
        self,
        trial: Trial,
        standards: Standards,
        calibration_size: int | None = None,
        *,
        as_exact: bool = False,
    ) -> None:
        super().__init__(trial, standards)
        known = calibration_size is not None or self.run.pool.standard_errors is not None
        self.effect = ParameterEffect(self, calibration_size) if known and not as_exact else None

    @property
    def parameter_error(self) -> pd.DataFrame | None:
        """The precision with exact parameters and with their error, if that is known."""
        return None if self.effect is None else self.effect.table

    @cached_property
    def checks(self) -> pd.DataFrame:
        """What the verdict rests on: each check's `value`, `limit`, and whether it is `met`."""
        return checks(self, self.effect)

    @property
    def failed(self) -> list[str]:
        """The names of the checks that are not met."""
        return self.checks.index[~self.checks["met"]].tolist()

    @property
    def sound(self) -> bool:
        """Whether the pool does its job."""
        return self.feasible and not self.failed

    @property
    def close(self) -> bool:
        """Whether another simulation of this size might give the other verdict."""
        close = self.checks["close"]
        return self.feasible and bool(close[self.failed].all() if self.failed else close.any())
