// Stretches of time, as [from, to] in milliseconds.

/** Of anything with `began` and `ended`. What still lasts ends now. */
export const spanOf = ({ began, ended }) => [Date.parse(began), ended ? Date.parse(ended) : Date.now()];

export const within = (spans, { since, until }) =>
  spans
    .map(([from, to]) => [Math.max(from, since ? Date.parse(since) : 0), Math.min(to, until ? Date.parse(until) : to)])
    .filter(([from, to]) => from <= to);

/** In order, with those that touch made one. */
export function union(spans) {
  const merged = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}

/** What is left of a span outside the holes. */
export function without([from, to], holes) {
  const cuts = union(holes).filter((hole) => hole[0] < to && hole[1] > from);
  if (!cuts.length) return [[from, to]];
  const starts = [from, ...cuts.map((cut) => cut[1])];
  return starts.map((start, index) => [start, cuts[index]?.[0] ?? to]).filter(([start, end]) => start < end);
}

export const secondsIn = (spans) => union(spans).reduce((sum, [from, to]) => sum + to - from, 0) / 1000;
