// The reasons for △ and ×, beneath the reply that they are about.
import { byId, element, onPress, word } from "../annotation/dom.js";

// Every letter and digit that the screen has no other use for.
const KEYS = [..."acdehijkloqrtvwxyz4567890"];

export const reasonFor = (item, shortcut) => item.reasons?.[KEYS.indexOf(shortcut)]?.id;

export const nameOf = (item, reason) => item.reasons?.find(({ id }) => id === reason)?.name ?? reason;

function button(action, properties, ...children) {
  const node = element("button", { type: "button", tabIndex: -1, ...properties }, ...children);
  onPress(node, action);
  return node;
}

function choices(item, chosen, give) {
  const help = element("small", {}, word("why"));
  const buttons = item.reasons.map(({ id, name, description }, place) => {
    const key = KEYS[place].toUpperCase();
    const properties = { title: description, ariaPressed: id === chosen, ariaKeyShortcuts: key };
    return button(() => give(id), properties, element("kbd", {}, key), name);
  });
  return element("div", { className: "reasons", role: "group", ariaLabel: word("why") }, help, ...buttons);
}

/** A finger cannot hover over a button for its description. */
export function explainReasons({ reasons = [] }) {
  const described = reasons.filter(({ description }) => description);
  const entry = ({ name, description }) => [element("dt", {}, name), element("dd", {}, description)];
  byId("meanings").hidden = !described.length;
  byId("meanings").lastElementChild.replaceChildren(...described.flatMap(entry));
}

/** The whole list for the row that is being asked about, and for each other △ or × what it has. */
export function drawReasons(list, item, { grades, reasons = {}, asking }, { give, ask }) {
  for (const [index, row] of [...list.children].entries()) {
    const { id } = item.candidates[index];
    const place = row.querySelector(".why") ?? row.appendChild(element("div", { className: "why" }));
    if (index === asking) place.replaceChildren(choices(item, reasons[id], give));
    else if (!["T", "X"].includes(grades[id])) place.replaceChildren();
    else place.replaceChildren(button(() => ask(index), {}, nameOf(item, reasons[id]) ?? word("addReason")));
  }
}
