// The utterance as morphemes over their IOB tags, and the selection in it.
// Every offset counts code points, as the server does; the browser's own selection counts UTF-16 and is not used.
import { element } from "../annotation/dom.js";

export const overlaps = (a, b) => a.start < b.end && b.start < a.end;

/** What a person sees as one character, so that an emoji or ｶﾞ is never cut in two. */
function lettersOf(text) {
  let end = 0;
  return Array.from(new Intl.Segmenter().segment(text), ({ segment }) => {
    const start = end;
    end += [...segment].length;
    return { start, end, text: segment, isBlank: /^[\s\x1c-\x1f\x85]+$/.test(segment) };
  });
}

export class Sentence {
  #node;
  #onSelect;
  #letters = [];
  #tokenStarts;
  #pieces = [];
  #byCharacter = false;
  #anchor = null; // the selection runs between two letters, and is widened to whole units
  #head = null;

  constructor(node, onSelect) {
    this.#node = node;
    this.#onSelect = onSelect;
    // A finger selects when it lifts, which it does not do if it was scrolling.
    node.addEventListener("pointerdown", (event) => event.pointerType === "mouse" && this.#point(event));
    node.addEventListener("pointerup", (event) => event.pointerType !== "mouse" && this.#point(event));
    node.addEventListener("pointermove", (event) => {
      const letter = event.buttons === 1 && event.pointerType === "mouse" && this.#letterAt(event);
      if (letter && this.#anchor) this.#select(this.#anchor, letter);
    });
  }

  show(text, tokens) {
    this.#letters = lettersOf(text);
    this.#tokenStarts = new Set(tokens.map(([start]) => start));
    this.#anchor = this.#head = null;
    this.byCharacter = false;
  }

  /** `paint(node, label)` colours a piece. */
  draw(spans, paint) {
    this.#pieces = this.#cut(new Set(spans.flatMap(({ start, end }) => [start, end])));
    const begun = new Set();
    const nodes = this.#pieces.map((piece) => {
      if (piece.isBlank) return element("span", { className: /[\n\r]/.test(piece.letters[0].text) ? "break" : "gap" });
      const span = spans.find((each) => overlaps(each, piece));
      const tag = span ? `${begun.has(span) ? "I" : "B"}-${span.label}` : "O";
      begun.add(span);
      for (const letter of piece.letters) letter.node = element("span", { letter }, letter.text);
      const letters = element("span", { className: "letters" }, ...piece.letters.map(({ node }) => node));
      const node = element("span", { className: "piece", piece }, letters, element("span", { className: "tag" }, tag));
      if (span) paint(node, span.label);
      return node;
    });
    this.#node.replaceChildren(...nodes);
    this.#highlight();
  }

  /** Morphemes, cut again where a span begins or ends inside one. */
  #cut(edges) {
    const pieces = [];
    for (const letter of this.#letters) {
      const last = pieces.at(-1);
      if (!last || last.isBlank || letter.isBlank || this.#tokenStarts.has(letter.start) || edges.has(letter.start)) {
        pieces.push({ ...letter, letters: [letter] });
      } else {
        last.letters.push(letter);
        last.end = letter.end;
      }
    }
    return pieces;
  }

  get byCharacter() {
    return this.#byCharacter;
  }

  /** A selected morpheme stays selected, so that Shift and an arrow can trim or widen it by characters. */
  set byCharacter(on) {
    const selected = this.selection;
    this.#byCharacter = on;
    this.#node.classList.toggle("by-character", on);
    if (!selected) return;
    const inside = this.#letters.filter((letter) => overlaps(letter, selected));
    this.#select(inside[0], inside.at(-1));
  }

  get #units() {
    return (this.#byCharacter ? this.#letters : this.#pieces).filter(({ isBlank }) => !isBlank);
  }

  /** {start, end}, or null. */
  get selection() {
    if (!this.#anchor) return null;
    const ends = this.#units.filter((unit) => overlaps(unit, this.#anchor) || overlaps(unit, this.#head));
    return { start: ends[0].start, end: ends.at(-1).end };
  }

  /** Deselect, and let the next arrow go on from `offset`. */
  restAt(offset) {
    this.#select(null, this.#letters.findLast(({ end, isBlank }) => end <= offset && !isBlank) ?? null);
  }

  move(by, widen) {
    const units = this.#units;
    const from = this.#head && units.findIndex((unit) => overlaps(unit, this.#head));
    // From rest, → takes the unit after the last tag and ← the one that it ended on.
    const place = from === null ? (by > 0 ? 0 : units.length - 1) : from + (this.#anchor || by > 0 ? by : 0);
    const unit = units[Math.max(0, Math.min(place, units.length - 1))];
    const letter = unit.letters?.[0] ?? unit;
    this.#select(widen && this.#anchor ? this.#anchor : letter, letter);
    letter.node.scrollIntoView({ block: "nearest" });
  }

  #point(event) {
    const letter = event.button === 0 && this.#letterAt(event);
    if (!letter) return;
    const selected = this.selection;
    // A finger cannot drag without scrolling, so a second tap widens the selection, or clears it.
    const isTouch = event.pointerType !== "mouse";
    if (isTouch && selected && overlaps(letter, selected)) this.#select(null, null);
    else this.#select(selected && (isTouch || event.shiftKey) ? this.#anchor : letter, letter);
  }

  #letterAt({ target, clientX }) {
    if (target.letter) return target.letter;
    const letters = target.closest(".piece")?.piece.letters;
    return letters && (letters.find(({ node }) => clientX < node.getBoundingClientRect().right) ?? letters.at(-1));
  }

  #select(anchor, head) {
    this.#anchor = anchor;
    this.#head = head;
    this.#highlight();
  }

  #highlight() {
    const selected = this.selection;
    for (const letter of this.#letters) letter.node?.classList.toggle("selected", Boolean(selected) && overlaps(letter, selected));
    this.#onSelect(selected);
  }
}
