// Shows which sides of a person have been seen, and what to ask of them next.

import { h, setText, whenChanged } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { FLAWS } from "./flaws.js";

const WALKS = {
  front: { label: "Towards", request: "Ask them to walk towards the sensor." },
  back: { label: "Away", request: "Ask them to walk away from the sensor." },
  left: { label: "Left", request: "Ask them to walk across to the picture’s left." },
  right: { label: "Right", request: "Ask them to walk across to the picture’s right." },
};

export function walkGuide() {
  const request = h("p", { class: "request", role: "status" });
  const total = h("p", { class: "hint" });
  const tiles = Object.keys(WALKS).map(walkTile);
  return {
    element: [
      request,
      h(
        "div",
        { class: "walks" },
        tiles.map(({ element }) => element),
      ),
      total,
    ],
    show(progress) {
      setText(request, nextStep(progress));
      setText(total, progress.frames ? `${progress.seconds.toFixed(1)} s of good views so far` : "No good view yet");
      for (const tile of tiles) tile.show(progress);
    },
  };
}

function nextStep({ enough, full, in_view, flaws, missing }) {
  if (enough) return "Every side has been seen. You can save now.";
  if (full) return "This sample is full. Save it, and add the missing sides in another.";
  if (!in_view) return "They have left the view. When they are back, press “Same person” beside them, or save now.";
  return FLAWS[flaws[0]]?.advice ?? WALKS[missing[0]].request;
}

function walkTile(view) {
  const { label } = WALKS[view];
  const mark = h("span");
  const showMark = whenChanged(mark, icon);
  const element = h("div", { role: "progressbar", "aria-label": label }, mark, label, h("div", { class: "bar" }));
  return {
    element,
    show({ views, needed_s, missing }) {
      const share = Math.min(1, views[view] / needed_s);
      const isDone = !missing.includes(view);
      element.className = isDone ? "walk done" : "walk";
      element.ariaValueNow = Math.floor(100 * share);
      element.style.setProperty("--share", share);
      showMark(isDone ? "done" : view);
    },
  };
}
