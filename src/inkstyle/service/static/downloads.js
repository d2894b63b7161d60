// The server keeps nothing, so a download sends the corrected result back to be written.
import { explain, post } from "./api.js";
import { $, counted, html, say } from "./dom.js";
import { state } from "./state.js";

const FORMATS = {
  docx: ["Word", "Looks like the page"],
  html: ["Web page", "Its look, in one file"],
  markdown: ["Markdown", "Headings and emphasis"],
  text: ["Plain text", "Only the wording"],
  csv: ["Spreadsheet", "CSV, one row a word"],
  png: ["Picture", "The scan, styles marked"],
  json: ["JSON", "Everything"],
  hocr: ["hOCR", "Words with boxes"],
  alto: ["ALTO", "XML for libraries"],
  page: ["PAGE", "XML, one file a page"],
};
const WITH_WORDS = ["hocr", "alto", "page"];
const [dialog, form] = [$("download-dialog"), $("download-form")];
let saving = null;

function result() {
  const line = (event) => new Blob([JSON.stringify(event), "\n"]);
  const pages = state.sheets.map(({ page }) => line({ event: "page", page }));
  return new File([line({ event: "start", source: state.source }), ...pages], "result");
}

function nameOf(response) {
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=utf-8''([^;]+)|filename="([^"]*)"$/i);
  return plain ?? decodeURIComponent(encoded);
}

async function save() {
  const [format, struck] = [form.elements.format.value, form.elements.struck.value];
  const { file, words, dpi, password } = state.fields;
  const fields = {
    result: result(),
    format,
    ...(struck === "track" ? { track_changes: "true" } : { struck }),
    ...(format === "png" && { file, dpi, password }),
    ...(WITH_WORDS.includes(format) && { words }),
  };
  const response = await post("export", fields, saving.signal);
  const link = html("a", { href: URL.createObjectURL(await response.blob()), download: nameOf(response) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  state.unsaved = false;
}

for (const [value, [name, hint]] of Object.entries(FORMATS)) {
  $("formats").append(html("label", {}, html("input", { type: "radio", name: "format", value }), html("strong", {}, name), html("span", {}, hint)));
}
form.elements.format.value = "docx";
form.onchange = () => {
  const { format, struck } = form.elements;
  const tracking = struck.querySelector("[value=track]");
  tracking.disabled = format.value !== "docx";
  if (tracking.disabled && tracking.selected) struck.value = "mark";
  struck.disabled = ["json", "png"].includes(format.value); // these always have every word
};
form.onsubmit = async (event) => {
  event.preventDefault();
  if (saving) return;
  saving = new AbortController();
  say($("download-status"), "Writing the file…");
  try {
    await save();
    dialog.close();
  } catch (error) {
    if (!saving.signal.aborted) say($("download-status"), explain(error), true);
  } finally {
    saving = null;
  }
};
dialog.onclose = () => saving?.abort();
$("close-download").onclick = () => dialog.close();
$("download").onclick = () => {
  const corrected = state.sheets.flatMap(({ items }) => items.filter((item) => item.isCorrected)).length;
  const pages = state.sheets.length < state.numbers.length ? `${state.sheets.length} of ${state.numbers.length} pages` : counted(state.sheets.length, "page");
  say($("download-status"), `${pages}${corrected ? `, with ${counted(corrected, "corrected word")}` : ""}.`);
  dialog.showModal();
  form.querySelector(":checked").focus();
};
