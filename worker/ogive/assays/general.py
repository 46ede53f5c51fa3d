"""The assay of curves about which nothing is assumed. Their metrics are those of their fits."""

from ogive.assays.assay import Assay

GENERAL = Assay(
    "general",
    "Any curve, measured on the scale on which it was sent.",
    recognise=lambda _: "Nothing marks the readings as those of a particular assay.",
    headline=("ec50", "x_at_threshold", "lag", "max_slope", "maximum", "slope"),
)
