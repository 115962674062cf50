// The ○/△/× screen. Its work is {grades, reasons, shown, row, asking}: grades and reasons by candidate id, how many
// candidates are on show, the row that the next key grades, and the row that the next letter gives a reason.
import { NOTHING } from "../annotation/conflict.js";
import { byId, element, onPress, onSinglePress, word } from "../annotation/dom.js";
import { Session } from "../annotation/session.js";
import { drawReasons, explainReasons, nameOf, reasonFor } from "./reasons.js";

const SYMBOLS = { O: "○", T: "△", X: "×" };
const GRADE_KEYS = { 1: "O", 2: "T", 3: "X" };

const session = new Session();
let item;
let row = 0;
let isPointing = false; // scrolling would move the next button away from under the finger

function survey({ grades, shown }) {
  const firstUngraded = item.candidates.slice(0, shown).findIndex(({ id }) => !grades[id]);
  const lacksCircle = firstUngraded < 0 && !Object.values(grades).includes("O");
  const hasMore = shown < item.candidates.length;
  return {
    firstUngraded,
    isBlocked: lacksCircle && item.require_circle,
    canShowMore: lacksCircle && hasMore,
    canPass: lacksCircle && item.require_circle && (!hasMore || shown > item.page_size),
  };
}

function grade(index, value) {
  const { id } = item.candidates[index];
  const grades = { ...session.work.grades, [id]: value };
  const reasons = { ...session.work.reasons };
  if (value === "O") delete reasons[id];
  const asking = item.reasons?.length && value !== "O" ? index : null;
  const { firstUngraded } = survey({ ...session.work, grades });
  const isLast = index + 1 === session.work.shown;
  // Undo comes back to the row that was graded.
  session.work = { ...session.work, row: index };
  const next = isLast ? (firstUngraded < 0 ? index : firstUngraded) : index + 1;
  session.change({ ...session.work, grades, reasons, asking, row: next });
}

/** Choosing the reason that it has takes it away. */
function giveReason(reason) {
  const { id } = item.candidates[session.work.asking];
  const { [id]: before, ...reasons } = session.work.reasons ?? {};
  if (reason !== before) reasons[id] = reason;
  session.change({ ...session.work, reasons, asking: null, row });
}

function askAbout(index) {
  const isFaulty = ["T", "X"].includes(session.work.grades[item.candidates[index].id]);
  session.work = { ...session.work, row: index, asking: item.reasons?.length && isFaulty ? index : null };
  draw(session.work);
}

function step(by) {
  moveTo(row + by);
  if (item.reasons) askAbout(row);
}

function answerOf({ grades, reasons = {} }, pass) {
  return Object.keys(reasons).length ? { grades, pass, reasons } : { grades, pass };
}

/** A draft may be of other replies, if the context has gained some since. */
function isOf(next, { grades, shown }) {
  const ids = next.candidates.map(({ id }) => id);
  return shown <= ids.length && shown >= Math.min(next.page_size, ids.length) && Object.keys(grades).every((id) => ids.includes(id));
}

function workFrom(next, answer) {
  const grades = answer?.grades ?? {};
  const shown = Math.max(Object.keys(grades).length, Math.min(next.page_size, next.candidates.length));
  return { grades, reasons: answer?.reasons ?? {}, shown, row: 0 };
}

function showMore() {
  const { shown } = session.work;
  if (!survey(session.work).canShowMore) return;
  session.change({ ...session.work, shown: Math.min(shown + item.page_size, item.candidates.length), row: shown });
}

function pass() {
  if (survey(session.work).canPass) session.submit(answerOf(session.work, true));
}

function moveTo(index, scroll = true) {
  const rows = byId("candidates").children;
  row = Math.max(0, Math.min(index, rows.length - 1));
  for (const [place, node] of [...rows].entries()) node.ariaCurrent = place === row;
  if (scroll) rows[row].scrollIntoView({ block: "nearest" });
}

function candidateRow({ text }, index) {
  const buttons = Object.entries(SYMBOLS).map(([value, symbol]) => {
    const button = element("button", { className: `grade-${value}`, value, role: "radio", tabIndex: -1 }, symbol);
    onPress(button, () => {
      isPointing = true;
      grade(index, value);
      isPointing = false;
    });
    return button;
  });
  const startsPage = index > 0 && index % item.page_size === 0;
  const group = element("div", { role: "radiogroup", ariaLabel: text }, ...buttons);
  return element("li", { className: startsPage ? "page-start" : "" }, element("p", {}, text), group);
}

function draw(work, scroll = !isPointing) {
  const list = byId("candidates");
  if (list.children.length !== work.shown) list.replaceChildren(...item.candidates.slice(0, work.shown).map(candidateRow));
  for (const [index, node] of [...list.children].entries()) {
    for (const button of node.querySelectorAll("[role=radiogroup] button")) {
      button.ariaChecked = button.value === work.grades[item.candidates[index].id];
    }
  }
  if (item.reasons) drawReasons(list, item, work, { give: giveReason, ask: askAbout });
  const { isBlocked, canShowMore, canPass } = survey(work);
  byId("more").hidden = !canShowMore;
  byId("pass").hidden = !canPass;
  byId("submit").hidden = isBlocked;
  if (isBlocked) session.say(word(canPass ? "mayPass" : "showMore"), "");
  moveTo(work.row, scroll);
  if (scroll) list.querySelector(".reasons")?.scrollIntoView({ block: "nearest" });
}

onPress(byId("more"), showMore);
onSinglePress(byId("pass"), pass);

session.start({
  workFrom,

  show(next, work) {
    item = next;
    const bubble = ({ speaker, text }) =>
      element("li", { className: speaker }, element("small", {}, word(speaker)), element("p", {}, text));
    byId("chat").replaceChildren(...item.context.map(bubble));
    byId("chat").scrollTop = byId("chat").scrollHeight;
    byId("candidates").replaceChildren();
    explainReasons(item);
    if (!isOf(next, work)) session.work = workFrom(next);
    draw(session.work, false);
  },

  draw,

  describe: (answer) =>
    item.candidates.map(({ id, text }) => {
      const said = [SYMBOLS[answer?.grades[id]] ?? NOTHING, nameOf(item, answer?.reasons?.[id])];
      return [text, said.filter(Boolean).join(" ")];
    }),

  focus() {},

  finish() {
    const { grades } = session.work;
    const { firstUngraded, isBlocked, canPass } = survey(session.work);
    const graded = Object.keys(grades).length;
    // Someone may open another page, then find a ○ on the one before. The untouched page is not owed.
    const endsAtPage = firstUngraded === graded && graded % item.page_size === 0 && Object.values(grades).includes("O");
    if (firstUngraded >= 0 && !endsAtPage) {
      moveTo(firstUngraded);
      session.say(word("ungraded"));
    } else if (!isBlocked) session.submit(answerOf(session.work, false));
    else if (canPass) session.say(word("mayPass"));
    else showMore();
  },

  press(shortcut, event) {
    if (shortcut in GRADE_KEYS) {
      if (!event.repeat) grade(row, GRADE_KEYS[shortcut]); // a held key must not grade a whole page
    } else if (Number.isInteger(session.work.asking) && reasonFor(item, shortcut)) {
      if (!event.repeat) giveReason(reasonFor(item, shortcut));
    } else if (shortcut === "ArrowDown") step(1);
    else if (shortcut === "ArrowUp") step(-1);
    else if (shortcut === "m") showMore();
    else if (shortcut === "p") pass();
    else return false;
    return true;
  },
});
