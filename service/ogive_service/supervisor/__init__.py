"""`ogive serve`: runs the store, the workers and the API, and keeps them running."""
