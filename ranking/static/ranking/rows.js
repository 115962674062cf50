// Grading a context's replies in the list of items.
import { byId } from "../annotation/dom.js";
import { ItemList } from "../annotation/items.js";

const GRADE_KEYS = { 1: "O", 2: "T", 3: "X" };
const STEPS = { ArrowRight: 1, ArrowLeft: -1 };

const list = new ItemList();
const buttons = byId("grading");
let held = {}; // the row and the id of the reply in hand

const repliesOf = (row) => [...row.querySelectorAll("[data-reply]")];
const inHand = (row) => (row === held.row ? repliesOf(row).find((reply) => reply.dataset.reply === held.id) : undefined);

function take(row, reply) {
  held = { row, id: reply?.dataset.reply };
  if (reply) reply.append(buttons);
  else buttons.remove();
}

function step(row, by) {
  const place = repliesOf(row).indexOf(inHand(row)) + by;
  if (place >= 0 && row.querySelector("[data-do=unfold]")) list.refresh(row);
  take(row, repliesOf(row)[Math.min(place, repliesOf(row).length - 1)]);
  inHand(row)?.scrollIntoView({ block: "nearest" });
}

const grade = (row, value) => inHand(row) && list.correct(row, { grades: { [held.id]: value } });

byId("items").addEventListener("click", (event) => {
  const row = event.target.closest("[data-item]");
  const button = event.target.closest("#grading [value]");
  if (button) return event.detail > 1 || grade(row, button.value);
  if (row && !event.target.closest(".editor, #grading, [data-withdrawn]")) take(row, event.target.closest("[data-reply]"));
});

list.start({
  actions: { unfold: (row) => list.refresh(row) },
  draw: (row) => row === held.row && take(row, inHand(row)),
  textOf: (row) => inHand(row)?.querySelector("[data-text]"),
  press(shortcut, event) {
    if (shortcut in STEPS) step(list.current, STEPS[shortcut]);
    else if (shortcut in GRADE_KEYS) event.repeat || grade(list.current, GRADE_KEYS[shortcut]);
    else return false;
    return true;
  },
});
