"""Computerized adaptive testing, and the Item Pool Utilization Index (IPUI).

Charts, widgets and exercises load on first use: `catlab.charts`, `catlab.widgets`,
`catlab.exercises`. So does `catlab.textbook`, a whole adaptive test in plain NumPy.
"""

import importlib as _importlib
import types as _types

from catlab._fast import Batch
from catlab._support import imports as _imports
from catlab._support.resources import example, published
from catlab._support.settings import register
from catlab._support.version import __version__
from catlab.assembly.best_pool import AssembledPool, assemble_pool
from catlab.assembly.forms import assemble_form
from catlab.assembly.ideal_pools import IdealPoolPlan, bin_and_union, perfect_requests
from catlab.assembly.panels import assemble_panel
from catlab.assembly.parallel_pools import ParallelPools, split_pool
from catlab.audit.advice import Prescription
from catlab.audit.diagnosis import Diagnosis, diagnose
from catlab.audit.prescription import prescribe
from catlab.audit.retirement import Retirement, retire
from catlab.audit.typical import add_items
from catlab.calibration.calibrate import calibrate
from catlab.calibration.fit.dimensions import Dimensionality, dimensionality
from catlab.calibration.fit.items import item_fit
from catlab.calibration.fit.pairs import local_dependence
from catlab.calibration.fit.persons import person_fit
from catlab.calibration.plausible import plausible_pool
from catlab.calibration.result import Calibration
from catlab.design.averaging import (
    KullbackLeibler,
    LikelihoodWeighted,
    MinExpectedVariance,
    PosteriorKullbackLeibler,
    PosteriorWeighted,
)
from catlab.design.content import KingsburyZara
from catlab.design.criteria import (
    InformationAtCut,
    MatchDifficulty,
    RandomSelection,
    Stratified,
    TargetSuccess,
)
from catlab.design.custom import Rule
from catlab.design.design import Design
from catlab.design.estimation import EAP, MAP, Estimator
from catlab.design.exposure import ItemEligibility, Progressive, Randomesque, SympsonHetter
from catlab.design.forms import FixedForm
from catlab.design.likelihood import ML, WL
from catlab.design.multistage import Multistage
from catlab.design.optimum import AtCut, AtSuccess, DifficultyOnly, OwnPeak, ReferenceItem, Weighted
from catlab.design.owen import Owen, OwenSelection
from catlab.design.panel import Panel
from catlab.design.selection import MaxInformation, Selection
from catlab.design.sets import ItemSets
from catlab.design.shadow import ShadowTest
from catlab.design.stopping import Stop, StoppingRule
from catlab.design.switch import AfterItems, EstimateAtLeast, Mixed, Switch
from catlab.engine.explain import log_likelihood, merits
from catlab.engine.live import LiveTest
from catlab.engine.score import score
from catlab.engine.simulate import simulate
from catlab.engine.trace import trace, trace_log
from catlab.io.abilities import read_abilities
from catlab.io.banks import inspect_bank, read_pool
from catlab.io.blueprints import read_blueprint
from catlab.io.design_files import load_design, save_design
from catlab.io.responses import read_log, read_responses
from catlab.io.writing import write_pool
from catlab.items.distributions import Normal, Uniform
from catlab.items.efficiency import efficiency_crossings, item_efficiency, relative_efficiency
from catlab.items.generate import generate_pool
from catlab.items.pool import ItemPool
from catlab.items.reporting_scale import ReportingScale
from catlab.results.run import Run
from catlab.studies.comparison import Comparison, compare
from catlab.studies.files import load_study, save_study, study_names
from catlab.studies.recalibration import CalibratedPool
from catlab.studies.recipes import IdealPool, JoinedPool, Population, RandomPool
from catlab.studies.results import Results
from catlab.studies.runner import run_study
from catlab.studies.scorecard import beside_published, scorecard
from catlab.studies.store import read_results
from catlab.studies.study import Study, Vary

__all__ = [name for name, value in globals().items() if callable(value) and name[0] != "_"]
_imports.defer_grammar()


def __getattr__(name: str) -> _types.ModuleType:
    if name in ("charts", "widgets", "exercises", "textbook"):
        return _importlib.import_module(f"catlab.{name}")
    raise AttributeError(f"module 'catlab' has no attribute {name!r}")
