"""What real sensors and segmentation do to the exact depth of one person."""

from dataclasses import dataclass

import cv2
import numpy as np

from depthid.domain.arrays import Depth, Floats
from depthid.domain.geometry import KINECT_V2, Intrinsics


@dataclass(frozen=True, slots=True)
class Sensor:
    intrinsics: Intrinsics
    size_wh_px: tuple[int, int]
    is_structured_light: bool
    is_stereo: bool = False  # with neither, it is time of flight


TIME_OF_FLIGHT = Sensor(KINECT_V2, (512, 424), is_structured_light=False)
STRUCTURED_LIGHT = Sensor(Intrinsics(571.2, 571.2, 320, 240), (640, 480), is_structured_light=True)
STRUCTURED_LIGHT_HALF = Sensor(Intrinsics(285.6, 285.6, 160, 120), (320, 240), is_structured_light=True)
STEREO = Sensor(Intrinsics(425.0, 425.0, 424, 240), (848, 480), is_structured_light=False, is_stereo=True)
SENSORS = {"time-of-flight": TIME_OF_FLIGHT, "structured-light": STRUCTURED_LIGHT, "stereo": STEREO}

# The height of stereo's waves at 1 m; they grow with the square of the range. Matching to 0.08 pixels gives 2.0 mm
# with a baseline of 95 mm, and 3.8 with 50.
STEREO_WAVES_MM = (1.0, 3.8)
DISPARITY_STEP_PER_MM = 2.85e-6  # structured light measures 1 / depth in steps of this


def sense(exact_mm: Floats, sensor: Sensor, rng: np.random.Generator) -> Depth:
    """A noisy reading of a crop that is 0 off the body. How noisy is drawn anew each time."""
    scale = sensor.intrinsics.fx / STRUCTURED_LIGHT_HALF.intrinsics.fx
    if sensor.is_structured_light:
        # Block matching fattens and frays the outline, and smooths the surface.
        sigma_px, level = rng.uniform(0.9, 1.6) * scale, rng.uniform(0.2, 0.48)
        depth_mm = _fray(exact_mm, rng, sigma_px, level, roughness=rng.uniform(0.05, 0.18))
        is_body = depth_mm > 0
        inverse = 1 / np.maximum(_blur_inside(depth_mm, rng.uniform(0.5, 1.3) * scale), 1)
        steps = inverse / DISPARITY_STEP_PER_MM + rng.random()
        steps += blobs(exact_mm.shape, rng.uniform(1.5, 4) * scale, rng) * rng.uniform(0.2, 0.5)
        depth_mm = np.reciprocal(np.rint(steps) * DISPARITY_STEP_PER_MM)
    elif sensor.is_stereo:
        # A wide matching window rounds the outline, and smears an arm into the trunk behind it.
        sigma_px, level = rng.uniform(1.0, 1.9) * scale, rng.uniform(0.22, 0.5)
        depth_mm = _fray(exact_mm, rng, sigma_px, level, roughness=rng.uniform(0.06, 0.18))
        is_body = depth_mm > 0
        depth_mm = _blur_inside(depth_mm, rng.uniform(1, 2) * scale, step_mm=90)
        waves = 0.8 * blobs(exact_mm.shape, 11 * scale, rng) + 0.5 * blobs(exact_mm.shape, 4 * scale, rng)
        depth_mm += waves * (depth_mm / 1000) ** 2 * rng.uniform(*STEREO_WAVES_MM)
    else:
        # Time of flight loses grazing and mixed pixels, so the outline shrinks.
        depth_mm = _fray(exact_mm, rng, 0.8, level=rng.uniform(0.42, 0.75), roughness=rng.uniform(0.02, 0.14))
        is_body = depth_mm > 0
        rim = 1 - cv2.blur(is_body.astype(np.float32), (3, 3))
        spread_mm = (1 + 0.5 * (depth_mm / 1000) ** 2) * rng.uniform(0.5, 1.8)
        noise = rng.standard_normal(exact_mm.shape, np.float32)
        depth_mm = depth_mm + noise * spread_mm + np.abs(noise) * rim * rng.uniform(0, 70)
    depth_mm += blobs(exact_mm.shape, 18 * scale, rng) * rng.uniform(0, 5)
    if rng.random() < 0.25:  # hair and dark cloth return too little light
        is_body &= blobs(exact_mm.shape, rng.uniform(2, 7) * scale, rng) < rng.uniform(1.7, 3)
    return (depth_mm * is_body).astype(np.uint16)


def blobs(shape: tuple[int, ...], size_px: float, rng: np.random.Generator) -> Floats:
    """Smooth noise with a spread of about 1."""
    coarse = rng.standard_normal((int(shape[0] / size_px) + 2, int(shape[1] / size_px) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR) * 1.4, np.float32)


def _blur_inside(depth_mm: Floats, sigma_px: float, step_mm: float = 25) -> Floats:
    """Smooth each surface, but not across the step from an arm to the trunk behind it."""
    weight = cv2.GaussianBlur((depth_mm > 0).astype(np.float32), (0, 0), sigma_px)
    smooth_mm = cv2.GaussianBlur(depth_mm, (0, 0), sigma_px) / np.maximum(weight, 1e-6)
    return np.where(np.abs(smooth_mm - depth_mm) < step_mm, smooth_mm, depth_mm).astype(np.float32)


def _fray(exact_mm: Floats, rng: np.random.Generator, sigma_px: float, level: float, roughness: float) -> Floats:
    """Move the outline to where the blurred mask crosses a noisy `level`: under 0.5 it grows, over 0.5 it shrinks."""
    cover = cv2.GaussianBlur((exact_mm > 0).astype(np.float32), (0, 0), sigma_px)
    spread_mm = cv2.GaussianBlur(exact_mm, (0, 0), sigma_px) / np.maximum(cover, 1e-6)
    levels = np.clip(level + roughness * blobs(exact_mm.shape, 2.2 * sigma_px, rng), 0.03, 0.97)
    return (np.where(exact_mm > 0, exact_mm, spread_mm) * (cover > levels)).astype(np.float32)
