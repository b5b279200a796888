"""How a caller watches slow work."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], label: str) -> Iterable[Item]:
        """Pass on `items`, which have a length, showing how many have gone by."""


def unwatched(items: Iterable[Item], label: str) -> Iterable[Item]:
    return items
