// Work that repeats, and stops with a page.

/** Runs never overlap, and calls made during one share the next. So a call resolves on data newer than itself. */
export function serial(task) {
  let running = Promise.resolve();
  let waiting = null;
  const run = () => {
    waiting = null;
    return task();
  };
  return () => (waiting ??= running = running.then(run, run));
}

export function every(intervalMs, signal, task) {
  const timer = setInterval(task, intervalMs);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** Returns a function that aborts the signal it gave before and gives a new one. All abort with `parent`. */
export function successiveSignals(parent) {
  let current = null;
  parent.addEventListener("abort", () => current?.abort());
  return () => {
    current?.abort();
    current = new AbortController();
    return current.signal;
  };
}
