"""How many people were somewhere, over time."""

import time
from collections.abc import Sequence
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from depthid import schemas
from depthid.domain.errors import InputError
from depthid.history.blind import blind_spans_ms, blind_times, describe_blind, span_ms, watching_sensors
from depthid.history.labels import read_labels
from depthid.history.visits import occupied_spans_ms
from depthid.schemas.visits import OccupancyHistory, OccupancyStep
from depthid.store.sensors import read_sensors
from depthid.store.times import to_ms
from depthid.store.visit_search import VisitSearch

MAX_STEPS = 2000


def occupancy_history(connection: Connection, search: VisitSearch, step_s: int) -> OccupancyHistory:
    """Of the search's zone, or else its rooms, or else the site. The window must have both ends."""
    since_ms, until_ms = search.window.bounds_ms().values()
    if until_ms - since_ms > 1000 * step_s * MAX_STEPS:
        raise InputError(f"that is more than {MAX_STEPS} steps; give a shorter time or a longer step_s")
    watching = watching_sensors(connection, search.sensors, search.zone_id)
    blind = blind_times(connection, search.window, watching, is_serving=True)
    occupied, partly_blind = (
        occupied_spans_ms(connection, search, search.sensors, search.zone_id),
        [*map(span_ms, blind)],
    )
    steps_ms, now_ms = np.arange(since_ms, until_ms, 1000 * step_s), to_ms(time.time())

    # Between two neighbouring moments, nothing changes.
    moments_ms = np.concatenate([steps_ms, [until_ms, now_ms], np.array(occupied + partly_blind, np.int64).ravel()])
    moments_ms = np.unique(moments_ms.clip(since_ms, until_ms))
    starts_ms = moments_ms[:-1]
    lengths_ms = np.diff(moments_ms) * (starts_ms < now_ms)
    sensors: Sequence[str | None] = [*(watching or read_sensors(connection))] or [None]
    is_seen = np.any([_depths(blind_spans_ms(blind, sensor), starts_ms) == 0 for sensor in sensors], axis=0)
    seen_ms = lengths_ms * is_seen
    counts = _depths(occupied, starts_ms) * (seen_ms > 0)

    firsts = np.searchsorted(starts_ms, steps_ms)
    sums = (seen_ms, counts * seen_ms, lengths_ms * (_depths(partly_blind, starts_ms) > 0))
    by_step = (*(np.add.reduceat(each, firsts) for each in sums), np.maximum.reduceat(counts, firsts))
    steps = [
        OccupancyStep(
            began=schemas.utc(began_ms / 1000),
            mean=round(person_ms / watched_ms, 3) if watched_ms else None,
            peak=peak if watched_ms else None,
            blind_seconds=blind_ms / 1000,
        )
        for began_ms, watched_ms, person_ms, blind_ms, peak in zip(
            *(each.tolist() for each in (steps_ms, *by_step)), strict=True
        )
    ]
    return OccupancyHistory(steps=steps, step_s=step_s, blind=describe_blind(blind, read_labels(connection)))


def _depths(spans_ms: Sequence[tuple[int, int]], moments_ms: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many of the spans hold each moment."""
    began_ms, ended_ms = np.sort(np.array(spans_ms, np.int64).reshape(-1, 2), axis=0).T
    return np.searchsorted(began_ms, moments_ms, "right") - np.searchsorted(ended_ms, moments_ms, "right")
