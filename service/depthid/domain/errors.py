"""Errors that a user can mend."""


class InputError(Exception):
    """Bad input. The message names the file or value and the cause; the command line prints it and exits 2."""
