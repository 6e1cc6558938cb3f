"""Every command runs catlab's own Python, whichever is registered as the kernel `python3`."""

import json
import re
import subprocess
import sys
import urllib.request

import nbformat
import pytest
from helpers import ROOT, bank, register_decoys

import catlab as cl
from catlab.commands import main
from catlab.commands.execution import execute


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    register_decoys(tmp_path, monkeypatch)
    monkeypatch.chdir(tmp_path)
    cell = nbformat.v4.new_code_cell("import sys; print(sys.executable)")
    elsewhere = {"kernelspec": {"name": "other", "display_name": "other"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=elsewhere), "which.ipynb")


def fetch(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return direct.open(address, timeout=120)


def test_report(tmp_path):
    assert main(["report", "which.ipynb", "--out", "out"]) == 0
    assert sys.executable in (tmp_path / "out" / "which.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("audit bank.csv --length 5 --examinees 200 --new-items 0", "report.html"),
        ("handout 0 1 --workers 2", "keys/00_start_here.ipynb"),
    ],
)
def test_audit_and_handout(command, result, tmp_path):
    cl.write_pool(bank(30), "bank.csv")
    # A process of its own, since workers left by another test would not see the decoy.
    subprocess.run([sys.executable, "-m", "catlab", *command.split(), "--out", "out"], check=True)
    assert (tmp_path / "out" / result).is_file()


def test_refreshing_a_notebook():
    script = ROOT / "scripts" / "refresh_notebooks.py"
    subprocess.run([sys.executable, script, "which.ipynb"], check=True)
    (cell,) = nbformat.read("which.ipynb", as_version=4).cells
    assert cell.outputs[0].text.strip() == sys.executable


def test_lab_keeps_the_other_kernels(serve):
    address = serve("catlab", "lab", "lessons", "--no-browser")
    with fetch(re.sub(r"/lab[^?]*", "/api/kernelspecs", address)) as reply:
        kernels = json.load(reply)["kernelspecs"]
    assert kernels["python3"]["spec"]["argv"][:3] == [sys.executable, "-m", "ipykernel_launcher"]
    assert "decoy ran" in kernels["other"]["spec"]["argv"][-1]


def test_app(serve, tmp_path):
    page = b""
    address = serve("catlab", "app", "--no-browser")
    with fetch(address.replace("/?", "/voila/render/take_a_test.ipynb?")) as reply:
        for line in reply:  # Voilà would send heartbeats for ever, waiting on a dead kernel
            assert not (tmp_path / "decoy ran").exists()
            page += line
    assert b"application/vnd.jupyter.widget-view+json" in page


@pytest.mark.skipif(sys.platform != "linux", reason="abstract sockets are Linux's")
def test_a_kernel_waits_on_no_port_that_another_could_take(tmp_path):
    code = "import ipykernel; print(ipykernel.get_connection_info(unpack=True)['transport'])"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
    (folder := tmp_path / "empty").mkdir()
    assert execute(notebook, {}, folder).cells[-1].outputs[0].text == "ipc\n"
    assert not list(folder.iterdir())
