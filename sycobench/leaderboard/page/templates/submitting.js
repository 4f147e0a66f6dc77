// Uploading, publishing and withdrawing. It follows navigation.js, and uses its functions.
const part = (id) => root.querySelector(`#${id}`);
let previewing;

function post(path, form, values, options = {}) {
  // The header keeps the password out of logs, and makes browsers refuse this request to other sites.
  const headers = { "X-Sycobench-Password": encodeURIComponent(form.elements.password?.value ?? "") };
  return request(`page/${path}?${new URLSearchParams(values)}`, { method: "POST", headers, ...options });
}

function say(id, content) {
  part(id)?.replaceChildren(content);
  part(id)?.scrollIntoView({ block: "nearest" });
}

function forgetFile(form) {
  for (const id of ["file-status", "submit-status", "preview"]) part(id).replaceChildren();
  delete form.dataset.board;
  form.elements.confirm.disabled = true;
  if (!form.dataset.named) form.elements.name.value = "";
}

async function preview(form) {
  const [file] = form.elements.file.files;
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  forgetFile(form);
  if (!file) return;
  if (file.size > form.dataset.limit) return say("file-status", paragraph("sb-warning", form.dataset.tooLarge));
  say("file-status", paragraph("sb-note", "Scoring…"));
  const { ok, content } = await post("preview", form, { file: file.name }, { body: file, signal });
  if (signal.aborted || !form.isConnected) return;
  if (!ok) return say("file-status", content);
  for (const each of content.querySelectorAll("[data-into]")) part(each.dataset.into).replaceChildren(each);
  if (!form.dataset.named) form.elements.name.value = content.dataset.name;
  form.dataset.board = content.dataset.board ?? "";
  form.elements.confirm.disabled = !form.dataset.board;
}

async function publish(form, replace) {
  const [file] = form.elements.file.files;
  const name = form.elements.name.value;
  say("submit-status", paragraph("sb-note", "Publishing…"));
  if (!replace) {
    const offer = await post("namesakes", form, { name, board: form.dataset.board });
    if (offer.content) return say("submit-status", offer.content);
  }
  const { ok, content } = await post("submit", form, { file: file.name, name, replace: replace ?? "no" }, { body: file });
  if (!form.isConnected) return;
  if (ok && form.elements.file.files[0] === file) {
    delete form.dataset.named;
    form.elements.file.value = "";
    forgetFile(form);
  }
  say("submit-status", content);
  content.querySelector("a")?.focus();
}

async function withdraw(form) {
  const { ok, content } = await post("withdraw", form, { entry: form.dataset.withdraw });
  if (!form.isConnected) return;
  if (!ok) return say("withdraw-status", content);
  display(content);
  focusHeading();
}

root.addEventListener("input", ({ target }) => {
  const { form, name, value } = target;
  if (!form?.matches("[data-upload]")) return;
  // A name that was typed is never overwritten, and one that came from a file goes with that file.
  if (name === "name") form.dataset.named = value;
  if (name === "name" && form.elements.replace) part("submit-status").replaceChildren();
  if (name === "file") preview(form);
});

root.addEventListener("submit", async ({ target: form, submitter }) => {
  if (form.dataset.sending) return;
  form.dataset.sending = "yes";
  if (form.matches("[data-upload]")) await publish(form, submitter?.value || undefined);
  if (form.matches("[data-withdraw]")) await withdraw(form);
  delete form.dataset.sending;
});
