// What a learner is shown after a practice item.
import { byId, element, word } from "./dom.js";

/** Resolves when they have closed it. */
export function showFeedback({ checks, explanation }) {
  const cell = (text) => element("td", {}, text);
  const row = ({ subject, given, expected, is_right: isRight }) => {
    const verdict = element("span", { className: `badge ${isRight ? "done" : "failed"}` }, word(isRight ? "right" : "wrong"));
    return element("tr", {}, cell(subject), cell(given), cell(expected), element("td", {}, verdict));
  };
  byId("checks").replaceChildren(...checks.map(row));
  byId("checks").closest("table").hidden = !checks.length;
  Object.assign(byId("explanation"), { textContent: explanation, hidden: !explanation });
  const dialog = byId("feedback");
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
