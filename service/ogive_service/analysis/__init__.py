"""`ogive categorize`, `fit`, `distribution` and `forecast`: one file, here or on a server."""
