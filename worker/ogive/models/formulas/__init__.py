"""Formulas that users write: checked without numba or SciPy, and never run as Python."""
