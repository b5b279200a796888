"""Errors that a user can mend, or wait out."""


class InputError(Exception):
    """Bad input. The message names the file or value and the cause; the command line prints it and exits 2."""


class UnreachableError(Exception):
    """Redis or a broker is away just now. Trying again may help."""


class NotFoundError(InputError):
    """There is no such thing."""


class ConflictError(InputError):
    """It cannot be done as things stand."""


class UnfinishedError(InputError):
    """An erasure has begun, but some of the person's bytes may still be somewhere."""
