"""Workers, memory and time: a run fits the machine, or is refused with the remedy."""

import itertools
import os
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import bank, fixed, mixed_bank

import catlab as cl
from catlab._fast import solver
from catlab._support import machine, workers

CROWD = cl.Normal().sample(7000, 1)


@pytest.fixture
def eager(monkeypatch):
    """Two workers start, whatever the run and the machine."""
    monkeypatch.setattr(workers, "_workers", lambda _, most: min(most, 2))
    monkeypatch.setattr("catlab._fast.scheduling._BLOCK", len(CROWD) // 2)


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr(machine, "_ALWAYS_FITS", 0)
    monkeypatch.setattr(machine, "free_memory", lambda: 20_000_000)


@pytest.mark.parametrize(
    ("pool", "design"),
    [
        (bank(90), cl.Design(exposure=cl.Randomesque(3), stop=cl.Stop(se=0.45, max_items=12))),
        (mixed_bank(90), fixed(10, estimate=cl.ML())),
        (bank(60), fixed(35)),
    ],
)
def test_workers_change_nothing(eager, pool, design):
    one, two = (cl.simulate(pool, design, CROWD, seed=1, workers=n) for n in (1, 2))
    assert one.steps.equals(two.steps)
    assert one.summary().equals(two.summary())


@pytest.mark.parametrize(
    ("steps", "seconds_each", "done_here"),
    [(1000, 0.01, 20), (10**7, 0.01, 0), (1000, 0.5, 2), (1000, 5, 1)],
    ids=["small", "large", "slower than it looked", "far slower"],
)
def test_workers_start_only_when_they_pay(monkeypatch, steps, seconds_each, done_here):
    done = []
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    clock = SimpleNamespace(thread_time=lambda: len(done) * seconds_each)
    monkeypatch.setattr(workers, "time", clock)
    monkeypatch.setattr(workers, "_in_processes", lambda _, tasks, *__: tasks)

    def job(tasks):
        return (done.append(task) or task for task in tasks)

    assert list(workers.share_out(job, range(20), [steps] * 20, 2, in_order=True)) == [*range(20)]
    assert len(done) == done_here


def test_workers_that_fail_say_why_and_leave_the_next_run_unharmed(eager):
    here, lock = os.getpid(), threading.Lock()

    def interrupt(_):
        raise KeyboardInterrupt

    for rule, error, message in [
        (lambda x: x.b if os.getpid() == here else os._exit(1), ValueError, "Use fewer workers"),
        (lambda x: x.b + lock.locked(), ValueError, "Use workers=1"),
        (interrupt, KeyboardInterrupt, None),
    ]:
        with pytest.raises(error, match=message):
            cl.simulate(bank(20), fixed(2, select=cl.Rule(rule)), CROWD, workers=2)
    assert len(cl.simulate(bank(20), fixed(2), CROWD, workers=2)) == len(CROWD)


def test_steps_that_cannot_fit_are_refused_before_any_test(small_machine):
    with pytest.raises(ValueError, match=r"210,000 steps kept.* is free. Pass keep_steps=False"):
        cl.simulate(bank(40), fixed(30, select=cl.Rule(pytest.fail)), CROWD)
    assert len(cl.simulate(bank(40), fixed(30), CROWD, keep_steps=False)) == len(CROWD)


def test_tests_that_turn_out_long_are_refused_after_the_first_block(small_machine):
    steps = itertools.count()
    counted = cl.Rule(lambda x: x.b + 0 * next(steps))
    with pytest.raises(ValueError, match=r"60,000 examinees, with about 300,000 steps kept"):
        cl.simulate(bank(5), cl.Design(select=counted, stop=cl.Stop(se=0.01)), np.zeros(60_000))
    assert next(steps) == 6


@pytest.mark.parametrize(
    ("message", "action"),
    [
        (
            "Use fewer examinees",
            lambda: cl.simulate(bank(5), fixed(1), np.zeros(10**6), keep_steps=False),
        ),
        ("fewer examinees at a time", lambda: cl.score(bank(50), np.broadcast_to(1, (10**9, 50)))),
        (
            "50,000,000,000 responses",
            lambda: cl.simulate(bank(50), fixed(1), responses=np.broadcast_to(1, (10**9, 50))),
        ),
        (
            "pool of 9,000 items",
            lambda: cl.simulate(bank(9000), fixed(1, select=cl.KullbackLeibler()), [0]),
        ),
        (
            "lower max_items",
            lambda: cl.simulate(bank(300), cl.Design(stop=cl.Stop(se=1e-9)), CROWD[:600]),
        ),
    ],
)
def test_other_work_that_cannot_fit(small_machine, message, action):
    with pytest.raises(ValueError, match=message):
        action()


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(machine, "_CONTAINER_LIMITS", [limit, tmp_path / "absent"])
    limit.write_text("max\n")
    assert machine.free_memory() > 0
    limit.write_text("1000\n")
    assert machine.free_memory() == 0


def test_the_solver_gives_up_and_says_so(monkeypatch):
    pool = bank(200, content=["x", "y"])
    rows = [{"attribute": "content", "value": "x", "least": 5, "most": 5}]
    enemies = np.random.default_rng(1).permutation(200)[:90].reshape(30, 3)
    monkeypatch.setattr(solver, "MOST_SECONDS", 0.0)
    monkeypatch.setattr("catlab._fast.branching._MOST_BRANCHES", 0)
    with pytest.raises(ValueError, match=r"within 0 seconds. Widen"):
        cl.simulate(pool, fixed(10, content=cl.ShadowTest(rows, enemies)), CROWD[:20], seed=1)
