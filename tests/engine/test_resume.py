"""A live test that is resumed from its record."""

import json

import numpy as np
import pytest

import catlab as cl

POOL = cl.generate_pool(40, content=["x", "y"], D=1.7, seed=1).replace(
    ids=[f"q{number}" for number in range(40)],
    reverse_keyed=np.arange(40) % 3 == 0,
    attributes={"passage": np.arange(40) // 4},
)
PLAIN = cl.Design(stop=cl.Stop(max_items=6))
PANEL = cl.Panel([[POOL.ids[:3]], [POOL.ids[3:6], POOL.ids[6:9]]])


@pytest.mark.parametrize(
    "parts",
    [
        {},
        {"exposure": cl.Randomesque(5), "content": cl.KingsburyZara(), "start": cl.Normal()},
        {"content": cl.ShadowTest(sets=cl.ItemSets("passage", 2, 3))},
        {"select": cl.Multistage(PANEL)},
    ],
)
def test_it_goes_on_as_the_uninterrupted_test(parts):
    design = PLAIN.replace(**parts)
    test = cl.LiveTest(POOL, design)
    for response in [1, 0, 0, 1, 1, 0]:
        assert cl.LiveTest(POOL, design, **json.loads(json.dumps(test.record))).item == test.item
        test.answer(response)
    again = cl.LiveTest(POOL, design, **test.record)
    assert again.finished and again.run.steps.equals(test.run.steps)


def test_a_record_of_another_test_is_refused():
    first = cl.LiveTest(POOL, PLAIN).item
    with pytest.raises(ValueError, match=r"Item 2 of the record is .* the pool and the design"):
        cl.LiveTest(POOL, PLAIN, items=[first, first], responses=[1, 0])
    with pytest.raises(ValueError, match="1 items and 2 responses"):
        cl.LiveTest(POOL, PLAIN, items=[first], responses=[1, 0])
