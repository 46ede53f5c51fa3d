"""What a joint fit says of all its series together."""

import numpy as np
from scipy.special import fdtrc

from ogive.models.regression import Regression
from ogive.numerics.arrays import nullable
from ogive.numerics.gaussian import critical_value
from ogive.numerics.scaling import Scale
from ogive.schemas.plates import JointFit
from ogive.schemas.results import Estimate


def joint_fit(
    fit: Regression, scale: Scale, ids: list[str], control: str | None, level: float
) -> JointFit:
    assert fit.joint
    columns, degrees, rss, separate_rss, saved = fit.joint
    f = np.divide(max(rss - separate_rss, 0), saved) * (degrees - saved) / separate_rss
    ratios, base = {}, ids.index(control) if control in ids else 0
    if "ec50" in fit.model.parameters and fit.model.doses:
        log_ec50 = scale.x_origin + scale.x_span * fit.parameter("ec50")
        errors = columns[..., list(fit.model.parameters).index("ec50")] * scale.x_span[:, None]
        stderr = np.linalg.norm(errors - errors[base], axis=1)
        ratio, factor = np.exp([log_ec50 - log_ec50[base], critical_value(level, degrees) * stderr])
        table = np.transpose([ratio, ratio * stderr, ratio / factor, ratio * factor])
        is_inside = np.abs(fit.parameter("ec50") - 0.5) <= 0.5
        table[~(is_inside & is_inside[base])] = np.nan
        ratios = {name: Estimate(*row) for name, row in zip(ids, nullable(table), strict=True)}
        del ratios[ids[base]]
    numbers = nullable(np.array([rss, separate_rss, f, fdtrc(saved, degrees - saved, f)]))
    fields = dict(zip(("rss", "separate_rss", "f", "p_value"), numbers, strict=True))
    return JointFit(**fields, reference=ids[base], ec50_ratios=ratios)
