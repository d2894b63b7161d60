// Sending a file, and showing its pages as they come.
import { eventsOf, explain, post } from "./api.js";
import { $, askSecret, counted, notify } from "./dom.js";
import { addSheet, reset, state } from "./state.js";

const LOCKED = /: (the password is wrong|the PDF is encrypted and needs a password)\.$/;
let reading = null;

function showView() {
  const view = state.sheets.length ? "workspace" : reading ? "waiting" : "start";
  for (const id of ["start", "waiting", "workspace"]) $(id).hidden = id !== view;
  $("new").hidden = $("download").hidden = view !== "workspace";
  $("download").disabled = Boolean(reading);
  $("progress").hidden = !reading;
  $("file-name").textContent = view === "start" ? "" : state.fields.file.name;
  document.title = view === "start" ? "Inkstyle" : `${state.fields.file.name} · Inkstyle`;
  const [done, total] = [state.sheets.length, state.numbers.length];
  $("progress-text").textContent = done ? `Read ${done} of ${total} pages` : "Reading…";
  if (done) $("progress-bar").value = done / total;
  else $("progress-bar").removeAttribute("value");
}

async function receive(fields, signal) {
  for await (const event of eventsOf(await post("read/stream", { ...fields, images: "true" }, signal))) {
    signal.throwIfAborted();
    if (event.event === "start") Object.assign(state, { source: event.source, numbers: event.pages });
    else addSheet(event.page, event.image);
    showView();
  }
  const troubled = state.sheets.filter(({ page }) => page.problems.length).length;
  if (troubled && state.sheets.length > 1) notify(`${counted(troubled, "page")} could not be read in full. Look for ⚠ in the list of pages.`);
}

/** Whether the open document is closed. It is not if the user would lose corrections and says no. */
export function close() {
  if (state.unsaved && !confirm("Your corrections have not been downloaded. Discard them?")) return false;
  reading?.abort();
  reading = null;
  reset();
  notify("");
  showView();
  return true;
}

export async function read(fields) {
  if (!close()) return;
  const own = (reading = new AbortController());
  state.fields = fields;
  showView();
  $("cancel").focus();
  const failure = await receive(fields, own.signal).then(() => null, (error) => error);
  if (reading !== own) return;
  const hadFocus = [$("cancel"), document.body].includes(document.activeElement);
  reading = null;
  showView();
  if (hadFocus) $(state.sheets.length ? "result" : "choose").focus({ preventScroll: true });
  if (!failure) return;
  const kept = state.sheets.length ? ` Only ${state.sheets.length} of ${state.numbers.length} pages are here.` : "";
  if (own.signal.aborted) return notify(`Reading was cancelled.${kept}`);
  const title = fields.password ? "That password is wrong" : "This PDF is locked";
  const password = LOCKED.test(failure.message) && (await askSecret(title, "Its password"));
  if (password) return read({ ...fields, password });
  notify(explain(failure) + kept, true);
}

$("cancel").onclick = () => reading.abort();
