"""The seeded generators of everything binary under assets/. `python -m tools [NAME...]` runs them."""
