"""Tools for developing: the inspector, the profiler, and reloading what has been edited."""
