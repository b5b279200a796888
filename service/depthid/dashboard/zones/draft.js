// A polygon that is being drawn or edited, on one or more boards at once.

const MOST_CORNERS = 64;
const RECTANGLE = [
  [0.35, 0.35],
  [0.65, 0.35],
  [0.65, 0.65],
  [0.35, 0.65],
];

export class Draft {
  #boards;

  /** The keyboard starts on the first board. */
  constructor(points, boards) {
    this.corners = points.map((point) => ({ point }));
    this.chosen = this.corners.at(-1);
    this.#boards = boards;
    this.redraw();
  }

  get points() {
    return this.corners.map(({ point }) => point);
  }

  /** After the chosen corner. A null point, such as a click above the horizon gives, is ignored. */
  add(point) {
    if (!point || this.corners.length >= MOST_CORNERS) return;
    const corner = { point };
    this.corners.splice(this.corners.indexOf(this.chosen) + 1, 0, corner);
    this.choose(corner);
  }

  /** Without a pointer: a rectangle to start from, and after that a corner halfway along the next side. */
  grow() {
    const [board] = this.#boards;
    if (this.corners.length < 2) {
      this.corners = [];
      for (const spot of RECTANGLE) this.add(board.spaceOf().fromSpot(spot));
      this.choose(this.corners[0]);
    } else {
      const next = this.corners[(this.corners.indexOf(this.chosen) + 1) % this.corners.length];
      this.add(this.chosen.point.map((part, axis) => (part + next.point[axis]) / 2));
    }
    board.focus(this.chosen);
  }

  move(corner, point) {
    corner.point = point ?? corner.point;
    this.redraw();
  }

  choose(corner) {
    this.chosen = corner;
    this.redraw();
  }

  removeChosen() {
    const index = this.corners.indexOf(this.chosen);
    this.corners = this.corners.filter((corner) => corner !== this.chosen);
    this.choose(this.corners.at(index - 1));
  }

  redraw() {
    for (const board of this.#boards) board.show(this);
  }

  close() {
    for (const board of this.#boards) board.show(null);
  }
}
