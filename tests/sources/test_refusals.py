"""Bad input exits 2 with a message that names the file and the cause."""

import contextlib
import struct

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from depthid.domain.errors import InputError
from depthid.sources.recordings.recording import open_recording
from tests.sources.samples import depthid, read, room, save_frames
from tests.sources.test_formats import SAVERS


def save_one(path, frame):
    save_frames(path.parent, [frame], path.name)


def truncated(name):
    def save(path):
        SAVERS[name](path)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])

    return save


def huge_npy(shape):
    def save(path):
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, {"descr": "<u2", "fortran_order": False, "shape": shape})

    return save


def huge_h5(shape):
    def save(path):
        with h5py.File(path, "w") as file:
            file.create_dataset("depth", shape, "u2", chunks=True)

    return save


def huge_mat(path):
    savemat(path, {"d": np.ones((24, 32, 3), np.uint16)})
    path.write_bytes(path.read_bytes().replace(struct.pack("<3i", 24, 32, 3), struct.pack("<3i", 424, 512, 10**6)))


def huge_png(path):
    save_one(path, room()[0])
    content = path.read_bytes()
    path.write_bytes(content[:16] + struct.pack(">II", 30_000, 30_000) + content[24:])


BAD = {
    "missing.png": (lambda path: None, "no such file"),
    "folder": (lambda path: path.mkdir(), "empty"),
    "empty.npy": (lambda path: path.touch(), "empty"),
    "no frames.npy": (lambda path: np.save(path, room(0)), "no frames"),
    "8-bit": (lambda path: save_frames(path, room().astype(np.uint8)), "8-bit"),
    "colour": (lambda path: save_frames(path, np.ones((3, 24, 32, 3), np.uint16)), "colour"),
    "colour.npy": (lambda path: np.save(path, np.ones((3, 24, 32, 3), np.uint8)), "colour"),
    "photo.jpg": (lambda path: save_one(path, np.ones((24, 32, 3), np.uint8)), "colour"),
    "notes.txt": (lambda path: path.write_text("x"), "not a known format"),
    "text.png": (lambda path: path.write_text("x"), "not a PNG"),
    "pickle.npy": (lambda path: np.save(path, np.empty((2, 2), object)), "no array of frames"),
    "short.pgm": (lambda path: path.write_bytes(b"P5 32 24 65535\n123"), "truncated"),
    "short.npy": (truncated("a.npy"), "truncated"),
    "short.npz": (truncated("a.npz"), "truncated"),
    "short.h5": (truncated("a.H5"), "truncated"),
    "short.mat": (truncated("a.mat"), "truncated"),
    "short_32x24.raw": (truncated("walk_32x24.raw"), "truncated"),
    "short.tif": (truncated("pages.tif"), "truncated"),
    "short.zip": (truncated("a.zip"), "truncated"),
    "colour.tif": (lambda path: save_one(path, np.ones((24, 32, 3), np.uint16)), "colour"),
    "nameless.raw": (lambda path: room().tofile(path), "size in its name"),
    "metres.npy": (lambda path: np.save(path, room() / 1000), "--depth-scale 1000"),
    "centimetres": (lambda path: save_frames(path, room() // 10), "--depth-scale 10 "),
    "tenths": (lambda path: save_frames(path, room() * 10), "--depth-scale"),
    "late metres.npy": (lambda path: np.save(path, room() / 1000 * [[[0]], [[0]], [[1]]]), "--depth-scale 1000"),
    "stretched.png": (lambda path: save_one(path, (room()[0] / room()[0].max() * 65535).astype("u2")), "stretched"),
    "two cameras": (lambda path: [save_frames(path, room(), name) for name in ("a{}.png", "b{}.png")], "several"),
    "huge.png": (huge_png, "limit is 4096"),
    "huge.pgm": (lambda path: path.write_bytes(b"P5 99999 99999 65535\n"), "limit is 4096"),
    "huge.npy": (huge_npy((1, 10**6, 10**6)), "limit is 4096"),
    "endless.npy": (huge_npy((10**9, 424, 512)), "limit is 10,000,000"),
    "hollow.h5": (huge_h5((10**6, 424, 512)), "declares"),
    "huge.mat": (huge_mat, "declares 404.4 GB"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_recording_is_refused(tmp_path_factory, name):
    save, cause = BAD[name]
    path = tmp_path_factory.mktemp("in") / name
    save(path)
    result = depthid("inspect", path)
    assert (result.status, result.out) == (2, "")
    assert str(path) in result.err
    assert cause in result.err.replace(str(path), "")


@pytest.mark.parametrize(
    "flags",
    [
        "--intrinsics 1,2,3",
        "--intrinsics nan,300,1,1",
        "--intrinsics 300,nan,1,1",
        "--intrinsics 0.7,0.8,0.5,0.5",
        "--depth-scale 0",
        "--depth-scale 1000",
        "--fps nan",
        "--tilt 20",
        "--rotate 45",
        "--roll nan",
        "--size 848",
        "--size 0x480",
        "--sensor-height 240",
    ],
)
def test_a_bad_option_is_named(tmp_path, flags):
    result = depthid("inspect", save_frames(tmp_path, room()), *flags.split())
    assert result.status == 2
    assert flags.split()[0] in result.err


def test_an_unknown_camera_can_be_inspected_but_not_measured_with(tmp_path):
    save_frames(tmp_path, room())
    assert depthid("inspect", tmp_path).status == 0
    with pytest.raises(InputError, match="--intrinsics"):
        open_recording(tmp_path)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.mat", "png", "upper-case pgm", "pages.tif", "a.zip"])
@given(place=st.floats(0, 1), garbage=st.binary(min_size=1, max_size=4))
def test_damage_anywhere_raises_nothing_but_an_input_error(tmp_path_factory, name, place, garbage):
    path = tmp_path_factory.mktemp("damaged") / name
    SAVERS[name](path)
    victim = min(path.iterdir()) if path.is_dir() else path
    content = victim.read_bytes()
    at = int(place**3 * len(content))  # mostly in the header
    victim.write_bytes(content[:at] + garbage + content[at + len(garbage) :])
    with contextlib.suppress(InputError):
        assert read(path)
