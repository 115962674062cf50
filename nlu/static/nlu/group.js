// Ticking a group's lines: all at once, a run of them with Shift, and one after another with the arrow keys.

const form = document.querySelector("#naming");
const all = form.querySelector("#tick-all");
const boxes = [...form.querySelectorAll("[name=lines]")];
let last = 0;

function show() {
  const ticked = boxes.filter((box) => box.checked);
  form.querySelector("output").value = ticked.reduce((sum, box) => sum + Number(box.dataset.copies), 0).toLocaleString();
  all.checked = ticked.length === boxes.length;
  all.indeterminate = ticked.length > 0 && !all.checked;
  form.querySelector("button").disabled = !ticked.length;
}

form.addEventListener("click", ({ target, shiftKey }) => {
  const at = boxes.indexOf(target);
  if (target === all) for (const box of boxes) box.checked = all.checked;
  else if (at < 0) return;
  else {
    if (shiftKey) for (const box of boxes.slice(Math.min(at, last), Math.max(at, last) + 1)) box.checked = target.checked;
    last = at;
  }
  show();
});

form.addEventListener("keydown", (event) => {
  const at = boxes.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (at < 0 || !step) return;
  event.preventDefault();
  (boxes[at + step] ?? form.elements.intent).focus();
});

window.addEventListener("pageshow", show); // after Back, the browser has put the ticks back by then
show();
