// An element with data-key="1" is pressed by that key, and one with data-key="Shift+1" with Shift held.
import { isForTarget, shortcutOf } from "./keys.js";

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isForTarget(event)) return;
  const key = (event.shiftKey ? "Shift+" : "") + shortcutOf(event);
  document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.click();
});
