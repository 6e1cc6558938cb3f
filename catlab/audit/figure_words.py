"""A diagnosis in sentences: its main figures, and what is useful to know but is no fault."""

from catlab._support.text import counted, first_few, listed
from catlab.audit import fixed_items, wording
from catlab.audit.judgement import Judgement
from catlab.audit.verdict_words import if_exact, why_under
from catlab.design.optimum import OwnPeak


def overview(found: Judgement) -> str:
    caveat = [wording.AS_EXACT] if found.effect else []
    targeting = [_targeting(found), *fixed_items.how_judged(found.run.design)]
    return " ".join([_precision(found), *_decisions(found), *targeting, *caveat])


def cautions(found: Judgement) -> list[str]:
    value, status = found.measures["value"], found.items["status"].value_counts()
    notes = []
    if "overexposed" in status:
        seen = counted(status["overexposed"], "item is", "items are")
        limit, most = map(wording.percent, (found.overexposed_above, value["exposure_max"]))
        notes.append(
            f"{seen} seen by more than {limit} of examinees, and the most used by {most}. "
            "That matters if the items must stay secret."
        )
    notes += [*fixed_items.cautions(found.run), *exposure_in_bands(found)]
    notes += found.set_use.findings() if found.set_use else []
    untested = found.by_area.index[found.by_area["per_test"] == 0].tolist()
    if untested:
        notes.append(f"No test has an item from these areas: {first_few(untested)}.")
    if (rule := found.run.design.content_rule).counted - {"content"}:
        sets = ", or the limits on sets," * (rule.set_attribute is not None)
        notes.append(
            "Weak spots are traced to content areas only. A row of the blueprint that counts "
            f"something else{sets} may be the true cause."
        )
    doubtful = value["coverage"] < 0.93 - 2 * found.measures["mc_error"]["coverage"]
    if doubtful and "coverage" not in found.failed:
        notes.append(
            f"{if_exact(found)} 95% intervals hold the true ability "
            f"{wording.percent(value['coverage'])} of the time, so the reported standard "
            "errors mislead."
        )
    return notes


def exposure_in_bands(found: Judgement) -> list[str]:
    worst = found.exposure_by_ability.sort_values(["over_80", "over_cap"]).tail(1)
    banded = getattr(found.run.design.exposure, "bands", None)
    if found.run.design.exposure_cap == 1 or banded or not worst["over_cap"].item():
        return []
    mostly = worst["over_80"].item()
    count, share = (mostly, 0.8) if mostly else (worst["over_cap"].item(), found.cap)
    return [
        "The cap is for all examinees together. Among those "
        f"{wording.with_ability(worst.index[0], found.scale)}, "
        f"{counted(count, 'item is', 'items are')} seen by more than "
        f"{wording.percent(share)}. A cap can also be set for each band of ability. That "
        "costs precision, so audit the pool again with it."
    ]


def _precision(found: Judgement) -> str:
    value, ceded = found.measures["value"], found.concessions
    text = (
        f"{f'Simulated {ceded}, tests' if ceded else 'Tests'} average "
        f"{round(value['length'], 1):g} item{'' if value['length'] == 1 else 's'}, "
        f"with a standard error of {found.scale.text(value['se'], 3)}"
    )
    if value["reliability"] > 0 and value["fidelity"] > 0:
        text += f" and a reliability of {value['reliability']:.2f}"
    if found.standards.se is not None:
        target = found.scale.text(found.scale.sd * found.standards.se)
        text += f"; {wording.percent(value['missed_se'])} of them miss the target of {target}"
    return f"{text}."


def _decisions(found: Judgement) -> list[str]:
    if not found.cuts:
        return []
    right, same = (f"{found.measures['value'][x]:.1%}" for x in ("accuracy", "consistency"))
    cuts = [found.scale.text(cut) for cut in found.cuts]
    if len(cuts) == 1:
        return [
            f"At the cut score of {cuts[0]}, {right} of decisions are correct, and {same} of "
            "examinees would get the same decision at a second sitting."
        ]
    each = [f"{x:.1%} at {cut}" for x, cut in zip(found.by_cut["accuracy"], cuts, strict=True)]
    return [
        f"The share of correct decisions at each cut score is {listed(each)}. In all, {right} "
        f"of examinees are placed at the correct level, and {same} would get the same level at "
        "a second sitting."
    ]


def _targeting(found: Judgement) -> str:
    value, optimum = found.measures["value"], found.run.design.optimum
    under = (
        f"{wording.percent(value['under_floor'])} of examinees are under the IPUI threshold of "
        f"{found.floor:g}"
    )
    if found.standards.by_target:
        place = found.standards.fixed_target
        aim = "does not always target that estimate"
        if place is not None:
            aim = f"targets {found.scale.text(found.scale.score(place), 1)} for everyone"
        return (
            f"The IPUI is {value['ipui']:.3f}. It judges items at each examinee's estimate, "
            f"but the selection rule {aim}. "
            f"With items also judged at the rule's target, {under}."
        )
    perfect = "a perfectly targeted item" if optimum == OwnPeak() else f"a perfect item ({optimum})"
    text = f"The IPUI is {value['ipui']:.3f}, where 1 is {perfect} at every step; {under}."
    excused = value["under_floor"] > max(found.tolerance, 2 * found.badly_served)
    if excused and "under_floor" not in found.failed:
        return f"{text} {why_under(found)}"
    return text
