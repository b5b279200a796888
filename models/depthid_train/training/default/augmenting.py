"""Changes to an encoded image that cost less than rendering another."""

import numpy as np

from depthid.domain.arrays import Bytes


def augmented(image: Bytes, rng: np.random.Generator) -> Bytes:
    """Mirror, shift, hide a part and add specks. Nothing here changes the body's size, which is much of who it is."""
    mirror, hide, shift, lift, litter = rng.random(5)
    image = np.roll(image[..., ::-1] if mirror < 0.5 else image, int(shift * 3) - 1, axis=2)
    lean = np.linspace(-1, 1, image.shape[1])[:, None] * rng.normal(0, 4)  # as from an error in the sensor's tilt
    image[1] = np.clip(image[1] + lean + (lift * 17 - 8), 1, 255)
    if hide < 0.08:
        top, left, height, width = rng.integers((20, 8, 6, 6), (120, 48, 30, 24))
        image[:, top : top + height, left : left + width] = 0
    elif hide < 0.11:  # legs behind furniture, or below the frame
        image[:, -rng.integers(4, 35) :] = 0
    for _ in range(rng.integers(1, 4) if litter < 0.12 else 0):  # bits of floor and furniture that the mask took
        top, left, height, width, level = rng.integers((108, 6, 1, 1, 1), (127, 56, 5, 6, 170))
        speck = image[:, top : top + height, left : left + width]
        speck[:, speck[0] == 0] = ((252,), (level,))
    return image


def merged(image: Bytes, other: Bytes, rng: np.random.Generator) -> Bytes:
    """Two people whom segmentation took for one."""
    aside, nearer = rng.integers(3, 13) * rng.choice((-1, 1)), rng.integers(0, 55)
    front, back = np.roll(image, aside, axis=2), np.roll(other, -aside, axis=2)
    front[1], back[1] = np.clip(front[1] + nearer, 1, 255), np.clip(back[1] - nearer, 1, 255)
    return np.where(front[0] >= np.maximum(back[0], 1), front, back)
