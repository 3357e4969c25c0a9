"""Runs untrusted code. `inside/` is the confined half; everything else here is trusted."""
