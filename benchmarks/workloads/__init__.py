"""Systems as game programmers write them, each timed beside the very same functions on plain Python objects."""
