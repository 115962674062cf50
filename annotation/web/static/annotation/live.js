// While an element has data-refresh="SECONDS", the page is fetched again and its data-live parts are replaced.

function schedule() {
  const seconds = document.querySelector("[data-refresh]")?.dataset.refresh;
  if (seconds) setTimeout(refresh, 1000 * seconds);
}

async function refresh() {
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const successor = fresh.querySelector(`[data-live="${part.dataset.live}"]`);
      if (!successor) return location.reload(); // it has become, or leads to, another page
      if (fingerprint(part) !== fingerprint(successor)) part.replaceWith(successor);
    }
    document.dispatchEvent(new Event("refreshed"));
  }
  schedule();
}

/** A form's CSRF token differs every time, and replacing a button would swallow a click on it. */
const fingerprint = (part) => part.outerHTML.replace(/<input type="hidden"[^>]*>/g, "");

schedule();
