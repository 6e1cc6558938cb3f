"""Charts of items, single tests, pools, audits and studies.

Each function returns an Altair chart, which you can restyle. Importing `catlab.charts` turns on
the course's theme, and a renderer that draws every Altair chart in the kernel, as a picture.
`altair.renderers.enable("default")` brings back Altair's own renderer, which needs a network.

- Items: `item_curves`, `efficiency`.
- Fit to real answers: `item_fit`, `dimensionality`.
- One test: `progress`, `ipui_by_step`, `next_item`, `candidates`, `likelihood`.
- A pool's weak spots: `pool_by_area`, `by_ability`, `ipui_spread`, `ipui_by_position`,
  `ipui_by_estimate`, `difficulty_by_estimate`.
- An audit: `pool_map`, `weak_map`, `ipui_and_se`, `exposure`, `gain`, `retirement`.
- Studies and comparisons: `against_published`, `differences`, `agreement`, `blueprint`.
- A multistage test: `panel_diagram`.
- Anything: `curves`, `histograms`, `scatter`, `beside`.
- Diagrams of methods: see `charts.diagrams`.
"""

from catlab.charts import diagrams, theme
from catlab.charts.basic import beside, curves, histograms, scatter
from catlab.charts.diagnosis import (
    by_ability,
    difficulty_by_estimate,
    ipui_by_estimate,
    ipui_by_position,
    ipui_spread,
    pool_by_area,
)
from catlab.charts.examinee import candidates, ipui_by_step, likelihood, next_item, progress
from catlab.charts.fit import dimensionality, item_fit
from catlab.charts.items import efficiency, item_curves
from catlab.charts.panels import panel_diagram
from catlab.charts.pool_review import exposure, gain, ipui_and_se, pool_map, retirement, weak_map
from catlab.charts.studies import against_published, agreement, blueprint, differences

theme.enable()

__all__ = [name for name, value in globals().items() if callable(value) and name[0] != "_"]
