"""Puts a double of a driver on the import path of this process and of those that it starts."""

import json
import os
from pathlib import Path

DOUBLES = Path(__file__).parent / "doubles"
SERIAL = "012345678901"


class KinectDouble:
    def __init__(self, folder, monkeypatch, platform="linux"):
        self.folder = folder
        folder.mkdir()
        paths = [str(DOUBLES), str(DOUBLES / platform)]
        for path in paths:
            monkeypatch.syspath_prepend(path)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
        monkeypatch.setenv("KINECT_DOUBLE", str(folder))
        self._state = {}
        self.set(serials=[SERIAL], built=["opencl"], working=["opencl", "cpu"], fault=None, first_tick=0, step=1)

    def set(self, **changes):
        self._state |= changes
        (self.folder / "next.json").write_text(json.dumps(self._state))
        (self.folder / "next.json").replace(self.folder / "state.json")

    def _log(self):
        path = self.folder / "calls.log"
        return [line.split(" ", 1) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def calls(self):
        return [call for _, call in self._log()]

    @property
    def pid(self):
        """Of the driver's latest process."""
        return int(self._log()[-1][0])
