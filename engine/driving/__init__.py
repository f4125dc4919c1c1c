"""Cars, ground, tracks and races."""
