"""Bags and Matroska bring their own camera, unit and times."""

import json
import shutil
import sys
from dataclasses import astuple

import cv2
import numpy as np
import pytest

from depthid.domain.errors import InputError
from depthid.domain.geometry import Intrinsics
from depthid.sources.recordings.recording import RecordingOptions, open_recording
from tests.sources.realsense_device import without_discovery
from tests.sources.samples import CAMERA, depthid, room
from tests.sources.writers import COMPRESSED, DEPTH_TOPIC, write_bag, write_mkv, write_realsense


def assert_is_room(path, tolerance_mm=0, **options):
    recording = open_recording(path, RecordingOptions(**options))
    frames = list(recording)
    assert np.abs(np.array([frame.depth_mm for frame in frames], int) - room()).max() <= tolerance_mm
    assert [frame.captured_at_s for frame in frames] == pytest.approx([0, 0.2, 0.4], abs=1e-5)
    assert (len(recording), recording.fps) == pytest.approx((3, 5), abs=1e-3)
    assert astuple(frames[0].intrinsics) == pytest.approx(astuple(CAMERA))
    assert recording.assumption is None


@pytest.mark.parametrize("name", ["a.bag", "sqlite", "mcap"])
@pytest.mark.parametrize("encoding", ["16UC1", "mono16", "32FC1", *COMPRESSED])
def test_every_bag_and_encoding_needs_no_options(tmp_path, name, encoding):
    topics = {"/camera/ir/image": "mono16", "/camera/mono": "mono8", DEPTH_TOPIC: encoding}
    assert_is_room(write_bag(tmp_path / name, room(), 5, CAMERA, topics), int(encoding.startswith("32FC1;")))


@pytest.mark.parametrize("name", ["sqlite", "mcap", "a #1? 100%"])
def test_a_ros2_bag_needs_neither_its_folder_nor_its_metadata(tmp_path, name):
    folder = write_bag(tmp_path / name[:4].strip(" #1"), room(), 5, CAMERA).rename(tmp_path / name)
    (folder / "metadata.yaml").unlink()
    assert_is_room(folder)
    assert_is_room(next(folder.iterdir()))


def test_without_stamps_the_recorders_clock_is_used(tmp_path):
    assert_is_room(write_bag(tmp_path / "a.bag", room(), 5, CAMERA, stamped=False))


def test_topics_need_no_namespace(tmp_path):
    assert_is_room(write_bag(tmp_path / "a.bag", room(), 5, CAMERA, {"depth": "16UC1"}, infos={"camera_info": 1}))


def test_an_empty_first_image_costs_only_itself(tmp_path):
    path = write_bag(tmp_path / "a.bag", [np.zeros((0, 0), np.uint16), *room()], 5, CAMERA)
    empty, *frames = open_recording(path)
    assert "frame 0" in empty.error
    assert np.array_equal([frame.depth_mm for frame in frames], room())


def test_an_mcap_of_ros1_is_not_called_damaged(tmp_path):
    file = next(write_bag(tmp_path / "mcap", room(), 5, CAMERA).glob("*.mcap"))
    file.write_bytes(file.read_bytes().replace(b"ros2", b"ros1", 1))
    assert "give the .bag that it was made from" in depthid("inspect", file).err


def test_matroska_with_a_calibration_of_another_kind(tmp_path):
    path = write_mkv(tmp_path / "a.mkv", room(), 5, CAMERA)
    path.write_bytes(path.read_bytes().replace(b"Cameras", b"Sensors"))
    assert_is_room(path, intrinsics=CAMERA)


def test_matroska(tmp_path):
    assert_is_room(write_mkv(tmp_path / "a.mkv", room(), 5, CAMERA))


@pytest.mark.parametrize("compressed", [False, True])
def test_what_realsenses_own_recorder_writes(tmp_path, monkeypatch, compressed):
    without_discovery(tmp_path, monkeypatch)
    assert_is_room(write_realsense(tmp_path / "a.db3", room(), 5, CAMERA, compressed))


def test_among_several_depth_topics_the_user_chooses(tmp_path):
    topics = {DEPTH_TOPIC: "16UC1", f"{DEPTH_TOPIC}/compressedDepth": "png", "/rear/depth": "32FC1"}
    path = write_bag(tmp_path / "a.bag", room(), 5, CAMERA, topics)
    assert f"({DEPTH_TOPIC}, /rear/depth); choose one with --topic" in depthid("inspect", path).err
    assert "/rear/depth" in depthid("inspect", path, "--topic", "/front").err
    assert_is_room(path, topic=DEPTH_TOPIC.lstrip("/"))


def test_infrared_is_not_taken_for_depth(tmp_path):
    path = write_bag(tmp_path / "a.bag", room(), 5, CAMERA, {"/camera/infra1/image_raw": "mono16"})
    assert "has no depth topic" in depthid("inspect", path).err


def test_a_bag_without_a_camera_can_be_inspected_but_not_measured_with(tmp_path):
    path = write_bag(tmp_path / "a.bag", room(), 5, None)
    assert json.loads(depthid("inspect", path, "--json").out)["intrinsics"] is None
    with pytest.raises(InputError, match="--intrinsics"):
        open_recording(path)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("name", ["a.bag", "sqlite", "mcap", "a.mkv"])
def test_a_file_that_was_cut_short_gives_whole_frames_or_says_so(tmp_path, name, share):
    frames = room(20) + np.random.default_rng(0).integers(0, 50, (20, 24, 32), np.uint16)
    path = (write_mkv if name == "a.mkv" else write_bag)(tmp_path / name, frames, 5, CAMERA)
    file = max(path.iterdir(), key=lambda each: each.stat().st_size) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    result = depthid("record", tmp_path / "a.depthid", "--source", path)
    assert result.status == 0 or (str(path) in result.err and "truncated" in result.err)
    if (tmp_path / "a.depthid").exists():
        read = [frame.depth_mm for frame in open_recording(tmp_path / "a.depthid")]
        assert np.array_equal(read, frames[: len(read)])


@pytest.mark.parametrize(("name", "tool"), [("sqlite", "`.recover`"), ("mcap", "`mcap recover`")])
def test_a_cut_bags_folder_names_the_tool_for_its_storage(tmp_path, name, tool):
    file = next(write_bag(tmp_path / name, room(), 5, CAMERA).glob(f"{name}.*"))
    file.write_bytes(file.read_bytes()[:5000])
    assert tool in depthid("inspect", tmp_path / name).err


@pytest.mark.parametrize(("name", "module", "extra"), [("a.bag", "rosbags", "ros"), ("a.mkv", "av", "mkv")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).write_text("x")
    assert f"pip install 'depthid[{extra}]'" in depthid("inspect", tmp_path / name).err


def test_a_playlist_that_is_named_mkv_is_not_followed(tmp_path):
    write_mkv(tmp_path / "private.mkv", room(), 5, CAMERA)
    (tmp_path / "a.mkv").write_text("ffconcat version 1.0\nfile private.mkv\n")
    assert depthid("inspect", tmp_path / "a.mkv").status == 2


def test_a_zipped_bag_says_to_unzip_it(tmp_path):
    write_bag(tmp_path / "in", room(), 5, CAMERA)
    assert "unzip it first" in depthid("inspect", shutil.make_archive(tmp_path / "a", "zip", tmp_path, "in")).err


@pytest.mark.parametrize("write", [write_mkv, write_bag])
def test_a_lens_is_straightened_and_boxes_go_back_to_the_stored_pixels(tmp_path, write):
    camera, distortion = Intrinsics(125, 126, 81, 62), (-0.3, 0.08, 0.002, -0.001, 0, 0, 0, 0)
    matrix = np.array([[125, 0, 80.5], [0, 126, 61.5], [0, 0, 1]])
    [[(x, y)]] = cv2.projectPoints(np.array([[1.2, -0.8, 2]]), np.zeros(3), np.zeros(3), matrix, np.array(distortion))[
        0
    ]
    frames = np.full((2, 120, 160), 3000, np.uint16)
    frames[:, round(y) - 2 : round(y) + 3, round(x) - 2 : round(x) + 3] = 2000
    path = tmp_path / ("a.mkv" if write is write_mkv else "a.bag")
    recording = open_recording(write(path, frames, 5, camera, distortion=distortion))
    frame = next(iter(recording))
    rows, columns = np.nonzero(frame.depth_mm == 2000)
    seen = frame.intrinsics
    at_m = 2 * (columns.mean() + 0.5 - seen.cx) / seen.fx, 2 * (rows.mean() + 0.5 - seen.cy) / seen.fy
    assert at_m == pytest.approx((1.2, -0.8), abs=0.02)  # a pinhole would put it 16 cm nearer the axis
    box = recording.orientation.stored_box((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), (120, 160))
    assert box == pytest.approx((round(x) - 2, round(y) - 2, round(x) + 3, round(y) + 3), abs=1)
    assert (recording.orientation.stored_image((frame.depth_mm == 2000).view("u1")) != (frames[0] == 2000)).sum() <= 10


@pytest.mark.slow
def test_a_real_scene_gives_the_same_tracks_in_every_container(real_data, tmp_path, monkeypatch):
    def boxes(path, *options):
        lines = depthid("identify", path, "--json", "--data", tmp_path / "nobody", *options).out.splitlines()
        return [{each["track"]: each["box"] for each in json.loads(line)["tracks"]} for line in lines]

    scene, camera = real_data / "scenes/queue", Intrinsics(567.9, 568.86, 312.12, 242.57)
    expected = boxes(scene, "--fps", 4.5, "--intrinsics", ",".join(map(str, astuple(camera))))
    assert len(set().union(*expected)) == 6
    frames = np.array([frame.depth_mm for frame in open_recording(scene)])
    without_discovery(tmp_path, monkeypatch)
    for name, encoding in {"a.bag": "16UC1", "sqlite": "32FC1", "mcap": "16UC1; compressedDepth png"}.items():
        assert boxes(write_bag(tmp_path / name, frames, 4.5, camera, {DEPTH_TOPIC: encoding})) == expected, name
    for name, write in {"a.mkv": write_mkv, "a.db3": write_realsense}.items():
        assert boxes(write(tmp_path / name, frames, 4.5, camera)) == expected, name


@pytest.mark.parametrize(
    ("name", "expected", "camera"),
    [
        ("realsense.bag", (2, 480, 640, 1475), (390.43, 390.43, 331.39, 242.19)),
        ("azure_kinect.mkv", (1, 576, 640, 1491), (504.61, 504.73, 333.28, 349.33)),
        ("ros1_raw.bag", (1, 240, 424, 1438), ()),
    ],
)
def test_real_files(real_data, name, expected, camera):
    summary = json.loads(depthid("inspect", real_data / "containers" / name, "--json").out)
    assert tuple(summary[key] for key in ("frames", "height", "width", "median_mm")) == expected
    assert tuple((summary["intrinsics"] or {}).values()) == pytest.approx(camera, abs=0.01)
