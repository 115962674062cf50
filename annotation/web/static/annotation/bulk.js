// A preview is for the values that it was made from. Once they are edited, it gives way to the button for a new one.

const values = document.querySelector("#values");

values?.addEventListener("input", () => {
  document.querySelector("#preview")?.remove();
  values.querySelector(".row").hidden = false;
});
if (!document.querySelector("#preview")) values?.querySelector(".field :is(input, select)").focus();
