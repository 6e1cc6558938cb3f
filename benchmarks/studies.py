"""Time every published study once, at its published size, on all cores."""

import argparse
import contextlib
import tempfile
import threading
import time
from pathlib import Path

import psutil

import catlab as cl

DISSERTATION = [
    "discrepancy", "pool_size", "test_length", "exposure_control", "three_plans",
    "licensure", "licensure_by_ability",
]  # fmt: skip


def watch_memory(samples: list[int]) -> None:
    """The resident memory of this process and its workers together."""
    while True:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            samples.append(sum(process.memory_info().rss for process in family))
        time.sleep(0.1)


def timed(name: str, workers: int | None) -> tuple[int, float]:
    study = cl.load_study(name)
    tests = sum(one.setting.population.size for one in study.conditions())
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        cl.run_study(study, Path(folder), workers=workers, progress=False)
        seconds = time.perf_counter() - began
    print(f"{name:<22}{tests:>11,} tests {seconds:6.1f} s", flush=True)
    return tests, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int)
    workers, memory = parser.parse_args().workers, [0]
    threading.Thread(target=watch_memory, args=(memory,), daemon=True).start()
    tests, seconds = map(sum, zip(*(timed(name, workers) for name in DISSERTATION), strict=True))
    print(f"{'The dissertation':<22}{tests:>11,} tests {seconds:6.1f} s")
    timed("mfi_against_lwi", workers)
    print(f"Peak memory {max(memory) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
