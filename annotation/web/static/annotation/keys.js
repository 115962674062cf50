/** Safari ends the composition before it sends the confirming Enter, but still marks it with code 229. */
export const belongsToIme = (event) => event.isComposing || event.keyCode === 229;

/**
 * The shortcut that a key press stands for, such as "1", "s" or "ArrowLeft".
 * An IME hides or widens `event.key`, and some layouts shift their digits, so the physical key stands in.
 */
export function shortcutOf(event) {
  const physical = /^(?:Digit|Numpad|Key)(\w)$/.exec(event.code)?.[1].toLowerCase();
  if (/^Digit/.test(event.code)) return event.shiftKey && event.key === "/" ? "/" : physical;
  if (/^[\x21-\x7e]$/.test(event.key)) return event.key.toLowerCase();
  if (event.key.length > 1 && !["Process", "Unidentified"].includes(event.key)) return event.key;
  return physical ?? { Slash: "/", NumpadEnter: "Enter" }[event.code] ?? event.code;
}

/** Whether the focused element has its own use for the key. */
export function isForTarget(event) {
  if (event.target.closest("input, textarea, select")) return true;
  return ["Enter", " "].includes(event.key) && event.target.closest("a, button, summary") !== null;
}
