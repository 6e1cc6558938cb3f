"""Running a study: in this process, on several cores, or on a Dask cluster."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Generator, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from catlab._support import static, validate
from catlab._support.version import __version__
from catlab._support.workers import share_out
from catlab.engine.simulate import checked_truth, least_steps, require_prior, require_supply
from catlab.studies.files import load_study
from catlab.studies.recipes import IdealPool
from catlab.studies.results import Outcome, Results, measure
from catlab.studies.store import Folder
from catlab.studies.study import Condition, Study, describe

Finished = Generator[tuple[int, Outcome], None, None]
_ADDRESS = re.compile(r"((tcp|tls|ws|wss|ucx)://)?[^/\s]+:\d+")


def run_study(
    study: Study | str | Path,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    format: str = "csv",
    progress: bool = True,
) -> Results:
    """Run every simulation of a study.

    There is one simulation for each condition in each replication. The numbers are the same in one
    process, in several, and on a cluster of machines of the same kind.

    Lesson 6 uses it.

    Parameters
    ----------
    study : Study, str or Path
        A `Study`, the name of a published study (see `study_names`), or a study file in TOML.
    out : str or Path, optional
        A folder for the results. Each simulation is saved when it ends, so the same call continues
        an interrupted study. At the end, the tables are written there too. No file is ever
        replaced, and a folder that holds another study is refused.
    workers : int, optional
        The largest number of processes to use. The default is one for each core.
    scheduler : str, optional
        The address of a Dask cluster to run on, such as "tcp://127.0.0.1:8786". Give this or
        `workers`, not both.
    format : str, default "csv"
        The file format of the tables in `out`: "csv" or "parquet".
    progress : bool, default True
        Show a progress bar.

    Returns
    -------
    Results
        The measures of every simulation.

    Examples
    --------
    >>> study = cl.Study(
    ...     pool=cl.RandomPool(50, D=1.7),
    ...     design=cl.Design(stop=cl.Stop(max_items=5)),
    ...     population=cl.Population(100),
    ...     factors={"test_length": cl.Vary("design.stop.max_items", [5, 10])},
    ... )
    >>> cl.run_study(study, progress=False).mean()["length"].tolist()
    [5.0, 10.0]
    """
    from tqdm.auto import tqdm

    study = load_study(study) if isinstance(study, str | Path) else study
    validate.kind("study", study, Study, 'cl.load_study("pool_size")')
    _check_options(out, workers, scheduler, format)
    conditions = study.conditions()
    _check_pools(conditions[: len(study) // study.replications])
    folder = None if out is None else Folder.claim(Path(out).expanduser(), study)
    outcomes = folder.outcomes() if folder else {}
    # Longest first, so that no core is left with a long one at the end.
    by_size = sorted(enumerate(conditions), key=lambda pair: -_steps(pair[1]))
    waiting = {number: condition for number, condition in by_size if number not in outcomes}
    if waiting:
        if folder:
            folder.require_this_version()
        finished = _locally(waiting, workers) if scheduler is None else _on_dask(waiting, scheduler)
        quiet = not progress or static.is_on()
        bar = tqdm(
            desc=study.name, total=len(study), initial=len(outcomes), unit="run", disable=quiet
        )
        with bar, contextlib.closing(finished):
            for number, outcome in finished:
                if outcome["catlab"] != __version__:
                    raise ValueError(
                        f"A worker has catlab {outcome['catlab']}. Install {__version__}."
                    )
                outcomes[number] = outcome
                if folder:
                    folder.save(number, outcome)
                bar.update()
    results = Results.gather(study, [outcomes[number] for number in range(len(study))])
    if folder:
        folder.export(results, format)
    return results


def _check_options(out: object, workers: int | None, scheduler: str | None, format: str) -> None:
    if workers is not None:
        validate.count("workers", workers)
        if scheduler is not None:
            raise ValueError("A Dask cluster has its own workers. Give workers or a scheduler.")
    if format not in ("csv", "parquet"):
        raise ValueError(f'format must be "csv" or "parquet", not {format!r}.')
    if format == "parquet" and out is None:
        raise ValueError("format applies to saved tables. Give a folder, as out=.")
    for wanted, library in ((format == "parquet", "pyarrow"), (scheduler, "distributed")):
        if wanted and not find_spec(library):
            raise ValueError(f"That needs an optional library. Run: pip install {library}")
    if scheduler is not None and not _ADDRESS.fullmatch(scheduler):
        raise ValueError(f"A scheduler's address is like tcp://127.0.0.1:8786, not {scheduler!r}.")


def _check_pools(conditions: list[Condition]) -> None:
    """Refuse an impossible condition now, not after the others have run."""
    for one in conditions:
        try:
            if not isinstance(one.setting.pool, IdealPool):  # which is built to fit, and slowly
                require_supply(one.pool, one.design, one.setting.population.size)
                require_prior(one.pool, one.design, one.theta)
                checked_truth(one.pool, one.true_pool)
        except ValueError as error:
            raise ValueError(f"{describe(one.levels)}: {error}") from None


def _steps(condition: Condition) -> int:
    return least_steps(condition.design, condition.setting.population.size)


def _numbered(number: int, condition: Condition) -> tuple[int, Outcome]:
    return number, measure(condition)


def _each(tasks: Sequence[tuple[int, Condition]]) -> Iterator[tuple[int, Outcome]]:
    return (_numbered(*task) for task in tasks)


def _locally(waiting: dict[int, Condition], workers: int | None) -> Finished:
    tasks = list(waiting.items())[::-1]
    steps = [_steps(condition) for _, condition in tasks]
    return share_out(_each, tasks, steps, workers and int(workers), in_order=False)


def _on_dask(waiting: dict[int, Condition], address: str) -> Finished:
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(address, set_as_default=False)
    except OSError:
        raise ValueError(f"No Dask scheduler answered at {address}. Is it running?") from None
    with client:
        # If a worker dies, the scheduler gives its simulation to another.
        futures = client.map(_numbered, list(waiting), list(waiting.values()), pure=False)
        try:
            for _, finished in as_completed(futures, loop=client.loop, with_results=True):
                yield finished
        except KilledWorker:
            raise ValueError(
                "One simulation ended several workers in turn. Give them more memory, and resume."
            ) from None
