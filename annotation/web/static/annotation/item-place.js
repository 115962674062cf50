// On an item that was opened from the list, the way back and the neighbours are that list's.
import { byId } from "./dom.js";
import { recall, remember } from "./place.js";

const back = byId("back-to-items");
const list = back.pathname;
const place = recall(list);
const at = place?.items.indexOf(back.dataset.item) ?? -1;

if (at >= 0) {
  remember(list, { ...place, current: back.dataset.item });
  back.href = `${place.address}#back`;
  for (const link of document.querySelectorAll("[data-step]")) {
    const neighbour = place.items[at + Number(link.dataset.step)];
    link.hidden = !neighbour;
    link.href = `${list}${neighbour}/`;
  }
}
