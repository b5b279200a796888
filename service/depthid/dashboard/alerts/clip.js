// Plays the silhouettes that were kept with an alert.

import { api } from "../core/api.js";
import { h, setText, whenChanged } from "../ui/dom.js";
import { moment } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { loaded } from "../ui/loading.js";
import { card, iconButton } from "../ui/parts.js";
import { Surface } from "../views/surface.js";

export function clipCard(address, signal) {
  const { element } = loaded(
    () => api.get(address),
    (clip) => player(clip, signal),
  );
  return card("Silhouettes", { look: "clip" }, element);
}

function player({ size_wh_px: [width, height], began, seconds, frames }, signal) {
  const surface = new Surface("picture", "Silhouettes");
  const showBodies = surface.shapeLayer();
  const slider = h("input", {
    type: "range",
    min: 0,
    max: frames.length - 1,
    value: 0,
    "aria-label": "Time in the clip",
    oninput: pause,
  });
  const clock = h("time", { class: "hint" });
  const toggle = iconButton("play", "Play", () => (timer ? pause() : play()));
  const showIcon = whenChanged(toggle, icon);
  let timer = null;

  function show() {
    const { at_s, bodies } = frames[slider.valueAsNumber];
    showBodies(
      bodies.map(({ is_subject, outlines_xy_px }, key) => ({
        key,
        look: `mask ${is_subject ? "tint-unknown" : "tint-pending"}`,
        polygons: outlines_xy_px.map((outline) => outline.map(([x, y]) => [x / width, y / height])),
      })),
    );
    setText(clock, (slider.ariaValueText = moment(Date.parse(began) + 1000 * at_s)));
    showIcon(timer ? "paused" : "play");
    toggle.ariaLabel = timer ? "Pause" : "Play";
  }

  function play() {
    if (slider.valueAsNumber === frames.length - 1) slider.value = 0;
    const [now, next] = frames.slice(slider.valueAsNumber);
    timer = next && setTimeout(advance, 1000 * (next.at_s - now.at_s));
    show();
  }

  function advance() {
    slider.stepUp();
    if (slider.valueAsNumber < frames.length - 1) play();
    else pause();
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    show();
  }

  signal.addEventListener("abort", pause);
  surface.element.style.aspectRatio = `${width} / ${height}`;
  // The first frames may be from before anyone came.
  slider.value = Math.max(
    0,
    frames.findIndex(({ bodies }) => bodies.some(({ is_subject }) => is_subject)),
  );
  show();
  const caption = `${Math.round(seconds)} s around the alert. The person concerned is amber, and anyone else grey.`;
  return [
    h("div", { class: "stage" }, surface.element),
    h("div", { class: "transport" }, toggle, slider, clock),
    h("p", { class: "hint caption" }, caption),
  ];
}
