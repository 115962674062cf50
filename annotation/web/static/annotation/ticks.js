// The ticked rows, and the bar that sends them, or the whole filter, to a bulk action.
import { byId } from "./dom.js";

const boxOf = (row) => row.querySelector(".tick input");

export class Ticks {
  #rows;
  #bar = byId("bulk-bar");
  #last = null; // where a range begins
  #isAll = false;

  constructor(rows) {
    this.#rows = rows.filter(boxOf);
    byId("tick-page")?.addEventListener("click", ({ target }) => this.set(target.checked ? this.#rows : []));
    byId("tick-all").addEventListener("click", () => this.set(this.#rows, true));
    byId("untick").addEventListener("click", () => this.set([]));
  }

  get ticked() {
    return this.#rows.filter((row) => boxOf(row).checked);
  }

  set(rows, isAll = false) {
    for (const row of this.#rows) boxOf(row).checked = rows.includes(row);
    this.#isAll = isAll;
    this.#show();
  }

  /** With `asRange`, also the rows between this one and the last that was ticked or unticked. */
  mark(row, on, asRange) {
    if (!this.#rows.includes(row)) return;
    const ends = [row, (asRange && this.#last) || row].map((each) => this.#rows.indexOf(each));
    for (const each of this.#rows.slice(Math.min(...ends), Math.max(...ends) + 1)) boxOf(each).checked = on;
    this.#last = row;
    this.set(this.ticked);
  }

  toggle(row, asRange) {
    this.mark(row, !this.ticked.includes(row), asRange);
  }

  /** The page, then all that the filter finds, then nothing. */
  widen() {
    if (this.ticked.length < this.#rows.length) this.set(this.#rows);
    else if (this.#hasMore && !this.#isAll) this.set(this.#rows, true);
    else this.set([]);
  }

  /** Go to the action's page, with some of its fields filled in. */
  act(action, values) {
    const query = new URLSearchParams([...new FormData(this.#bar), ["action", action], ...Object.entries(values)]);
    location.assign(`${this.#bar.getAttribute("action")}?${query}`);
  }

  get #hasMore() {
    return Number(this.#bar.dataset.found) > this.#rows.length;
  }

  #show() {
    const ticked = this.ticked;
    const isPage = ticked.length === this.#rows.length;
    const { filter } = this.#bar.dataset;
    const withdrawn = new URLSearchParams(filter).get("status") === "withdrawn" ? "&status=withdrawn" : "";
    this.#bar.elements.filter.value = this.#isAll ? filter : `ids=${ticked.map((row) => row.dataset.item)}${withdrawn}`;
    this.#bar.hidden = !ticked.length;
    this.#bar.querySelector("output").value = ticked.length;
    byId("ticked-some").hidden = this.#isAll;
    byId("ticked-all").hidden = !this.#isAll;
    byId("tick-all").hidden = this.#isAll || !this.#hasMore;
    if (this.#rows.length) Object.assign(byId("tick-page"), { checked: isPage, indeterminate: ticked.length > 0 && !isPage });
  }
}
