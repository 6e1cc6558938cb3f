"""Running lessons with many seeds. A kernel is slow to start, so it serves one after another."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from catlab._support import static
from catlab.commands.kernel import OwnKernelManager
from catlab.reports.notebooks import with_parameters

#: A lesson gets a further kernel only if more runs than this wait for each that it has.
_WORTH_A_KERNEL = 5
#: The kernels fill the cores already. It also keeps a sum the same, however many of them there are.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
#: What stays is the imported modules, the chart renderer, and the charts that it has drawn.
_CLEAR = """
import ipywidgets, os, warnings

os.chdir({folder!r})
ipywidgets.Widget.close_all()
with warnings.catch_warnings():  # after this, a warning that has been shown is shown again
    get_ipython().reset()  # the names, the outputs and the count of cells
"""


@dataclass
class Lesson:
    """`keep` receives each seed with its finished notebook. None is the lesson's own seed."""

    name: str
    notebook: NotebookNode
    seeds: deque[int | None]
    keep: Callable[[int | None, NotebookNode], None]
    kernels: int = 0


def run_all(lessons: Sequence[Lesson], workers: int) -> None:
    """With pictures in place of widgets. After a failure or Ctrl-C, every kernel has ended."""

    async def together() -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(workers):
                group.create_task(_work(lessons))

    try:
        # ZeroMQ needs this kind of loop, which is not the default on Windows.
        with static.turned_on(), asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(together())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


async def _work(lessons: Sequence[Lesson]) -> None:
    while wanting := [x for x in lessons if len(x.seeds) > _WORTH_A_KERNEL * x.kernels]:
        lesson = min(wanting, key=lambda x: x.kernels)
        lesson.kernels += 1
        async with _kernel() as client:
            while lesson.seeds:
                seed = lesson.seeds.popleft()
                lesson.keep(seed, await _run(client, lesson, seed))


@contextlib.asynccontextmanager
async def _kernel() -> AsyncIterator[NotebookClient]:
    manager = OwnKernelManager(kernel_name="python3")
    quiet = ["--IPKernelApp.log_level=CRITICAL"]
    client = NotebookClient(new_notebook(), km=manager, extra_arguments=quiet)
    try:
        await client.async_start_new_kernel(env=_ONE_THREAD | os.environ, stdin=subprocess.DEVNULL)
        await client.async_start_new_kernel_client()
        yield client
        await manager.shutdown_kernel()
    finally:
        if client.kc is not None:
            client.kc.stop_channels()
        if manager.has_kernel:  # after a failure, when it may be busy
            await manager.shutdown_kernel(now=True)


async def _run(client: NotebookClient, lesson: Lesson, seed: int | None) -> NotebookNode:
    client.nb = with_parameters(lesson.notebook, {} if seed is None else {"seed": seed})
    client.reset_execution_trackers()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client.nb.cells.insert(0, new_code_cell(_CLEAR.format(folder=folder)))
        try:
            for place, cell in enumerate(client.nb.cells):
                await client.async_execute_cell(cell, place, store_history=place > 0)
        except (CellExecutionError, DeadKernelError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # which nbclient takes for a dead kernel
            where = lesson.name if seed is None else f"{lesson.name}, seed {seed}"
            raise ValueError(f"{where}: {_problem(error, cell)}") from None
    del client.nb.cells[0]
    return client.nb


def _problem(error: Exception, cell: NotebookNode) -> str:
    if isinstance(error, CellExecutionError):
        return f"It stopped in code cell {cell.execution_count}. {error.ename}: {error.evalue}"
    return "Its kernel died, perhaps for lack of memory. Try fewer --workers."
