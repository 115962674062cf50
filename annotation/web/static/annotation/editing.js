// The forms in which an item's texts are typed. Enter begins a line there, so Ctrl+Enter sends them.
import { belongsToIme } from "./keys.js";

for (const form of document.querySelectorAll("form[data-typed]")) {
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || belongsToIme(event)) return;
    event.preventDefault();
    // With the question on show, a text that was edited again is checked again.
    form.requestSubmit(form.querySelector("button:not([name='answers'])"));
  });
}

if (!document.querySelector("[autofocus]")) {
  (document.querySelector("[aria-invalid='true']") ?? document.querySelector("form[data-typed] textarea")).focus();
}
