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
    "day first": lambda ns: "14-11-2023_22-{:02}-{:02}.{:06}".format(
        *divmod(ns // 10**9 % 1000, 60), ns // 1000 % 10**6
    ),
    ".NET ticks": lambda ns: f"{ns // 100 + 621_355_968 * 10**9}",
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
        b"10,1\n10,3\n10,9\n",
        b"1.png;10,9\n2.png;11,1\n3.png;11,7\n",
        b'1.png,"10,9"\n2.png,"11,1"\n3.png,"11,7"\n',
        b"0,100\n1,300\n2,900\n",
        b"0 100\n15 300\n30 900\n",
        b"1700000000 950000000\n1700000001 150000000\n1700000001 750000000\n",
        b"1700000000.850000000\n1700000001.50000000\n1700000001.650000000\n",
        b"2011-09-26 23:59:59.900000000\n2011-09-27 00:00:00.100000000\n2011-09-27 00:00:00.700000000\n",
        b"1.png,2025-03-01T14:05:09.9+01:00\n2.png,2025-03-01T14:05:10.1+01:00\n3.png,2025-03-01T14:05:10.7+01:00",
        b"Take 2 of 5\n\ntime\n-0.1s\n0.1s\n0.7s\nTotal 3\n",
        b"1,1100 ms\n2,1300 ms\n3,1900 ms\n",
        "1;999\xa0900\n2;1\xa0000\xa0100\n3;1\u202f000\u202f700\n".encode(),
        b"638400000001000000\n638400000003000000\n638400000009000000\n",
    ],
    ids=[
        *("tum", "spreadsheet", "powershell", "exponents", "decimal commas", "counted", "a decimal comma alone"),
        *(
            "a decimal comma last",
            "quoted decimal commas",
            "two columns",
            "every 15th frame",
            "seconds and nanoseconds",
        ),
        *("unpadded nanoseconds", "kitti at midnight", "iso", "title and total", "units", "thousands", ".NET ticks"),
    ],
)
def test_a_list_gives_the_times_and_fps_overrules_it(tmp_path, listing):
    save_frames(tmp_path / "depth", room())
    (tmp_path / "depth.txt").write_bytes(listing)
    assert times_of(tmp_path) == times_of(tmp_path / "depth") == [0, 0.2, 0.8]
    assert times_of(tmp_path, fps=10) == [0, 0.1, 0.2]


@pytest.mark.parametrize(
    ("name", "values", "fps"),
    [
        ("timestamps.csv", [333_333 * n for n in range(20)], 30),  # the Kinect's SDK
        ("Depth_Timestamps.txt", [round(8000 * n / 30) for n in range(20)], 30),  # libfreenect2
        ("times.txt", [f"{n:.1f}" for n in range(20)], 1),
        ("times.txt", [f"1 Mar 2025 14:05:{2 * n:02}" for n in range(20)], 0.5),
        ("times.txt", [2 * n for n in range(20)], 30),  # a count
        ("times.txt", [200 * n - 5000 * (n > 9) for n in range(20)], 5),  # the clock was set back
    ],
)
def test_the_rate_of_a_list(tmp_path, name, values, fps):
    save_frames(tmp_path / "depth_images", room(20))
    (tmp_path / name).write_text("\n".join(map(str, values)))
    assert times_of(tmp_path) == pytest.approx(np.arange(20) / fps, abs=1e-3)


def test_a_list_that_does_not_fit_is_not_passed_over_in_silence(tmp_path):
    (save_frames(tmp_path, room()) / "depth.txt").write_text("0.1 a.png\n0.2 b.png\n")
    assert "depth.txt: has 2 times, which do not fit the 3 frames; give --fps" in depthid("inspect", tmp_path).err
    (tmp_path / "depth.txt").write_text("0.1\n0.3\n0.2\n")
    assert "do not rise" in depthid("inspect", tmp_path).err
    (tmp_path / "depth.txt").write_text("0,0.1\n1,n/a\n2,0.3\n")
    assert "the row of 2.png lacks a number" in depthid("inspect", tmp_path).err
    (tmp_path / "depth.txt").write_text("100\n300\n200\n")
    assert "do not rise" in depthid("inspect", tmp_path).err
    (tmp_path / "depth.txt").write_text("1.000.100,5\n1.000.300,5\n1.000.900,5\n")
    assert "give --fps" in depthid("inspect", tmp_path).err
    assert times_of(tmp_path, fps=10) == [0, 0.1, 0.2]


@pytest.mark.parametrize("listing", ["", "frame,time\n", "1.png,\n2.png,\n3.png,\n"])
def test_a_failed_export_of_times_is_not_taken_for_30_frames_a_second(tmp_path, listing):
    (save_frames(tmp_path, room()) / "depth.txt").write_text(listing)
    assert depthid("inspect", tmp_path).status == 0
    (tmp_path / "depth.txt").rename(tmp_path / "times.csv")
    assert "times.csv: holds no times" in depthid("inspect", tmp_path).err


def test_times_beside_an_array_or_in_the_names_of_arrays(tmp_path):
    np.savez(tmp_path / "a.npz", depth=room(), timestamps=1.7e12 + np.array([0, 200, 800]))
    np.savez(tmp_path / "b.npz", **dict(zip(["5.05", "5.25", "5.85"], room(), strict=True)))
    assert times_of(tmp_path / "a.npz") == times_of(tmp_path / "b.npz") == [0, 0.2, 0.8]


def test_an_arrays_times_may_repeat_and_its_name_may_give_their_unit(tmp_path):
    np.savez(tmp_path / "a.npz", depth=room(4), time_ms=[0, 8000, 8000, 16000])
    assert times_of(tmp_path / "a.npz") == [0, 8, 16, 24]
