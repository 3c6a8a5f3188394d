// Every page works without this file. It fetches pages that the server rendered, and swaps in
// their parts (`data-part`, by id), so that typing, focus and a chosen file stay as they are.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const pause = (ms) => new Promise((done) => setTimeout(done, ms));

// The server writes times in this zone.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `crawlbeat_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; samesite=lax`;

async function load(url, body) {
  const headers = { "X-Crawlbeat-Script": "1" };
  const answer = await fetch(url, { method: body ? "POST" : "GET", body, headers });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  return { page, ok: answer.ok, next: answer.status === 204 && answer.headers.get("Location") };
}

function swap(page, parts = all("[data-part]")) {
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  numberLines();
}

// Pages that change by themselves: `data-live` holds the seconds between refreshes.
async function stayLive() {
  let seconds = Number(one("main").dataset.live);
  while (seconds) {
    await pause(seconds * 1000);
    if (document.hidden || String(getSelection())) continue;
    const { page, ok, next } = await load(location.href).catch(() => ({}));
    if (next) return location.assign(next);
    one("#offline").hidden = Boolean(ok);
    if (!ok) continue;
    swap(page, all("[data-part]").filter((part) => !one(":focus-visible, :active", part)));
    seconds = Number(one("main", page).dataset.live);
  }
}

// The server searches one window of rows per request. Fetch more while there are too few results.
async function keepSearching() {
  for (let more; (more = one("#pager [data-searching]")); ) {
    const { page, ok, next } = await load(more.href);
    if (!ok || next) return;
    const [rows, found] = [one("#results tbody"), all("#results tbody tr", page)];
    if (rows) rows.append(...found);
    else swap(page, [one("#results")]);
    swap(page, [one("#pager")]);
    if (all("#results tbody tr").length >= Number(more.dataset.searching)) {
      one("#pager [data-searching]")?.replaceChildren("Next page");
      return;
    }
  }
}

document.addEventListener("submit", async (event) => {
  const [form, button] = [event.target, event.submitter];
  if (button?.dataset.confirm && !confirm(button.dataset.confirm)) return event.preventDefault();
  if (!button?.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (button.hasAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  const url = button.getAttribute("formaction") ?? form.getAttribute("action");
  const { page, ok, next } = await load(url, new FormData(form, button)).catch(() => ({}));
  if (next) return location.assign(next);
  button.removeAttribute("aria-busy");
  if (ok) swap(page);
  else {
    // A browser also refuses to send a file that has changed since it was chosen.
    const unsent = one("[type=file]", form) ? "Choose the file again." : "Try again.";
    const reason = (page && one("#message", page)?.textContent) ?? `That could not be sent. ${unsent}`;
    const notice = { className: "notice bad", textContent: reason };
    one("#problem").replaceChildren(Object.assign(document.createElement("p"), notice));
  }
  (one("#problem > *, [data-outcome]") ?? one(".error:not(:empty)"))?.scrollIntoView({ block: "nearest" });
});

// Fields that explain themselves as they are typed: `data-check` is where to ask, `data-into`
// the part to take from the answer.
let latestCheck = 0;
document.addEventListener("input", async ({ target }) => {
  numberLines();
  const area = target.closest("[data-check]");
  if (!area) return;
  const turn = ++latestCheck;
  await pause(250);
  if (turn !== latestCheck) return;
  const typed = [...new FormData(target.form)].filter(([, value]) => typeof value === "string");
  const body = new URLSearchParams([...typed, ["do", "check"]]);
  const { page, ok } = await load(area.dataset.check, body).catch(() => ({}));
  if (!ok || turn !== latestCheck) return;
  all(".error", area).forEach((error) => error.replaceChildren());
  swap(page, [one(area.dataset.into)]);
});

// Arrow keys change a list's value at every step, so with them the filter waits for its button.
let isUsingKeys = false;
document.addEventListener("keydown", () => (isUsingKeys = true));
document.addEventListener("pointerdown", () => (isUsingKeys = false));

document.addEventListener("change", ({ target }) => {
  if (target.matches(".filters select") && !isUsingKeys) target.form.requestSubmit();
  if (target.type === "checkbox" && !target.checked) {
    for (const box of all("[data-tick-all]")) box.checked = false;
  }
  if (target.matches("[data-tick-all]")) {
    for (const box of all("tbody [type=checkbox]")) box.checked = target.checked;
  }
  if (target.matches("[data-most-bytes]")) {
    const most = Number(target.dataset.mostBytes);
    const tooLarge = target.files[0]?.size > most;
    target.setCustomValidity(tooLarge ? `The file is larger than ${most / 1e6} MB.` : "");
  }
});

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.copy) {
    const field = one(target.dataset.copy);
    field.select();
    await navigator.clipboard?.writeText(field.value);
    target.textContent = navigator.clipboard ? "Copied" : "Selected";
  }
  if (target.dataset.line) {
    const [source, line] = [one("#source"), Number(target.dataset.line)];
    const lines = source.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    source.focus();
    source.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    source.scrollTop = source.scrollHeight * ((line - 5) / lines.length);
  }
});

// Enter in a field presses the button that belongs to it, not the form's first.
document.addEventListener("keydown", (event) => {
  const button = event.key === "Enter" && event.target.dataset.enter;
  if (!button || event.isComposing) return;
  event.preventDefault();
  one(button).click();
});

function numberLines() {
  const [source, gutter] = [one("#source"), one("#gutter")];
  if (!source) return;
  const wrong = new Set(all("[data-line]").map((link) => Number(link.dataset.line)));
  const numbers = source.value.split("\n").map((_, index) => {
    const className = wrong.has(index + 1) ? "bad" : "";
    return Object.assign(document.createElement("li"), { textContent: index + 1, className });
  });
  gutter.replaceChildren(...numbers);
  source.onscroll = () => (gutter.scrollTop = source.scrollTop);
  source.onscroll();
}

for (const error of all(".error:not(:empty)").slice(0, 1)) {
  error.closest("details")?.setAttribute("open", "");
  one("input, select", error.parentElement)?.focus();
}
one("[data-press]")?.click();
numberLines();
keepSearching().catch(() => {}); // its link is still there
stayLive();
