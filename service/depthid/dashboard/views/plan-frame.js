// Which part of a floor a plan shows, and its grid.

const MARGIN_M = 0.4;
const GRID_STEPS_M = [1, 2, 5, 10, 20, 50, 100, 500];
const MOST_LINES = 30;

export class PlanFrame {
  #box = null;

  /** It only ever grows, by half metres, so that noisy readings do not make it tremble. Its shape stays in `aspects`. */
  fit(points, [leastAspect, mostAspect], marginM = MARGIN_M) {
    const all = [...points, ...(this.#box ?? [])];
    const ends = (pick, round) => [0, 1].map((axis) => round(2 * pick(...all.map((point) => point[axis]))) / 2);
    const [[left, near], [right, far]] = (this.#box = [ends(Math.min, Math.floor), ends(Math.max, Math.ceil)]);
    const [neededWidth, neededHeight] = [right - left + 2 * marginM, far - near + 2 * marginM];
    this.aspect = Math.min(mostAspect, Math.max(leastAspect, neededWidth / neededHeight));
    const width = (this.widthM = Math.max(neededWidth, neededHeight * this.aspect));
    const height = width / this.aspect;
    const [x0, y0] = [(left + right - width) / 2, (near + far + height) / 2];
    this.toSpot = ([x, y]) => [(x - x0) / width, (y0 - y) / height];
    this.fromSpot = ([x, y]) => [x0 + x * width, y0 - y * height];
  }

  /** Lets it shrink at the next fit. */
  forget() {
    this.#box = null;
  }

  outline(polygon) {
    return polygon.map(this.toSpot);
  }

  get gridStepM() {
    return GRID_STEPS_M.find((step) => this.widthM / step <= MOST_LINES) ?? this.widthM;
  }

  gridLines() {
    const step = this.gridStepM;
    const [[left, near], [right, far]] = [this.fromSpot([0, 1]), this.fromSpot([1, 0])];
    const between = (low, high) =>
      Array.from(
        { length: Math.floor(high / step) - Math.floor(low / step) },
        (_, n) => (Math.floor(low / step) + n + 1) * step,
      );
    return [
      ...between(left, right).map((x) => [near, far].map((y) => this.toSpot([x, y]))),
      ...between(near, far).map((y) => [left, right].map((x) => this.toSpot([x, y]))),
    ];
  }
}
