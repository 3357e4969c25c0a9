"""The file route: an LMS's sheet comes in as the roster, and goes back with the marks in it."""

from autograder.lms.sheets.formats import Sheet, read
from autograder.lms.sheets.upload import fill

__all__ = ["Sheet", "read", "fill"]
