"""What needs the wells of an experiment together: replicate groups and dose responses."""
