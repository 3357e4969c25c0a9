"""Writes one of our assignments in a peer's format. `bundle` carries the checks, and `kernel` runs them."""
