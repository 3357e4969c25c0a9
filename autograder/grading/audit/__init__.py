"""Proves an assignment's checks on its known answers, and probes them with mutants of the reference."""
