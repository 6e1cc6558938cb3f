"""`catlab app`: the dashboards and the lessons, served by Voilà with their code hidden."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from traitlets.config import Config

from catlab._support import validate
from catlab._support.resources import GLOSSARY, lessons
from catlab.commands.kernel import OwnKernelSpecs
from catlab.commands.page_server import PageKernels, PageServer
from catlab.reports.lesson import WORKBOOK_TAGS
from catlab.reports.notebooks import read_notebook, tagged
from catlab.widgets import frame

#: A page that is closed ends its kernel. A phone or a crash may not, and then it ends this late.
ABANDONED_SECONDS = 180
_TOP = "from catlab.widgets.frame import way_back\n\nway_back()"


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Serves the dashboards and the lessons through Voilà, to this computer only. The address "
        "that it prints holds a token, without which no page opens."
    )
    parser.add_argument("--port", type=int, help="default: 8866, or another if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--ready", type=int, default=1, metavar="N",
        help="copies of each dashboard that wait, ready to open (default: 1); 0 saves memory",
    )  # fmt: skip


def run(options: argparse.Namespace) -> None:
    """Serve on loopback until interrupted."""
    # Voilà looks for voila/templates/NAME on Jupyter's data path. Ours fetches nothing from the
    # web, and has a front page in place of the list of files.
    data_path = [str(Path(__file__).parent), os.environ.get("JUPYTER_PATH")]
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, data_path))
    config = Config()
    config.VoilaConfiguration.template = "catlab"
    config.VoilaConfiguration.kernel_spec_manager_class = OwnKernelSpecs
    config.VoilaConfiguration.multi_kernel_manager_class = PageKernels
    _keep_ready(config, validate.count("--ready", options.ready, least=0, most=10))
    # Voilà would load every JupyterLab extension installed, and some fail in it.
    config.VoilaConfiguration.extension_allowlist = [
        "@jupyter-widgets/jupyterlab-manager",
        "@voila-dashboards/widgets-manager8",
        "anywidget",
    ]
    config.MappingKernelManager.cull_idle_timeout = ABANDONED_SECONDS
    config.MappingKernelManager.cull_interval = max(ABANDONED_SECONDS // 6, 1)
    config.Voila.ip, config.Voila.auto_token = "127.0.0.1", True
    config.Voila.open_browser = not options.no_browser
    if options.port is not None:
        config.Voila.port = validate.count("--port", options.port, most=65535)
        config.Voila.port_retries = 0
    print("Press Ctrl-C to stop the pages.", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        titles = write_pages(Path(folder))
        config.Voila.tornado_settings = {
            "allow_remote_access": False,  # refuse a web site that points its own name at loopback
            "static_immutable_cache": ["/voila/labextensions/"],  # each file's name has its hash
            "jinja_template_vars": {"pages": frame.pages(), "lessons": titles},
        }
        PageServer.launch_instance([folder], config=config)


def _keep_ready(config: Config, copies: int) -> None:
    """Voilà runs each dashboard ahead of its visitor, and then runs another for the next."""
    config.VoilaConfiguration.preheat_kernel = True
    # `static.is_a_page` reads a variable that Voilà sets only once there is a visitor.
    others = {"pool_size": 0, "kernel_env_variables": {"SERVER_SOFTWARE": "voila"}}
    dashboards = {f"{page.name}.ipynb": {"pool_size": copies} for page in frame.pages()}
    config.VoilaKernelManager.kernel_pools_config = {"default": others, **dashboards}


def write_pages(folder: Path) -> dict[str, str]:
    """The dashboards, and the lessons without their exercises. Returns the lessons' titles."""
    shutil.copytree(frame.FOLDER, folder, dirs_exist_ok=True)
    cells = {}
    for path in lessons():
        *body, links = read_notebook(path).cells
        kept = (x for x in body if not any(tagged(x, y) for y in WORKBOOK_TAGS))
        cells[path.stem] = [*(y for x in kept for y in _with_its_code(x)), links]
    cells[GLOSSARY.stem] = [new_markdown_cell(GLOSSARY.read_text(encoding="utf-8"))]
    titles = {name: own[0].source.split("\n")[0].removeprefix("# ") for name, own in cells.items()}
    for name, own in cells.items():
        for cell in own:
            cell.source = cell.source.replace(f"]({GLOSSARY.name}", f"]({GLOSSARY.stem}.ipynb")
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        about = {"title": titles[name], "kernelspec": kernel}
        page = new_notebook(cells=[new_code_cell(_TOP), *own], metadata=about)
        nbformat.write(page, folder / f"{name}.ipynb")
    return titles


def _with_its_code(cell: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """Voilà hides all code, but a lesson's text speaks of it. So it is there to unfold."""
    if cell.cell_type != "code" or tagged(cell, "hide-input"):
        return [cell]
    code = f"<details><summary>The code</summary>\n\n```python\n{cell.source}\n```\n\n</details>"
    return [new_markdown_cell(code), cell]
