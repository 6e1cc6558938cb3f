"""Messages keep their meaning in an encoding that lacks their symbols."""

import ast
import io
import os
import subprocess
import sys

import pytest
from helpers import ROOT

from catlab.commands.console import spell_out_missing_characters

NARROW = ["cp1252", "cp437", "cp932", "ascii"]


@pytest.fixture
def shown(monkeypatch):
    def through(text, encoding):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, newline="", write_through=True)
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream)
            spell_out_missing_characters()
        stream.write(text)
        return stream.buffer.getvalue().decode(encoding)

    return through


def messages():
    """The text in each `raise`, and in the modules that word the questions about a file."""
    wording = {"columns.py", "parameters.py", "questions.py", "reading.py"}
    for path in (ROOT / "catlab").rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        kind = ast.Module if path.name in wording else ast.Raise
        for part in (node for node in ast.walk(tree) if isinstance(node, kind)):
            texts = (node.value for node in ast.walk(part) if isinstance(node, ast.Constant))
            yield from (text for text in texts if isinstance(text, str) and not text.isascii())


@pytest.fixture(scope="module")
def texts():
    return list(messages())


@pytest.mark.parametrize("encoding", NARROW)
def test_every_symbol_in_a_message_has_a_spelling(shown, texts, encoding):
    assert texts
    for text in texts:
        plain = shown(text, encoding)
        assert [plain.count(x) for x in "?\\"] == [text.count(x) for x in "?\\"], plain


@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        ("a·(θ − b), λ ≤ Σ σ²", "ascii", "a*(theta - b), lambda <= Sigma sigma^2"),
        ("a·(θ − b), Zoë", "cp1252", "a·(theta - b), Zoë"),
        ("a·(θ − b), 李", "utf-8", "a·(θ − b), 李"),
        ("李 Łuk φως \udcff", "cp1252", r"\u674e \u0141uk \u03c6\u03c9\u03c2 \udcff"),
    ],
)
def test_notation_is_spelled_and_names_are_escaped(shown, text, encoding, expected):
    assert shown(text, encoding) == expected


def test_questions_and_readings_keep_their_minus_signs_in_a_windows_pipe(tmp_path):
    def inspect(*options):
        return subprocess.run(
            [sys.executable, "-m", "catlab", "inspect", "bank.csv", "--scaling", "1", *options],
            cwd=tmp_path,
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            capture_output=True,
            encoding="cp1252",
        )

    (tmp_path / "bank.csv").write_text("alpha,beta\n1.2,0.5\n0.8,-1\n")
    question = inspect().stderr
    for formula in ("a·(theta - beta)", "a·theta + beta", "a·theta - beta"):
        assert formula in question
    assert "b = -intercept / a" in inspect("--column", "intercept=beta").stdout
