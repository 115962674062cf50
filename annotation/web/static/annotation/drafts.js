/** Unsaved work by assignment, kept in the browser until the server has confirmed it. */
export class Drafts {
  #prefix;
  // Storage may be full or forbidden. Labelling then goes on, with drafts that last until a reload.
  #memory = new Map();

  constructor(prefix) {
    this.#prefix = prefix;
    attempt(() => {
      for (const [key, draft] of Object.entries(localStorage)) {
        if (key.startsWith(prefix)) this.#memory.set(Number(key.slice(prefix.length)), JSON.parse(draft));
      }
    });
  }

  get(assignment) {
    return this.#memory.get(assignment);
  }

  set(assignment, draft) {
    this.#memory.set(assignment, draft);
    attempt(() => localStorage.setItem(this.#prefix + assignment, JSON.stringify(draft)));
  }

  delete(assignment) {
    this.#memory.delete(assignment);
    attempt(() => localStorage.removeItem(this.#prefix + assignment));
  }

  /** An assignment whose answer was sent but never confirmed. */
  unconfirmed() {
    return [...this.#memory].find(([, draft]) => draft.sent)?.[0];
  }
}

function attempt(action) {
  try {
    action();
  } catch (error) {
    console.warn("Drafts cannot be stored in this browser.", error);
  }
}
