"""Finding the way across a grid of cells."""
