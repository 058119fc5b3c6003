class LoadError(Exception):
    """Wikipedia could not be loaded. The message names the cause, for an administrator."""
