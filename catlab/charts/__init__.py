"""Altair charts. Importing this turns on the course's theme and its offline renderer."""

from catlab.charts import theme
from catlab.charts.basic import beside, curves, histograms, scatter
from catlab.charts.examinee import ipui_by_step, likelihood, next_item, progress
from catlab.charts.items import efficiency, item_curves
from catlab.charts.studies import against_published

theme.enable()

__all__ = [
    "against_published",
    "beside",
    "curves",
    "efficiency",
    "histograms",
    "ipui_by_step",
    "item_curves",
    "likelihood",
    "next_item",
    "progress",
    "scatter",
]
