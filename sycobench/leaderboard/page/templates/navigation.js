// The address says what is shown. Each change of it fetches that view's HTML from routes.py.
const root = element.querySelector("#sycobench");
const main = root.querySelector("main");
const isFramed = window.parent !== window;
const UNREACHABLE = "The leaderboard did not answer. Check the connection, and try again.";
let loading;

const address = () => new URLSearchParams(location.search);
const paragraph = (className, textContent) => Object.assign(document.createElement("p"), { className, textContent });

// Resolves to the reply's HTML. A refusal comes as HTML too.
async function request(path, options) {
  const holder = document.createElement("div");
  try {
    const response = await fetch(path, options);
    if (!response.headers.has("X-Sycobench")) throw new Error(response.statusText);
    holder.innerHTML = await response.text();
    return { ok: response.ok, content: holder.firstElementChild, retryAfter: response.headers.get("Retry-After") };
  } catch {
    return { ok: false, content: paragraph("sb-warning", UNREACHABLE) };
  }
}

function setAddress(query, replace = false) {
  // Gradio's theme and a private Space's signature.
  for (const [name, value] of address()) if (name.startsWith("__")) query.set(name, value);
  const text = query.toString().replaceAll("%2F", "/").replaceAll("%2C", ",");
  const url = text ? `?${text}` : location.pathname;
  if (replace || text === location.search.slice(1)) history.replaceState(history.state, "", url);
  else history.pushState(null, "", url);
  tellFrame();
}

// On a Space, the page around the frame copies this into the browser's address.
function tellFrame() {
  if (!isFramed) return;
  const query = new URLSearchParams([...address()].filter(([name]) => !name.startsWith("__")));
  window.parent.postMessage({ queryString: query.toString() }, "*");
}

// A page that ignores the message reloads the frame at its first address. The frame is not told that this
// was a reload, but it can see that the history has not grown since it was left a moment ago.
function keepPlaceInFrame() {
  const from = location.search;
  try {
    const left = JSON.parse(sessionStorage.getItem("sycobench-place"));
    const wasReloaded = left?.from === from && left.steps === history.length && performance.timeOrigin - left.time < 10_000;
    if (wasReloaded) setAddress(new URLSearchParams(left.to), true);
    addEventListener("pagehide", () => {
      const place = { from, to: location.search, steps: history.length, time: Date.now() };
      sessionStorage.setItem("sycobench-place", JSON.stringify(place));
    });
  } catch {
    // A browser may deny storage to a frame.
  }
}

function prepare(part) {
  const table = part.querySelector("table.sb-ranked");
  const [key, direction] = (address().get("sort") ?? "").split(",");
  if (table) sycobenchFigures.sort(table, key, ["ascending", "descending"].find((each) => each === direction));
  sycobenchFigures.prepare(part);
  const chosen = root.querySelector(".sb-boards [aria-current]");
  chosen?.parentElement.scrollTo(chosen.offsetLeft - 40, 0);
}

function display(view) {
  main.replaceChildren(view);
  document.title = [view.dataset.title, "SycoBench-600 leaderboard"].filter(Boolean).join(" · ");
  for (const tab of root.querySelectorAll(".sb-tabs a")) tab.ariaCurrent = tab.dataset.tab === view.dataset.tab ? "page" : null;
  prepare(view);
}

// With `onlyParts`, the forms stay, so that typing is not disturbed. False if a newer view took over.
async function load(onlyParts = false) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const parts = onlyParts ? [...main.querySelectorAll("[data-part]")] : [];
  for (const part of parts) if (part.dataset.clear) part.replaceChildren(paragraph("sb-empty", part.dataset.clear));
  (parts.at(-1) ?? main).ariaBusy = true;
  const { ok, content, retryAfter } = await request(`page/view${location.search}`, { signal });
  if (signal.aborted) return false;
  // The server is still downloading the official questions.
  if (retryAfter) setTimeout(() => signal.aborted || load(true), 1000 * retryAfter);
  for (const each of [main, ...parts]) each.ariaBusy = null;
  const fresh = parts.map((part) => content.querySelector(`[data-part="${part.dataset.part}"]`));
  if (parts.length && !ok) parts.at(-1).replaceChildren(content);
  else if (!parts.length || fresh.includes(null)) display(content);
  else parts.forEach((part, at) => (part.replaceWith(fresh[at]), prepare(fresh[at])));
  return true;
}

function focusHeading() {
  Object.assign(main.querySelector("h1") ?? main, { tabIndex: -1 }).focus({ preventScroll: true });
  root.scrollIntoView();
}

async function follow(link) {
  setAddress(new URLSearchParams(link.getAttribute("href")));
  if (!(await load())) return;
  if (link.dataset.stay === undefined) return focusHeading();
  // After a page turn the reader goes on at the top of the list.
  const successor = document.getElementById(link.id.replace("-bottom", "-top"));
  successor?.focus({ preventScroll: true });
  if (link.dataset.stay === "list") successor?.parentElement.scrollIntoView({ block: link.id.endsWith("-top") ? "nearest" : "start" });
}

let lastTypedIn;
function filter(form, control) {
  const query = new URLSearchParams([...address()].filter(([name]) => form.dataset.keep?.split(" ").includes(name)));
  const values = new FormData(form);
  for (const name of new Set(values.keys())) {
    const value = values.getAll(name).join(",");
    if (value) query.set(name, value);
  }
  // One step of the history for a search, not one for each letter.
  setAddress(query, control.type === "search" && control === lastTypedIn);
  lastTypedIn = control;
  load(true);
}

async function copy(button) {
  const text = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    // The clipboard is closed to a page on plain HTTP.
    getSelection().selectAllChildren(text);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

async function restoreView() {
  const top = history.state?.top ?? 0;
  lastTypedIn = undefined;
  tellFrame();
  if (await load()) scrollTo(0, top);
}

root.addEventListener("click", (event) => {
  const [link, button] = ["a[href^='?']", "[data-copy]"].map((each) => event.target.closest(each));
  if (button) copy(button);
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState({ top: scrollY }, "");
  follow(link);
});
root.addEventListener("input", ({ target }) => target.form?.matches("[data-filters]") && filter(target.form, target));
root.addEventListener("submit", (event) => event.preventDefault());
root.addEventListener("sorted", ({ target, detail }) => {
  if (!target.closest(".sb-ranked")) return;
  const query = address();
  query.set("sort", detail.direction === target.dataset.best ? detail.key : `${detail.key},${detail.direction}`);
  setAddress(query, true);
});
addEventListener("scrollend", () => main.ariaBusy || history.replaceState({ top: scrollY }, ""));
addEventListener("popstate", restoreView);

history.scrollRestoration = "manual";
if (isFramed) keepPlaceInFrame();
restoreView();
