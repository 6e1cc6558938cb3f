from catlab.exercises.checking import Key, multiple_choice
from catlab.exercises.keys.common import span

_LIMIT = 0.25


def _errors_below(value: float, error: float) -> float:
    return (_LIMIT - value) / error


KEYS = {
    1: Key(
        lambda value, sd, deliveries: _errors_below(value, sd / deliveries**0.5),
        draw={
            "value": span(0.246, 0.249, 0.0005),
            "sd": span(0.002, 0.004, 0.0005),
            "deliveries": [8, 10, 12, 15, 20, 24],
        },
        tolerance=0.006,
        why="Above 3, the requirement is clearly met. Otherwise the verdict is unclear.",
        hint="The Monte Carlo error is sd / √deliveries. Do not round it, because it is very "
        "small. Divide 0.25 − value by it.",
        mistakes={
            "That is the distance in SDs. The mean of many deliveries varies less than one "
            "delivery: divide the SD by √deliveries first.": (
                lambda value, sd, deliveries: _errors_below(value, sd)
            ),
            "Divide the SD by the square root of the number of deliveries, not by the number.": (
                lambda value, sd, deliveries: _errors_below(value, sd / deliveries)
            ),
            "The value is below the limit, so the answer is positive. Take limit − value.": (
                lambda value, sd, deliveries: -_errors_below(value, sd / deliveries**0.5)
            ),
        },
    ),
    2: Key(
        lambda length, before, after: length * (before / after) ** 2 - length,
        cases=[(20, 0.30, 0.27), (16, 0.28, 0.23), (30, 0.22, 0.21)],
        why="Information is about 1 / SE², so an SE that is 1% lower needs about 2% more items.",
        hint="The longer test has length · (before / after)² items. Subtract the present length.",
        mistakes={
            "That is the whole length of the longer test. Return only the extra items.": (
                lambda length, before, after: length * (before / after) ** 2
            ),
            "Information adds over items, and it is 1 / SE². Square the ratio of the SEs.": (
                lambda length, before, after: length * before / after - length
            ),
            "The ratio is reversed. A lower SE needs a longer test, so divide before by after.": (
                lambda length, before, after: length * (after / before) ** 2 - length
            ),
        },
    ),
    3: multiple_choice(
        "c",
        a="A size of 5 meets the limit for the overlap. What does it do to the SE of 0.250?",
        b="A size of 3 lowers the SE, which is already low enough. What happens to the overlap?",
        c="The size only exchanges precision for security, so no size meets both limits here. "
        "New items in the right places improve both.",
    ),
    4: multiple_choice(
        "a",
        a="The prior claims that nearly all abilities are between −0.6 and 0.6. The SE is small "
        "because of that false claim, while the actual errors become larger.",
        b="With 5,000 examinees, the Monte Carlo error of a mean SE is under 0.001. Compare the "
        "SD of the prior with the SD of the population.",
        c="The SE can change when the pool does not: it also depends on the estimator. What does "
        "this estimator assume about the population?",
    ),
}
