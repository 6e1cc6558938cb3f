"""The audit page's button for the full report, and the links to it."""

import asyncio
import base64
import io
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ipywidgets as W

from catlab._support.pages import render
from catlab.widgets.background import start
from catlab.widgets.messages import note

Writer = Callable[[dict[str, Any], Path], object]
_LINKS = """<p>Download {% for name, content in files.items() -%}
<a download="{{ name }}" href="data:application/octet-stream;base64,{{ content }}">{{ name }}</a>
{{- "" if loop.last else ", " }}{% endfor %}
({{ "both files" if "order.csv" in files else "the report" }}, and all the tables).</p>"""


@dataclass(frozen=True)
class Request:
    """All that a report depends on, and the same in `words`."""

    file: str
    content: bytes
    parameters: dict[str, Any]
    words: str


class ReportBox(W.VBox):
    """A report outlives a change of the settings, and then says which ones it is for."""

    def __init__(self, write: Writer) -> None:
        self._write, self._busy = write, False
        self._offered: Request | None = None
        self._asked: Request | None = None
        self.button = W.Button(
            description="Write the full report",
            button_style="primary",
            layout={"width": "max-content"},
        )
        self.button.on_click(self._begin)
        self.news, self.links = W.HTML(), W.HTML()
        super().__init__([self.button, self.news, self.links])

    def offer(self, request: Request | None) -> None:
        """What the button would write now."""
        self._offered = request
        self._tell()

    def _begin(self, _button: W.Button) -> None:
        if self._offered is not None and not self._busy:
            self._asked, self._busy, self.links.value = self._offered, True, ""
            self._tell()
            self.task = start(self._finish(self._asked))

    async def _finish(self, request: Request) -> None:
        try:
            self.links.value = await asyncio.to_thread(self._downloads, request)
        except Exception as failure:  # no reader of a page sees Jupyter's log
            self.links.value = note(f"The report was not written. {failure}", problem=True)
        self._busy = False
        self._tell()

    def _tell(self) -> None:
        self.button.disabled = self._busy or self._offered is None
        content = self._asked.parameters["design"].get("content", {}) if self._asked else {}
        wait = "up to a few minutes" if "sets" in content else "about half a minute"
        news = f"The report is being written. This takes {wait}. " * self._busy
        earlier = self._asked is not None and self._asked != self._offered
        if self._asked is not None and earlier:
            news += f"This report is for your earlier settings. {self._asked.words}."
        self.news.value = note(news, problem=earlier) if news else ""

    def _downloads(self, request: Request) -> str:
        with tempfile.TemporaryDirectory() as name:
            source, out = Path(name, "bank", Path(request.file).name), Path(name, "audit")
            source.parent.mkdir()
            source.write_bytes(request.content)
            self._write({"banks": [str(source)]} | request.parameters, out)
            packed = io.BytesIO()
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
                for path in sorted(out.rglob("*.*")):
                    archive.write(path, path.relative_to(out))
            main = (out / "report.html", *out.glob("order.csv"))
            files = {path.name: path.read_bytes() for path in main}
        files["audit.zip"] = packed.getvalue()
        return render(_LINKS, files={x: base64.b64encode(y).decode() for x, y in files.items()})
