"""Forecasts of cultures, by a small network that has learnt from simulated ones."""
