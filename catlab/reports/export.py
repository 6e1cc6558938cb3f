"""An executed notebook as one HTML file that needs no network."""

import re
from collections.abc import Mapping
from typing import Any

import nbformat
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from catlab.reports.page import page

_RUN_ME = re.compile(r'<(\w+) class="catlab-run-me"[^>]*>.*?</\1>', re.S)  # a widget's own note
_COURSE_PAGE = re.compile(r"[^:#]+\.(ipynb|md)(#.*)?")


def to_html(notebook: nbformat.NotebookNode, name: str, settings: Mapping[str, Any]) -> str:
    exporter = HTMLExporter(
        template_name="basic",
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        filters={"markdown2html": MarkdownWithMath(renderer=_Offline(escape=False)).render},
    )
    shown = {key: "as in the notebook" if x is ... else str(x) for key, x in settings.items()}
    headings = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title = next((text[2:].split("\n")[0] for text in headings if text.startswith("# ")), name)
    return page(title, _RUN_ME.sub("", exporter.from_notebook_node(notebook)[0]), name, shown)


class _Offline(IPythonRenderer):
    """Formulas as MathML, which browsers draw without a script."""

    def inline_math(self, body: str) -> str:
        return convert(body)

    def block_math(self, body: str) -> str:
        return convert(body, display="block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        # The other lessons and the glossary do not travel with a report.
        return text if _COURSE_PAGE.fullmatch(url) else super().link(text, url, title)
