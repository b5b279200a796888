"""Sets of moments, as pairs of a beginning and an end."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate


def union(intervals: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, and apart."""
    joined: list[tuple[int, int]] = []
    for began, ended in sorted(intervals):
        if joined and began <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(ended, joined[-1][1]))
        else:
            joined.append((began, ended))
    return joined


class Cover:
    """Says quickly how much of any span some intervals cover."""

    def __init__(self, intervals: Iterable[tuple[int, int]]) -> None:
        self._intervals = union(intervals)
        self._ends = [ended for _, ended in self._intervals]
        self._lengths_before = [0, *accumulate(ended - began for began, ended in self._intervals)]

    def within(self, since: int, until: int) -> int:
        return self._before(until) - self._before(since) if until > since and self._ends else 0

    def _before(self, moment: int) -> int:
        whole = bisect_right(self._ends, moment)
        part = max(0, moment - self._intervals[whole][0]) if whole < len(self._ends) else 0
        return self._lengths_before[whole] + part
