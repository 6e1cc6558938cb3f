"""The audit as functions and as a command; and charts."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import SEED, seconds, table

import catlab as cl
from catlab import charts
from catlab.charts.picture import Picture

AREAS = ["w", "x", "y", "z"]


def bank(size: int, stepped: float = 0) -> cl.ItemPool:
    pool = cl.generate_pool(size, a=cl.Uniform(0.5, 1.5), c=0.2, content=AREAS, D=1.7, seed=SEED)
    if not stepped:
        return pool
    own = np.random.default_rng(SEED).random(size) < stepped
    steps = [(b - 0.7, b + 0.7) if mark else () for b, mark in zip(pool.b, own, strict=True)]
    return pool.replace(thresholds=steps, models=np.where(own, "GPCM", ""), c=np.where(own, 0, 0.2))


def command(*words: object) -> float:
    line = [sys.executable, "-m", "catlab", *map(str, words)]
    return seconds(
        partial(subprocess.run, line, check=True, capture_output=True), clock=time.perf_counter
    )


def audits(folder: Path) -> Iterator[tuple[object, ...]]:
    for name, pool, cap in (
        ("60 3PL items", bank(60), None),
        ("1,000 3PL items", bank(1000), None),
        ("1,000, a tenth partial credit", bank(1000, 0.1), None),
        ("1,000 3PL, exposure cap 0.25", bank(1000), 0.25),
        ("20,000 3PL items", bank(20_000), None),
    ):
        control = cap and cl.SympsonHetter(cap)
        design = cl.Design(content=cl.KingsburyZara(), exposure=control, stop=cl.Stop(max_items=30))
        jobs = (cl.diagnose, partial(cl.prescribe, items=30), cl.retire)
        times = [seconds(partial(job, pool, design, cl.Normal(), seed=SEED)) for job in jobs]
        cl.write_pool(pool, folder / f"{name}.csv")
        flags = ["--length", 30, "--balance", "equal", "--new-items", 30, "--out", folder / name]
        yield (
            name,
            *times,
            command("audit", folder / f"{name}.csv", *flags, *["--exposure-cap", cap] * bool(cap)),
        )


def pictures() -> Iterator[tuple[object, ...]]:
    design = cl.Design(stop=cl.Stop(max_items=20))
    runs = [
        cl.simulate(bank(500), design, cl.Normal().sample(n, SEED), seed=SEED)
        for n in (500, 200_000)
    ]
    Picture(charts.progress(runs[0]).to_dict())  # the first drawing starts the renderer
    for chart in (
        charts.progress,
        charts.by_ability,
        charts.ipui_spread,
        charts.ipui_by_position,
        charts.ipui_by_estimate,
        charts.difficulty_by_estimate,
    ):

        def draw(run: cl.Run, chart: object = chart) -> Picture:
            return Picture(chart(run).to_dict(validate=False))

        yield (
            f"`{chart.__name__}`",
            *(seconds(partial(draw, run), clock=time.perf_counter) for run in runs),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        header = ["Seconds", "`diagnose`", "`prescribe`", "`retire`", "`catlab audit`"]
        table(header, audits(Path(folder)))
        table(["Seconds to draw", "500 examinees", "200,000"], pictures())
        commands = {
            "`catlab --version`": ["--version"],
            "`catlab inspect`, 1,000 items": ["inspect", Path(folder, "1,000 3PL items.csv")],
        }
        rows = ((name, command(*words)) for name, words in commands.items())
        table(["Command", "Seconds of wall time"], rows)
