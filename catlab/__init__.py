"""Computerized adaptive testing, and the Item Pool Utilization Index (IPUI).

Charts, widgets and exercises load on first use: `catlab.charts`, `catlab.widgets`,
`catlab.exercises`.
"""

from importlib import import_module
from types import ModuleType

from catlab.design.content import KingsburyZara
from catlab.design.design import Design
from catlab.design.estimation import EAP, MAP, ML
from catlab.design.exposure import Randomesque
from catlab.design.selection import LikelihoodWeighted, MaxInformation, RandomSelection
from catlab.design.stopping import Stop
from catlab.distributions import Normal, Uniform
from catlab.efficiency import efficiency_crossings, item_efficiency, relative_efficiency
from catlab.engine.live import LiveTest
from catlab.engine.score import log_likelihood, score
from catlab.engine.simulate import simulate
from catlab.engine.trace import trace
from catlab.generate import generate_pool
from catlab.pool import ItemPool
from catlab.resources import published
from catlab.run import Run

__version__ = "0.1.0"

__all__ = [
    "EAP",
    "MAP",
    "ML",
    "Design",
    "ItemPool",
    "KingsburyZara",
    "LikelihoodWeighted",
    "LiveTest",
    "MaxInformation",
    "Normal",
    "RandomSelection",
    "Randomesque",
    "Run",
    "Stop",
    "Uniform",
    "efficiency_crossings",
    "generate_pool",
    "item_efficiency",
    "log_likelihood",
    "published",
    "relative_efficiency",
    "score",
    "simulate",
    "trace",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("charts", "widgets", "exercises"):
        return import_module(f"catlab.{name}")
    raise AttributeError(f"module 'catlab' has no attribute {name!r}")
