"""`catlab handout`: student copies, keys and a course folder for nbgrader, from the lessons."""

import argparse
import itertools
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from joblib import cpu_count
from tqdm import tqdm

from catlab._support import validate
from catlab._support.files import write_new
from catlab._support.resources import GLOSSARY, lessons
from catlab.commands import reruns
from catlab.exercises import copies
from catlab.exercises.class_list import Student, read_class, register
from catlab.reports.notebooks import INJECTED, default_parameters, read_notebook, tagged

_NBGRADER_CONFIG = b"""c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "catlab"
c.ClearSolutions.code_stub = {"python": "# Replace the ... above."}
# The tests run after all of a student's cells, so that an answer counts wherever it stands.
c.Autograde.sanitize_preprocessors.prepend(["catlab.commands.grading.GradeLast"])
# The copies in students/ have no test cells. This puts in any others that you add to a source.
c.OverwriteCells.add_missing_cells = True
# The studies outlast nbgrader's 30 seconds a cell on a slow computer.
c.Execute.timeout = 600
# The kernel registered as python3 may lack catlab, and then every answer would score 0.
c.Execute.kernel_manager_class = "catlab.commands.kernel.OwnKernelManager"
"""


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Runs each lesson, then writes DIR/students (no solutions), DIR/keys (with the answers) "
        "and DIR/nbgrader (a course folder for grading). Files already there are never replaced, "
        "so running it again adds only what is missing."
    )
    add = parser.add_argument
    add(
        "lessons", nargs="*", metavar="LESSON",
        help="a number, or a range such as 0-5 (default: all)",
    )  # fmt: skip
    add("--out", type=Path, required=True, metavar="DIR")
    add(
        "--class", dest="class_list", type=Path, metavar="FILE",
        help="a class list (CSV, text or Excel): each student gets a seed and a key of their own",
    )  # fmt: skip
    add(
        "--seed", type=int, metavar="N",
        help="the lessons' seed; with --class, the number from which the students' seeds are made",
    )  # fmt: skip
    add("--workers", type=int, metavar="N", help="lessons to run at once (default: all cores)")
    parser.set_defaults(if_interrupted="Run the same command to resume.")


def run(options: argparse.Namespace) -> None:
    chosen = choose_lessons(options.lessons)
    students = None if options.class_list is None else read_class(options.class_list)
    print(write_handouts(chosen, options.out, students, seed=options.seed, workers=options.workers))


@dataclass(frozen=True)
class _Reader:
    """A student, or the whole class if `label` is empty."""

    label: str
    folder: str
    seed: int | None

    def files(self, out: Path, page: Path) -> tuple[Path, Path]:
        """Their copy of a lesson or of the glossary, and the one among the keys."""
        return (
            out / "students" / self.folder / page.name,
            out / "keys" / self.folder / page.name,
        )


def choose_lessons(wanted: Sequence[str]) -> list[Path]:
    """Lessons by number, range or name; all of them if none is given."""
    known = {int(path.stem.partition("_")[0]): path for path in lessons()}
    chosen: set[Path] = set()
    for word in wanted:
        found = [path for path in known.values() if word in (path.stem, path.name)]
        if span := re.fullmatch(r"(\d+)(?:-(\d+))?", word):
            first, last = int(span[1]), int(span[2] or span[1])
            if first in known and last in known:
                found = [path for number, path in known.items() if first <= number <= last]
        if not found:
            raise ValueError(
                f"There is no lesson {word!r}. Give numbers from {min(known)} to {max(known)}, "
                "or a range such as 0-5."
            )
        chosen.update(found)
    return sorted(chosen or known.values())


def write_handouts(
    chosen: Sequence[Path],
    out: Path,
    students: Sequence[Student] | None = None,
    *,
    seed: int | None = None,
    workers: int | None = None,
) -> str:
    """Add the files that `out` lacks, and return an account of it for the teacher."""
    workers = cpu_count() if workers is None else validate.count("--workers", workers)
    seed = None if seed is None else validate.count("--seed", seed, least=0)
    names = [path.name for path in chosen]
    pages = [*names, GLOSSARY.name]
    sources = {path: copies.linked_only_to(read_notebook(path), pages) for path in chosen}
    seeded = [path for path in chosen if "seed" in default_parameters(sources[path])]
    if seed is not None and students is None and not seeded:
        raise ValueError(f"Nothing in {', '.join(names)} depends on a seed. Leave out --seed.")

    notes, readers = [], [_Reader("", "", seed)]
    if students is not None:
        base = 1 if seed is None else seed
        readers = [_Reader(x.label, x.folder(base), x.seed(base)) for x in students]
        notes.append(f"{_write_register(register(students, base), out)} lists the students.")
        notes += [
            f"{x.name} is listed more than once, and gets a copy each time. An ID column would "
            "tell namesakes apart."
            for x in students
            if x.namesake == 2
        ]
    if students is not None or seed is not None:
        unseeded = (path.stem for path in chosen if path not in seeded)
        notes += [f"{name} has no seed, so its numbers are always the same." for name in unseeded]

    notes += _write_course(sources, out / "nbgrader")
    for reader in readers:
        for file in reader.files(out, GLOSSARY):
            _write_glossary(file.parent, names)
    runs: dict[Path, dict[int | None, list[_Reader]]] = {}
    missing = 0
    for path, reader in itertools.product(chosen, readers):
        if lacking := sum(not file.exists() for file in reader.files(out, path)):
            missing += lacking
            own_seed = reader.seed if path in seeded else None  # or one run serves everyone
            runs.setdefault(path, {}).setdefault(own_seed, []).append(reader)

    if count := sum(map(len, runs.values())):
        with tqdm(desc="Running the lessons", total=count, unit="run") as bar:
            due = [_due(x, sources[x], waiting, out, bar.update) for x, waiting in runs.items()]
            reruns.run_all(due, min(workers, count))
    if kept := 2 * len(readers) * len(chosen) - missing:
        notes.append(f"Kept {kept} that were there, unchanged. Use a new folder for fresh ones.")
    done = f"Wrote {missing} notebooks. Hand out {out / 'students'}, and keep the rest to yourself."
    return "\n".join([done, *notes])


def _write_course(sources: Mapping[Path, nbformat.NotebookNode], course: Path) -> list[str]:
    """Write nbgrader's folder, and return any notes on it for the teacher."""
    config = course / "nbgrader_config.py"
    _write(config, _NBGRADER_CONFIG)
    for path, lesson in sources.items():
        folder = course / "source" / path.stem
        source = copies.nbgrader_source(copies.linked_only_to(lesson, [GLOSSARY.name]))
        _write(folder / path.name, _as_bytes(source))
        _write_glossary(folder, [path.name])
    if b"GradeLast" in config.read_bytes():
        return []
    return [
        f"{course} has earlier settings, which can miss a right answer that is renamed or in a "
        "new cell. To count those, run this command with a new --out, and grade in its nbgrader "
        "folder. That also grades the copies that you have handed out, if this release made them."
    ]


def _write_glossary(folder: Path, coming: Sequence[str]) -> None:
    """With links to the lessons that are in the folder, or are coming."""
    beside = [*coming, *(path.name for path in folder.glob("*.ipynb"))]
    text = copies.text_linked_only_to(GLOSSARY.read_text(encoding="utf-8"), beside)
    _write(folder / GLOSSARY.name, text.encode())


def _due(
    path: Path,
    lesson: nbformat.NotebookNode,
    waiting: Mapping[int | None, list[_Reader]],
    out: Path,
    count_one: Callable[[], object],
) -> reruns.Lesson:
    """A run for each seed that has readers waiting."""

    def keep(seed: int | None, done: nbformat.NotebookNode) -> None:
        _write_copies(path, done, seed, waiting[seed], out)
        count_one()

    return reruns.Lesson(path.name, copies.key(lesson), deque(waiting), keep)


def _write_copies(
    path: Path, done: nbformat.NotebookNode, seed: int | None, readers: list[_Reader], out: Path
) -> None:
    """One run gives both the key and the copy, so their numbers cannot differ."""
    key = copies.repeatable(done)
    for cell in key.cells:
        if tagged(cell, INJECTED):
            cell.source = f"seed = {seed}  # this copy's own, in place of the seed above"
            cell.id = "own-seed"  # not a random one, so that a seed always gives the same file
    blank = copies.student_copy(key)
    for reader in readers:
        theirs, ours = reader.files(out, path)
        title = f"Key for {reader.label}" if reader.label else "Teacher's key"
        _write(ours, _as_bytes(copies.headed(key, title)))
        named = copies.headed(blank, f"For {reader.label}") if reader.label else blank
        _write(theirs, _as_bytes(named))


def _write_register(content: bytes, out: Path) -> Path:
    """class.csv, or class-2.csv and so on once the class has changed."""
    names = itertools.chain(["class.csv"], (f"class-{n}.csv" for n in itertools.count(2)))
    paths = (out / name for name in names)
    return next(path for path in paths if _write(path, content) or path.read_bytes() == content)


def _write(path: Path, content: bytes) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_new(path, content)


def _as_bytes(notebook: nbformat.NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
