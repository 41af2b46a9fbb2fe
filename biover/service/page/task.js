// Work in progress, as a value that whoever started it keeps. Drop the task, and its late answer goes with it.

export class Task {
  #controller = new AbortController();
  busy = true;
  value;
  error;

  /** `work` is given an abort signal. `settled` is called when it ends, unless it was cancelled. */
  constructor(work, settled) {
    this.#run(work, settled);
  }

  async #run(work, settled) {
    const { signal } = this.#controller;
    try {
      this.value = await work(signal);
    } catch (error) {
      this.error = error;
    }
    this.busy = false;
    if (!signal.aborted) settled(this);
  }

  cancel() {
    this.#controller.abort();
  }
}
