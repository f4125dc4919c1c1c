"""Flat worlds made of tiles."""
