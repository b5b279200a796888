"""Enrol from arrays, name people frame by frame, and keep their embeddings and tracks. It needs no data folder."""

from pathlib import Path

import numpy as np

import depthid

DEMO = Path(depthid.__file__).parent / "assets" / "demo"


def load(name):
    """Stands in for your own data: (T, H, W) millimetres, and the frame rate."""
    recording = depthid.open_recording(DEMO / f"{name}.depthid")
    return np.stack([frame.depth_mm for frame in recording]), recording.fps


recogniser = depthid.Recogniser()
for name in ("ada", "bo"):
    depth, fps = load(name)
    recogniser.enrol(name, depthid.open_recording(depth, fps=fps))

depth, fps = load("room")
stream = recogniser.stream(fps=fps)
frames, embeddings = [], []
for image in depth:
    frames.append(stream.step(image))
    embeddings += [view.embedding for view in stream.views() if view.embedding is not None]

depthid.write_mot("tracks.txt", frames)
np.save("embeddings.npy", embeddings)
print("seen:", *sorted({track.person for frame in frames for track in frame.tracks if track.person}))
