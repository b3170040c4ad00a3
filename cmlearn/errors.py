"""The error that the command line prints without a traceback."""


class UserError(ValueError):
    """Something the user can put right. The message names the cause and the fix."""
