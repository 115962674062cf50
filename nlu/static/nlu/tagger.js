// The intent and slot screen. Its work is {intent, slots}, as in an answer, and `saysNoSlots`.
import { NOTHING } from "../annotation/conflict.js";
import { byId, element, onPress, word } from "../annotation/dom.js";
import { Session } from "../annotation/session.js";
import { paintSlot } from "./hues.js";
import { Picker } from "./picker.js";
import { overlaps, Sentence } from "./sentence.js";

const SLOT_KEYS = [..."1234567890"];
const hasKeyboard = matchMedia("(hover: hover)").matches;

const session = new Session();
let labels;
let letters;
let unlabelled; // the parts that a reviewer's label lacks, and may go on lacking
let given; // the part that is settled already, where only the rest is asked for

const lacksIntent = (intent) => labels.intents.length && !intent && !given.intent && !unlabelled.includes("intent");
function allowedBy(chosen) {
  const intent = given.intent ?? chosen; // a draft may be older than the given intent
  return labels.slots.filter(({ intents }) => !intents.length || (intent ? intents.includes(intent) : !lacksIntent(intent)));
}

const sentence = new Sentence(byId("sentence"), (selected) => {
  byId("untag").disabled = !selected || !session.work.slots.some((span) => overlaps(span, selected));
});

const shared = { leave: () => byId("sentence").focus({ preventScroll: true }), undo: () => byId("undo").click() };
const intents = new Picker(byId("intents"), { ...shared, pick: chooseIntent });
const slots = new Picker(byId("slots"), {
  ...shared,
  pick: tag,
  decorate(node, label) {
    paint(node, label.name);
    const key = SLOT_KEYS[allowedBy(session.work.intent).indexOf(label)];
    if (key) node.prepend(element("kbd", {}, key));
  },
});

function paint(node, label) {
  paintSlot(node, label, labels.slots);
}

function chooseIntent(intent) {
  if (given.slots) return session.change({ ...session.work, intent });
  const before = session.work.slots;
  const kept = before.filter(({ label }) => allowedBy(intent).some(({ name }) => name === label));
  session.change({ ...session.work, intent, slots: kept });
  if (kept.length < before.length) session.say(word("tagsRemoved"));
}

/** Tag the selection, in place of any span that it touches; with no label, only remove those. */
function tag(label) {
  const selected = sentence.selection;
  if (given.slots) return session.say(word("slotsGiven"));
  if (!selected) return session.say(word("selectFirst"));
  const spans = session.work.slots.filter((span) => !overlaps(span, selected));
  if (label) spans.push({ ...selected, label });
  session.change({ ...session.work, slots: spans.sort((a, b) => a.start - b.start) });
  sentence.restAt(selected.end);
}

function switchUnit() {
  sentence.byCharacter = !sentence.byCharacter;
  byId("by-character").ariaPressed = sentence.byCharacter;
}

function draw({ intent, slots: spans, saysNoSlots }) {
  sentence.draw(spans, paint);
  byId("chosen-intent").textContent = given.intent ?? intent ?? NOTHING;
  intents.offer(labels.intents, intent);
  slots.offer(allowedBy(intent));
  byId("no-slots").hidden = allowedBy(intent).length > 0;
  byId("no-slots").textContent = word(intent ? "noSlots" : "intentFirst");
  byId("slots-unlabelled").hidden = !unlabelled.includes("slots") || spans.length > 0;
  byId("say-no-slots").ariaPressed = Boolean(saysNoSlots);
}

// The text stays at the top while the lists scroll, unless it would leave them no room.
new ResizeObserver(([{ target }]) => target.classList.toggle("pinned", target.offsetHeight < innerHeight / 2)).observe(
  document.querySelector(".sentence-card"),
);
onPress(byId("by-character"), switchUnit);
onPress(byId("untag"), () => tag(null));
onPress(byId("say-no-slots"), () => session.change({ ...session.work, saysNoSlots: !session.work.saysNoSlots }));

session.start({
  workFrom: (item, answer) => ({ intent: answer?.intent ?? null, slots: answer?.slots ?? [], ...item.given }),

  show(item, work) {
    labels = item.labels;
    letters = [...item.text];
    unlabelled = item.unlabelled ?? [];
    given = item.given ?? {};
    byId("intent-line").hidden = !labels.intents.length;
    byId("intents").hidden = !labels.intents.length || Boolean(given.intent);
    for (const id of ["slots", "by-character"]) byId(id).hidden = !labels.slots.length || Boolean(given.slots);
    for (const part of ["intent", "slots"]) byId(`${part}-given`).hidden = !given[part];
    sentence.show(item.text, item.tokens);
    byId("by-character").ariaPressed = false;
    draw(work);
    if (!labels.intents.length && !labels.slots.length) session.say(word("noLabels"));
  },

  draw,

  describe(answer) {
    const tags = answer?.slots?.map(({ start, end, label }) => `${label}: ${letters.slice(start, end).join("")} [${start}–${end}]`);
    return [[word("intent"), answer?.intent ?? NOTHING], [word("slots"), tags?.join(", ") || NOTHING]];
  },

  focus() {
    // On a phone, focusing the box would cover the text with the keyboard.
    if (lacksIntent(session.work.intent) && hasKeyboard) intents.focus();
    else shared.leave();
  },

  finish() {
    const { intent, slots: spans, saysNoSlots } = session.work;
    if (lacksIntent(intent)) {
      session.say(word("chooseIntent"));
      intents.focus();
    } else {
      // A project without slots leaves them unlabelled, in case it gains some later.
      const hasSlots = labels.slots.length && (spans.length || saysNoSlots || !unlabelled.includes("slots"));
      session.submit({ ...(intent && !given.intent && { intent }), ...(hasSlots && !given.slots && { slots: spans }) });
    }
  },

  press(shortcut, event) {
    const slot = allowedBy(session.work.intent)[SLOT_KEYS.indexOf(shortcut)];
    if (slot) tag(slot.name);
    else if (shortcut === "ArrowRight") sentence.move(1, event.shiftKey);
    else if (shortcut === "ArrowLeft") sentence.move(-1, event.shiftKey);
    else if (shortcut === "Backspace" || shortcut === "Delete") tag(null);
    else if (shortcut === "Escape") sentence.restAt(0);
    else if (shortcut === "c") switchUnit();
    else if (shortcut === "i") intents.focus();
    else if (shortcut === "/") slots.focus();
    else return false;
    return true;
  },
});
