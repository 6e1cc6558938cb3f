"""The page around a report: one HTML file that needs no network."""

from collections.abc import Mapping
from importlib.resources import files

from catlab import __version__
from catlab._support import pages

_PAGE = """<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title><style>{{ style|safe }}</style></head><body><main>{{ body|safe }}
{% if settings %}<h2>Settings</h2>{{ settings }}{% endif %}
<p>Made from {{ name }} by catlab {{ version }}.</p></main></body></html>"""


def page(title: str, body: str, name: str, settings: Mapping[str, object]) -> str:
    """`body` is HTML, and `name` is what the report was made from."""
    return pages.render(
        _PAGE,
        title=title,
        style=(files("catlab.reports") / "report.css").read_text(encoding="utf-8"),
        body=body,
        settings=pages.facts(settings) if settings else None,
        name=name,
        version=__version__,
    )
