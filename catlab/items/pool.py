"""A pool of calibrated items."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from catlab._support import pages, randomness, validate
from catlab._support.arrays import Floats, Ints
from catlab._support.settings import KINDS
from catlab.items.arguments import (
    all_steps,
    is_single,
    item_ids,
    item_labels,
    item_marks,
    listed,
    locations,
    per_item,
)
from catlab.items.logistic import Logistic
from catlab.items.mixed import MixedModel, Model, log_chances
from catlab.items.polytomous import FAMILIES
from catlab.items.standard_errors import checked_errors, is_error_name

MOST_ITEMS = 100_000
OWN_COLUMNS = ("item", "model", "a", "b", "c", "d", "content", "thresholds")
#: A further column of `to_frame()`, in a pool that has such items.
REVERSE_KEYED = "reverse_keyed"


class ItemPool:
    """A pool of calibrated items. A pool never changes: its methods return new pools.

    The probability of a correct answer is::

        P(θ) = c + (d − c) / (1 + exp(−D a (θ − b)))

    An item with scores 0 to m has m thresholds b_k, and one of two models::

        GRM:   P(X ≥ k) = 1 / (1 + exp(−D a (θ − b_k)))
        GPCM:  P(X = k) is proportional to exp(Σ_{v ≤ k} D a (θ − b_v))

    Lesson 1 teaches the first formula with d = 1, and lesson 23 the GRM and the GPCM.

    Parameters
    ----------
    b : list of float
        The difficulty of each item. For an item with thresholds it is their mean; give NaN, or
        leave `b` out if all items have thresholds.
    D : float
        The scaling constant: 1 for the logistic metric, or 1.7 for the normal metric. You must
        state it.
    a, c, d : float or list of float
        The discrimination, the lower asymptote (guessing) and the upper asymptote (slipping). Give
        one value for each item, or one for all.
    content : str or list, optional
        The content area of each item.
    ids : list, optional
        The name of each item. The default is 0, 1, 2, ...
    attributes : dict, optional
        Further columns, by name, such as {"depth": [1, 3, 2]}.
    thresholds : list of lists, optional
        The thresholds of each item. In a mixed pool, a right-or-wrong item has ().
    models : str or list, optional
        "GRM" (graded response) or "GPCM" (generalized partial credit), for the items with
        thresholds. The partial credit model is GPCM with a = 1.
    reverse_keyed : bool or list of bool
        Marks items where a low answer means a high ability. Their parameters describe the reversed
        answer, m − answer. Give catlab the answers as recorded: it reverses them.
    standard_errors : dict or pandas.DataFrame, optional
        How well the parameters are known: any of the columns `se_a`, `se_b`, `se_c` and `se_d`, and
        `se_b1`, `se_b2`, ... for thresholds. Each has one value for each item, or one for all. NaN
        means unknown or not estimated. `se_a` is that of a, not of D a.

    Examples
    --------
    >>> pool = cl.ItemPool(b=[-1, 0, 1], D=1.7)
    >>> pool.probability(0).round(2).tolist()
    [0.85, 0.5, 0.15]
    >>> pool.information(0).round(2).tolist()
    [0.38, 0.72, 0.38]
    """

    def __init__(
        self,
        b: Any = None,
        *,
        D: float | None = None,
        a: ArrayLike = 1.0,
        c: ArrayLike = 0.0,
        d: ArrayLike = 1.0,
        content: Any = None,
        ids: Iterable[Any] | None = None,
        attributes: Any = None,
        thresholds: Iterable[Any] | None = None,
        models: Any = None,
        reverse_keyed: ArrayLike = False,
        standard_errors: Any = None,
    ) -> None:
        if D is None:
            raise ValueError(
                "State the scaling constant: D=1 if the items were calibrated on the logistic "
                "metric, or D=1.7 for the normal metric. It changes every result."
            )
        self.D = validate.number("D", D, positive=True)
        # pandas arguments are matched by label, in the order of b, or else of thresholds.
        labels = getattr(thresholds if b is None else b, "index", None)
        a, c, d, content, ids, thresholds, models = (
            validate.aligned(x, labels) for x in (a, c, d, content, ids, thresholds, models)
        )
        steps = None if thresholds is None else all_steps(thresholds)
        self.b = validate.numbers("b", locations(b, steps))
        size = validate.count("The number of items", len(self.b), most=MOST_ITEMS)
        self.ids = item_ids(ids, size)
        self.a, self.c, self.d = (
            per_item(name, validate.numbers(name, values), size, np.ndim(values) == 0)
            for name, values in (("a", a), ("c", c), ("d", d))
        )
        self._require(self.a > 0, "a must be above 0")
        self._require(self.a < 1e100 / self.D, "D · a must be below 1e100")
        self._require((self.c >= 0) & (self.c < self.d) & (self.d <= 1), "0 ≤ c < d ≤ 1 must hold")
        self.content = None if content is None else item_labels("content", content, size)
        if self.content is not None:
            self._require(~pd.isna(self.content), "its content area is missing")
        self.attributes = {
            name: item_labels(name, validate.aligned(values, labels), size)
            for name, values in ({} if attributes is None else attributes).items()
        }
        self.reverse_keyed = item_marks(
            REVERSE_KEYED, validate.aligned(reverse_keyed, labels), size
        )
        counts = np.array([len(own) for own in steps]) if steps else np.zeros(size, dtype=int)
        self._errors = checked_errors(standard_errors, self.ids, labels, counts)
        own = (*OWN_COLUMNS, *[REVERSE_KEYED] * bool(self.reverse_keyed.any()))
        for name in self.attributes:
            if name in own or (self._errors and is_error_name(name)):
                raise ValueError(f"The attribute name {name!r} is one of a pool's own. Rename it.")
        arrays = (self.a, self.b, self.c, self.d, self.content, self.reverse_keyed)
        for array in (*arrays, *self.attributes.values()):
            if array is not None:
                array.flags.writeable = False
        self.thresholds = tuple(steps) if steps and any(steps) else None
        self.models = self._checked_models(models)
        self.keys = randomness.ItemKeys(self.ids)
        # The step in ability that moves a typical item's log-odds by 1.
        self.logit = float(1 / (self.D * np.median(self.a)))
        plain = Logistic(self.D * self.a, self.b, self.c, self.d)
        self.model: Model = (
            MixedModel(plain, self.models or (), steps or ()) if self.thresholds else plain
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if "model" in vars(self):
            raise AttributeError(f"A pool never changes. Use pool.replace({name}=...) for a copy.")
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_errors": {}} | state)  # an earlier release's pickle has none

    def __len__(self) -> int:
        return len(self.b)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ItemPool):
            return NotImplemented
        # As in files, where 7, 7.0 and "7" are one label.
        ours, theirs = (pool.to_frame().map(label_text) for pool in (self, other))
        same_roles = self._errors.keys() == other._errors.keys()  # se_b may be an attribute
        return self.D == other.D and same_roles and ours.equals(theirs)

    @property
    def standard_errors(self) -> pd.DataFrame | None:
        """The parameters' standard errors, by item id, or None if the pool has none.

        The table is a copy, and has only the columns that hold some value.
        """
        if not self._errors:
            return None
        return pd.DataFrame(self._errors, index=self.ids.rename("item"), copy=True)

    @property
    def areas(self) -> np.ndarray:
        """Each item's content area as text, or "All items" if the pool has none."""
        return np.full(len(self), "All items") if self.content is None else self.content.astype(str)

    def probability(self, theta: ArrayLike) -> Floats:
        """The probability of a correct answer at each `theta`: ability × item.

        A single ability gives one flat row. For an item with more than two scores, it is the
        expected share of the top score. For a reverse-keyed item it is of the answer as recorded,
        and so it falls with ability.
        """
        chance = self._by_ability(self.model.probability, theta)
        return np.subtract(1, chance, out=chance, where=self.reverse_keyed)

    def category_probabilities(self, theta: ArrayLike) -> Floats:
        """The probability of each score, as recorded, at each `theta`: ability × item × score."""
        chances = np.exp(self._by_ability(partial(log_chances, self.model), theta))
        for item in np.flatnonzero(self.reverse_keyed):
            scores = chances[..., item, : self.model.top[item] + 1]
            scores[:] = scores[..., ::-1]
        return chances

    def rekeyed(self, scores: Ints, places: Ints) -> Ints:
        """Recorded answers as the `scores` that the item model takes, or the other way round.

        `places` are their items. A negative code, for an item not given, stays as it is.
        """
        if not self.reverse_keyed.any():
            return scores
        turned = self.reverse_keyed[places] & (scores >= 0)
        return np.where(turned, self.model.top[places] - scores, scores).astype(scores.dtype)

    def require_dichotomous(self, user: object) -> Logistic:
        """The pool's model, for a `user` that is defined only for right-or-wrong items."""
        if not isinstance(self.model, Logistic):
            raise ValueError(
                f"{type(user).__name__} is defined only for right-or-wrong items, and this pool "
                "has others. Choose another method, or leave those items out."
            )
        return self.model

    def information(self, theta: ArrayLike) -> Floats:
        """The Fisher information at each `theta`: ability × item.

        It is I = P′² / (P (1 − P)), which is D² a² P (1 − P) with no guessing or slipping. For an
        item with more scores it is Σ P_k′² / P_k. A single ability gives one flat row.
        """
        return self._by_ability(self.model.information, theta)

    def test_information(self, theta: ArrayLike) -> Floats:
        """The information of all the items together, at each `theta`."""
        return self.information(theta).sum(axis=-1)

    @property
    def peak(self) -> Floats:
        """The ability at which each item is most informative."""
        return self.model.peak.copy()

    @property
    def peak_information(self) -> Floats:
        """Each item's information at its peak: D²/4 in the 1PL."""
        return self.model.peak_information.copy()

    def positions(self, ids: Iterable[Any]) -> Ints:
        """Where the items with these `ids` stand in the pool. 7 and "7" are the same id."""
        wanted = listed(ids)
        if self.ids.dtype.kind == "i":  # pandas turns whole numbers into floats at any gap
            wanted = [int(x) if isinstance(x, float) and x % 1 == 0 else x for x in wanted]
        found = self._id_texts.get_indexer(pd.Index([str(label) for label in wanted]))
        for missing in np.flatnonzero(found < 0):
            hint = validate.suggestion(wanted[missing], self.ids.tolist())
            raise ValueError(f"The pool has no item {str(wanted[missing])!r}. {hint}")
        return found

    def subset(self, items: Iterable[Any]) -> ItemPool:
        """A pool of some `items`: their ids, or True or False for each. They keep their ids."""
        wanted = listed(items)
        if wanted and all(isinstance(mark, bool | np.bool_) for mark in wanted):
            mask = validate.aligned(items, self.ids) if isinstance(items, pd.Series) else wanted
            keep: Ints = np.flatnonzero(per_item("The mask", np.array(mask), len(self), False))
        else:
            keep = self.positions(wanted)
        return self._from_frame(self._frame().iloc[keep], [self], keep)

    def replace(self, **changes: Any) -> ItemPool:
        """A copy with some `changes`. They have the names of the constructor's parameters.

        Standard errors belong to the estimates. A copy with other parameters has none, unless you
        give `standard_errors` too.
        """
        names = ("b", *(ItemPool.__init__.__kwdefaults__ or ()))
        validate.names(changes, names, "A pool")
        if changes.get("thresholds") is not None and self.thresholds and "b" not in changes:
            changes["b"] = np.where([bool(own) for own in self.thresholds], np.nan, self.b)
        if not self.reverse_keyed.any():  # so that the copy may have another length
            changes.setdefault(REVERSE_KEYED, False)
        kept = {name: getattr(self, name) for name in names if name != "standard_errors"}
        copy = ItemPool(**kept | changes)
        if self._errors and "standard_errors" not in changes and self._same_parameters(copy):
            return ItemPool(**kept | changes, standard_errors=self._errors)
        return copy

    def extend(self, other: ItemPool) -> ItemPool:
        """This pool followed by an `other`. Its ids 0, 1, ... become the next free numbers."""
        validate.kind("The pool to add", other, ItemPool, "cl.ItemPool(b=[1, 2], D=1.7)")
        if other.D != self.D:
            raise ValueError(f"The pools have D = {self.D:g} and {other.D:g}. Rescale a in one.")
        added = other._frame()
        if other.ids.equals(pd.RangeIndex(len(other))):
            numbered = [int(text) for text in self._id_texts if text.isdecimal()]
            added["item"] += max(numbered, default=-1) + 1
        return self._from_frame(pd.concat([self._frame(), added]), [self, other], slice(None))

    def to_frame(self) -> pd.DataFrame:
        """A row per item.

        The columns are `item`, `model`, `a`, `b`, `c`, `d`, `content`, `thresholds`, any standard
        errors, and then the attributes. The scaling constant is in `.attrs["D"]`.
        """
        frame = self._frame()
        for place, (name, errors) in enumerate(self._errors.items(), len(OWN_COLUMNS)):
            frame.insert(place, name, errors.copy())
        if self.reverse_keyed.any():
            frame.insert(len(OWN_COLUMNS), REVERSE_KEYED, self.reverse_keyed.copy())
        return frame

    def _frame(self) -> pd.DataFrame:
        columns = (self.ids, self._model_names(), self.a, self.b, self.c, self.d, self.content)
        own = dict(
            zip(OWN_COLUMNS, (*columns, list(self.thresholds or [()] * len(self))), strict=True)
        )
        frame = pd.DataFrame(own | self.attributes).infer_objects()
        frame.attrs["D"] = self.D
        return frame

    def __repr__(self) -> str:
        models = ", ".join(np.unique(self._model_names()))
        areas = "" if self.content is None else f", {len(set(self.content))} areas"
        return (
            f"ItemPool: {len(self):,} item{'s' * (len(self) > 1)} ({models}), D = {self.D:g}, "
            f"b from {self.b.min():.2f} to {self.b.max():.2f}{areas}"
        )

    def _repr_html_(self) -> str:
        shown = (
            self.to_frame()
            .drop(columns=[] if self.thresholds else "thresholds")
            .dropna(axis=1, how="all")
        )
        table = shown.round(3).to_html(index=False, max_rows=10, border=0)
        return f"{pages.paragraphs([repr(self)])}{table}"

    @cached_property
    def _id_texts(self) -> pd.Index:
        return pd.Index([str(label) for label in self.ids.tolist()])

    def _model_names(self) -> np.ndarray:
        stepped = [bool(own) for own in self.thresholds or [()] * len(self)]
        plain = "1PL" if ((self.a == 1) | stepped).all() else "2PL"
        names = np.select([self.d < 1, self.c > 0], ["4PL", "3PL"], plain)
        return (
            names
            if self.models is None
            else np.where([m in FAMILIES for m in self.models], self.models, names)
        )

    def _checked_models(self, models: Any) -> tuple[str, ...] | None:
        """A family's name for each item with thresholds, and "" for the others."""
        named = item_labels("models", models, len(self))
        stepped = np.array([bool(own) for own in self.thresholds or [()] * len(self)])
        known = np.array([name in FAMILIES for name in named])
        # "1PL" to "4PL" only describe an item, as to_frame() does; its parameters decide.
        described = np.array(
            [pd.isna(name) or name in ("", "1PL", "2PL", "3PL", "4PL") for name in named]
        )
        self._require(known | described, 'its entry in models must be "GRM", "GPCM" or None')
        self._require(known | ~stepped, 'with thresholds, its entry in models is "GRM" or "GPCM"')
        needless = known & ~stepped & (not is_single(models) or not stepped.any())
        self._require(~needless, "its model needs thresholds")
        if self.thresholds is None:
            return None
        self._require(
            ~stepped | ((self.c == 0) & (self.d == 1)), "with thresholds, c = 0 and d = 1"
        )
        rising = np.array([(np.diff(own) > 0).all() for own in self.thresholds])
        self._require(rising | (named != "GRM"), "a graded item's thresholds must rise")
        return tuple(np.where(stepped, named, ""))

    def _same_parameters(self, other: ItemPool) -> bool:
        return all(
            getattr(self, name) == getattr(other, name) for name in ("D", "thresholds", "models")
        ) and all(np.array_equal(getattr(self, name), getattr(other, name)) for name in "abcd")

    def _from_frame(
        self, frame: pd.DataFrame, pools: list[ItemPool], rows: Ints | slice
    ) -> ItemPool:
        """The pool of a `frame`, which holds these `rows` of the `pools` laid end to end."""
        errors = {
            name: np.concatenate([p._errors.get(name, np.full(len(p), np.nan)) for p in pools])
            for pool in pools
            for name in pool._errors
        }
        stepped = any(pool.thresholds for pool in pools)
        return ItemPool(
            frame["b"],
            D=self.D,
            a=frame["a"],
            c=frame["c"],
            d=frame["d"],
            content=None if frame["content"].isna().all() else frame["content"],
            ids=frame["item"],
            thresholds=frame["thresholds"] if stepped else None,
            models=frame["model"] if stepped else None,
            reverse_keyed=np.concatenate([pool.reverse_keyed for pool in pools])[rows],
            standard_errors={name: values[rows] for name, values in errors.items()},
            attributes=frame.drop(columns=list(OWN_COLUMNS)),
        )

    def _by_ability(self, curve: Callable[[Floats, Ints], Floats], theta: ArrayLike) -> Floats:
        values = curve(validate.numbers("theta", theta)[:, None], np.arange(len(self)))
        return values[0] if np.ndim(theta) == 0 else values

    def _require(self, holds: np.ndarray, rule: str) -> None:
        for i in np.flatnonzero(~holds):
            raise ValueError(
                f"Item {self.ids.tolist()[i]!r} (a = {self.a[i]:g}, c = {self.c[i]:g}, "
                f"d = {self.d[i]:g}): {rule}. Correct the item or leave it out."
            )


KINDS["ItemPool"] = ItemPool
A_POOL = validate.like(ItemPool, "cl.ItemPool(b=[-1, 0, 1], D=1.7)", held_as="pool")


def label_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value + 0.0).removesuffix(".0")
    return "" if value is None else str(value)
