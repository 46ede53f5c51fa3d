"""The wire forms that all operations share, for HTTP, the store and the library alike."""
