"""The HTTP API. It checks and stores requests and serves results; it never fits a curve."""
