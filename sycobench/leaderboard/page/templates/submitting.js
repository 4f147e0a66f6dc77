// Previewing, publishing and withdrawing, through the API. It follows navigation.js, and uses its functions.
const part = (form, id) => form.closest("article").querySelector(`#${id}`);
// A copy of the chosen file, so that what is published is what was previewed, whatever happens on disk.
let chosen;

// Calls an endpoint as Gradio documents it for curl. A file, as the first value, is uploaded first. A refusal is thrown.
async function call(endpoint, ...values) {
  const post = async (path, options) => (await fetch(`gradio_api/${path}`, { method: "POST", ...options })).json();
  let kind, data;
  try {
    if (values[0] instanceof File) {
      const body = new FormData();
      body.append("files", values[0]);
      values[0] = { path: (await post("upload", { body }))[0], meta: { _type: "gradio.FileData" } };
    }
    const headers = { "Content-Type": "application/json" };
    const { event_id } = await post(`call/${endpoint}`, { headers, body: JSON.stringify({ data: values }) });
    const events = await (await fetch(`gradio_api/call/${endpoint}/${event_id}`)).text();
    [, kind, data] = events.match(/^event: (complete|error)\ndata: (.*)$/m);
  } catch {
    throw new Error(UNREACHABLE);
  }
  if (kind === "error") throw new Error(JSON.parse(data)?.error ?? "The leaderboard failed. Try again later.");
  return JSON.parse(data)[0];
}

// As `prose` in render.py.
function warning(text) {
  const shown = paragraph("sb-warning", "");
  shown.append(...text.split(/`([^`\n]+)`/).map((each, at) => (at % 2 ? element("code", { textContent: each }) : each)));
  return shown;
}

function say(form, id, content) {
  part(form, id).replaceChildren(content);
  part(form, id).scrollIntoView({ block: "nearest" });
}

function forgetFile(form) {
  for (const id of ["file-name", "file-status", "submit-status", "preview"]) part(form, id).replaceChildren();
  chosen = undefined;
  form.elements.confirm.disabled = true;
  if (!form.dataset.named) form.elements.name.value = "";
}

async function preview(form) {
  const [file] = form.elements.file.files;
  if (!file) return;
  // A browser says nothing when the file that it already holds is chosen again.
  form.elements.file.value = "";
  forgetFile(form);
  const own = (chosen = {});
  part(form, "file-name").textContent = file.name;
  say(form, "file-status", paragraph("sb-note", "Scoring…"));
  try {
    if (file.size > form.dataset.limit) throw new Error(form.dataset.tooLarge);
    own.file = new File([await file.arrayBuffer()], file.name);
    const content = parsed(await call("preview", own.file)).body.firstElementChild;
    if (own !== chosen) return;
    for (const each of content.querySelectorAll("[data-into]")) part(form, each.dataset.into).replaceChildren(each);
    if (!form.dataset.named) form.elements.name.value = content.dataset.name;
    own.board = content.dataset.board;
    form.elements.confirm.disabled = !own.board;
  } catch ({ message }) {
    if (own === chosen) say(form, "file-status", warning(message));
  }
}

async function publish(form, password, button) {
  const [own, name] = [chosen, form.elements.name.value];
  const replace = button?.name === "replace" ? button.value : undefined;
  say(form, "submit-status", paragraph("sb-note", "Publishing…"));
  const offer = replace === undefined && (await call("namesakes", name, own.board, password));
  if (offer) return say(form, "submit-status", parsed(offer).body.firstElementChild);
  const { id, message } = await call("submit", own.file, name, password, replace || false);
  if (own === chosen) {
    delete form.dataset.named;
    forgetFile(form);
  }
  const [said, link] = [paragraph("sb-success", `${message} `), element("a", { href: `?entry=${id}`, textContent: "Open the entry" })];
  said.append(link, ", where you can also withdraw it.");
  say(form, "submit-status", said);
  link.focus();
}

async function withdraw(form, password) {
  await call("withdraw", form.dataset.withdraw, password);
  if (!form.isConnected) return;
  main.replaceChildren(form.querySelector("template").content);
  focusHeading();
}

root.addEventListener("input", ({ target: { form, name, value } }) => {
  if (!form?.matches("[data-upload]")) return;
  // A name that was typed is never overwritten, and one that came from a file goes with that file.
  if (name === "name") form.dataset.named = value;
  if (name === "name" && form.elements.replace) part(form, "submit-status").replaceChildren();
  if (name === "file") preview(form);
});

// The second click of a double click lands on whatever the first one has moved there.
root.addEventListener("click", (event) => event.detail > 1 && event.target.closest("form button, form summary") && event.preventDefault());

root.addEventListener("submit", async (event) => {
  const form = event.target;
  const [act, status] = form.matches("[data-upload]") ? [publish, "submit-status"] : [withdraw, "withdraw-status"];
  event.preventDefault();
  if (form.matches("[data-filters]") || form.dataset.sending) return;
  form.dataset.sending = "yes";
  await act(form, form.elements.password?.value ?? "", event.submitter).catch(({ message }) => say(form, status, warning(message)));
  delete form.dataset.sending;
});
