"""Sound: a fixed pool of voices, and the speakers that they play on."""
