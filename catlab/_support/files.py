"""Writing files whole or not at all, and never over a user's."""

import contextlib
import itertools
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path


def write_new(path: Path, content: bytes) -> bool:
    """Create `path`, or return False if it exists. No crash can leave half a file there."""
    return not os.path.lexists(path) and _write(path, content, over=False)


def replace(path: Path, content: bytes) -> None:
    """For a file that is known to hold nothing of the user's."""
    _write(path, content, over=True)


def _write(path: Path, content: bytes, *, over: bool) -> bool:
    draft = _draft_in(path.parent)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if os.path.lexists(path) and not over:
            return False
        draft.replace(path)
    except OSError as error:
        raise OSError(f"Could not write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
    return True


def create(path: str | Path, content: bytes) -> None:
    """Create the file that a user named, or refuse because it exists."""
    if not write_new(Path(path).expanduser(), content):
        raise ValueError(f"{path} exists already. Choose another name.")


def require_writable(folder: Path) -> None:
    """Make the folder, and learn now, not after a long run, if nothing can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe = _draft_in(folder)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise OSError(
            f"Cannot write in {folder}: {error.strerror}. Choose another folder."
        ) from None


@contextlib.contextmanager
def draft_folder(folder: Path) -> Iterator[Path]:
    """A folder inside `folder`, for files that will be moved out of it. The rest are removed."""
    require_writable(folder)
    draft = _draft_in(folder.resolve())
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def move_in(draft: Path, folder: Path, outdated: Iterable[Path] = ()) -> Path | None:
    """Move a draft's files into `folder`, all or none.

    Files in their way, and any `outdated` ones, go to a new folder there, which is returned.
    """
    files = sorted(path.relative_to(draft) for path in draft.rglob("*") if path.is_file())
    earlier = (folder / f"earlier-{number}" for number in itertools.count(1))
    archive = next(path for path in earlier if not path.exists())
    taken = [file for file in sorted({*files, *outdated}) if (folder / file).exists()]
    moves = [(folder / file, archive / file) for file in taken]
    moves += [(draft / file, folder / file) for file in files]
    for _, target in moves:  # all that can fail for want of room, before anything moves
        target.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as undo:  # Windows will not move a table that is open in Excel
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()
    return archive if taken else None


def _draft_in(folder: Path) -> Path:
    # Not tempfile. On Windows it takes "access denied" for a clash of names and retries for hours
    # (python/cpython#66305), and files made in its folders stay private to their owner.
    return folder / f".{secrets.token_hex(8)}.draft"
