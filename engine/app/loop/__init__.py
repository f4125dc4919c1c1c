"""The loop: it routes input, runs one session's ticks, and draws frames."""
