"""The peaks of a short sequence that are more than wiggles."""

import math

PROMINENCE = 0.1  # of the highest peak: the usual least


def prominent(heights: list[float], least: float) -> list[int]:
    """The inner peaks that stand `least` above the deepest dip on each side before a higher one."""

    def drop(peak: float, beyond: list[float]) -> float:
        lowest = math.inf
        for height in beyond:
            if height > peak:
                break
            lowest = min(lowest, height)
        return peak - lowest

    return [
        place
        for place, peak in enumerate(heights)
        if peak > least
        and min(drop(peak, heights[:place][::-1]), drop(peak, heights[place + 1 :])) >= least
    ]
