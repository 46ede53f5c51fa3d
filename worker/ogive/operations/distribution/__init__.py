"""Smooth distributions from samples, as sums of S-curves fitted to the ECDF."""
