"""Small files that stand for huge ones, or for other files."""

import shutil
import zipfile

import cv2
import h5py
import numpy as np
import pytest

from depthid.domain.errors import InputError
from depthid.sources.recordings import stack
from depthid.sources.recordings.recording import RecordingOptions, open_recordings
from tests.sources.samples import CAMERA, depthid, read, read_depth, room, save_frames
from tests.sources.test_formats import SAVERS, save_h5
from tests.sources.writers import write_bag, write_mkv

FLAT = np.full((40, 240, 320), 2000, np.uint16)


def zipped_raw(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a_320x240.raw", FLAT.tobytes())


def zipped_npz(path):
    np.savez_compressed(path.with_suffix(".npz"), FLAT)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path.with_suffix(".npz"), "a.npz")


BOMBS = {
    "a.npz": lambda path: np.savez_compressed(path, FLAT),
    "each.npz": lambda path: np.savez_compressed(path, *FLAT),
    "specks.npz": lambda path: np.savez_compressed(path, FLAT[:, :2, :2]),
    "a.h5": lambda path: save_h5(path, depth=FLAT),
    "a.tif": lambda path: cv2.imwritemulti(path, FLAT, [cv2.IMWRITE_TIFF_COMPRESSION, 8, 278, 240]),
    "a.zip": zipped_raw,
    "pictures.zip": lambda path: shutil.make_archive(
        path.with_suffix(""), "zip", save_frames(path.parent / "in", FLAT)
    ),
    "nested.zip": zipped_npz,
    "a.mkv": lambda path: write_mkv(path, FLAT, 30, CAMERA),
}


@pytest.mark.parametrize("name", BOMBS)
def test_what_unpacks_to_far_more_than_its_size_is_refused(tmp_path, monkeypatch, name):
    BOMBS[name](tmp_path / name)
    assert depthid("inspect", tmp_path / name).status == 0
    monkeypatch.setattr(stack, "ANY_FILE_BYTES", 1 << 20)
    monkeypatch.setattr(stack, "MAX_COMPRESSION", 30)
    assert "times a file's size" in depthid("inspect", tmp_path / name).err


@pytest.mark.parametrize("name", [*SAVERS, "a.bag", "a.mkv", "a.depthid"])
def test_a_caller_can_set_a_limit_on_any_format(tmp_path, name):
    path = tmp_path / name
    if name == "a.depthid":
        depthid("record", path, "--source", save_frames(tmp_path / "in", room()), "--intrinsics", "30,30,15,12")
    elif name in SAVERS:
        SAVERS[name](path)
    else:
        (write_mkv if name == "a.mkv" else write_bag)(path, room(), 5, CAMERA)
    size_bytes = stack.frames_bytes(24, 32, 3)
    assert len(read(path, max_bytes=size_bytes)) == 3
    with pytest.raises(InputError, match="unpacks to"):
        open_recordings([path, path], RecordingOptions(CAMERA, max_bytes=2 * size_bytes - 1))


def test_large_frames_cannot_hide_behind_small_ones(tmp_path):
    save_frames(tmp_path, [*room(), *np.zeros((3, 1000, 1000), np.uint16)])
    with pytest.raises(InputError, match="unpacks to"):
        read(tmp_path, max_bytes=1 << 20)


@pytest.mark.parametrize("name", ["bz2.bag", "lz4.bag", "mcap"])
def test_a_bags_chunk_cannot_unpack_without_end(tmp_path, monkeypatch, name):
    path = write_bag(tmp_path / name, room(), 5, CAMERA, compressed=True)
    assert np.array_equal(read_depth(path, max_bytes=1 << 30), room())
    monkeypatch.setattr("depthid.sources.recordings.bag_reader.MAX_CHUNK_BYTES", 2000)
    with pytest.raises(InputError, match="a chunk unpacks to"):
        read(path, max_bytes=1 << 30)


def save_virtual(path, source, count):
    layout = h5py.VirtualLayout((count, 24, 32), np.uint16)
    layout[:3] = h5py.VirtualSource(source, "depth", (3, 24, 32))
    with h5py.File(path, "w") as file:
        file["own"] = np.zeros(3)
        file.create_virtual_dataset("frames", layout, fillvalue=2000)


@pytest.mark.parametrize("source", [".", "other.h5"])
def test_a_virtual_dataset_of_millions_of_frames_is_refused(tmp_path, source):
    save_h5(tmp_path / "other.h5", depth=room())
    save_virtual(tmp_path / "a.h5", source, 9_000_000)
    assert "times a file's size" in depthid("inspect", tmp_path / "a.h5").err


@pytest.mark.parametrize("kind", ["virtual", "external storage"])
def test_only_ones_own_file_may_keep_its_frames_in_another(tmp_path, kind):
    path, other = tmp_path / "a.h5", tmp_path / "other"
    if kind == "virtual":
        save_h5(other, depth=room())
        save_virtual(path, "other", 3)
    else:
        room().tofile(other)
        with h5py.File(path, "w") as file:
            file.create_dataset("depth", (3, 24, 32), np.uint16, external=[(str(other), 0, room().nbytes)])
    assert np.array_equal(read_depth(path), room())
    with pytest.raises(InputError, match="kept in other files"):
        read(path, max_bytes=1 << 30)
    other.unlink()
    assert "which is missing" in depthid("inspect", path).err


def test_a_link_to_another_file_is_not_followed(tmp_path):
    save_h5(tmp_path / "other.h5", depth=room())
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["depth"] = h5py.ExternalLink(tmp_path / "other.h5", "depth")
    for path in (tmp_path / "a.h5", tmp_path / "a.h5/depth"):
        assert "holds no array" in depthid("inspect", path).err
    save_virtual(tmp_path / "b.h5", ".", 3)
    with h5py.File(tmp_path / "b.h5", "a") as file:
        file["depth"] = h5py.ExternalLink(tmp_path / "other.h5", "depth")
    with pytest.raises(InputError, match="is virtual"):
        read(tmp_path / "b.h5", max_bytes=1 << 30)
