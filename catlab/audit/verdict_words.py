"""A diagnosis in sentences: its verdict, and the faults behind it."""

from typing import Any

from catlab.audit import fixed_items, parameter_words, wording
from catlab.audit.checks import AT_LEAST, ERRING
from catlab.audit.judgement import Judgement
from catlab.audit.standards import adapts
from catlab.design.optimum import OwnPeak

_WEAK = ["weak_spot", "badly_served"]


def verdict(found: Judgement) -> str:
    if not found.feasible:
        return "No. The pool cannot run this test as it is designed."
    if found.set_use and found.ignores_sets:
        return f"Not known. {found.set_use.doubt()}"
    doubt = " The result is close to a limit, so another simulation might differ."
    doubt = doubt if found.close else ""
    if found.sound:
        if found.effect and found.effect.matters:
            doubt = (
                " But it reports standard errors that are too small: with the error in its "
                f"item parameters, {parameter_words.coverage(found.effect)}.{doubt}"
            )
        job = "this test and these examinees" if found.subject == "pool" else "these examinees"
        return f"Yes. The {found.subject} is sound: it does its job for {job}.{doubt}"
    value, failed = found.checks["value"], _causes(found)
    if "coverage" in failed:  # the other checks rest on the estimates
        failed = ["coverage"]
    elif _weak_spots_explain_floor(found):
        failed = [name for name in failed if name != "under_floor"]
    widest = value[_WEAK].max()
    who = "most" if value["badly_served"] > 0.5 else "many" if widest > 0.2 else "some"
    buts = wording.failing(failed).replace("some examinees", f"{who} examinees")
    grave = any(name in AT_LEAST or value[name] > 0.2 for name in failed)
    runs = "pool can run this test" if found.subject == "pool" else f"{found.subject} can be given"
    return f"{'No' if grave else 'Not fully'}. The {runs}, but {buts}.{doubt}"


def faults(found: Judgement) -> list[str]:
    value, failed, spots = found.measures["value"], _causes(found), found.weak_spots
    # With sets, what a test took from an area may be chance; the solver names the real limit.
    by_area = not (found.feasible or found.trial.asked.content_rule.set_attribute)
    faults = wording.shortages(found.supply, found.cap) if by_area else []
    if not found.feasible and not faults:
        faults.append(found.trial.refusal)
    if found.set_use and found.ignores_sets:
        faults.append(f"{found.set_use.drawn_on()} Every figure here is for such tests.")
    if "coverage" in failed:
        held, bias = wording.percent(value["coverage"]), found.scale.text(value["bias"], 2)
        faults.append(
            f"{if_exact(found)} 95% intervals hold the true ability only {held} of the time, "
            f"and scores are off by {bias} on average. Check the estimator's prior and bounds: "
            "IPUI judges items at these estimates, and may flatter the pool."
        )
    faults += [_erring(found, name) for name in failed if name.endswith(ERRING)]
    if "ran_out" in failed:
        faults.append(
            f"{wording.percent(value['ran_out'])} of tests end early, as no item is left."
        )
    faults += [_spot(found, spot) for spot in spots[spots["share"] > found.tolerance].itertuples()]
    if "badly_served" in failed and "weak_spot" not in failed:
        faults.append(
            f"There is no single weak spot, but {wording.percent(found.badly_served)} of "
            "examinees would be better served by well-targeted items of the usual quality."
        )
    if "missed_se" in failed:
        faults.append(_missed_se(found))
    for name in (name for name in failed if name == found.reliability[0]):
        where = " near the cut score" if name.endswith("cut") else ""
        faults.append(
            f"{if_exact(found)} reliability{where} is {wording.signed(found.reliability[1], 2)}, "
            f"and at least {found.standards.reliability:g} is required. "
            "A longer test, or items of higher discrimination, would raise it."
        )
    if "under_floor" in failed and not _weak_spots_explain_floor(found):
        faults.append(
            f"{wording.percent(value['under_floor'])} of examinees are under the IPUI "
            f"threshold. {why_under(found)}"
        )
    return faults


def minor_gaps(found: Judgement) -> list[str]:
    lesser = found.weak_spots[found.weak_spots["share"].between(0.01, found.tolerance)]
    return [f"A minor gap: t{_spot(found, spot)[1:]}" for spot in lesser[:1].itertuples()]


def only_targeting(found: Judgement) -> list[str]:
    if found.subject == "pool" or not found.feasible or found.sound:
        return []
    if not set(found.failed) <= {*_WEAK, "under_floor"}:
        return []
    follows = {
        "form": "cannot follow the estimate",
        "panel": "follows the estimate only between modules",
    }
    return [
        f"The {found.subject} fails only the checks on targeting, which are those of an adaptive "
        f"test. It passes every other check, such as reliability. A {found.subject} "
        f"{follows[found.subject]}, so even the most precise one can fail on targeting. If that "
        "is accepted, compare it with others by its standard error at each ability."
    ]


def _weak_spots_explain_floor(found: Judgement) -> bool:
    """Whether examinees under the IPUI threshold are no fault apart from the weak spots."""
    design, value = found.run.design, found.checks["value"]
    # Fixed items and sets can put everyone under it, however small the weak spots are.
    bound = design.select.preassembled or design.content_rule.set_attribute
    if bound and value["under_floor"] > 2 * value[_WEAK].max():
        return False
    return bool(set(_WEAK) & set(found.failed))


def _causes(found: Judgement) -> list[str]:
    """The failed checks. Parameter error is not blamed for what fails without it too."""
    failed = found.failed
    return [x for x in failed if not (x.endswith(ERRING) and x.removesuffix(ERRING) in failed)]


def if_exact(found: Judgement) -> str:
    return "Even with the parameters taken as exact, the" if found.effect else "The"


def _erring(found: Judgement, check: str) -> str:
    value, limit = found.checks["value"][check], found.checks["limit"][check]
    if found.effect and check.startswith("coverage"):
        fault = f"{parameter_words.coverage(found.effect)}, and at least {limit:.0%} is required"
    else:
        where = " near the cut score" * ("near_cut" in check)
        fault = (
            f"the reliability{where} is {wording.signed(value, 3)}, and at least {limit:g} is "
            "required"
        )
    return f"With the error in the item parameters, {fault}."


def why_under(found: Judgement) -> str:
    if fixed := fixed_items.why_under(found.run):
        return fixed
    if not adapts(found.run):
        return "The cause is the selection rule, which does not target its items."
    if found.run.design.optimum != OwnPeak():
        return (
            "For most of them the cause is not a lack of items: the design's standard for a "
            "perfect item asks for more than targeting, or for another target."
        )
    return (
        "For most of them the cause is not a lack of items: they got highly discriminating "
        "items, which told more than well-targeted items of the usual quality would have."
    )


def _missed_se(found: Judgement) -> str:
    bands = found.by_band["missed_se"]
    text = (
        f"{wording.percent(found.measures['value']['missed_se'])} of tests miss the target "
        "standard error"
    )
    if len(bands) > 1 and bands.min() < 0.9:
        who = wording.with_ability(str(bands.idxmax()), found.scale)
        text += f", and {wording.percent(bands.max())} among examinees {who}"
    return f"{text}."


def _spot(found: Judgement, spot: Any) -> str:
    ratings = bool((found.run.pool.model.top > 1).all())
    set_of = found.run.design.content_rule.set_of(found.run.pool)
    in_sets = bool((set_of[found.trial.groups == spot.area] >= 0).all())
    return wording.weak_spot(spot, ratings, found.scale, found.subject, in_sets)
