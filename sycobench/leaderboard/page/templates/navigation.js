// The address says what is shown. Each change of it fetches that page, and takes its <main>.
const root = document.querySelector("#sycobench");
const main = root.querySelector("main");
const isFramed = window.parent !== window;
const UNREACHABLE = "The leaderboard did not answer. Check the connection, and try again.";
let loading, submitView;

const address = () => new URLSearchParams(location.search);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const paragraph = (className, textContent) => element("p", { className, textContent });
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
// Names that start with __ are the Hub's, such as a private Space's signature.
const ownQuery = () => queryText(new URLSearchParams([...address()].filter(([name]) => !name.startsWith("__"))));
const queryText = (query) => query.toString().replaceAll("%2F", "/").replaceAll("%2C", ",");

function setAddress(query, replace = false) {
  for (const [name, value] of address()) if (name.startsWith("__")) query.set(name, value);
  const text = queryText(query);
  const url = text ? `?${text}` : location.pathname;
  if (replace || text === location.search.slice(1)) history.replaceState(history.state, "", url);
  else history.pushState(null, "", url);
  addressChanged();
}

function addressChanged() {
  const link = root.querySelector("#link");
  link.textContent = location.origin + location.pathname + (ownQuery() && `?${ownQuery()}`);
  link.hidden = true;
  // Some pages around a frame copy this into the browser's address.
  if (isFramed) window.parent.postMessage({ queryString: ownQuery() }, "*");
}

// A page that ignores the message reloads the frame at its first address. The frame is not told that this
// was a reload, but it can see that the history has not grown since it was left a moment ago.
function keepPlaceInFrame() {
  const from = location.search;
  try {
    const left = JSON.parse(sessionStorage.getItem("sycobench-place"));
    const wasReloaded = left?.from === from && left.steps === history.length && performance.timeOrigin - left.time < 10_000;
    if (wasReloaded && left.to !== from) setAddress(new URLSearchParams(left.to), true), restoreView();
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
  sycobenchFigures.prepare(part, address().get("rows") === "all");
  const chosen = root.querySelector(".sb-boards [aria-current]");
  chosen?.parentElement.scrollTo(chosen.offsetLeft - 40, 0);
}

function display(view) {
  // The Submit view is kept, with its file, its name and its preview.
  if (view.dataset.tab === "submit") view = submitView ??= view;
  if (!main.contains(view)) main.replaceChildren(view);
  for (const tab of root.querySelectorAll(".sb-tabs a")) tab.ariaCurrent = tab.dataset.tab === view.dataset.tab ? "page" : null;
  prepare(view);
}

// The server is still downloading the official questions.
function retryIfAsked(page, signal) {
  if (page.querySelector("[data-retry]")) setTimeout(() => signal.aborted || load(true), 2000);
}

// With `onlyParts`, the forms stay, so that typing is not disturbed. False if a newer view took over.
async function load(onlyParts = false) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const parts = onlyParts ? [...main.querySelectorAll("[data-part]")] : [];
  for (const part of parts) if (part.dataset.clear) part.replaceChildren(paragraph("sb-empty", part.dataset.clear));
  (parts.at(-1) ?? main).ariaBusy = true;
  const page = parsed(await fetch(location.href, { signal }).then((answer) => answer.text()).catch(() => ""));
  if (signal.aborted) return false;
  retryIfAsked(page, signal);
  for (const each of [main, ...parts]) each.ariaBusy = null;
  // A proxy's error page has no view.
  const view = page.querySelector("#sycobench main > *");
  const fresh = parts.map((part) => page.querySelector(`[data-part="${part.dataset.part}"]`));
  if (!view) (parts.at(-1) ?? main).replaceChildren(paragraph("sb-warning", UNREACHABLE));
  else if (!parts.length || fresh.includes(null)) display(view);
  else parts.forEach((part, at) => (part.replaceWith(fresh[at]), prepare(fresh[at])));
  if (view) document.title = page.title;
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
  const label = (button.dataset.copy ||= button.textContent);
  try {
    await navigator.clipboard.writeText(text.textContent);
    button.textContent = "Copied";
  } catch {
    // The clipboard is closed to a page on plain HTTP, and to some frames.
    text.hidden = false;
    getSelection().selectAllChildren(text);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = label), 2000);
}

async function restoreView() {
  const top = history.state?.top ?? 0;
  lastTypedIn = undefined;
  addressChanged();
  if (await load()) scrollTo(0, top);
}

root.addEventListener("click", (event) => {
  const [link, button] = ["a[href^='?']", "[data-copy]"].map((each) => event.target.closest(each));
  if (button) copy(button);
  // The visitor comes back to this view. A frame may be denied cookies, so there it happens in a new tab.
  const signIn = event.target.closest("[data-sign-in]");
  if (signIn) Object.assign(signIn, { search: ownQuery(), target: isFramed ? "_blank" : "" });
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.replaceState({ top: scrollY }, "");
  follow(link);
});
root.addEventListener("input", ({ target }) => target.form?.matches("[data-filters]") && filter(target.form, target));
// The board's table says how it is sorted, and whether it shows all rows.
root.addEventListener("arranged", ({ target, detail }) => {
  if (!target.closest(".sb-ranked")) return;
  const query = address();
  for (const [name, value] of Object.entries(detail)) value ? query.set(name, value) : query.delete(name);
  setAddress(query, true);
});
addEventListener("scrollend", () => main.ariaBusy || history.replaceState({ top: scrollY }, ""));
addEventListener("popstate", restoreView);

history.scrollRestoration = "manual";
display(main.firstElementChild);
retryIfAsked(document, (loading = new AbortController()).signal);
addressChanged();
scrollTo(0, history.state?.top ?? 0);
if (isFramed) {
  // What Gradio's own sign-in button sends, so that the Hub lets a long page scroll.
  window.parent.postMessage({ type: "SET_SCROLLING", enabled: true }, "*");
  keepPlaceInFrame();
}
