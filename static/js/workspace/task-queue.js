// Runs tasks one after another, so that an older answer from the server never replaces a newer one.

/** Return a function that runs a task after those it was given before, and resolves to that task's result. */
export function taskQueue() {
  let lastTask = Promise.resolve();
  return (task) => {
    const result = lastTask.then(task);
    lastTask = result.catch(() => {});
    return result;
  };
}
