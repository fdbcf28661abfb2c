// Actions on their way to the server: sent in order, retried until stored, kept across a reload.

const EVENTS_WAIT = 5000; // events ride along with the next judgment, or go after this long
const MAX_RETRY_WAIT = 4000;
const BATCH = 200;

export class Outbox {
  #timer;
  #sending = false;
  #failures = 0;
  #waiting = [];

  constructor(url, token, onChange) {
    Object.assign(this, { url, token, onChange });
    this.actions = JSON.parse(sessionStorage.getItem(url) ?? "[]");
    this.#schedule(0);
  }

  get judgments() {
    return this.actions.filter((action) => action.kind === "judge");
  }

  add(action) {
    const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.actions.push({ ...action, key, time: Date.now() });
    this.#changed();
    if (action.kind === "judge") this.send();
    else if (!this.#timer) this.#schedule(EVENTS_WAIT);
  }

  /** Resolves once everything is stored. */
  flush() {
    if (!this.actions.length) return Promise.resolve();
    this.send();
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  async send() {
    if (this.#sending) return;
    clearTimeout(this.#timer);
    this.#timer = null;
    if (!this.actions.length) return;
    this.#sending = true;
    const batch = this.actions.slice(0, BATCH);
    const response = await this.#post(batch);
    this.#sending = false;
    if (response?.status === 204) {
      this.#failures = 0;
      this.actions.splice(0, batch.length);
      this.#changed();
      if (this.actions.length) this.send();
      else this.#waiting.splice(0).forEach((resolve) => resolve());
    } else if ([400, 409].includes(response?.status)) {
      // The server will never take these. Reloading shows what it has, or leads on.
      sessionStorage.removeItem(this.url);
      this.actions = [];
      location.reload();
    } else if ([403, 404].includes(response?.status) && this.#failures === 2) {
      location.reload(); // signed out, or taken over by another browser; the actions are kept
    } else {
      this.#schedule(Math.min(250 * 2 ** this.#failures++, MAX_RETRY_WAIT));
    }
  }

  #post(batch) {
    const aged = batch.map(({ time, ...action }) => ({ ...action, age: (Date.now() - time) / 1000 }));
    return fetch(this.url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": this.token },
      body: JSON.stringify(aged),
      keepalive: batch.length < 50,
      signal: AbortSignal.timeout(15000),
    }).catch(() => null);
  }

  #schedule(wait) {
    this.#timer = setTimeout(() => this.send(), wait);
  }

  #changed() {
    sessionStorage.setItem(this.url, JSON.stringify(this.actions));
    this.onChange();
  }
}
