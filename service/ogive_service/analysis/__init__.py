"""`ogive categorize`, `fit`, `distribution` and `forecast`: an experiment, here or on a server."""
