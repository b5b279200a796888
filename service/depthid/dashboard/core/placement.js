// Between a sensor's own floor and the plan, as `Placement` in domain/plan.py.

export const ORIGIN = { x_m: 0, y_m: 0, heading_deg: 0 };

function turned([x, y], degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((degrees * Math.PI) / 180));
  return [cos * x - sin * y, sin * x + cos * y];
}

export function toPlan({ x_m, y_m, heading_deg }, point) {
  const [x, y] = turned(point, heading_deg);
  return [x_m + x, y_m + y];
}

export const fromPlan = ({ x_m, y_m, heading_deg }, [x, y]) => turned([x - x_m, y - y_m], -heading_deg);

/** The heading of a sensor that looks at this point of the plan. */
export const headingTo = ({ x_m, y_m }, [x, y]) => (Math.atan2(x_m - x, y - y_m) * 180) / Math.PI;
