"""A `Screen` for each of the slow rules, with the reason why its error is within its limit."""

from collections.abc import Callable

import numpy as np

from catlab._fast.batch import Batch
from catlab._fast.families import hopeful
from catlab._fast.posterior import Posterior
from catlab._fast.screens import Screen
from catlab._fast.sketches import Reading, Sketch
from catlab._support.arrays import Floats, Ints
from catlab.items.mixed import log_chances


def information_screen(batch: Batch, items: Ints) -> Screen | None:
    places, slopes = batch.pool.model.landmarks
    around = Posterior(bounds=(places.min() - 4 / slopes.mean(), places.max() + 4 / slopes.mean()))
    if not (sketch := _information_sketch(around, batch, items)):
        return None
    screen = _plain(sketch.read(sketch.shapes(batch.estimate[:, None])))
    return screen._replace(error=np.where(sketch.covers(batch.estimate), screen.error, np.inf))


def mean_information_screen(weight: Posterior, batch: Batch, items: Ints) -> Screen | None:
    if not (sketch := _information_sketch(weight, batch, items)):
        return None
    merit = sketch.read(weight.average(batch, sketch, sketch.shapes))
    whole = _plain(merit)

    def narrowed() -> tuple[Screen, Ints] | None:
        if (kept := hopeful(weight, merit, batch, items)) is None:
            return None
        screen = _plain(merit.at(kept))
        return screen._replace(fine=lambda rows, x: whole.fine(rows, kept[x])), items[kept]

    return whole._replace(narrowed=narrowed)


def divergence_screen(weight: Posterior, batch: Batch, items: Ints) -> Screen | None:
    """With Δ for a curve at θ̂ less its mean: Δ ln P₀ + Σ P_k(θ̂) Δ ln(P_k / P₀), from k = 1."""
    model, scores = batch.pool.model, batch.pool.model.categories

    def curves(theta: Floats, some: Ints) -> Floats:
        logs = np.moveaxis(log_chances(model, theta, some), -1, 0)
        odds = np.where(logs[1:] > -np.inf, logs[1:] - logs[0], 0)
        return np.concatenate([logs[:1], odds, np.exp(logs[1:])])

    def merit(chances: Floats, changes: Floats) -> Floats:
        for term in np.multiply(chances, changes[1:], out=chances):
            changes[0] += term
        return changes[0]

    if not (sketch := Sketch.of(batch, items, "divergence", curves, weight)):
        return None
    here = sketch.shapes(batch.estimate[:, None])
    chance = sketch.read(here, np.s_[scores:])
    change = sketch.read(here - weight.average(batch, sketch, sketch.shapes), np.s_[:scores], 2)
    error = 2 * change.error + (scores - 1) * chance.error * (change.largest + change.error)
    return Screen(
        lambda rows: merit(chance.rough(rows), change.rough(rows)),
        lambda *pairs: merit(chance.fine(*pairs), change.fine(*pairs)),
        np.where(sketch.covers(batch.estimate), error, np.inf),
    )


def variance_screen(weight: Posterior, batch: Batch, items: Ints) -> Screen | None:
    """Σ Cov(θ, P_k)² / E P_k. Each chance is padded by twice its error, to keep it above 0."""
    model = batch.pool.model

    def curves(theta: Floats, some: Ints) -> Floats:
        return np.exp(np.moveaxis(log_chances(model, theta, some), -1, 0)[1:])

    if not (sketch := Sketch.of(batch, items, "chances", curves, weight)):
        return None
    middle, steepest = (sketch.low + sketch.high) / 2, model.slope[items].max()

    def functions(theta: Floats) -> Floats:
        tilts = np.exp((theta - middle) * [0, steepest, -steepest])
        both = np.hstack([tilts, sketch.shapes(theta)])
        return np.hstack([both, both * (theta - middle)])

    means, firsts = np.hsplit(weight.average(batch, sketch, functions), 2)
    centre, up, down = (firsts[:, :3] / means[:, :3]).T
    # No answer moves the mean as far as would a likelihood exp(±steepest · θ).
    move = np.maximum(up - centre, centre - down)
    chance = sketch.read(means[:, 3:])
    spread = np.sqrt(np.abs(weight.moments(batch)[1]))
    covariance = sketch.read(firsts[:, 3:] - centre[:, None] * means[:, 3:], weight=spread)
    others = model.categories - 1  # score 0 takes its values, and errors, from all of these
    slip, drift = others * chance.error, others * covariance.error

    def merit(chances: Floats, covariances: Floats, pad: np.ndarray) -> Floats:
        if others == 1:
            (right,), (total,) = chances, covariances
            right += pad
            right *= 1 + 2 * pad - right
            return np.divide(np.square(total, out=total), right, out=total)
        lowest = np.square(covariances.sum(axis=0)) / (1 + pad - chances.sum(axis=0))
        return lowest + (np.square(covariances) / (chances + pad)).sum(axis=0)

    pads = (2 * slip[0, :, None]).astype(np.float32)
    return Screen(
        lambda rows: merit(chance.rough(rows), covariance.rough(rows), pads[rows]),
        lambda *pairs: merit(chance.fine(*pairs), covariance.fine(*pairs), 2 * slip[1, pairs[0]]),
        model.categories * (2 * move * drift + drift**2 / slip + 5 * move**2 * slip),
    )


def owen_screen(
    reduction: Callable[[Floats, Floats, Ints], Floats],
    prior: Posterior,
    belief: Floats,
    batch: Batch,
    items: Ints,
) -> Screen | None:
    """For `reduction(mean, variance, items)`, which is Owen's merit over σ⁴.

    At no variance it is the information. By Cauchy and Schwarz, it is never above the mean
    information over the normal `belief`.
    """

    def information(theta: Floats, some: Ints) -> Floats:
        return reduction(theta, np.zeros(1), some)[None]

    if not (sketch := Sketch.of(batch, items, "Owen", information, prior)):
        return None
    (mean, variance), steepest = belief, batch.pool.model.slope[items].max()
    sd = np.sqrt(variance)
    # Steps this fine, out to six SDs, integrate to far better than the millionth allowed below.
    step = 2 ** (np.floor(2 * np.log2(min(sd.min(), 0.5 / steepest))) / 2)
    nodes = np.arange(sketch.low, sketch.high, step)
    shapes = batch.memo.cached((sketch, step), lambda: sketch.shapes(nodes[:, None]))
    ends = mean - 6 * sd, mean + 6 * sd
    used = slice(*nodes.searchsorted([ends[0].min(), ends[1].max()]))
    heights = np.square(nodes[used] - mean[:, None]) * (-0.5 / variance[:, None])
    density = np.exp(heights.clip(-50, out=heights), out=heights)
    ceiling = sketch.read(density @ shapes[used] * (step / np.sqrt(2 * np.pi * variance[:, None])))
    covered = sketch.covers(ends[0]) & sketch.covers(ends[1])
    error = np.where(covered, ceiling.error[0] + 1e-6 * steepest**2, np.inf)
    return Screen(
        lambda rows: ceiling.rough(rows)[0],
        lambda rows, places: reduction(mean[rows], variance[rows], items[places]),
        np.stack([error, np.full(len(batch), 1e-14 * steepest**2)]),
        loose=True,
    )


def _information_sketch(over: Posterior, batch: Batch, items: Ints) -> Sketch | None:
    model = batch.pool.model
    return Sketch.of(batch, items, "information", lambda *x: model.information(*x)[None], over)


def _plain(merit: Reading) -> Screen:
    return Screen(lambda rows: merit.rough(rows)[0], lambda *x: merit.fine(*x)[0], merit.error)
