"""Write a recording again with each format's own library, and see that it gives the same tracks with no options.

python -m benchmarks.formats RECORDING [recording options]
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import typer

import depthid
from depthid.cli.options import with_recording_options
from depthid.sources.options import RecordingOptions
from depthid.sources.recordings.recording import open_recording
from tests.sources.realsense_device import without_discovery
from tests.sources.writers import DEPTH_TOPIC, write_bag, write_mkv, write_realsense

WRITERS = {
    "ros1-16UC1.bag": write_bag,
    "ros1-compressedDepth.bag": partial(write_bag, topics={DEPTH_TOPIC: "16UC1; compressedDepth png"}),
    "ros2-sqlite-32FC1": partial(write_bag, topics={DEPTH_TOPIC: "32FC1"}),
    "ros2-mcap-16UC1": write_bag,
    "realsense.db3": write_realsense,
    "ffv1.mkv": write_mkv,
}


@with_recording_options
def main(recording: Path, options: RecordingOptions) -> None:
    original, recogniser = open_recording(recording, options), depthid.Recogniser()
    frames = np.stack([frame.depth_mm for frame in original])

    def boxes(source: object) -> list[list[tuple[int, tuple[int, ...]]]]:
        return [[(track.track, track.box) for track in frame.tracks] for frame in recogniser.identify(source)]

    expected = boxes(original)
    print(f"{recording}: {len(expected)} frames, {len({track for frame in expected for track, _ in frame})} tracks")
    for name, write in WRITERS.items():
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
            without_discovery(Path(folder), patch)
            copy = depthid.open_recording(write(Path(folder, name), frames, original.fps, original.intrinsics))
            found = boxes(copy)
        pairs = list(zip(found, expected, strict=False))
        same_tracks = sum(dict(mine).keys() == dict(theirs).keys() for mine, theirs in pairs)
        same_boxes = sum(mine == theirs for mine, theirs in pairs)
        print(f"{name:<26}{len(found)} frames: {same_tracks} with the same tracks, {same_boxes} with the same boxes")


if __name__ == "__main__":
    typer.run(main)
