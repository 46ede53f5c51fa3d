"""Bounded multi-start least squares, and its uncertainty, for any model with a Jacobian."""
