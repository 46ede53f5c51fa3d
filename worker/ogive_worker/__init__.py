"""Runs the library's operations from a Redis queue."""
