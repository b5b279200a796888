"""The decorator for per-pixel loops."""

import functools
import logging
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

PREBUILT = Path(__file__).parents[1] / "assets" / "kernels"  # numba's cache files; a wheel gets them in hatch_build.py
BUILD_ID_FILE = "build-id"
PROGRESS_EVERY_S = 2.0

log = logging.getLogger(__name__)
kernels: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile with numba on first use, cache the result on disk, and keep the signature for type checking."""
    compiled = numba.njit(nogil=True, fastmath=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # a system user without a home, on an installation of root's
        _warn_of_no_cache()
    else:
        _seed_cache(Path(str(compiled.stats.cache_path)), Path(function.__code__.co_filename).stem)
    kernels.append(compiled)
    return cast(Function, compiled)


@functools.cache
def _warn_of_no_cache() -> None:
    log.warning("This user can keep no compiled kernels, so starts are slow; set NUMBA_CACHE_DIR to a folder of theirs")


@functools.cache
def _seed_cache(cache: Path, module: str) -> None:
    """Numba uses these only if its version, the source and the CPU are the same, and otherwise compiles as usual."""
    if not (prebuilt := list(PREBUILT.glob(f"{module}.*"))):
        return
    seeded = cache / f"{module}.{(PREBUILT / BUILD_ID_FILE).read_text()}"
    with FileLock(cache / "seeding.lock"):
        if not seeded.exists():
            for path in prebuilt:
                shutil.copyfile(path, cache / path.name)
            seeded.touch()


class _Progress(event.Listener):
    """Tells whoever waits for the compiler."""

    def __init__(self) -> None:
        self._began_s: dict[int, float] = {}
        self._untold_s = 0.0

    def on_start(self, compiling: event.Event) -> None:
        if compiling.data["dispatcher"] in kernels:
            self._began_s.setdefault(id(compiling.data["dispatcher"]), time.monotonic())

    def on_end(self, compiling: event.Event) -> None:
        if (began_s := self._began_s.pop(id(compiling.data["dispatcher"]), None)) is None or self._began_s:
            return
        self._untold_s += time.monotonic() - began_s
        if self._untold_s >= PROGRESS_EVERY_S:
            self._untold_s = 0.0
            done = sum(bool(each.signatures) for each in kernels)
            log.warning("Compiling for this CPU, which happens once: %d of %d kernels", done, len(kernels))


event.register("numba:compile", _Progress())
