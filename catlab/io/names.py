"""The names that people and programs give to a bank's columns."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from catlab.io import cells

# For labels the first name found is taken. For numbers two names are a question.
LABELS = {
    "item": "itemid id coitem naepid itemcode itemname item items itemlabel itemnumber itemno "
    "itemnum questionid question name label code identifier x",
    "content": "content contentarea area contentdomain domain strand sgarea subtest subscale "
    "topic contentcategory contentgroup reportingcategory contentstrand group category",
    "model": "model irtmodel itemmodel",
}
_NUMBERS = {
    "a": "aj?|a1|slope|discrimination|discrimina[cçz].{2,4}|discrim|discr|disc|dscrmn|alphaj?|αj?",
    "b": "bj?|difficulty|diff|dffclt|location|loc|measure|lambdaj",
    "c": "cj?|g|chance|(pseudo)?guess(ing)?|gussng|gamma|γ|lower(asymptote)?|asymptote",
    "d": "d|u|upper(asymptote)?|slip(ping)?",
    "intercept": "intercept|int",
    "scaling": "scaling(constant|factor)?d?|dconstant",
    "unclear": "beta|β|threshold|delta|easiness|xsi",
}
_FILLER = "(?:items?|irt|nu|zeta|rasch|parameter|param|par|value|estimate|est|hat|(?<=.)logits?)*"
_PATTERNS = {
    role: re.compile(f"{_FILLER}(?:{names}){_FILLER}(?:{names})?{_FILLER}")
    for role, names in _NUMBERS.items()
}
_STEMS = "cb|b|betaj?|deltaj?|thresh(?:old)?|thr|extrmt|catgr|d|step|tau|c|intercept|ak|a"
#: Such as d1, "tau.Cat1" and "Step 1 (dj1)". The groups are the stem and the number.
NUMBERED = re.compile(rf"{_FILLER}({_STEMS})(?:j|s|cat)?(\d+)(?:[a-z]{{1,2}}\2)?{_FILLER}")
#: Words that mark a column as no parameter, whatever else it is called.
STATISTICS = re.compile(
    "se|sd|err|error|stderr|std|p|ci|rank|level|option|choice|(in|out)?(fit|mn?sq)|zstd|weight"
    "|rt|time|seconds|minutes|cost|version"
)
_ERROR = r"(?i:s\.?e\.?|std?[\W_]*err(?:or)?|standard[\W_]*error)"
# Letters that only run together, as in "sec" and "use", are words of their own.
_ERROR_OF = re.compile(
    rf"{_ERROR}\W*|{_ERROR}[\W_]+(?:of[\W_]+)?(.+)|(.+?)[\W_]+{_ERROR}\W*"
    r"|SE([a-z]\d*)|se([A-Z]\d*)|([a-z]\d*)SE"
)


def recognizer(named: Mapping[str, Any]) -> Any:
    """Counts the names in a row that are a bank's, or that the user gave."""
    known = {cells.folded(name) for names in named.values() for name in np.ravel(names or [])}
    known |= {name for names in LABELS.values() for name in names.split()} | {"entry", "par1"}

    def count(row: list[str]) -> int:
        if any(re.fullmatch(r"-?\d*[.,]\d+", cell) for cell in row):
            return 0
        names = set(map(cells.folded, row))
        found = sum(bool(x in known or role_of(x) or NUMBERED.fullmatch(x)) for x in names)
        return found if found > sum(map(str.isdecimal, row)) or found > 2 else 0

    return count


def error_subject(name: str) -> str | None:
    """What a column is the standard error of, folded: "b" for se_b or "SE(b)", and "" for "SE"."""
    match = _ERROR_OF.fullmatch(name.strip())
    return match and cells.folded("".join(match.groups("")))


def words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())


def role_of(name: str) -> str | None:
    doubled = len(name) == 2 and name[0] == name[1]
    return next((r for r, p in _PATTERNS.items() if p.fullmatch(name) and not doubled), None)
