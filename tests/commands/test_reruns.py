"""Handouts from a kernel that serves several students."""

import os
import re

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from catlab.commands.handout import write_handouts
from catlab.exercises.class_list import Student

CLASS = [Student(name, "") for name in ("Al", "Bo", "Cy", "Di", "Ed", "Flo")]
LEAVES_TRACES = """
import os, sys, warnings

print([name for name in globals() if name.startswith("left")], list(Out), os.listdir(), flush=True)
print("in two pieces")
left_behind = seed
open(f"{seed}.txt", "w").close()
warnings.warn_explicit("Mind", UserWarning, "a.py", 1, registry=vars(sys).setdefault("shown", {}))
seed
"""
CLIPPED_CHART = """
from IPython.display import HTML

from catlab.charts.picture import Picture

HTML(Picture({"data": {"values": [seed]}, "mark": {"type": "point", "clip": True}}).html())
"""


def lesson_of(folder, *sources):
    cells = [new_code_cell("seed = 1", metadata={"tags": ["parameters"]})]
    nbformat.write(new_notebook(cells=[*cells, *map(new_code_cell, sources)]), folder / "99.ipynb")
    return [folder / "99.ipynb"]


def copies_in(out):
    return {path.relative_to(out): path.read_bytes() for path in out.glob("[sk]*/*/*.ipynb")}


def test_a_copy_is_the_same_whoever_came_before(tmp_path):
    lesson = lesson_of(tmp_path, LEAVES_TRACES, CLIPPED_CHART)
    write_handouts(lesson, tmp_path / "forward", CLASS, workers=1)
    write_handouts(lesson, tmp_path / "back", CLASS[::-1], workers=2)
    forward = copies_in(tmp_path / "forward")
    assert len(forward) == 2 * len(CLASS)
    assert forward == copies_in(tmp_path / "back")
    for content in forward.values():
        traces = nbformat.reads(content, 4).cells[-2]
        assert traces.execution_count == 3
        assert traces.outputs[0].text == "[] [] []\nin two pieces\n"
        assert "UserWarning: Mind" in traces.outputs[1].text


@pytest.mark.parametrize(
    ("mishap", "raised", "message"),
    [
        ("1 / 0", ValueError, r"99.ipynb, seed {}: .* cell 4\. ZeroDivisionError"),
        ("os._exit(1)", ValueError, "seed {}: Its kernel died"),
        pytest.param(
            "os.kill(os.getppid(), signal.SIGINT), time.sleep(60)", KeyboardInterrupt, "^$",
            marks=pytest.mark.skipif(os.name == "nt", reason="It needs signals."),
        ),
    ],
)  # fmt: skip
def test_a_mishap_leaves_no_kernel_and_the_rest_can_follow(tmp_path, mishap, raised, message):
    unlucky, out = CLASS[2].seed(1), tmp_path / "out"
    start = "import os, signal, time\nprint('kernel', os.getpid())"
    lesson = lesson_of(tmp_path, start, f"if seed == {unlucky}:\n    {mishap}")
    with pytest.raises(raised, match=message.format(unlucky)):
        write_handouts(lesson, out, CLASS, workers=1)
    (kernel,) = {re.search(rb"kernel (\d+)", x)[1] for x in copies_in(out).values()}
    assert not psutil.pid_exists(int(kernel))
    assert re.search("(?s)Wrote 8 .*Kept 4 ", write_handouts(lesson_of(tmp_path), out, CLASS))
