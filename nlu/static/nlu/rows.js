// Correcting an utterance's intent and spans in the list of items.
import { byId, element, onPress, word } from "../annotation/dom.js";
import { ItemList } from "../annotation/items.js";
import { isForTarget, shortcutOf } from "../annotation/keys.js";
import { paintSlot } from "./hues.js";
import { Picker } from "./picker.js";
import { overlaps, Sentence } from "./sentence.js";

const SLOT_KEYS = [..."1234567890"];

const list = new ItemList();
const labels = JSON.parse(byId("labels").textContent);
let lastIntent;
let isForTicked = false;
let spans; // those in the editor, and the slots that it offers
let offered;

const paint = (node, label) => paintSlot(node, label, labels.slots);
const shown = (row) => JSON.parse(row.querySelector("[data-editor]").dataset.editor);
const allows = (intent, { intents }) => !intent || !intents.length || intents.includes(intent);

// The intent

const intents = new Picker(byId("intent-editor"), {
  leave: () => list.close(),
  undo() {},
  pick: (intent) => (isForTicked ? list.ticks.act("set_intent", { intent }) : setIntent(list.current, intent)),
});

function chooseIntent(row) {
  isForTicked = list.ticks.ticked.includes(row) && list.ticks.ticked.length > 1;
  list.open(byId("intent-editor"), row);
  intents.offer(labels.intents, isForTicked ? null : shown(row).label.intent);
  byId("intent-editor").scrollIntoView({ block: "nearest" }); // it has grown by its list
  intents.focus();
}

async function setIntent(row, intent) {
  lastIntent = intent;
  let losesSpans;
  const refusal = await list.correct(row, () => {
    const before = shown(row).label.slots ?? [];
    const slots = before.filter(({ label }) => labels.slots.every((slot) => slot.name !== label || allows(intent, slot)));
    losesSpans = slots.length < before.length;
    return losesSpans ? { intent, slots } : { intent };
  });
  if (losesSpans && !refusal) list.note(row, word("tagsRemoved"));
}

// The spans

const sentence = new Sentence(byId("sentence"), (selected) => {
  byId("untag").disabled = !selected || !spans.some((span) => overlaps(span, selected));
});

const slots = new Picker(byId("slots"), {
  leave: () => byId("sentence").focus({ preventScroll: true }),
  undo() {},
  pick: tag,
  decorate(node, label) {
    paint(node, label.name);
    const key = SLOT_KEYS[offered.indexOf(label)];
    if (key) node.prepend(element("kbd", {}, key));
  },
});

function editSpans(row) {
  const { text, tokens, label } = shown(row);
  spans = label.slots ?? [];
  offered = labels.slots.filter((slot) => allows(label.intent, slot));
  sentence.show(text, tokens);
  sentence.draw(spans, paint);
  slots.offer(offered);
  byId("by-character").ariaPressed = false;
  list.open(byId("span-editor"), row);
  byId("sentence").focus({ preventScroll: true });
}

/** Tag the selection, in place of any span that it touches; with no label, only remove those. */
function tag(label) {
  const selected = sentence.selection;
  if (!selected) return;
  spans = [...spans.filter((span) => !overlaps(span, selected)), ...(label ? [{ ...selected, label }] : [])];
  sentence.draw(spans, paint);
  sentence.restAt(selected.end);
  slots.offer(offered);
}

function switchUnit() {
  sentence.byCharacter = !sentence.byCharacter;
  byId("by-character").ariaPressed = sentence.byCharacter;
}

function saveSpans() {
  list.close();
  list.correct(list.current, { slots: spans.toSorted((a, b) => a.start - b.start) });
}

onPress(byId("save-spans"), saveSpans);
onPress(byId("cancel-spans"), () => list.close());
onPress(byId("untag"), () => tag(null));
onPress(byId("by-character"), switchUnit);
byId("span-editor").addEventListener("keydown", (event) => {
  if (isForTarget(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const shortcut = shortcutOf(event);
  const slot = offered[SLOT_KEYS.indexOf(shortcut)];
  if (slot) tag(slot.name);
  else if (shortcut === "ArrowRight") sentence.move(1, event.shiftKey);
  else if (shortcut === "ArrowLeft") sentence.move(-1, event.shiftKey);
  else if (shortcut === "Backspace" || shortcut === "Delete") tag(null);
  else if (shortcut === "c") switchUnit();
  else if (shortcut === "/") slots.focus();
  else if (shortcut === "Enter") saveSpans();
  else return;
  event.preventDefault();
});

list.start({
  actions: { intent: chooseIntent, spans: editSpans },
  keys: { i: "intent", s: "spans" },
  draw(row) {
    for (const mark of row.querySelectorAll("mark[data-slot]")) paint(mark, mark.dataset.slot);
  },
  press(shortcut, event) {
    if (shortcut !== "r" || !lastIntent) return false;
    if (!event.repeat) setIntent(list.current, lastIntent);
    return true;
  },
});
