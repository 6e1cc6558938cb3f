"""Diagrams that explain a method. Each is an Altair chart, narrow enough for a phone.

- Procedures: `flow`, `adaptive_loop`, `shadow_tests`.
- Items and answers: `labelled_item`, `likelihood_product`.
- Pools: `balancing`, `bin_and_union`, `strata`.
"""

from catlab.charts.diagrams.items import labelled_item, likelihood_product
from catlab.charts.diagrams.pools import balancing, bin_and_union, strata
from catlab.charts.diagrams.procedures import adaptive_loop, flow
from catlab.charts.diagrams.shadows import shadow_tests

__all__ = [name for name, value in globals().items() if callable(value) and name[0] != "_"]
