"""The effect of parameter error, in sentences whose figures come from its table."""

import numpy as np

from catlab._support.text import counted, listed
from catlab.audit.evidence import Evidence
from catlab.audit.parameter_error import EXACT, TRUTHS, WITH_ERROR, ParameterEffect
from catlab.calibration.plausible_likelihood import with_errors

REMEDY = (
    "Calibrating the items on more people would lower the actual error, and bring it closer to the "
    "reported one, which may rise."
)
_OF_THE_SCALE = (
    "The people of the calibration also set the zero and the unit of the scale, so these are "
    "uncertain too. That part of the actual error moves all scores together, and changes nobody's "
    "rank. In a precise test with a small calibration, it can be the larger part."
)


def coverage(effect: ParameterEffect) -> str:
    held = effect.table["coverage"][WITH_ERROR]
    return (
        f"the 95% intervals hold the true ability{' only' * effect.matters} {held:.1%} of the time"
    )


def findings(found: Evidence, effect: ParameterEffect) -> list[str]:
    exact, erring = (effect.table.T[row] for row in (EXACT, WITH_ERROR))
    claimed, actual, ideal = (
        found.scale.text(x, 3) for x in (erring["se"], erring["rmse"], exact["rmse"])
    )
    sentences = [
        "The item parameters are estimates. With their error, the test reports a standard error "
        f"of {claimed}, its actual error is {actual}, and {coverage(effect)}.",
        f"If the estimates are taken as exact, the actual error appears to be {ideal}, and the "
        f"intervals appear to hold the true ability {exact['coverage']:.1%} of the time.",
    ]
    if found.cuts:
        what = "get the correct decision" if len(found.cuts) == 1 else "are at the correct level"
        sentences.append(
            f"With the error, {erring['accuracy']:.1%} of examinees {what}, against "
            f"{exact['accuracy']:.1%} if the estimates are taken as exact."
        )
    if effect.matters and found.standards.se is not None:
        sentences.append(
            "A test stops by its reported standard error, so one that meets the target may be less "
            "precise than the target says."
        )
    if exact_items := int(np.isnan(effect.plausible.answers).sum()):
        sentences.append(
            f"{exact_items:,} of the {len(found.run.pool):,} items "
            f"{'has' if exact_items == 1 else 'have'} no standard error above 0, and so no error "
            "in these figures."
        )
    return [*sentences, *[REMEDY] * effect.matters]


def source(found: Evidence, effect: ParameterEffect) -> str:
    """What the size of the errors was taken from."""
    known, size = with_errors(found.run.pool), effect.calibration_size
    people = "" if size is None else f"a calibration on {size:,} people"
    if people and not known.any():
        return people
    text, answers = "the bank's standard errors", effect.plausible.answers
    if (implied := answers[known & ~np.isnan(answers)]).size:
        typical = float(f"{np.median(implied):.2g}")
        text += f", which are like those from about {typical:,.0f} answers to each item"
    others = int((~known).sum())
    uses = ["the scale as a whole"] * (not effect.plausible.scale_is_known)
    uses += [f"the {counted(others)} without standard errors"] * bool(others)
    if people and not uses:
        return f"{text}; not the size of the calibration, since items with no error fix the scale"
    return f"{text}; and {people}, for {listed(uses)}" if people else text


def method(found: Evidence, effect: ParameterEffect) -> list[str]:
    return [
        "An adaptive test prefers the items that seem most informative, and their discrimination "
        "is often overestimated. To measure this, the simulated examinees took the test again. It "
        f"chose and scored items by the bank's parameters, but the answers followed {TRUTHS} sets "
        "of plausible true parameters. The actual error is the root mean squared distance between "
        "score and true ability.",
        f"The size of the errors was taken from {source(found, effect)}. The people of the "
        "calibration are taken to be like these examinees.",
        *[_OF_THE_SCALE] * (not effect.plausible.scale_is_known),
        "This is a prediction, and one real bank may do somewhat better or worse. It leaves out "
        "items that change over time, and answers that do not follow the model.",
    ]
