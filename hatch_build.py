"""Compiles the kernels while depthid is installed, so that its first command does not have to."""

import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PREBUILT = "depthid/assets/kernels"  # where `depthid.domain.kernel` looks for them


class CompileKernels(BuildHookInterface):  # generic, but in how many types depends on the version
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._cache = tempfile.TemporaryDirectory()
        cache, env = Path(self._cache.name), os.environ.copy()
        # Pip's build environment is on the path already.
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(self.root, "service")), env.get("PYTHONPATH")]))
        if version != "editable":  # which runs from these very sources, and so finds numba's cache beside them
            env["NUMBA_CACHE_DIR"] = str(cache)
        if subprocess.run([sys.executable, "-m", "depthid.vision.warm_up"], env=env, check=False).returncode:
            self.app.display_warning("depthid's kernels could not be compiled now; its first command will do it")
        elif files := list(cache.rglob("*.nb[ic]")):
            (cache / "build-id").write_text(uuid.uuid4().hex)
            build_data["force_include"] |= {
                str(path): f"{PREBUILT}/{path.name}" for path in [*files, cache / "build-id"]
            }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._cache.cleanup()
