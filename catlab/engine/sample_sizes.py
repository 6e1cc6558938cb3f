"""How many examinees to simulate by default, where a design is slow."""

from catlab.design.design import Design
from catlab.items.pool import ItemPool

#: Where tests need the solver; and where sets or sums make it slow, at some 10 tests a second.
WITH_SOLVER, WITH_SLOW_SOLVER = 1000, 500


def usual_size(pool: ItemPool, design: Design) -> int | None:
    """How many examinees to simulate, if the design is too slow for the usual number."""
    if not design.content_rule.needs_solver(pool, design.stop):
        return None
    return WITH_SLOW_SOLVER if design.content_rule.effort >= 1000 else WITH_SOLVER
