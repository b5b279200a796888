"""The order and the times of frames, from their names or from a list."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from depthid.sources.recordings.times import arrange
from tests.sources.samples import depthid, read, room, save_frames

CLOCKS = {
    "time.time()": lambda ns: f"{ns / 1e9}",
    "tum": lambda ns: f"{ns / 1e9:.6f}",
    "rounded": lambda ns: f"depth_{round(ns / 1e9, 3):.15g}",
    "unpadded nanoseconds": lambda ns: "image_raw_{}.{}".format(*divmod(ns, 10**9)),
    "seconds_nanoseconds": lambda ns: "{}_{:09}".format(*divmod(ns, 10**9)),
    "euroc": str,
    "milliseconds": lambda ns: f"cam2_{ns // 10**6}",
    "rs-convert": lambda ns: f"run_Depth_{ns / 1e6:.14f}",
    "device milliseconds": lambda ns: f"run_Depth_{ns % 10**14 / 1e6:.3f}",
    "simulated seconds": lambda ns: f"{round(ns % 10**14 / 1e9, 4)}",
    "date": lambda ns: f"{datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=ns // 1000):%Y-%m-%d_%H.%M.%S.%f}",
}


@pytest.mark.parametrize("clock", CLOCKS)
@given(start_ns=st.integers(0, 10**11), fps=st.floats(2, 60), count=st.integers(20, 80), seed=st.integers(0, 9))
def test_times_in_names_give_the_order_and_the_times(clock, start_ns, fps, count, seed):
    random = np.random.default_rng(seed)
    times_s = (np.arange(count) + random.uniform(0, 0.1, count)) / fps
    names = [CLOCKS[clock](1_700_000_000 * 10**9 + start_ns + round(time_s * 1e9)) for time_s in times_s]
    shuffled = list(random.permutation(names))
    order, read_s = arrange(shuffled)
    assert [shuffled[index] for index in order] == names
    assert read_s == pytest.approx(times_s - times_s[0], abs=1.1e-3)


@pytest.mark.parametrize(
    "pattern", ["{}", "{:06}", "take2.{}", "take2.{:04}", "20240101_120000_{:03}", "1700000000_{}", "1000000{:03}"]
)
def test_a_count_is_no_time(pattern):
    assert arrange([pattern.format(n) for n in range(120)]) == (list(range(120)), None)


def times_of(path, **options):
    return [round(frame.captured_at_s, 3) for frame in read(path, **options)]


@pytest.mark.parametrize(
    "listing",
    [
        b"# depth maps\n1305031102.1 depth/1.png\n1305031102.3 depth/2.png\n1305031102.9 depth/3.png\n",
        "time,file\r\n10.9,depth\\3.png\r\n10.1,depth\\1.png\r\n10.3,depth\\2.png".encode("utf-8-sig"),
        "1.png\t100\r\n2.png\t300\r\n3.png\t900\r\n\r\n".encode("utf-16"),
        b"1.0e-01\n3.0e-01\n9.0e-01\n",
        b"Zeit;Datei\n10,1;1.png\n10,3;2.png\n10,9;3.png\n",
        b"# 3 frames\n0 7.1\n1 7.3\n2 7.9\n",
    ],
    ids=["tum", "spreadsheet", "powershell", "kitti", "decimal commas", "counted"],
)
def test_a_list_gives_the_times_and_fps_overrules_it(tmp_path, listing):
    save_frames(tmp_path / "depth", room())
    (tmp_path / "depth.txt").write_bytes(listing)
    assert times_of(tmp_path) == times_of(tmp_path / "depth") == [0, 0.2, 0.8]
    assert times_of(tmp_path, fps=10) == [0, 0.1, 0.2]


def test_a_list_that_does_not_fit_is_not_passed_over_in_silence(tmp_path):
    (save_frames(tmp_path, room()) / "depth.txt").write_text("0.1 a.png\n0.2 b.png\n")
    assert "depth.txt: has 2 times, which do not fit the 3 frames; give --fps" in depthid("inspect", tmp_path).err
    (tmp_path / "depth.txt").write_text("0.1\n0.3\n0.2\n")
    assert "do not rise" in depthid("inspect", tmp_path).err
    assert times_of(tmp_path, fps=10) == [0, 0.1, 0.2]


def test_times_beside_an_array_or_in_the_names_of_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", depth=room(), timestamps=1.7e12 + np.array([0, 200, 800]))
    np.savez(tmp_path / "b.npz", **dict(zip(["5.05", "5.25", "5.85"], room(), strict=True)))
    assert times_of(tmp_path / "a.npz") == times_of(tmp_path / "b.npz") == [0, 0.2, 0.8]
