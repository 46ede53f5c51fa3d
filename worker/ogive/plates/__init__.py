"""What needs a whole plate and its map: blanks, replicate groups and dose responses."""
