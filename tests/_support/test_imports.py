"""The checker of web addresses is built only when it is used."""

import os
import subprocess
import sys

SCRIPT = """
import sys, catlab, jsonschema
print("lark" in sys.modules)
checker = jsonschema.Draft7Validator.FORMAT_CHECKER
print(checker.conforms("https://example.org/é", "iri"), checker.conforms("no address", "iri"))
from rfc3987_syntax import is_valid_syntax_iri
print(is_valid_syntax_iri("https://example.org"))
"""


def test_jsonschema_works_as_before_and_the_grammar_waits():
    plain = os.environ | {"PYTHONPATH": ""}
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], env=plain, text=True)
    assert said.split() == ["False", "True", "False", "True"]
