"""The kills. Each lands at a random moment, and the service is whole again before the next."""

import os
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx

from benchmarks.chaos.rig import RESIDENT, ChaosRig
from tests.support.processes import DEPTHID

VICTIMS = ("api", "identity", "capture", "redis", "upload", "enroll", "forget", "backup", "restore")
LONGEST_OUTAGE_S = 4.0  # on both sides of the time after which a sensor counts as down


class Blows:
    def __init__(self, rig: ChaosRig, rng: random.Random) -> None:
        self._rig, self._rng = rig, rng
        self._took_s: dict[str, float] = {}
        self._names = (f"Guest {number}" for number in range(1, 10**9))
        self.enrolled: set[str] = set()  # acknowledged, and not sent to be erased since
        self.erased: set[str] = set()  # acknowledged
        self.recoveries_s: list[float] = []
        self.leftovers: set[Path] = set()

    def strike(self, victim: str) -> bool:
        """False if the victim had finished before the kill."""
        if victim in self._rig.processes:
            time.sleep(self._rng.uniform(0, 2))
            self._kill_and_restart(victim)
            return True
        return self._kill_upload() if victim == "upload" else self._kill_command(victim)

    def _kill_and_restart(self, part: str) -> None:
        rig = self._rig
        rig.processes[part].kill()
        left = set(self._copies(rig.data, rig.usb, rig.temporary)) if part == "api" else set()
        time.sleep(self._rng.uniform(0, LONGEST_OUTAGE_S))
        rig.processes[part].start()
        back_s = time.monotonic()
        self.leftovers |= set(filter(Path.exists, left))
        rig.wait_for_fresh_name()
        self.recoveries_s.append(time.monotonic() - back_s)

    def _kill_upload(self) -> bool:
        """One enrolment has just been acknowledged, and the next is under way."""
        rig = self._rig

        def upload() -> None:
            name = next(self._names)
            form = {"name": name, "segmented": "true", "fps": "15"}
            files = {"recordings": (rig.newcomer.name, rig.newcomer.read_bytes())}
            began_s = time.monotonic()
            with suppress(httpx.TransportError):
                rig.api.http.post("/v1/people", data=form, files=files).raise_for_status()
                self.enrolled.add(name)
                self._took_s["upload"] = time.monotonic() - began_s

        upload()
        with ThreadPoolExecutor() as pool:
            uploading = pool.submit(upload)
            time.sleep(self._rng.uniform(0, 1.2 * self._took_s["upload"]))
            self._kill_and_restart("api")
            uploading.result()
        return True

    def _kill_command(self, command: str) -> bool:
        if command not in self._took_s:
            self._run(command, None)
        # Most of a command's time goes on starting Python, and its work comes last.
        return not self._run(command, self._took_s[command] * self._rng.triangular(0.3, 1.05, 0.9))

    def _run(self, command: str, kill_after_s: float | None) -> bool:
        """Whether it finished."""
        rig = self._rig
        if command == "forget" and not self.enrolled:
            self._run("enroll", None)
        name = self._rng.choice(sorted(self.enrolled)) if command == "forget" else next(self._names)
        if command == "restore" and not (rig.folder / "whole.backup").exists():
            self._run("backup", None)
        arguments = {
            "enroll": [name, rig.newcomer, "--segmented", "--fps", "15"],
            "forget": [name, "--yes"],
            "backup": [rig.usb / "copy.backup"],
            # A restore that finishes drops later events on purpose, so it gets a folder of its own.
            "restore": [rig.folder / "whole.backup", "--yes", "--data", rig.spare],
        }[command]
        self.enrolled.discard(name)
        left, began_s = set(self._copies(rig.spare)) if command == "restore" else set(), time.monotonic()
        try:
            line, env = [*DEPTHID, command, *map(str, arguments)], os.environ | rig.env
            subprocess.run(line, env=env, timeout=kill_after_s, check=True, capture_output=True)
        except subprocess.TimeoutExpired:
            return False
        finally:
            with suppress(FileNotFoundError):  # a backup that has its name is whole, which the next restore checks
                shutil.move(rig.usb / "copy.backup", rig.folder / "whole.backup")
        self._took_s[command] = time.monotonic() - began_s
        self.leftovers |= set(filter(Path.exists, left))
        if command in ("enroll", "forget"):
            (self.enrolled if command == "enroll" else self.erased).add(name)
        return True

    @staticmethod
    def _copies(*folders: Path) -> list[Path]:
        """Every file that holds a recording or the resident's data, but the databases and the scheduled backups."""
        found = []
        for folder in folders:
            for path in folder.rglob("*"):
                is_meant = (path.parent == folder and path.name.startswith("depthid.db")) or path.match("backups/*")
                with suppress(OSError):
                    if not is_meant and (path.suffix == ".npz" or RESIDENT.encode() in path.read_bytes()):
                        found.append(path)
        return found
