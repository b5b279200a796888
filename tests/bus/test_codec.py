from contextlib import suppress
from dataclasses import fields, is_dataclass
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from depthid.bus import codec
from depthid.bus.interface import BACKLOG, RETAINED
from depthid.domain import messages as m
from depthid.domain.geometry import KINECT_V2, Floor
from depthid.domain.identity import EnrolledPerson, Gallery, Identity, State
from depthid.domain.observation import Flaw, Observation, Patch, Sighting

FLOOR = Floor.from_mounting(2.0, 20.0)
HEALTH = m.SensorHealth(m.Status.UP, None, 30.0, (512, 424), KINECT_V2, FLOOR, 1, 5.0)
PLACE = ((1, 2, 3, 4), (2, 2), (0.5, 2.0), 1.7)
SQUARE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0))
PATCH = Patch(1.0, np.arange(12, dtype=np.uint16).reshape(3, 4)[:, ::2], (1, 2), KINECT_V2, None)
SEEN = Observation(2**40, *PLACE, (Flaw.CUT,), np.linspace(0, 1, 8, dtype=np.float32))
EXAMPLES = [
    m.SensorReport("hall", 1.0, HEALTH, "b", Sighting(1.0, (SEEN,), (3,))),
    m.Snapshot("hall", 1.0, HEALTH, (Identity(1, State.KNOWN, "p", 0.9, 0.5, *PLACE),), -(2**62)),
    m.WorkerStatus("w", "b", None),
    m.GalleryUpdate(1, Gallery("b", (EnrolledPerson("p", np.eye(3, dtype=np.float32)),), 0.8)),
    m.Control({"hall": m.SensorControl(True, (SQUARE,), 2.0, {1: 2.0})}),
    m.Preview("hall", 1.0, (512, 424), b"jpeg", {1: (SQUARE,)}, SQUARE),
    m.TrackPatch("hall", 1, PATCH),
]


def plain(value):
    if is_dataclass(value):
        return type(value), [plain(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, np.ndarray):
        return value.dtype, value.tolist()
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


def round_trip(message):
    return codec.decode(codec.open_envelope(codec.encode(message, "writer", 1)), type(message))


def test_every_kind_of_message_has_a_limit_and_an_example():
    assert set(get_args(m.Message)) == {*RETAINED, *BACKLOG} == set(map(type, EXAMPLES))


@pytest.mark.parametrize("message", EXAMPLES, ids=lambda message: type(message).__name__)
def test_a_message_arrives_as_it_left(message):
    assert plain(round_trip(message)) == plain(message)


def test_numpy_scalars_arrive_as_numbers():
    assert round_trip(m.WorkerStatus("w", "b", np.int64(3))).gallery_revision == 3


@pytest.mark.parametrize("templates", [np.array([[np.nan]], np.float32), np.array([["text"]])])
def test_an_unusable_array_is_refused(templates):
    with pytest.raises(ValueError, match="an array"):
        round_trip(m.GalleryUpdate(1, Gallery("b", (EnrolledPerson("p", templates),))))


@settings(max_examples=300)
@given(st.sampled_from(EXAMPLES), st.integers(0, 1000), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_message_raises_nothing_but_value_error(message, position, inserted, removed):
    data = codec.encode(message, "writer", 1)
    position %= len(data)
    with suppress(ValueError):
        envelope = codec.open_envelope(data[:position] + inserted + data[position + removed :])
        assert type(codec.decode(envelope, type(message))) is type(message)
