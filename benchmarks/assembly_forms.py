"""Assemble forms and 1-3-3 panels of 30 items: CPU time, and the mean SE of fresh examinees."""

import time
from collections.abc import Iterator

import numpy as np
from timing import SEED, table

import catlab as cl

PEOPLE = cl.Normal(0, 1)


def pools() -> Iterator[tuple[str, cl.ItemPool]]:
    shape = {"b": PEOPLE, "a": cl.Uniform(0.5, 1.5), "c": 0.2, "D": 1.7}
    yield "300 3PL items, seed 1", cl.generate_pool(300, seed=1, **shape)
    yield "300 other 3PL items", cl.generate_pool(300, seed=SEED, **shape)
    yield "10,000 3PL items", cl.generate_pool(10_000, seed=SEED, **shape)
    yield "300 1PL items", cl.generate_pool(300, b=PEOPLE, D=1.7, seed=SEED)
    answers, key = (cl.example(f"swesat_2022_quant_{name}.csv") for name in ("choices", "key"))
    yield "The real exam, 80 items", cl.calibrate(answers, "2PL", key=key, unanswered="wrong").pool


def rows() -> Iterator[tuple[object, ...]]:
    theta = PEOPLE.sample(40_000, SEED)
    cl.assemble_form(cl.generate_pool(5, D=1.7, seed=1), 2)  # imports the solver
    for name, pool in pools():
        began = time.process_time()
        form = cl.assemble_form(pool, 30, PEOPLE)
        between = time.process_time()
        panel = cl.assemble_panel(pool, [1, 3, 3], [10, 10, 10], PEOPLE)
        times = between - began, time.process_time() - between
        peaked = pool.ids[np.argsort(-pool.information(theta[:1000]).mean(axis=0))[:30]]
        errors = []
        for rule in (*map(cl.FixedForm, (peaked, form)), cl.Multistage(panel), cl.MaxInformation()):
            design = cl.Design(select=rule, stop=cl.Stop(max_items=30))
            errors.append(f"{cl.simulate(pool, design, theta, seed=SEED).examinees.se.mean():.3f}")
        yield name, *errors, *(f"{seconds:.2f}" for seconds in times)


if __name__ == "__main__":
    kinds = ["Most mean information", "Form", "Panel", "Adaptive"]
    table(["Pool", *kinds, "Form, CPU s", "Panel, CPU s"], rows())
