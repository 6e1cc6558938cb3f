"""The switch for notebooks that are stored or exported: pictures, and no widgets or progress."""

import contextlib
import os
from collections.abc import Iterator

_VARIABLE = "CATLAB_STATIC"


def is_on() -> bool:
    return os.environ.get(_VARIABLE) in ("1", "html")


def is_for_html() -> bool:
    """Whether only the notebook's HTML is kept, so that a picture needs no other form."""
    return os.environ.get(_VARIABLE) == "html"


def is_a_page() -> bool:
    """Whether Voilà shows this notebook, and so nothing is saved."""
    return os.environ.get("SERVER_SOFTWARE", "").startswith("voila")


@contextlib.contextmanager
def turned_on(for_html: bool = False) -> Iterator[None]:
    """For the kernels started inside this block."""
    before = os.environ.get(_VARIABLE, "")
    os.environ[_VARIABLE] = "html" if for_html else "1"
    try:
        yield
    finally:
        os.environ[_VARIABLE] = before
