"""Gradescope: `bundle` builds the autograder zip, and `run` is what that zip runs there."""
