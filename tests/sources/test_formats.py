"""However the same frames were saved, they read the same."""

import json
import shutil
import tracemalloc

import cv2
import h5py
import numpy as np
import pytest
from scipy.io import savemat

from depthid.domain.frame import UnreadableFrame
from depthid.domain.geometry import KINECT_V2
from depthid.sources.recordings.recording import open_recording
from tests.sources.samples import CAMERA, depthid, read, read_depth, room, save_frames

FRAMES_LAST = np.moveaxis(room(), 0, 2)


def save_h5(path, **arrays):
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            file.create_dataset(name, data=array, compression="gzip")


def save_mat73(path, array):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("depth", data=array.T).attrs["MATLAB_class"] = np.bytes_("uint16")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


def save_each(folder, suffix, save):
    folder.mkdir()
    for number, frame in enumerate(room()):
        save(folder / f"{number}{suffix}", frame)


def save_zip(path, name):
    folder = path.with_suffix("")
    save_frames(folder / "__MACOSX", room() + 1)
    SAVERS[name](folder / name)
    shutil.make_archive(folder, "zip", folder)


SAVERS = {
    "png": lambda path: save_frames(path, room()),
    "upper-case pgm": lambda path: save_frames(path, room(), "Frame {}.PGM"),
    "séance à l'été": lambda path: save_frames(path, room(), "é{}.png"),
    "depth subfolder": lambda path: save_frames(path / "depth", room()),
    "npy per frame": lambda path: save_each(path, ".npy", np.save),
    "mat per frame": lambda path: save_each(path, ".mat", lambda file, frame: savemat(file, {"d": frame})),
    "a.npy": lambda path: np.save(path, room()),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(room())),
    "big-endian.npy": lambda path: np.save(path, room().astype(">u2")),
    "int32.npy": lambda path: np.save(path, room().astype(np.int32)),
    "channel.npy": lambda path: np.save(path, room()[..., None]),
    "a.npz": lambda path: np.savez_compressed(path, ir=room() + 9, frames=room(), K=np.eye(3)[0], t=np.arange(3)),
    "numbered.npz": lambda path: np.savez(path, *room()),
    "a.H5": lambda path: save_h5(path, **{"camera/depth": room(), "camera/K": np.eye(3)}),
    "a.mat": lambda path: savemat(path, {"d": FRAMES_LAST, "fps": 30, "note": "x"}, do_compression=True),
    "v73.mat": lambda path: save_mat73(path, FRAMES_LAST),
    "walk_32x24.raw": lambda path: room().tofile(path),
    "float_32x24.raw": lambda path: np.where(room() > 0, room() + 0.3, np.nan).astype("<f4").tofile(path),
    "double_32x24.raw": lambda path: room().astype("<f8").tofile(path),
    "int_32x24.raw": lambda path: room().astype("<i4").tofile(path),
    "raw per frame": lambda path: save_each(path, "_32x24.raw", lambda file, frame: frame.astype("<f4").tofile(file)),
    "tiff": lambda path: save_frames(path, room(), "{}.tiff"),
    "float tiff": lambda path: save_frames(path, room().astype(np.float32), "{}.TIF"),
    "pages.tif": lambda path: cv2.imwritemulti(path, room()),
    "a.zip": lambda path: save_zip(path, "depth subfolder"),
    "of mats.zip": lambda path: save_zip(path, "mat per frame"),
    "of one file.zip": lambda path: save_zip(path, "a.H5"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format_gives_the_same_frames(tmp_path, name):
    SAVERS[name](tmp_path / name)
    frames = read(tmp_path / name)
    assert np.array_equal([frame.depth_mm for frame in frames], room())
    assert all(frame.depth_mm.dtype == np.uint16 and frame.depth_mm.flags.carray for frame in frames)
    assert [frame.captured_at_s for frame in frames] == pytest.approx([0, 1 / 30, 2 / 30])


@pytest.mark.parametrize("order", ["C", "F"])
def test_a_kinects_frame_size_shows_that_frames_come_last(tmp_path, order):
    frames = room(2, (424, 512))
    np.save(tmp_path / "a.npy", np.moveaxis(frames, 0, 2).copy(order))
    recording = open_recording(tmp_path / "a.npy")
    assert np.array_equal([frame.depth_mm for frame in recording], frames)
    assert recording.intrinsics == KINECT_V2


@pytest.mark.parametrize(
    "content",
    [
        b"P5 32 24 65535\n" + room()[0].astype(">u2").tobytes(),
        b"P5\n# made by hand\n32 24\n65535\n" + room()[0].astype("<u2").tobytes(),
        b"P5\r\n32 24\r\n65535\r\n" + room()[0].astype(">u2").tobytes(),
        b"\xef\xbb\xbfP2\r\n32 24\r\n# mm\r\n4000\r\n" + "\r\n".join(map(str, room()[0].ravel())).encode(),
    ],
    ids=["one-line header", "wrong byte order", "windows header", "ascii from windows"],
)
def test_pgm_dialects(tmp_path, content):
    (tmp_path / "a.pgm").write_bytes(content)
    assert np.array_equal(read_depth(tmp_path / "a.pgm"), room(1))


@pytest.mark.parametrize("nothing", [np.nan, np.inf, -np.inf, -1, 1e30])
def test_float_metres(tmp_path, nothing):
    np.save(tmp_path / "a.npy", np.where(room() > 0, room() / 1000, nothing).astype(np.float32))
    assert np.array_equal(read_depth(tmp_path / "a.npy", depth_scale=1000), room())


def test_headerless_metres_with_their_size_given(tmp_path):
    (room() / 1000).astype("<f4").tofile(tmp_path / "a.raw")
    assert np.array_equal(read_depth(tmp_path / "a.raw", depth_scale=1000, size_wh_px=(32, 24)), room())


@pytest.mark.parametrize("nothing", [0, np.nan])
def test_headerless_floats_whose_frames_all_begin_blank(tmp_path, nothing):
    frames = np.full((64, 120, 160), nothing, "<f4")
    frames[:, 30:100, 60:90] = room(64, (70, 30))
    frames.tofile(tmp_path / "a_160x120.raw")
    assert np.array_equal(read_depth(tmp_path / "a_160x120.raw"), np.nan_to_num(frames))


@pytest.mark.parametrize(
    ("shape", "said", "advice"), [((424, 512), "424x512", "512x424"), ((720, 1280), "640x480", "1280x")]
)
def test_a_wrong_size_is_not_read_as_garbage(tmp_path, shape, said, advice):
    frame = room(1, shape)[0]
    frame[:, : shape[1] // 3] //= 2
    frame.tofile(tmp_path / "a.raw")
    assert f"give --size {advice}" in depthid("inspect", tmp_path / "a.raw", "--size", said).err
    assert np.array_equal(read_depth(tmp_path / "a.raw", size_wh_px=shape[::-1])[0], frame)


def test_another_sensors_frame_size_or_a_given_one_shows_which_axis_is_time(tmp_path):
    savemat(tmp_path / "a.mat", {"depth": room(2, (240, 424))})
    assert np.array_equal(read_depth(tmp_path / "a.mat"), room(2, (240, 424)))
    np.save(tmp_path / "a.npy", FRAMES_LAST)
    assert np.array_equal(read_depth(tmp_path / "a.npy", size_wh_px=(32, 24)), room())


@pytest.mark.parametrize(
    "intrinsics", ["285,160,285,120", "571,571,320,240"], ids=["a matrix's order", "a larger frame's"]
)
def test_intrinsics_that_do_not_fit_the_frames_are_mentioned(tmp_path, intrinsics):
    result = depthid("inspect", save_frames(tmp_path, room(1, (240, 320))), "--intrinsics", intrinsics)
    assert (result.status, "do not look like those of 320x240 frames" in result.err) == (0, True)


def test_a_folder_from_rs_convert(tmp_path):
    for number, frame in enumerate(room()):
        stamp = f"{1640000000000.25 + 100 * number:.14f}"
        frame.tofile(tmp_path / f"run_Depth_{stamp}.raw")
        (tmp_path / f"run_Depth_metadata_{stamp}.txt").write_text("Stream: Depth")
        save_frames(tmp_path, np.ones((1, 24, 32, 3), np.uint8), f"run_Depth_{stamp}.png")
        np.ones((24, 32, 3), np.uint8).tofile(tmp_path / f"run_Color_{stamp}.raw")
    assert "--size" in depthid("inspect", tmp_path).err
    frames = read(tmp_path, size_wh_px=(32, 24))
    assert np.array_equal([frame.depth_mm for frame in frames], room())
    assert [frame.captured_at_s for frame in frames] == pytest.approx([0, 0.1, 0.2])


def test_a_camera_that_is_only_assumed_is_mentioned(tmp_path):
    save_frames(tmp_path, room(1, (240, 320)))
    assert "assumed to be a Kinect V1's, with --intrinsics 285.6," in depthid("inspect", tmp_path).err
    assert depthid("inspect", tmp_path, "--intrinsics", "190,190,160,120").err == ""


def test_65535_is_no_reading(tmp_path):
    assert np.array_equal(read_depth(save_frames(tmp_path, np.where(room() > 0, room(), 65535))), room())


def test_frame_numbers_need_no_padding_and_stray_files_are_passed_over(tmp_path):
    save_frames(tmp_path, room(12), "frame{}.png")
    save_frames(tmp_path, np.zeros((12, 24, 32, 3), np.uint8), "c{}.png")
    save_frames(tmp_path, np.zeros((12, 24, 32, 3), np.uint8), "frame{}.jpg")
    save_frames(tmp_path, room(12) + 7, "ir_{}.png")
    save_frames(tmp_path / "masks_drawn", np.zeros((12, 24, 32, 3), np.uint8))
    save_frames(tmp_path, room(12, (6, 8)), "frame{}_thumb.png")
    save_frames(tmp_path, room(1), "frame{} - Copy.png")
    save_frames(tmp_path, room(1), "background_depth.png")
    np.save(tmp_path / "K.npy", np.eye(3))
    for name in ("notes.txt", "Thumbs.db", "._frame1.png"):
        (tmp_path / name).write_text("not depth")
    assert np.array_equal(read_depth(tmp_path), room(12))


@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:60]), "truncated"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: save_frames(path.parent, [np.ones((24, 32), np.uint8)], path.name), "8-bit"),
        (lambda path: save_frames(path.parent, room(1, (12, 16)), path.name), "16x12, not 32x24"),
        (lambda path: save_frames(path.parent, room(1) * 20, path.name), "--depth-scale"),
    ],
)
def test_one_bad_frame_is_reported_and_the_rest_keep_their_times(tmp_path, spoil, cause, position):
    spoil(save_frames(tmp_path, room(5)) / f"{position + 1}.png")
    frames = read(tmp_path, fps=1)
    bad = frames.pop(position)
    assert isinstance(bad, UnreadableFrame)
    assert f"{position + 1}.png" in bad.error
    assert cause in bad.error
    assert [frame.captured_at_s for frame in frames] == [time for time in range(5) if time != position]


@pytest.mark.parametrize("stacked", [True, False], ids=["one dataset", "a dataset per frame"])
def test_a_damaged_frame_inside_a_file_is_reported_and_skipped(tmp_path, stacked):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        if stacked:
            chunk = file.create_dataset("d", data=room(), chunks=(1, 24, 32), compression="gzip").id.get_chunk_info(1)
        else:
            datasets = [file.create_dataset(f"d{n}", data=frame, compression="gzip") for n, frame in enumerate(room())]
            chunk = datasets[1].id.get_chunk_info(0)
    with path.open("r+b") as file:
        file.seek(chunk.byte_offset)
        file.write(bytes(chunk.size))
    first, bad, last = read(path)
    assert bad.error.startswith(f"{path}, frame 1: ")
    assert np.array_equal([first.depth_mm, last.depth_mm], room()[::2])


PERSON = np.zeros((3, 24, 32), bool)
PERSON[:, 5:20, 10:14] = True
MASK = PERSON.astype(np.uint8)


def save_biwi(path):
    save_frames(path, room(), "000_00000{0}-b_{0}1_depth.pgm")
    save_frames(path, MASK, "000_00000{0}-c_{0}7_userMap.pgm")


WITH_BODY_INDEX = {
    "biwi": save_biwi,
    "subfolder": lambda path: (save_frames(path, room()), save_frames(path / "masks", MASK * 255)),
    "sdk": lambda path: (save_frames(path, room()), save_frames(path, 255 - MASK * 255, "bodyindex{}.png")),
    "a.npz": lambda path: np.savez(path, depth=room(), body_index=PERSON),
    "a.h5": lambda path: save_h5(path, depth=room(), mask=MASK),
    "a_depth.npy": lambda path: (np.save(path, room()), np.save(path.with_name("a_mask.npy"), MASK)),
}


@pytest.mark.parametrize("name", WITH_BODY_INDEX)
def test_a_body_index_beside_the_depth_is_found(tmp_path, name):
    WITH_BODY_INDEX[name](tmp_path / name)
    assert np.array_equal([frame.body_index > 0 for frame in read(tmp_path / name)], PERSON)


def test_mirroring_is_undone_in_images_and_camera(tmp_path):
    np.savez(tmp_path / "a.npz", depth=room(), mask=MASK)
    frame = read(tmp_path / "a.npz", mirrored=True)[0]
    assert np.array_equal(frame.depth_mm, room()[0, :, ::-1])
    assert np.array_equal(frame.body_index, MASK[0, :, ::-1])
    assert 31 + 0.5 - frame.intrinsics.cx == -(0 + 0.5 - CAMERA.cx)


def test_one_array_among_several_can_be_named(tmp_path):
    save_h5(tmp_path / "a.h5", **{"ada/walk": room(), "bo/walk": room() + 1})
    assert "a.h5/ada/walk" in depthid("inspect", tmp_path / "a.h5").err
    assert np.array_equal(read_depth(tmp_path / "a.h5/bo/walk"), room() + 1)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.h5", "a_320x240.raw"])
def test_long_recordings_are_streamed(tmp_path, name):
    path, frames = tmp_path / name, room(1, (240, 320)).repeat(100, 0)
    if name == "a.h5":
        with h5py.File(path, "w") as file:
            file["depth"] = frames
    else:
        {".npy": np.save, ".npz": np.savez, ".raw": lambda path, array: array.tofile(path)}[path.suffix](path, frames)
    tracemalloc.start()
    count = sum(1 for _ in open_recording(path))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 100
    assert peak_bytes < frames.nbytes / 5


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [
        ("biwi_depth.pgm", [], {"height": 480, "width": 640, "median_mm": 3493, "body_pixels": 23188}),
        ("kinect2_room.png", [], {"height": 424, "width": 512, "median_mm": 1368}),
        ("transposed_v73_metres.mat", ["--depth-scale", "1000"], {"height": 424, "width": 512, "median_mm": 2192}),
        ("xtion_v5.mat", [], {"height": 480, "width": 640, "median_mm": 3433}),
        ("headerless_640x480.raw", [], {"height": 480, "width": 640, "median_mm": 3270}),
        ("kinect2_little_endian.pgm", [], {"height": 424, "width": 512, "median_mm": 1071}),
    ],
)
def test_real_files(real_data, name, flags, expected):
    summary = json.loads(depthid("inspect", real_data / "formats" / name, "--json", *flags).out)
    assert summary.items() >= (expected | {"frames": 1}).items()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("biwi_userMap.pgm", "8-bit"),
        ("gotpd_stretched.png", "stretched"),
        ("transposed_v73_metres.mat", "--depth-scale 1000"),
    ],
)
def test_real_files_that_are_refused(real_data, name, cause):
    result = depthid("inspect", real_data / "formats" / name)
    assert result.status == 2
    assert cause in result.err
