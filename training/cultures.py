"""Simulated cultures, and the plate reader that looks at them.

Densities are in OD, and the unit of time is about one e-folding of a usual culture. The numbers
are a prior: what cultures do, and how often.
"""

import numpy as np
from scipy.special import expit

GRID = np.linspace(0, 1, 64)
WAVES = 4


def _interpolate(x, places, values):
    """Along the last axis, in which `places` rise."""
    first, last = places[..., :1], places[..., -1:]
    rows = 2 * np.arange(first.size).reshape(first.shape)
    wanted = ((x - first) / (last - first)).clip(0, 1) + rows
    return np.interp(wanted, ((places - first) / (last - first) + rows).ravel(), values.ravel())


def _ramp(t, width):
    """0 well before the time 0, and t well after."""
    return width * np.logaddexp(0, t / width)


class Cultures:
    """`is_plain` ones are smooth, as in a textbook.

    `is_reporter` ones are the light of a few cells, which comes on at once and often goes out.
    """

    def __init__(self, design, is_plain, is_reporter):
        self._design, self._is_plain, self.is_reporter = design, is_plain, is_reporter
        self._first_phase(design)
        self._later_phases(design)
        self.grows = design.chance(0.9)

    def _sometimes(self, probability, amount):
        return amount * (self._design.chance(probability) & ~self._is_plain)

    def _first_phase(self, design):
        """Growth wakes from a lag, is slowed by lack of oxygen, and stops when its food is gone."""
        vigour = design.normal()  # a poor medium slows a culture, and also feeds less of it
        usual = design.lognormal(0.5, 0.54, 1.5) * np.exp(0.3 * vigour)
        self.capacity = usual / np.hypot(1, usual / 1.45)  # a well holds only so many cells
        self.capacity *= np.select(
            [design.chance(0.09), design.chance(0.04)], [design.lognormal(0.3, 0.6), 2.2], 1
        )
        self.inoculum = design.lognormal(0.012, 1.3, variety=0.5).clip(1e-5, self.capacity / 3)
        self._rate = design.lognormal(1, 0.35) * np.exp(0.25 * vigour)
        self._lag = design.lognormal(1.0, 0.9) / self._rate * design.chance(0.8)
        self._waking = design.lognormal(0.6, 0.6) / self._rate
        is_sudden = design.chance(0.04) | self.is_reporter
        self._lag, self._waking = (
            self._lag + is_sudden * design.lognormal(3, 1.1),
            self._waking / (1 + 5 * is_sudden),
        )

        # The time that a culture at its full pace takes to each share of its capacity.
        start = np.log(self.inoculum / (self.capacity - self.inoculum))
        logits = start + (7 - start) * GRID
        self._shares = share = expit(logits)
        limit = design.lognormal(0.45, 0.9) / self.capacity**0.5
        knee, slowing = design.lognormal(2, 0.4), design.uniform(0.4, 1.3)
        slowing *= design.chance(np.where(self._is_plain, 0.08, 0.75))
        self._is_abrupt = self._sometimes(0.15, 1)
        abruptness = np.where(self._is_abrupt, 30, design.lognormal(2.2, 1).clip(0.15, 30))
        lingering = design.uniform(0.6, 1.35)
        pace = (1 + (share / limit) ** knee) ** (-slowing / knee)
        pace *= ((1 - share**abruptness) / (1 - share[..., :1] ** abruptness)) ** lingering
        # Some cultures pause halfway, as they change to another food.
        pause = self._sometimes(0.15, design.uniform(0.2, 0.9))
        where, width = design.uniform(0.15, 0.8), design.lognormal(0.07, 0.4)
        pace *= 1 - pause * np.exp(-0.5 * ((share - where) / width) ** 2)
        slowness = (1 - share) / pace / self._rate
        steps = (slowness[..., 1:] + slowness[..., :-1]) / 2 * np.diff(logits)
        self._times = np.concatenate((np.zeros_like(start), steps.cumsum(axis=-1)), axis=-1)
        self._logits = logits

        self.end = self.time_of(0.93)
        self.duration = self.end - self.time_of(0.1)
        self._wobble = self._sometimes(0.7, design.lognormal(0.05, 0.6))
        self._waves = [(design.lognormal(1.2, 0.6), design.uniform(0, 7)) for _ in range(WAVES)]

    def _later_phases(self, design):
        """Each has a size, as a share of the capacity, a time and a width."""

        def span(median, spread):
            return self.duration * design.lognormal(median, spread)

        creep = self._sometimes(0.68, design.lognormal(0.1, 0.8))
        self._tail = creep / self.duration, span(2.2, 0.8), span(0.1, 0.5)
        second = self._sometimes(0.09, design.lognormal(0.38, 0.65))
        dip = self._sometimes(0.2, design.lognormal(0.04, 0.7))
        # A textbook's second phase is another sigmoid, up or down.
        plain = self._is_plain * design.chance(0.2) * design.uniform(-0.8, 0.7)
        self._steps = [
            (plain, self.end + span(1.2, 0.4), span(0.13, 0.4)),
            (second, self.end + span(0.8, 0.7), span(0.2, 0.6)),
            (-dip.clip(max=0.3), self.end + span(0.2, 0.5), span(0.08, 0.5)),
        ]
        # In diauxie one sugar runs out, and after a lag the cells start on another.
        sugar = self._sometimes(0.015 + 0.2 * self._is_abrupt, design.lognormal(0.9, 0.5))
        self._diauxie = sugar, self.end + span(0.6, 0.7), span(0.7, 0.5), design.uniform(0, 1.2)
        death = self._sometimes(0.32, design.uniform(0.2, 0.98) ** 2)
        starvation = death, self.end + span(0.6, 1.1) - 0.2 * self.duration, span(1, 1)
        lysis = (
            design.uniform(0.3, 0.98),
            self.time_of(design.uniform(0.5, 1) ** 0.7),
            span(0.5, 0.6),
        )
        self._death = np.where(self._sometimes(0.07 + 0.5 * self.is_reporter, 1), lysis, starvation)
        self._dying = design.lognormal(0.25, 0.6)  # how gradually it sets in
        self._revival = design.chance(0.2) * design.uniform(), span(2.5, 0.5), span(0.3, 0.4)
        self._swell = self._sometimes(0.45, design.lognormal(0.02, 0.8))

    def time_of(self, share):
        """About when the first phase has made so much of its rise."""
        start = self._shares[..., :1]
        return self._lag + _interpolate(start + share * (1 - start), self._shares, self._times)

    def density(self, t):
        awake = _ramp(t - self._lag, self._waking) - _ramp(-self._lag, self._waking)
        awake = np.where(self._lag > 0, awake, t)
        waves = sum(np.sin(t * self._rate / size + phase) for size, phase in self._waves)
        awake *= 1 + self._wobble * waves / (1 + t * self._rate / 2)
        share = expit(_interpolate(awake, self._times, self._logits))

        slope, reach, width = self._tail
        later = -slope * reach * np.expm1(-_ramp(t - self.end + 2 * width, width) / reach)
        later = 0.9 * np.tanh(later / 0.9)
        later += sum(size * expit((t - when) / width) for size, when, width in self._steps)
        sugar, when, reach, slowness = self._diauxie
        fed = np.tanh(2 * _ramp(t - when, reach / 25) / reach - slowness)
        later += sugar * (fed + np.tanh(slowness)) / (1 + np.tanh(slowness))
        loss, when, reach = self._death
        lost = -np.expm1(-_ramp(t - when, np.minimum(reach, self.duration) * self._dying) / reach)
        regained, delay, width = self._revival
        lost *= loss * (1 - regained * expit((t - when - delay) / width))
        swell = self._swell * share**2 * np.sin(2 * t / self.duration + self._waves[0][1])
        grown = self.capacity * share * (1 + later) * (1 - lost) * (1 + swell)
        return np.where(self.grows, grown, self.inoculum)


class Reader:
    def __init__(self, design, cultures, is_plain):
        self._random, self._cultures = design.random, cultures

        def sometimes(probability, amount, variety=0.3):
            return amount * (design.chance(probability, variety) & ~is_plain)

        self._blank = design.lognormal(0.095, 0.5, variety=0.15) * (design.by_plate() < 0.75)
        self._blank += 0.003 * design.normal()
        self._saturation = design.lognormal(3, 0.25, variety=0.01).clip(max=3.8)
        # Condensation and settling fade in the first reads, and evaporation goes on.
        self._transient = sometimes(
            0.4, design.lognormal(0.006, 1.4, 0.3) * (design.normal() + 0.5)
        )
        self._fading = cultures.end * design.lognormal(0.03, 0.9, variety=0.2)
        self._drift = sometimes(0.4, design.lognormal(0.003, 1.2) * design.normal()) / cultures.end

        self._floor = design.lognormal(0.001, 1.1, variety=0.2)
        white = cultures.capacity * design.lognormal(0.012, 0.9, variety=0.1).clip(max=0.08)
        self._floor = np.where(
            design.by_plate() < np.where(is_plain, 0.7, 0.02), white, self._floor
        )
        self._floor *= np.where(is_plain & (design.by_plate() < 0.08), 0.01, 1)  # from a formula
        # Some programs report nothing under their limit of detection.
        has_limit = design.by_plate() < np.where(cultures.is_reporter, 0.6, 0.03)
        limit = self._blank + cultures.capacity * design.lognormal(0.12, 0.9).clip(max=0.7)
        self._limit = np.where(has_limit, limit, -np.inf)
        # The level jumps when a lid is lifted or a bubble settles.
        self._jump = sometimes(0.05, design.lognormal(0.025, 0.9) * design.normal(), variety=1)
        self._jumps_at = cultures.end * design.uniform(0, 2)
        self._relative = sometimes(0.85, design.lognormal(0.004, 0.9, variety=0.4))
        self._memory = sometimes(0.5, design.uniform(0, 0.7, variety=0.3))
        # Cells that clump make a dense culture's readings wander.
        self._clumping = sometimes(0.25, design.lognormal(0.03, 0.6), variety=1)
        self._clumping = np.where(cultures.is_reporter, design.lognormal(0.09, 0.5), self._clumping)
        self._clumps_from = cultures.capacity * design.uniform(0.3, 0.95)
        self._clumps_last = cultures.duration * design.lognormal(0.15, 0.9)
        self._spike_rate = design.chance(0.2, 0.3) * design.lognormal(0.015, 0.9)
        self._spike_size = design.lognormal(0.04, 1.4).clip(max=3)
        self._resolution = np.select(
            [design.by_plate() < 0.03, design.by_plate() < 0.6], [0.01, 0.001], 1e-4
        )

    def level(self, t):
        """Without noise. Also the density of cells."""
        density = self._cultures.density(t)
        level = (
            density + self._blank + self._drift * t + self._transient * np.exp(-t / self._fading)
        )
        level += self._jump * (t > self._jumps_at)
        return level / np.hypot(1, level / self._saturation), density

    def read(self, t, step):
        """The readings at rising times, when one is taken at every `step`. Also their level."""
        level, density = self.level(t)
        gaps = np.diff(t, prepend=-np.inf)
        noise = self._wander(self._memory ** (gaps / step).clip(min=1), level.shape)
        noise *= np.hypot(self._floor, self._relative * density)
        clumps = self._wander(np.exp(-gaps.clip(min=step) / self._clumps_last), level.shape)
        noise += clumps * self._clumping * density * expit(10 * (density / self._clumps_from - 1))
        is_spike = self._random.random(level.shape) < self._spike_rate
        spikes = np.zeros(level.shape)
        count = is_spike.sum()
        signs = np.where(self._random.random(count) < 0.85, 1, -0.5)
        spikes[is_spike] = signs * self._random.exponential(size=count)
        readings = level + noise + spikes * self._spike_size
        readings = np.where(readings < self._limit, self._blank, readings)
        return np.round(readings / self._resolution) * self._resolution, level

    def _wander(self, memory, shape):
        """Noise of unit variance, of which each value keeps a share `memory` of the last."""
        memory = np.ascontiguousarray(np.moveaxis(np.broadcast_to(memory, shape), -1, 0))
        noise = self._random.standard_normal(memory.shape) * np.sqrt(1 - memory**2)
        for i in range(1, len(noise)):
            noise[i] += memory[i] * noise[i - 1]
        return np.moveaxis(noise, 0, -1)
