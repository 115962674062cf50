// What both labelling screens share: fetching work, drafts, undo, earlier answers and saving.
import { call, newRequestId } from "./api.js";
import { byId, onPress, word } from "./dom.js";
import { Drafts } from "./drafts.js";
import { showFeedback } from "./feedback.js";
import { belongsToIme, isForTarget, shortcutOf } from "./keys.js";

const RETRY_MS = 10_000;
const RESEND_MS = 3_000;

/**
 * A screen draws one item and the `work` on it, which is plain data that it never mutates. It has:
 *   workFrom(item, answer)  the work for a saved answer, or for none
 *   show(item, work)        start on an item
 *   draw(work)              redraw after a change or an undo
 *   finish()                what Enter does; it calls `session.submit` if the work is complete
 *   press(shortcut, event)  its own keys; true if it used this one
 */
export class Session {
  work;
  #screen;
  #setup = JSON.parse(byId("setup").textContent);
  #drafts = new Drafts(this.#setup.draftPrefix);
  #trail = this.#setup.trail; // the assignments answered or skipped, oldest first
  #current = { assignment: null };
  #undoable = [];
  #busy = false;
  #retry;
  #unsent; // an answer that never reached the server, and is sent again by itself

  start(screen) {
    this.#screen = screen;
    const actions = {
      back: () => this.#step(-1),
      forward: () => this.#step(1),
      undo: () => this.#undo(),
      skip: () => this.#skip(),
      flag: () => this.#current.assignment && !byId("flag").hidden && byId("flag-dialog").showModal(),
      submit: () => this.#current.assignment && screen.finish(),
    };
    for (const [id, action] of Object.entries(actions)) onPress(byId(id), action);
    const { back: b, forward: n, undo: u, skip: s, flag: f, submit: Enter } = actions;
    const keys = { b, n, u, s, f, Enter, g: toggleGuideline };
    byId("flag-form").addEventListener("submit", (event) => this.#flag(event));
    document.addEventListener("keydown", (event) => this.#press(event, keys));
    const resend = () => this.#unsent && this.submit(this.#unsent);
    addEventListener("online", resend);
    setInterval(resend, RESEND_MS);
    this.#resume();
  }

  change(work) {
    if (this.#busy) return;
    this.#undoable.push(this.work);
    this.#keep(work);
  }

  say(text, tone = "warning") {
    Object.assign(byId("message"), { textContent: text, hidden: !text, className: `notice ${tone}` });
  }

  submit(answer) {
    const { assignment, answer: saved } = this.#current;
    return this.#request(async () => {
      // The same answer goes under the same id, so that a retry of what did arrive stores nothing.
      const before = this.#drafts.get(assignment)?.sent;
      const isRetry = JSON.stringify(before?.answer) === JSON.stringify(answer);
      const sent = isRetry ? before : { request_id: newRequestId(), answer };
      this.#drafts.set(assignment, { work: this.work, sent });
      this.#unsent = undefined;
      const { next, feedback } = await this.#post(`${assignment}/answer/`, sent).catch((error) => {
        if (error.isOutage) this.#unsent = answer;
        throw error;
      });
      if (!saved) byId("done").textContent = Number(byId("done").textContent) + 1;
      this.#drafts.delete(assignment);
      if (feedback) await showFeedback(feedback);
      this.#moveOn(next);
    }, () => word(this.#unsent ? "willResend" : "notSaved"));
  }

  #skip() {
    if (byId("skip").disabled) return;
    this.#request(async () => {
      const { next } = await this.#post(`${this.#current.assignment}/skip/`);
      byId("restore").hidden = false;
      this.#moveOn(next);
    });
  }

  #flag({ target: form, submitter }) {
    if (submitter?.value === "cancel") return;
    this.#request(async () => {
      await this.#post(`${this.#current.assignment}/flag/`, { comment: form.comment.value });
      form.reset();
      this.say(word("flagged"), "success");
    });
  }

  #moveOn(next) {
    const { assignment } = this.#current;
    this.#drafts.delete(assignment);
    if (this.#setup.backUrl) return location.assign(this.#setup.backUrl); // a reviewer mends one answer
    if (!this.#trail.includes(assignment)) this.#trail.push(assignment);
    this.#trail = this.#trail.filter((earlier) => earlier !== next.assignment);
    this.#open(next);
  }

  #resume() {
    const wanted = Number(location.hash.slice(1)) || this.#drafts.unconfirmed();
    if (!wanted) return this.#claim();
    this.#request(async () => {
      try {
        this.#open(await this.#get(wanted));
      } catch (error) {
        if (error.status !== 404 || !this.#setup.workUrl) throw error;
        this.#open(await this.#lease());
      }
    });
  }

  async #claim() {
    await this.#request(async () => this.#open(await this.#lease()));
    if (!this.#current.assignment) this.#retryLater();
  }

  #retryLater() {
    clearTimeout(this.#retry);
    if (this.#current.reason !== "finished") this.#retry = setTimeout(() => this.#claim(), RETRY_MS);
  }

  get #place() {
    const place = this.#trail.indexOf(this.#current.assignment);
    return place < 0 ? this.#trail.length : place;
  }

  get #isRevisit() {
    return Boolean(this.#current.answer) || this.#place < this.#trail.length;
  }

  #step(by) {
    const place = this.#place + by;
    if (!this.#setup.workUrl || place < 0 || (by > 0 && !this.#isRevisit)) return;
    if (place >= this.#trail.length) this.#claim();
    else this.#request(async () => this.#open(await this.#get(this.#trail[place])));
  }

  /** With nothing to undo in this item, the last thing done was to leave the one before. */
  #undo() {
    if (this.#busy) return;
    if (!this.#undoable.length) return this.#isRevisit || this.#step(-1);
    this.#keep(this.#undoable.pop());
    if (!this.#undoable.length) this.#drafts.delete(this.#current.assignment); // back at the start
  }

  #open(reply) {
    this.#current = reply;
    this.#unsent = undefined;
    this.#undoable = [];
    clearTimeout(this.#retry);
    const { assignment, item, answer, suggestion, stage, remaining, reason, stopped, end } = reply;
    if (end && reason === "finished") return location.assign(end);
    const draft = this.#drafts.get(assignment);
    for (const id of ["finished", "all_reserved", "failed", "paused"]) byId(id).hidden = (stopped ?? reason) !== id;
    for (const id of ["practice", "test"]) byId(id).hidden = stage !== id;
    if (remaining !== undefined) byId("remaining").textContent = remaining;
    byId("flag").disabled = !assignment;
    for (const id of ["screen", "actions"]) byId(id).hidden = !assignment;
    byId("revisiting").hidden = !this.#isRevisit;
    byId("forward").hidden = !this.#isRevisit || !this.#setup.workUrl;
    byId("back").disabled = this.#place === 0;
    byId("skip").disabled = !assignment || Boolean(answer ?? stage);
    this.say("");
    this.#markAddress(draft || this.#isRevisit);
    if (!assignment) return this.#retryLater();
    byId("screen").dataset.item = item.id;
    this.work = draft?.work ?? this.#screen.workFrom(item, answer ?? suggestion);
    scrollTo(0, 0);
    this.#screen.show(item, this.work);
    if (draft) this.#explain(draft);
    else if (suggestion && !answer) this.say(word("suggested"), "");
  }

  /** A draft over a saved answer must not pass for that answer, and Undo must lead back to it. */
  #explain(draft) {
    const { item, answer, suggestion } = this.#current;
    this.#undoable = [this.#screen.workFrom(item, answer ?? suggestion)];
    if (draft.sent) this.say(word("unconfirmed"), "error");
    else if (answer) this.say(word("unsavedEdit"));
  }

  #keep(work) {
    this.#unsent = undefined; // they are at work on it again
    this.work = work;
    this.#drafts.set(this.#current.assignment, { ...this.#drafts.get(this.#current.assignment), work });
    this.#markAddress(true);
    this.say("");
    this.#screen.draw(work);
  }

  /** A reload comes back to the item in the address, even if its lease has ended meanwhile. */
  #markAddress(worthReturning) {
    const hash = worthReturning ? `#${this.#current.assignment}` : "";
    if (location.hash !== hash) history.replaceState(null, "", location.pathname + location.search + hash);
  }

  #press(event, keys) {
    if (document.querySelector("dialog[open]") || event.defaultPrevented || event.altKey || isForTarget(event)) return;
    const shortcut = shortcutOf(event);
    if (shortcut === "Enter" && (event.repeat || belongsToIme(event))) return;
    if (event.ctrlKey || event.metaKey) {
      if (shortcut !== "z" || event.shiftKey) return;
      this.#undo();
    } else if (Object.hasOwn(keys, shortcut)) {
      if (!event.repeat) keys[shortcut]();
    } else if (this.#busy || !this.#current.assignment || !this.#screen.press(shortcut, event)) return;
    event.preventDefault();
  }

  /** One request at a time. If it fails, the screen stays as it is and says why. */
  async #request(action, consequence = () => "") {
    if (this.#busy) return;
    byId("screen").ariaBusy = this.#busy = true;
    try {
      await action();
    } catch (error) {
      this.say(`${error.message} ${consequence()}`, "error");
    } finally {
      byId("screen").ariaBusy = this.#busy = false;
    }
  }

  #lease() {
    return call("POST", this.#setup.workUrl, this.#setup.csrfToken);
  }

  #get(assignment) {
    return call("GET", `${this.#setup.assignmentUrl}${assignment}/`, this.#setup.csrfToken);
  }

  #post(path, body) {
    return call("POST", this.#setup.assignmentUrl + path, this.#setup.csrfToken, body);
  }
}

function toggleGuideline() {
  const guideline = byId("guideline");
  const isInView = guideline.open && guideline.getBoundingClientRect().top < innerHeight / 2;
  guideline.open = !isInView;
  if (guideline.open) guideline.scrollIntoView();
  else scrollTo(0, 0);
}
