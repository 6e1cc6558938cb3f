"""Writing files without ever replacing one."""

from pathlib import Path


def write_new(path: Path, content: bytes) -> bool:
    """Create `path`, or return False if it exists. A failed write leaves nothing behind."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        path.unlink()
        raise
    return True
