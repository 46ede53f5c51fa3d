"""What needs the wells of an experiment together: groups, comparisons and fitted responses."""
