"""One schema per request, option set and result, for HTTP, the queue and the library alike."""
