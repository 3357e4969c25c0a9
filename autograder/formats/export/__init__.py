"""What the exports for both peers share. `bundle` carries the checks, and `kernel` runs them."""
