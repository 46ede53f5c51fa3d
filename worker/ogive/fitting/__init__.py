"""The fit operation: chooses, fits and reports a model for each series."""
