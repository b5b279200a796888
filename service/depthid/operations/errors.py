"""Mistakes that HTTP has a status of its own for."""

from depthid.domain.errors import InputError


class NotFoundError(InputError):
    """There is no such thing."""


class ConflictError(InputError):
    """It cannot be done as things stand."""


class UnfinishedError(InputError):
    """An erasure has begun, but some of the person's bytes may still be somewhere."""
