"""What `python -m engine` runs."""
