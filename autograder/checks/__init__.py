"""The hidden checks' side of grading. A check file needs only these two names."""

from autograder.checks.expect import expect, require

__all__ = ["expect", "require"]
