"""The audit page's controls for item sets."""

import html

import pytest

import catlab as cl
from catlab.audit.set_use import SEPARATE, TOGETHER
from catlab.reports.audit_inputs import open_audit
from catlab.widgets import desk_findings, desk_settings

READING = cl.inspect_bank(cl.example("reading_bank.csv"))


def audit_of(step):
    step.follow(READING.pool)
    return open_audit("bank", READING, examinees=100, **step.parameters(READING.pool))


def test_the_page_says_how_to_get_a_verdict_and_each_way_works():
    step = desk_settings.TestStep(lambda _: None)
    card = html.unescape(desk_findings.verdict("bank", audit_of(step), ""))
    assert "Not known" in card and TOGETHER in card and "Python" not in card
    step.sets.menu.value = SEPARATE
    assert not audit_of(step).diagnosis.ignores_sets

    step.sets.menu.value, step.sets.count.value, step.sets.items.value = TOGETHER, "4", "4 to 6"
    audit = audit_of(step)
    assert audit.design.content.sets == cl.ItemSets("passage", 4, (4, 6))
    assert audit.design.content.per_area(READING.pool, 20) == {"literary": 10, "informational": 10}
    assert "Sets in a test: 4" in step.words(READING.pool)
    step.sets.items.value = "6 to 4"
    with pytest.raises(ValueError, match="“Items from a set” cannot use “6 to 4”"):
        audit_of(step)


def test_a_bank_without_sets_shows_no_such_controls():
    step, pool = desk_settings.TestStep(lambda _: None), cl.generate_pool(30, D=1.7, seed=1)
    step.sets.menu.value = TOGETHER
    step.follow(pool)
    assert not step.sets.children and "content" not in step.parameters(pool)["design"]
