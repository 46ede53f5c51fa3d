"""What people call the things that programs know by name."""

# Any other name is shown as its own words.
LABELS = {
    # Operations
    "categorize": "Categorize shapes",
    "fit": "Fit a model",
    "distribution": "Estimate distributions",
    # Assays, models and other choices
    "auto": "Automatic",
    "qpcr": "qPCR",
    "kinetics": "Enzyme kinetics",
    "scurve": "Sum of S-curves",
    "4pl": "4PL",
    "5pl": "5PL",
    "formula": "Your own formula",
    "sicegar": "As in the R package sicegar",
    "lrf": "Regression network",
    "lsboost": "LSBoost",
    "xgboost": "XGBoost",
    # Roles and outcomes
    "negative": "Negative control",
    "positive": "Positive control",
    "ok": "Analysed",
    # Metrics
    "auc": "Area under the curve",
    "observed_auc": "Area under the readings",
    "observed_maximum": "Highest reading",
    "observed_final": "Last reading",
    "cq": "Cq",
    "tm": "Tm",
    "ic50": "IC50",
    **{f"ec{percent}": f"EC{percent}" for percent in range(1, 100)},
    "second_ec50": "Second EC50",
    "hill": "Hill slope",
    "max_slope": "Steepest slope",
    "x_at_max_slope": "Steepest point",
    "x_at_maximum": "Peak position",
    "x_at_threshold": "Threshold crossing",
    "reach_maximum": "End of rise",
    # Warnings
    "ec50_outside_doses": "EC50 outside the doses",
}
