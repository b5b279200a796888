// The spaces of a sensor's picture. The floor's axes are those of `Floor.rotation` in domain/geometry.py.

const NEAR_M = 0.2; // what lies nearer to the lens, or behind it, is cut off
const FAR_M = 12; // near the horizon a pixel spans metres

/** Fractions of the frame, as ignored regions are given. */
export const FRAME_SPACE = { toSpot: (point) => point, fromSpot: (spot) => spot, outline: (polygon) => polygon };

/** Stands in while the sensor has not found the floor. */
const NO_SPACE = { toSpot: () => null, fromSpot: () => null, outline: () => [] };

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Floor metres, as the sensor sees them. */
export function floorSpace({ floor, intrinsics, size_wh_px }) {
  if (!floor || !intrinsics || !size_wh_px) return NO_SPACE;
  const { up, sensor_height_m } = floor;
  const { fx, fy, cx, cy } = intrinsics;
  const [width, height] = size_wh_px;
  const length = Math.hypot(up[1], up[2]);
  const ahead = length > 1e-6 ? [0, up[2] / length, -up[1] / length] : [0, 0, 1];
  const right = [ahead[1] * up[2] - ahead[2] * up[1], ahead[2] * up[0], -ahead[1] * up[0]];

  const toCamera = ([x, y]) => [0, 1, 2].map((axis) => x * right[axis] + y * ahead[axis] - sensor_height_m * up[axis]);
  const project = ([x, y, z]) => [((fx * x) / z + cx) / width, ((fy * y) / z + cy) / height];

  return {
    toSpot: (point) => (toCamera(point)[2] >= NEAR_M ? project(toCamera(point)) : null),
    outline: (polygon) => cutAtLens(polygon.map(toCamera)).map(project),
    fromSpot([x, y]) {
      const ray = [(x * width - cx) / fx, (y * height - cy) / fy, 1];
      const depth = -sensor_height_m / dot(ray, up);
      return depth > 0 && depth <= FAR_M ? [depth * dot(ray, right), depth * dot(ray, ahead)] : null;
    },
  };
}

function cutAtLens(corners) {
  return corners.flatMap((corner, index) => {
    const next = corners[(index + 1) % corners.length];
    const kept = corner[2] >= NEAR_M ? [corner] : [];
    if (corner[2] >= NEAR_M === next[2] >= NEAR_M) return kept;
    const share = (NEAR_M - corner[2]) / (next[2] - corner[2]);
    return [...kept, corner.map((part, axis) => part + share * (next[axis] - part))];
  });
}
