"""Curve models: each is a formula with its Jacobian, first guesses and metrics."""
