"""What an audit says of items that are settled in advance: a form, a panel or a fixed opening."""

import numpy as np

from catlab._support.arrays import Bools
from catlab._support.text import counted
from catlab.audit.wording import percent
from catlab.design.design import Design
from catlab.engine.loop import opening_of
from catlab.results.run import Run


def subject(design: Design) -> str:
    """What supplies the test's items: the "pool", a "form" or a "panel"."""
    fixed = design.select.preassembled
    if fixed and (fixed.whole or len(fixed.opening) >= (design.stop.max_items or np.inf)):
        return "panel" if fixed.panel else "form"
    return "pool"


def free_steps(run: Run) -> Bools:
    """Marks on the steps after any fixed opening; on all steps, if there are no others."""
    free = run.steps["position"].to_numpy() > _opening(run)
    return free if free.any() and subject(run.design) == "pool" else free | True


def how_judged(design: Design) -> list[str]:
    if not design.select.preassembled:
        return []
    return [
        "Each fixed item is judged at the estimate made just before it, as in an adaptive test; "
        "this use of IPUI is catlab's own."
    ]


def why_under(run: Run) -> str:
    """What fixed items have to do with a low IPUI, or ""."""
    kind, free, ipui = subject(run.design), free_steps(run), run.steps["ipui"]
    if kind == "form":
        return "A form cannot follow the estimate, whatever else the pool holds."
    if kind == "panel":
        return "A panel follows the estimate only between modules, whatever else the pool holds."
    if _opening_varies(run):
        return "The cause may be the fixed opening, which cannot follow the estimate."
    if _ended_in_opening(run) == 1:
        return "The fixed opening cannot follow the estimate, whatever else the pool holds."
    if free.all():
        return ""
    return (
        f"The fixed opening of {counted(_opening(run))} has an IPUI of "
        f"{ipui[~free].mean():.3f}, and the rest of the test has {ipui[free].mean():.3f}."
    )


def cautions(run: Run) -> list[str]:
    kind, fixed = subject(run.design), run.design.select.preassembled
    if kind == "pool":
        return _on_opening(run)
    given = int((run.items["exposure"] > 0).sum())
    notes = [
        f"The {kind} gave {given:,} of the pool's {counted(len(run.pool))}. Exposure control "
        f"cannot be used with it. To lower exposure, take turns with several {kind}s."
    ]
    if fixed and fixed.panel:
        return [*notes, _routes(run)]
    return [
        *notes,
        "A form cannot follow the estimate. Items that would suit one range of ability are off "
        "target for the others, so other items may only move a weak spot.",
    ]


def _on_opening(run: Run) -> list[str]:
    if _opening_varies(run):
        return [
            "The fixed opening has no fixed length, so weak spots are sought in the whole test. "
            "The opening may be the true cause of one."
        ]
    if not (opening := _opening(run)):
        return []
    if (ended := _ended_in_opening(run)) == 1:
        return [
            f"Every test ended within the fixed opening of {counted(opening)}, so this audit says "
            "nothing about the rest of the pool."
        ]
    who, early = "Everyone gets", ""
    if ended:
        who, early = "Everyone begins with", f", and {percent(ended)} of tests end within it"
    return [
        f"{who} the same fixed opening of {counted(opening)}{early}. No exposure control and no "
        "new item changes it, so weak spots are sought in the rest of the test."
    ]


def _opening_varies(run: Run) -> bool:
    fixed = run.design.select.preassembled
    return bool(fixed and not fixed.then_free)


def _ended_in_opening(run: Run) -> float:
    return float((run.examinees["length"] <= _opening(run)).mean())


def _opening(run: Run) -> int:
    return len(opening_of(run.design, run.pool))


def _routes(run: Run) -> str:
    paths, modules = run.paths, run.modules
    common, rare = paths.nlargest(1, "share").iloc[0], modules.nsmallest(1, "share").iloc[0]
    return (
        f"Examinees took {counted(len(paths), 'path', 'paths')} through the panel. The most "
        f"common is {common['path']}, with {common['share']:.1%}. The least used module is "
        f"module {rare['module']:.0f} of stage {rare['stage']:.0f}, with {rare['share']:.1%}."
    )
