const GOLDEN_ANGLE = 137.5; // keeps the hues of neighbouring slots far apart

/** Give a node the colour of one of the project's slots. */
export function paintSlot(node, label, slots) {
  const hue = (215 + GOLDEN_ANGLE * slots.findIndex(({ name }) => name === label)) % 360;
  node.dataset.hue = "";
  node.style.setProperty("--hue", hue);
}
