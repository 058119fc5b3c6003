class UserError(Exception):
    """A failure whose message names the cause for the user; shown as is, with no traceback."""
