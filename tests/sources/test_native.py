import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from depthid.domain.errors import InputError
from depthid.domain.frame import Frame, UnreadableFrame
from depthid.sources.recordings import native
from depthid.sources.recordings.native import RecordingWriter
from depthid.sources.recordings.recording import RecordingOptions, open_recording
from tests.sources.samples import CAMERA, room

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.depthid"


def write(path, stack):
    """Returns the file's size after each frame."""
    with RecordingWriter(path) as writer:
        sizes = []
        for index, depth_mm in enumerate(stack):
            body_index = (depth_mm % 3).astype(np.uint8) if index % 2 else None
            writer.write(Frame(100 + index / 8, depth_mm, CAMERA, body_index))
            sizes.append(path.stat().st_size)
    return sizes


def assert_whole(frames, stack):
    assert len(frames) == len(stack)
    for index, (frame, depth_mm) in enumerate(zip(frames, stack, strict=True)):
        assert (frame.captured_at_s, frame.intrinsics) == (100 + index / 8, CAMERA)
        assert np.array_equal(frame.depth_mm, depth_mm)
        assert np.array_equal(frame.body_index, depth_mm % 3) if index % 2 else frame.body_index is None


def test_a_recording_of_format_1_opens_whole():
    """Every later version must pass this with the fixture as it is."""
    assert_whole(list(open_recording(FIXTURE)), room(64))


@given(arrays(np.uint16, (4, 13, 17), elements=st.sampled_from([0, 1, 255, 256, 32768, 65535]) | st.integers(0, 65535)))
def test_nothing_is_lost(tmp_path_factory, stack):
    path = tmp_path_factory.mktemp("any") / "a.depthid"
    write(path, stack)
    assert_whole(list(open_recording(path)), stack)


def test_its_own_rate_holds_unless_another_is_given():
    assert open_recording(FIXTURE).fps == 8
    assert list(open_recording(FIXTURE, RecordingOptions(fps=2)))[3].captured_at_s == 1.5


def test_a_cut_at_any_byte_costs_only_the_frame_that_it_falls_in(tmp_path):
    path = tmp_path / "a.depthid"
    sizes = write(path, room(3))
    content = path.read_bytes()
    for size in range(sizes[0], sizes[-1]):
        path.write_bytes(content[:size])
        frames = list(open_recording(path))
        whole = sum(end <= size for end in sizes)
        assert_whole(frames[:whole], room(whole))
        assert [type(frame) for frame in frames[whole:]] == ([] if size in sizes else [UnreadableFrame])


@pytest.mark.parametrize("offset", [0, 4, 5, 7, 8, 30], ids=["marker", "length", "length 2", "length 4", "crc", "body"])
def test_damage_ends_at_the_next_key_frame(tmp_path, monkeypatch, offset):
    monkeypatch.setattr(native, "KEY_FRAME_EVERY", 4)
    path = tmp_path / "a.depthid"
    sizes = write(path, room(7))
    content = bytearray(path.read_bytes())
    content[sizes[1] + offset] ^= 0xFF
    path.write_bytes(content)
    frames = list(open_recording(path))
    kept = [0, 1, 4, 5, 6] if offset else list(range(7))  # a marker holds no data
    assert np.array_equal([frame.depth_mm for frame in frames if isinstance(frame, Frame)], room(7)[kept])
    assert len(frames) == 7


def test_a_newer_format_is_refused(tmp_path):
    content = FIXTURE.read_bytes()
    start = content.index(b"format_version") - 2
    length, _ = struct.unpack("<II", content[start - 8 : start])
    header = content[start : start + length].replace(b"format_version\x01", b"format_version\x02")
    (tmp_path / "a.depthid").write_bytes(content[: start - 4] + struct.pack("<I", zlib.crc32(header)) + header)
    with pytest.raises(InputError, match="format 2 is newer"):
        open_recording(tmp_path / "a.depthid")


def test_a_recording_is_private_and_never_overwritten(tmp_path):
    path = tmp_path / "a.depthid"
    write(path, room())
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="exists"):
        RecordingWriter(path)
    assert_whole(list(open_recording(path)), room())


def test_what_stands_still_is_stored_once(tmp_path):
    noisy = np.random.default_rng(0).normal(3000, 3, (1, 424, 512)).astype(np.uint16)
    with RecordingWriter(tmp_path / "a.depthid") as writer:
        for index in range(30):
            writer.write(Frame(index, noisy[0], CAMERA))
    assert writer.path.stat().st_size < noisy.nbytes / 3


def test_one_key_frame_saves_space_and_loses_nothing(tmp_path):
    frames = np.repeat(room(1) + np.random.default_rng(0).integers(0, 200, (1, 24, 32), np.uint16), 61, axis=0)
    for name, one_key_frame in (("usual", False), ("small", True)):
        with RecordingWriter(tmp_path / f"{name}.depthid", one_key_frame=one_key_frame) as writer:
            for number, depth_mm in enumerate(frames):
                writer.write(Frame(number / 30, depth_mm, CAMERA))
    assert np.array_equal([frame.depth_mm for frame in open_recording(tmp_path / "small.depthid")], frames)
    assert (tmp_path / "small.depthid").stat().st_size < (tmp_path / "usual.depthid").stat().st_size - 500
