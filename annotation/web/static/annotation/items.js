// The list of items: the row in hand, its keys, and saving and undoing corrections. A kind's `rows.js` starts it.
import { call } from "./api.js";
import { byId, element, word } from "./dom.js";
import { TextEditor, isQuestion } from "./item-text.js";
import { belongsToIme, isForTarget, shortcutOf } from "./keys.js";
import { recall, remember } from "./place.js";
import { Ticks } from "./ticks.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
const TOAST_MS = 10_000;
const ACTION_KEYS = { e: "text", m: "accept" };
const address = location.pathname + location.search;
const bodyOf = (row) => row.querySelector(".body");

export class ItemList {
  #node = byId("items");
  #rows = [...this.#node.children];
  #text = new TextEditor(this);
  #kind;
  #editor = null;
  #saving = Promise.resolve();
  #unsaved = []; // a row for each request that waits
  #toastTimer;
  #undoable = [];
  ticks = new Ticks(this.#rows);
  current = null;

  /** `kind` has `actions` and their `keys`, and may have draw(row), press(shortcut, event) and textOf(row). */
  start(kind) {
    const actions = {
      text: (row) => this.#text.open(row, kind.textOf?.(row) ?? row.querySelector(".open")),
      accept: (row, button) => this.correct(row, JSON.parse(button.dataset.label)),
    };
    this.#kind = { ...kind, actions: { ...actions, ...kind.actions }, keys: { ...ACTION_KEYS, ...kind.keys } };
    for (const row of this.#rows) kind.draw?.(row);
    this.#node.addEventListener("click", (event) => this.#click(event));
    document.addEventListener("keydown", (event) => this.#press(event));
    byId("toast").querySelector("button").addEventListener("click", () => this.#undo());
    addEventListener("beforeunload", (event) => this.#unsaved.length && event.preventDefault());
    addEventListener("pagehide", () => this.#keepPlace());
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    tidy(byId("filter"));
    this.#returnToPlace();
  }

  moveTo(row) {
    if (!row) return;
    if (row !== this.current) this.close();
    if (this.current) this.current.ariaCurrent = null;
    this.current = row;
    row.ariaCurrent = true;
    if (!this.#editor) row.focus({ preventScroll: true });
  }

  /** Show one of the page's editors in a row. */
  open(editor, row) {
    this.close();
    this.moveTo(row);
    this.#editor = editor;
    editor.home ??= editor.parentNode;
    row.append(editor);
    editor.scrollIntoView({ block: "nearest" });
  }

  close() {
    this.#editor?.home.append(this.#editor);
    if (this.#editor) this.current.focus({ preventScroll: true });
    this.#editor = null;
  }

  /** `label` may be a function, which is called when the row's earlier corrections have been saved. */
  correct(row, label) {
    return this.save(row, "label", ({ revision }) => ({ label: typeof label === "function" ? label() : label, revision: Number(revision) }));
  }

  /** Gives the error if it was refused. */
  save(row, part, body) {
    return this.#inTurn(row, async () => {
      const { api, csrf } = this.#node.dataset;
      const { change } = await call("PATCH", `${api}${row.dataset.item}/${part}/`, csrf, body(bodyOf(row).dataset));
      if (change) this.#undoable.push({ change, row });
      this.#say(word("saved"));
    });
  }

  /** Draw the row as the server has it now. */
  async refresh(row) {
    const response = await fetch(`${location.pathname}${row.dataset.item}/row/${location.search}`, { redirect: "error" }).catch(() => null);
    if (!response?.ok) return;
    const hadFocus = bodyOf(row).contains(document.activeElement);
    bodyOf(row).replaceWith(bodyOf(new DOMParser().parseFromString(await response.text(), "text/html")));
    if (hadFocus) row.focus({ preventScroll: true });
    this.#kind.draw?.(row);
    // The rows after those that left the filter have moved up, so the next page would pass over some.
    const next = document.querySelector(".pages [rel=next]");
    if (!next) return;
    next.dataset.following ??= next.href;
    next.href = this.#node.querySelector(".left") ? address : next.dataset.following;
  }

  note(row, text, sort = "warning") {
    row.append(element("p", { className: `notice ${sort}`, role: "alert" }, text));
  }

  /** Requests go one after another, so that quick keys are saved in their order and none meets a stale row. */
  #inTurn(row, work) {
    this.#unsaved.push(row);
    row.ariaBusy = true;
    this.#saving = this.#saving.then(async () => {
      for (const notice of row.querySelectorAll(":scope > .notice")) notice.remove();
      const error = await work().catch((error) => error);
      this.#unsaved.shift();
      if (error && !isQuestion(error)) {
        this.note(row, error.message, "error");
        this.#say(error.message);
      }
      await this.refresh(row);
      if (!this.#unsaved.includes(row)) row.ariaBusy = null;
      return error;
    });
    return this.#saving;
  }

  async #undo() {
    await this.#saving;
    const last = this.#undoable.pop();
    if (!last) return;
    this.moveTo(last.row);
    last.row.scrollIntoView({ block: "nearest" });
    const error = await this.#inTurn(last.row, async () => {
      const { changes, csrf } = this.#node.dataset;
      const undone = await call("POST", `${changes}${last.change}/undo/`, csrf);
      this.#say(word(undone.left_alone ? "leftAlone" : "undone"));
    });
    if (error?.isOutage) this.#undoable.push(last);
  }

  #say(text) {
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
    byId("toast").hidden = false;
    byId("toast").querySelector("span").textContent = text;
    byId("toast").querySelector("button").hidden = !this.#undoable.length;
  }

  #click(event) {
    const row = this.#rows.find((each) => each.contains(event.target));
    if (!row || event.target.closest(".editor")) return;
    const button = event.target.closest("[data-do]");
    this.moveTo(row);
    if (event.target.matches(".tick input")) this.ticks.mark(row, event.target.checked, event.shiftKey);
    else if (button && event.detail < 2) this.#kind.actions[button.dataset.do](row, button);
  }

  #press(event) {
    if (event.defaultPrevented || (belongsToIme(event) && isForTarget(event))) return;
    const shortcut = shortcutOf(event);
    if (shortcut === "Escape" && this.#editor) this.close();
    else if (shortcut === "Escape" && event.target.matches("#filter input")) event.target.blur();
    else if (event.altKey || this.#editor || (isForTarget(event) && !event.target.matches("[type=checkbox]"))) return;
    else if (event.ctrlKey || event.metaKey) {
      if (shortcut !== "z") return;
      this.#undo();
    } else if (!this.#pressOnPage(shortcut, event) && !(this.current && this.#pressOnRow(shortcut, event))) return;
    event.preventDefault();
  }

  #pressOnPage(shortcut, event) {
    if (shortcut in STEPS) this.#step(STEPS[shortcut], event.shiftKey);
    else if (shortcut === "?" || (shortcut === "/" && event.shiftKey && event.key !== "/")) showKeys();
    else if (shortcut === "/") byId("filter").elements.q.select();
    else if (shortcut === "a") {
      this.ticks.widen();
      this.moveTo(this.current ?? this.#rows[0]);
    } else if (shortcut === "Escape") this.ticks.set([]);
    else if (shortcut === "u") event.repeat || this.#undo();
    else return false;
    return true;
  }

  #pressOnRow(shortcut, event) {
    const row = this.current;
    if (shortcut === "x") this.ticks.toggle(row, event.shiftKey);
    else if (shortcut === "Enter") this.#saving.then(() => row.querySelector(".open").click());
    else if ("withdrawn" in bodyOf(row).dataset) return false;
    else if (!this.#kind.press?.(shortcut, event)) {
      const name = this.#kind.keys[shortcut];
      const button = name && row.querySelector(`[data-do=${name}]`);
      if (button && !event.repeat) this.#kind.actions[name](row, button);
      return Boolean(button);
    }
    return true;
  }

  #step(by, ticking) {
    const from = this.current;
    this.moveTo(from ? this.#rows[this.#rows.indexOf(from) + by] : this.#rows[0]);
    this.current?.scrollIntoView({ block: "nearest" });
    if (ticking) for (const row of [from, this.current]) this.ticks.mark(row, true);
  }

  #keepPlace() {
    const ids = (rows) => rows.map((row) => row.dataset.item);
    const top = this.current?.getBoundingClientRect().top;
    remember(location.pathname, { address, items: ids(this.#rows), current: this.current?.dataset.item, top, ticked: ids(this.ticks.ticked) });
  }

  #returnToPlace() {
    const isBack = location.hash === "#back" || performance.getEntriesByType("navigation")[0].type !== "navigate";
    history.replaceState(null, "", address);
    const place = recall(location.pathname);
    if (!isBack || place?.address !== address) return;
    const isDone = document.querySelector("main > .notice.success") !== null; // an action was taken on the ticked rows
    this.ticks.set(this.#rows.filter((row) => !isDone && place.ticked.includes(row.dataset.item)));
    // If the row has left the filter, the one that followed it takes its place.
    const onward = place.current ? place.items.slice(place.items.indexOf(place.current)) : [];
    this.moveTo(onward.map((item) => byId(`item-${item}`)).find(Boolean));
    if (!this.current || isDone) return; // the action's message is at the top
    history.scrollRestoration = "manual";
    scrollBy(0, this.current.getBoundingClientRect().top - place.top);
  }
}

function showKeys() {
  byId("keyboard").open = true;
  byId("keyboard").scrollIntoView();
}

/** A choice from a menu applies at once, and the address holds only what is set. */
function tidy(filter) {
  let isByKeys = false; // an arrow key changes a closed menu, and must be able to pass over its entries
  filter.addEventListener("keydown", (event) => (isByKeys = event.key !== "Enter"));
  filter.addEventListener("pointerdown", () => (isByKeys = false));
  filter.addEventListener("change", ({ target }) => target.matches("select, [type=checkbox]") && !isByKeys && filter.requestSubmit());
  filter.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}
