"""The real SDK, with a software device plugged into each context."""

import importlib
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import bench
import numpy as np

sys.path[:] = [str(Path(__file__).parents[4]), *(path for path in sys.path if Path(path) != Path(__file__).parent)]
del sys.modules[__name__]
rs = importlib.import_module(__name__)  # which is then what the importer gets
_real_context = rs.context


def _expose(camera):
    while not (active := camera.sensor.get_active_streams()):
        time.sleep(0.02)
    profile = active[0].as_video_stream_profile()
    for number in range(10**9):
        depth_mm = bench.expose(number, 0.1)
        if depth_mm is not None:
            time_ms = (bench.state()["first_tick"] + 1000 * number / profile.fps()) % (2**32 / 1000)
            camera.send(profile, np.fliplr(depth_mm)[-profile.height() :, : profile.width()], time_ms)


def _context(settings):
    from tests.sources.realsense_device import SoftwareCamera

    assert settings["dds"] is False
    devices = list(_real_context(settings).query_devices())
    if bench.state()["serials"]:
        modes = [(512, 424, 30), (512, 424, 15), (320, 240, 30)]
        camera = SoftwareCamera(rs, modes, bench.state().get("camera", (366, 365, 160, 120)), unit_m=0.00025)
        devices.append(camera.device)  # the SDK's own `add_to` does not make a context list it
        threading.Thread(target=_expose, args=(camera,), daemon=True).start()
    return SimpleNamespace(query_devices=lambda: devices)


rs.context = _context
