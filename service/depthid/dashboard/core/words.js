// The service's codes, in plain words.

export const ROLES = { read: "Read-only", staff: "Staff", admin: "Admin", metrics: "Metrics only" };

const ACTORS = {
  "(configured)": "the admin token",
  "(local)": "the command line",
  "(timer)": "a timer",
  "(mqtt)": "MQTT",
};

/** A token's name, or what stands for one. */
export const actorName = (name) => ACTORS[name] ?? name;

export const POSTURES = { standing: "Standing", sitting: "Sitting", lying: "Lying down", on_floor: "On the floor" };

export const REASONS = {
  just_seen: "Only just seen",
  partly_hidden: "Too little of them can be seen",
  too_far: "Too far from the sensor to tell",
  with_others: "Too close to someone else to tell",
  posture: "Not yet seen standing",
  poor_view: "Not yet seen well enough",
  look_alikes: "Could be either of two people",
  unsure: "A little like someone enrolled, but not enough",
  name_taken: "Looks like someone who is elsewhere, or was ruled out",
  no_gallery: "Waiting for the list of people",
};

/** How sure depthid is of a name, or why there is none. */
export function certainty({ state, confidence, reason, corrected }) {
  if (state === "pending") return REASONS[reason] ?? "Cannot be judged yet";
  if (state === "unknown") return "Not like anyone enrolled";
  if (corrected) return "Named by an operator";
  if (confidence === null) return "Followed since they were named";
  return confidence > 0.99 ? "Over 99% sure" : `${Math.round(100 * confidence)}% sure`;
}

const BLINDNESS = {
  down: "the sensor was down",
  paused: "the sensor was paused",
  starting: "the sensor was starting",
  restart: "depthid was not running",
  stopped: "depthid was not running",
  redis_restart: "Redis restarted",
  messages_lost: "depthid fell behind",
  storage: "the database could not be written",
  silence: "the sensor was silent",
  restore: "a backup was restored",
  no_history: "the history does not reach back so far",
};

/** Why nothing was seen or recorded. */
export const blindReason = (reason) => BLINDNESS[reason] ?? reason;

export const NO_ALARM = "This helps a carer. It is no certified alarm, and falls were measured only in simulation.";
