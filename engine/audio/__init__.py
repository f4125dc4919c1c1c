"""Sound: a fixed pool of voices, the stream that they are mixed into, and the speakers that play it."""
