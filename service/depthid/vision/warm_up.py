"""Loads or compiles the kernels and graphs ahead of time, which would otherwise stall the first person's frames."""

import numpy as np

from depthid.bundle.model import Bundle
from depthid.domain.frame import Frame
from depthid.domain.geometry import Intrinsics
from depthid.vision.observer import Observer, ObserverOptions

_LENS = Intrinsics(180.0, 180.0, 128.0, 106.0)
_SENSOR_HEIGHT_M, _WALL_M, _PERSON_M = 1.2, 4.4, 3.0


def warm_up(bundle: Bundle, options: ObserverOptions) -> None:
    """Show a throwaway observer an empty room, and then a cardboard figure that crosses it."""
    rows, columns = np.indices((212, 256)) + 0.5
    right, down = (columns - _LENS.cx) / _LENS.fx, (rows - _LENS.cy) / _LENS.fy
    room_m = _SENSOR_HEIGHT_M / np.maximum(down, _SENSOR_HEIGHT_M / _WALL_M) * (not options.segmented)
    z = _SENSOR_HEIGHT_M - down * _PERSON_M
    observer = Observer(bundle, ObserverOptions(segmented=options.segmented))
    for number in range(24):
        x = right * _PERSON_M + 1.6 - 0.1 * number
        figure = (number >= 6) & (((abs(x) < 0.22) & (z > 0) & (z < 1.5)) | (np.hypot(x, z - 1.6) < 0.11))
        depth_mm = (1000 * np.where(figure, _PERSON_M + 2 * x**2, room_m)).astype(np.uint16)
        observer.observe(Frame(number / 10, depth_mm, _LENS))
    # Cardboard may not pass for a person, but whatever is in a given mask does, and is cut out and embedded.
    Observer(bundle, ObserverOptions(segmented=True)).observe(Frame(0.0, depth_mm * figure, _LENS))


if __name__ == "__main__":
    for is_segmented in (False, True):
        warm_up(Bundle(provider="cpu"), ObserverOptions(segmented=is_segmented))
