// The two small charts beside each person in view.

import { h, setText, svg } from "../ui/dom.js";

const TRACE_S = 10;

const gauge = (label, help, value, chart) =>
  h("div", { class: "gauge", title: help }, h("span", {}, label), value, chart);

/** The score, with a tick at the model's threshold. */
export function matchGauge(threshold) {
  const value = h("b");
  const bar = h("div", { class: "bar ticked" });
  const help = `Likeness to the closest enrolled person, not a probability. The tick is at ${threshold.toFixed(2)}.`;
  bar.style.setProperty("--tick", threshold);
  return {
    element: gauge("Match", help, value, bar),
    show(score) {
      setText(value, score?.toFixed(2).replace("-0.00", "0.00") ?? "–");
      bar.style.setProperty("--share", score ?? 0);
    },
  };
}

/** The model's weight for each recent view. Views that it did not use count as zero. */
export function attentionGauge() {
  const value = h("b");
  const line = svg("polyline");
  const chart = svg("svg", { viewBox: `${-TRACE_S} -1 ${TRACE_S} 1`, preserveAspectRatio: "none" }, line);
  let points = [];
  return {
    element: gauge("Attention", `The weight that the model gave each view in the last ${TRACE_S} s.`, value, chart),
    show(attention) {
      const nowS = performance.now() / 1000;
      points = [...points.filter(([timeS]) => timeS > nowS - TRACE_S), [nowS, attention ?? 0]];
      setText(value, attention?.toFixed(2) ?? "–");
      line.setAttribute("points", points.map(([timeS, weight]) => [timeS - nowS, -weight]).join(" "));
    },
  };
}
