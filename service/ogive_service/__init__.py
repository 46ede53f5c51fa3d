"""The HTTP API, the command line and the process supervisor."""
