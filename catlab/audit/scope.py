"""The designs for which advice on single items would not hold. Each function gives why, or ""."""

import numpy as np

from catlab._support.text import listed
from catlab.audit.fixed_items import subject
from catlab.design.design import A_DESIGN, Design
from catlab.items.pool import A_POOL, ItemPool

_VARYING = "if a fixed opening has no fixed length. End it with when=cl.AfterItems(k)."


def why_no_plan(pool: ItemPool, design: Design) -> str:
    none, kind = "No item-writing plan can be made", _kind(pool, design)
    trial = (
        "To try a plan of your own, add its items to a copy of the bank (in Python, with "
        "cl.add_items), and audit that."
    )
    if kind in ("form", "panel"):
        return (
            f"{none} for a {kind}: it names its items, so it would never give a new one. To "
            f"choose other items for it, use cl.assemble_{kind}. For a plan, audit the pool with "
            "an adaptive test."
        )
    if kind == "varying opening":
        return f"{none} {_VARYING}"
    if kind == "sets":
        return (
            f"{none} for items that are given in sets: the search orders single items, and a new "
            f"item needs a set to belong to. {trial}"
        )
    if kind == "groups":
        return (
            f"{none} under a row that takes all or none of some items: the search orders single "
            f"items, and cannot know whether a new one would belong with those. {trial}"
        )
    if summed := sorted(design.content_rule.summed):
        return (
            f"{none} under a limit on the total of {listed(summed)}: the search cannot know what "
            f"a new item would add to it. {trial}"
        )
    return ""


def why_no_retirement(pool: ItemPool, design: Design) -> str:
    none, kind = "No list of spare items can be made", _kind(pool, design)
    if kind in ("form", "panel"):
        return (
            f"{none} for a {kind}: it needs every item that it names, and it says nothing about "
            "the worth of the others. Audit the pool with an adaptive test."
        )
    if kind == "varying opening":
        return f"{none} {_VARYING}"
    if kind == "sets":
        return (
            f"{none} for items that are given in sets: the search drops single items, which would "
            "break up sets. To try the pool without some sets, leave them out and audit it again. "
            "If the blueprint names any of their items, such as enemies, take those out of it too."
        )
    if kind == "groups":
        return (
            f"{none} under a row that takes all or none of some items: the search drops single "
            "items, which would break up that group."
        )
    return ""


def _kind(pool: ItemPool, design: Design) -> str:
    A_DESIGN("design", design)
    fixed, rule = design.select.preassembled, design.content_rule
    if fixed and subject(design) != "pool":
        return subject(design)
    if fixed and not fixed.then_free:
        return "varying opening"
    grouped = len(np.unique(rule.together(A_POOL("pool", pool)))) < len(pool)
    return "sets" if rule.set_attribute else "groups" if grouped else "pool"
