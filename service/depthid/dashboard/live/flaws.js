/** Why a view of someone adds no evidence, and what mends it. */
export const FLAWS = {
  cut: { text: "Partly out of the picture", advice: "Keep the whole body inside the picture." },
  occluded: { text: "Partly hidden", advice: "Use a clear stretch of floor." },
  merged: { text: "Touching someone", advice: "Keep a step away from other people." },
  too_far: { text: "Too far away", advice: "Come closer to the sensor." },
};
