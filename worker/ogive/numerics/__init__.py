"""Compilation, least squares, noise and scaling. Nothing here knows any biology."""
