"""Scripts of figures in a room, and what an Observer makes of them."""

import functools

import numpy as np

from depthid.domain.frame import Frame
from depthid.domain.geometry import KINECT_V2, Intrinsics
from depthid.vision.observer import Observer, ObserverOptions
from tests.support.figures import FLOOR, draw

FPS = 10


@functools.lru_cache(maxsize=8)
def room_with(*people):
    return draw(*people, room=True)


def with_board(depth_mm, left_m, right_m, y_m, top_m):
    """The same view with an upright board in it, such as the front of a parcel or a screen."""
    lens = KINECT_V2
    left, right = (max(round(lens.cx + lens.fx * x_m / y_m), 0) for x_m in (left_m, right_m))
    top, bottom = (max(round(lens.cy + lens.fy * (FLOOR.sensor_height_m - z_m) / y_m), 0) for z_m in (top_m, 0))
    depth_mm = depth_mm.copy()
    depth_mm[top:bottom, left:right] = np.minimum(depth_mm[top:bottom, left:right], round(1000 * y_m))
    return depth_mm


def turned(frame, clockwise_deg):
    for _ in range(clockwise_deg // 90):
        lens, height = frame.intrinsics, frame.depth_mm.shape[0]
        lens = Intrinsics(lens.fy, lens.fx, height - lens.cy, lens.cx)
        frame = Frame(frame.captured_at_s, np.ascontiguousarray(np.rot90(frame.depth_mm, -1)), lens)
    return frame


class Watcher:
    """Plays scripts one after another to the same Observer."""

    def __init__(self, bundle=None, fps=FPS, **options):
        self.observer = Observer(bundle, ObserverOptions(**options))
        self.fps, self.now_s, self.sightings = fps, 0.0, []

    def see(self, depth_mm, patches_for=()):
        self.sightings.append(self.observer.observe(Frame(self.now_s, depth_mm, KINECT_V2), patches_for))
        self.now_s += 1 / self.fps
        return self.sightings[-1]

    def play(self, script, board=None):
        """Returns the last sighting."""
        for people in script:
            self.see(with_board(room_with(*people), *board) if board else room_with(*people))
        return self.sightings[-1]

    def hold(self, seconds, *people, board=None):
        return self.play([people] * round(seconds * self.fps), board)

    def tracks(self):
        """All so far."""
        return {seen.track for sighting in self.sightings for seen in sighting.observations}


def tracks_from_the_left(sighting):
    return [seen.track for seen in sorted(sighting.observations, key=lambda seen: seen.position_xy_m[0])]
