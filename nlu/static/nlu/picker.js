import { element, onPress } from "../annotation/dom.js";
import { belongsToIme } from "../annotation/keys.js";

/** Fold width, case, separators and katakana, so that it does not matter how the IME was set. */
const fold = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[_\-.]/g, "")
    .replace(/[ァ-ヶ]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));

/** A list of labels under a search box. */
export class Picker {
  #input;
  #list;
  #handlers;
  #labels = [];
  #found = [];
  #active = -1;
  #chosen;

  /** `handlers` has pick(name), leave(), undo(), and optionally decorate(node, label). */
  constructor(section, handlers) {
    this.#input = section.querySelector("input");
    this.#list = section.querySelector("ul");
    this.#handlers = handlers;
    this.#input.addEventListener("input", () => this.#search());
    this.#input.addEventListener("keydown", (event) => this.#press(event));
  }

  offer(labels, chosen) {
    this.#labels = labels;
    this.#chosen = chosen;
    this.#input.value = "";
    this.#search();
    this.#reveal(this.#found.findIndex(({ name }) => name === chosen));
  }

  focus() {
    this.#input.focus({ preventScroll: true });
  }

  #search() {
    const terms = fold(this.#input.value).split(/\s+/).filter(Boolean);
    const query = terms.join("");
    const closeness = ({ name }) => (fold(name) === query) + fold(name).startsWith(query) + fold(name).includes(query);
    this.#found = this.#labels
      .filter(({ name, description }) => terms.every((term) => fold(`${name} ${description}`).includes(term)))
      .sort((a, b) => closeness(b) - closeness(a));
    this.#list.replaceChildren(...this.#found.map((label, index) => this.#option(label, index)));
    // Nothing is active until something is typed, so that a stray Enter picks nothing.
    this.#activate(terms.length ? 0 : -1);
  }

  #option(label, index) {
    const properties = { id: `${this.#list.id}-${index}`, role: "option", ariaSelected: label.name === this.#chosen };
    const node = element("li", properties, element("span", {}, label.name), element("small", {}, label.description));
    this.#handlers.decorate?.(node, label);
    onPress(node, () => this.#pick(label));
    return node;
  }

  #activate(index) {
    this.#active = Math.min(index, this.#found.length - 1);
    for (const [place, node] of [...this.#list.children].entries()) node.classList.toggle("active", place === this.#active);
    this.#input.setAttribute("aria-activedescendant", this.#list.children[this.#active]?.id ?? "");
    this.#reveal(this.#active);
  }

  /** Scroll the list alone; `scrollIntoView` would move the page too. */
  #reveal(index) {
    const list = this.#list;
    const node = list.children[index];
    if (!node) return;
    list.scrollTop = Math.max(Math.min(list.scrollTop, node.offsetTop), node.offsetTop + node.offsetHeight - list.clientHeight);
  }

  #pick({ name }) {
    this.#handlers.leave();
    this.#handlers.pick(name);
  }

  #press(event) {
    if (belongsToIme(event)) return;
    const isEmpty = !this.#input.value;
    if (event.key === "ArrowDown") this.#activate(this.#active + 1);
    else if (event.key === "ArrowUp") this.#activate(Math.max(0, this.#active - 1));
    else if (event.key === "Enter") {
      if (this.#active >= 0) this.#pick(this.#found[this.#active]);
    } else if (event.key === "Escape") {
      this.offer(this.#labels, this.#chosen);
      this.#handlers.leave();
    } else if (isEmpty && event.code === "KeyZ" && (event.ctrlKey || event.metaKey)) {
      this.#handlers.leave();
      this.#handlers.undo();
    } else return;
    event.preventDefault();
  }
}
