"""statsforecast's models, called as Ogive is."""

import warnings

import numpy as np
from statsforecast import models

LONGEST_MODELLED_SEASON = 24  # AutoETS is not seasonal beyond this
HOURS_A_DAY, HOURS_A_WEEK = 24, 168


def _mstl(period):
    if period == 1:
        return models.AutoETS()
    return models.MSTL([HOURS_A_DAY, HOURS_A_WEEK] if period == HOURS_A_DAY else period)


PEERS = {
    "Naive": lambda period: models.SeasonalNaive(period),
    "AutoETS": lambda period: models.AutoETS(period if period <= LONGEST_MODELLED_SEASON else 1),
    "AutoTheta": lambda period: models.AutoTheta(period),
    "AutoARIMA": lambda period: models.AutoARIMA(season_length=period),
    "MSTL": _mstl,
}


def forecast(name, case):
    """The forecast and its 95 % band."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        model = PEERS[name](case.period or 1)
        answer = model.forecast(case.history, case.future.size, level=[95])
    return np.array([answer["mean"], answer["lo-95"], answer["hi-95"]])
