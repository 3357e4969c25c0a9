"""The one error that reaches users as a line of text instead of a traceback."""


class UserError(Exception):
    """Something the user can put right. The message says what happened, to which file, and what to do."""
