// The ways in which a file arrives. The other modules attach themselves when they are imported.
import "./pointing.js";
import "./inspector.js";
import "./filters.js";
import "./fonts.js";
import "./downloads.js";
import { explain, health } from "./api.js";
import { $, notify } from "./dom.js";
import { close, read } from "./reading.js";
import { state } from "./state.js";

const OCR_FILE = /\.(hocr|x?html?|xml|alto|page|tsv|json)$/i;

/** The options count only while they can be seen. A scan may come with its OCR file. */
function open(files) {
  const scans = files.length === 2 ? files.filter((file) => !OCR_FILE.test(file.name)) : files;
  if (!files.length || document.querySelector("dialog[open]")) return;
  if (scans.length !== 1) return notify("Inkstyle reads one file at a time here. Choose one, or join them into a PDF.", true);
  if (!$("start").hidden && !$("options").checkValidity()) {
    $("options").parentElement.open = true;
    return $("options").reportValidity();
  }
  const options = $("start").hidden ? {} : Object.fromEntries(new FormData($("options")));
  const words = files.find((file) => file !== scans[0]) ?? (options.words?.name ? options.words : null);
  read({ ...options, file: scans[0], words });
}

$("choose").onclick = () => $("file").click();
$("file").onchange = () => {
  open([...$("file").files]);
  $("file").value = "";
};
$("example").onclick = async () => {
  try {
    read({ file: new File([await (await fetch("static/example.jpg")).blob()], "example.jpg") });
  } catch (error) {
    notify(explain(error), true);
  }
};
$("new").onclick = () => {
  if (!close()) return;
  $("options").reset();
  $("choose").focus();
};
$("dismiss").onclick = () => notify("");

addEventListener("paste", (event) => event.target.matches?.("input") || open([...event.clipboardData.files]));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length || event.target.matches?.("input[type=file]")) return;
  event.preventDefault();
  open([...event.dataTransfer.files]);
});
addEventListener("beforeunload", (event) => state.unsaved && event.preventDefault());

health().then((server) => ($("limit").textContent = `, up to ${server.max_upload / 1e6} MB`));
