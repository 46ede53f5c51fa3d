"""Simulated runs, cut short, as the network's inputs and what then came of them."""

from typing import NamedTuple

import numpy as np

from ogive.assays.growth import analogues
from ogive.assays.growth.comparison import MOST_KIN
from ogive.operations.forecast.culture import network
from ogive.operations.forecast.culture.axes import AHEAD, compressed
from ogive.operations.forecast.culture.features import LONGEST, see
from training.cultures import Cultures, Reader
from training.design import Design
from training.others import other_series

WELLS_AT_ONCE = 512
VISIBLE = 6  # times its noise: a culture that has risen less cannot be told for one


class Examples(NamedTuple):
    inputs: np.ndarray
    targets: np.ndarray  # NaN for a series that is no culture
    is_culture: np.ndarray  # NaN where that is known, or cannot be


def batch(random):
    """Of one length: of lone wells, of plates with or without references, or of other series."""
    n = int(np.clip(random.lognormal(np.log(42), 0.85), 4, LONGEST))
    kind, count = random.random(), WELLS_AT_ONCE if n < 200 else WELLS_AT_ONCE // 2
    if kind < 0.14:
        return _others(random, count, n)
    if kind < 0.22:  # yearly figures are the likeliest to pass for a young culture
        return _others(random, count, random.integers(12, 45))
    if kind < 0.7:
        return _cultures(Design(random, count), n)
    running = random.choice([1, 4, 12, 32])
    finished = random.choice([0, 0, 3, 8, 32] if running > 1 else [1, 3, 8])
    return _cultures(Design(random, count // running, running, finished), n)


def _others(random, count, n):
    sight = see(other_series(random, count, n), np.zeros(count, bool), np.full(count, np.nan))
    inputs = network.inputs(sight)
    return Examples(inputs, np.full((count, network.TARGETS), np.nan), np.zeros(count))


def _cultures(design, n):
    running = design.running
    is_od = design.by_plate() < (0.62 if design.shape[1] == 1 else 0.9)
    is_plain = design.by_plate() < np.where(is_od, 0.08, 0.58)
    cultures = Cultures(design, is_plain, ~is_od & ~is_plain & (design.by_plate() < 0.3))
    reader = Reader(design, cultures, is_plain)

    # People look at a run mostly while some well of it rises.
    when, share = design.by_plate(), design.by_plate()
    early, late = cultures.time_of(0.05) * (0.2 + 0.8 * share), cultures.end * 3**share
    rising = cultures.time_of(0.02 + 0.97 * share)
    now = np.select([when < min(3 / n, 0.2), when < 0.77], [early, rising], late)
    now = now[:, :1]
    end = np.maximum(cultures.end * design.lognormal(2.8, 0.2, variety=0.1), 2.1 * now)
    t = np.minimum(now * np.append(np.linspace(0, 1, n), 1 + AHEAD), end)
    readings, level = (each[:, :running] for each in reader.read(t, now / (n - 1)))
    past, future = readings[..., :n], readings[..., n:].copy()
    future[..., -1] = level[..., -1]
    settled = level[..., n // 8 :].max(axis=-1, keepdims=True)

    is_od = np.broadcast_to(is_od, (len(past), running, 1)).ravel()
    is_alone = design.shape[1] == 1
    sign = np.where(~is_od & is_alone, np.nan, 1.0)
    sight = see(past.reshape(-1, n), is_od, sign)
    outcomes = np.concatenate((future, settled), axis=-1).reshape(-1, network.TARGETS)
    targets = compressed((outcomes - sight.anchor[:, None]) / sight.scale[:, None])

    found = None
    is_culture = np.full(len(targets), np.nan)
    if is_alone:
        noise = np.diff(past - level[..., :n]).std(axis=-1).ravel() / 2**0.5
        is_visible = (level[..., :n].max(axis=-1) - level[..., 0]).ravel() > VISIBLE * noise
        is_visible &= np.ptp(past, axis=-1).ravel() > 0
        is_shown = is_visible & cultures.grows.ravel() & (sight.scale > 0)
        is_culture[~is_od & is_shown] = 1
        targets[~is_od & ~is_shown] = np.nan
    else:
        found = _analogues(design, cultures, reader, now, past)
    return Examples(network.inputs(sight, found), targets, is_culture)


def _analogues(design, cultures, reader, now, past):
    random, (plates, wells, _), running = design.random, design.shape, design.running
    sketches = [
        analogues.Sketches.of(
            now.ravel().repeat(running),
            past.reshape(plates * running, -1),
            np.zeros(plates * running, bool),
        )
    ]
    places = np.arange(plates * running).reshape(plates, running)
    if finished := wells - running:
        length = np.median(cultures.end, axis=1, keepdims=True) * (1.2 + 2.8 * design.by_plate())
        n = random.integers(40, 160)
        curves = reader.read(length * np.linspace(0, 1, n), length / (n - 1))[0][:, running:]
        sketches.append(
            analogues.Sketches.of(
                length.ravel().repeat(finished),
                curves.reshape(-1, n),
                np.ones(plates * finished, bool),
            )
        )
        places = np.hstack((places, places.size + np.arange(plates * finished).reshape(plates, -1)))

    # Many plates come without a map, and some with one that does not fit the earlier run.
    condition = design.condition.copy()
    is_wrong = random.random(plates) < 0.15
    condition[is_wrong, running:] = random.permuted(condition[is_wrong, running:], axis=1)
    is_kin = condition[:, :running, None] == condition[:, None]
    is_kin &= design.by_plate() < 0.6
    everyone = np.broadcast_to(places[:, None], is_kin.shape).reshape(-1, wells)
    kin = -np.sort(-np.where(is_kin.reshape(-1, wells), everyone, -1))[:, :MOST_KIN]
    known = analogues.Sketches.join(sketches)
    return analogues.continuations(known, places[:, :running].ravel(), kin, everyone, AHEAD)
