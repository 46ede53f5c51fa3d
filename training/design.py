"""Random numbers for the wells of simulated plates, alike as far as the wells are related."""

import numpy as np
from scipy.special import ndtr


class Design:
    """Plates of running wells, each with some finished wells of an earlier run after them.

    Every draw has the shape [plate, well, 1], and the same distribution for any one well.
    """

    def __init__(self, random, plates, running=1, finished=0):
        self.random, self.running = random, running
        self.shape = plates, running + finished, 1
        self.is_finished = np.arange(running + finished) >= running
        kinds = np.ceil(running * random.uniform(0.1, 1.2, (plates, 1)))
        self.condition = (random.random(self.shape[:2]) * kinds).astype(int)

        def log_uniform(low, high):
            return np.exp(random.uniform(np.log(low), np.log(high), (plates, 1, 1)))

        # Standard deviations: between conditions, between replicates and between runs.
        self._variety = random.uniform(0.25, 1.2, (plates, 1, 1))
        self._scatter, self._shift = log_uniform(0.02, 0.35), log_uniform(0.03, 0.45)
        self._shift[random.random(plates) < 0.04] = 1  # references of something else

    def normal(self, variety=1.0):
        """With less `variety`, it is more a matter of the plate."""
        normal, (plates, wells, _) = self.random.standard_normal, self.shape
        if wells == 1:
            return normal(self.shape)
        variety, scatter, shift = (
            (each * np.exp(spread * normal(each.shape))).clip(max=1)
            for each, spread in (
                (variety * self._variety, 0.7),
                (self._scatter, 0.5),
                (self._shift, 0.5),
            )
        )
        by_condition = normal((plates, self.condition.max() + 1))
        by_condition = np.take_along_axis(by_condition, self.condition, axis=1)[..., None]
        by_run = normal((plates, 2, 1))[:, self.is_finished.astype(int)]
        value = normal((plates, 1, 1))
        for share, own in ((variety, by_condition), (shift, by_run), (scatter, normal(self.shape))):
            value = np.sqrt(1 - share**2) * value + share * own
        return value

    def lognormal(self, median, spread, variety=1.0):
        return median * np.exp(spread * self.normal(variety))

    def uniform(self, low=0.0, high=1.0, variety=1.0):
        return low + (high - low) * ndtr(self.normal(variety))

    def chance(self, probability, variety=1.0):
        return self.uniform(variety=variety) < probability

    def by_plate(self):
        """Uniform from 0 to 1."""
        return self.random.random((self.shape[0], 1, 1))
