"""The imaginary hardware behind the drivers' doubles: a JSON file that a test rewrites while the driver runs."""

import ctypes
import json
import os
import signal
import time
from pathlib import Path

import numpy as np

FOLDER = Path(os.environ["KINECT_DOUBLE"])
FX, FY, CX, CY = 366.0, 365.0, 260.0, 208.0


def state():
    return json.loads((FOLDER / "state.json").read_text())


def note(call):
    with (FOLDER / "calls.log").open("a") as log:
        log.write(f"{os.getpid()} {call}\n")


def crash():
    os.kill(os.getpid(), signal.SIGKILL)  # like a segfault, but without a core file


def hang():
    """Stuck inside the library with the GIL held, where no signal handler runs."""
    while True:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        ctypes.PyDLL(None).sleep(60)


def expose(number, timeout_s):
    """The sensor's next picture in millimetres, mirrored as the real one's is; None if it sends none."""
    now = state()
    fault = now["fault"]
    if fault == "crash":
        crash()
    if fault == "hang":
        hang()
    if fault == "silent" or not now["serials"]:
        time.sleep(timeout_s)
        return None
    time.sleep(1 / 30)
    if fault == "blank":
        return np.zeros((424, 512), np.uint16)
    if (FOLDER / "scene.npy").exists():
        scene = np.load(FOLDER / "scene.npy", mmap_mode="r")
        depth_mm = scene[number % len(scene), :, ::-1].copy()
    else:
        depth_mm = np.full((424, 512), 3000, np.uint16)
        depth_mm[100:300, :50] = 1500  # something on the left of the mirrored image, so on the right in truth
    depth_mm[-1, -1] = 3000 if fault == "frozen" else 3000 + number % 100  # noise
    return depth_mm
