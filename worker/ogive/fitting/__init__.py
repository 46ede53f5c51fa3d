"""From a regression to what lasts of it: fitted curves, their metrics and their intervals."""
