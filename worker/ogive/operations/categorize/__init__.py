"""Call a time course no_signal, sigmoidal, double_sigmoidal or ambiguous."""
