// Editing one of a row's texts where it stands.
import { byId } from "./dom.js";
import { belongsToIme } from "./keys.js";

/** The text as it is stored: the marks that draw its spans add none. */
const textOf = (node) => node.textContent;

/** The server asks whether the answers still hold by refusing an edit that does not say. */
export const isQuestion = (error) => error.reply?.field === "answers";

export class TextEditor {
  #list;
  #form = byId("text-editor");
  #box = this.#form.querySelector("textarea");
  #row;
  #key;
  #before;

  constructor(list) {
    this.#list = list;
    this.#form.addEventListener("reset", () => list.close());
    this.#form.addEventListener("click", ({ target }) => {
      const button = target.closest("button[type=button]");
      if (button) this.#save(button.value);
    });
    this.#box.addEventListener("input", () => this.#ask(null));
    this.#box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || belongsToIme(event)) return;
      event.preventDefault();
      this.#save();
    });
  }

  open(row, node) {
    [this.#row, this.#key] = [row, node.dataset.text];
    this.#box.value = textOf(node);
    this.#before = this.#box.value;
    this.#ask(null);
    this.#list.open(this.#form, row);
    this.#box.focus();
  }

  #ask(question) {
    Object.assign(byId("text-question"), { hidden: !question, textContent: question ?? "" });
    for (const button of this.#form.querySelectorAll("button[type=button]")) button.hidden = Boolean(button.value) !== Boolean(question);
    if (question) this.#form.querySelector("[value=keep]").focus();
  }

  /** The editor stays until the text is saved, so that a refusal loses nothing that was typed. */
  async #save(answers) {
    const [row, texts] = [this.#row, { [this.#key]: this.#box.value }];
    if (this.#box.value === this.#before) return this.#list.close();
    const body = ({ textRevision }) => ({ texts, revision: textRevision, ...(answers && { answers }) });
    const refusal = await this.#list.save(row, "texts", body);
    if (!row.contains(this.#form)) return;
    if (refusal) this.#ask(isQuestion(refusal) ? refusal.message : null);
    else this.#list.close();
  }
}
