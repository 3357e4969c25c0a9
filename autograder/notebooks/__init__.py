"""Reading and writing notebooks, and what a cell defines and needs."""
