"""How the time of a function grows with ten times the people, and with ten times the items."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from timing import SEED, seconds, table

import catlab as cl

PEOPLE = cl.Normal()
#: Multiples of the usual numbers of people and of items.
SIZES = {"Small": (0.2, 0.5), "Usual": (1, 1), "10 × people": (10, 1), "10 × items": (1, 10)}
Jobs = dict[str, Callable[[], object]]


def bank(size: int) -> cl.ItemPool:
    columns = {"text": np.arange(size) // 6, "depth": np.arange(size) % 4}
    pool = cl.generate_pool(size, a=cl.Uniform(0.5, 1.5), content=list("xyz"), D=1.7, seed=SEED)
    return pool.replace(attributes=columns)


def on_answers(people: float, items: float) -> Jobs:
    """Usually 2,000 people and 40 items."""
    pool, theta = bank(round(40 * items)), PEOPLE.sample(round(2000 * people), SEED)
    chance = pool.probability(theta)
    answers = (np.random.default_rng(SEED).random(chance.shape) < chance).astype(float)
    checks = (cl.item_fit, cl.person_fit, cl.local_dependence, cl.dimensionality)
    return {"`calibrate`": partial(cl.calibrate, answers, "2PL")} | {
        f"`{check.__name__}`": partial(check, pool, answers) for check in checks
    }


def on_pools(people: float, items: float) -> Jobs:
    """Usually 4,000 people (50 with the solver), and 18 of 300 items."""
    pool, count = bank(round(300 * items)), round(4000 * people)
    design, theta = cl.Design(stop=cl.Stop(max_items=18)), PEOPLE.sample(count, SEED)
    form = partial(cl.assemble_form, pool, 18, PEOPLE)
    panel = partial(cl.assemble_panel, pool, [1, 3, 3], [6, 6, 6], PEOPLE)
    rows = [{"each": "content", "least": 6}, {"each": "depth", "least": 4}]
    sets = cl.ItemSets("text", count=4, items=(4, 5))

    def tests(theta: np.ndarray = theta, **parts: object) -> Callable[[], object]:
        return partial(cl.simulate, pool, design.replace(**parts), theta, seed=SEED)

    sample = {"examinees": count, "seed": SEED}
    return {
        "`assemble_form`": form,
        "`assemble_panel`": panel,
        "`assemble_pool`": partial(cl.assemble_pool, pool, 60, design, PEOPLE, **sample),
        "`split_pool`": partial(cl.split_pool, pool, 2, design, PEOPLE, **sample),
        "`FixedForm`": tests(select=cl.FixedForm(form())),
        "`Multistage`": tests(select=cl.Multistage(panel())),
        "`ItemEligibility`": tests(exposure=cl.ItemEligibility(0.25)),
        "Crossing rows": tests(theta[::80], content=cl.ShadowTest(rows)),
        "`ItemSets`": tests(theta[::80], content=cl.ShadowTest(rows[:1], sets=sets)),
        "`diagnose`, with cuts and parameter error": partial(
            cl.diagnose, pool, design, PEOPLE, cut=[-1, 0, 1], calibration_size=500, **sample
        ),
    }


def rows() -> Iterator[tuple[object, ...]]:
    for make in (on_answers, on_pools):
        by_size = [make(*size) for size in SIZES.values()]
        for name, smallest in by_size[0].items():
            smallest()  # for its imports
            yield name, *(seconds(jobs[name]) for jobs in by_size)


if __name__ == "__main__":
    table(["CPU-seconds", *SIZES], rows())
