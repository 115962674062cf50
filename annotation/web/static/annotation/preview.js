// A changed choice reads the file again, so that the preview always shows what Import would do.

const form = document.querySelector("#preview");

form.addEventListener("change", ({ target }) => {
  if (!target.closest("[data-rereads]") || ["split", "overlap"].includes(target.name)) return;
  sessionStorage.setItem("preview-focus", target.id);
  form.requestSubmit(document.querySelector("#again"));
});

document.getElementById(sessionStorage.getItem("preview-focus"))?.focus();
sessionStorage.removeItem("preview-focus");
