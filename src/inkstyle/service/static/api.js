// Talking to the server. Every failure becomes a Refusal whose message can be shown.
import { askSecret } from "./dom.js";

export class Refusal extends Error {}

const UNREACHABLE = "The server cannot be reached. Check that it is still running, and try again.";
const RETRIES = 5;
let key = null;

/** The server's messages name options of the command line, which this page's user has never seen. */
export function plainly(message) {
  const text = message.replace("with --pages", "under Options").replace(/ \(--[a-z-]+\)$|;(?=[^;:]* --[a-z])[^;:]*$/, "");
  return /[.?]$/.test(text) ? text : `${text}.`;
}

export const explain = (error) => (error instanceof Refusal ? error.message : UNREACHABLE);

export const health = async () => (await fetch("healthz")).json();

async function askKey() {
  key = await askSecret(key ? "That key is wrong" : "This server needs a key", "Whoever runs it can give you the key");
  if (key === null) throw new Refusal("This server reads nothing without its key.");
}

export async function post(path, fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) body.set(name, value);
  const server = await health();
  if ([...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0) > server.max_upload) {
    throw new Refusal(`The file is over this server's limit of ${server.max_upload / 1e6} MB.`);
  }
  if (server.needs_key && !key) await askKey();
  for (let waits = 0; ; ) {
    const headers = key ? { Authorization: `Bearer ${key.trim().replace(/[^!-~]/g, " ")}` } : {};
    const response = await fetch(`v1/${path}`, { method: "POST", body, headers, signal });
    if (response.ok) return response;
    if (response.status === 401) await askKey();
    else if (response.status === 503 && waits++ < RETRIES) {
      await new Promise((resolve) => setTimeout(resolve, 1000 * response.headers.get("Retry-After")));
    } else {
      const { detail } = await response.json().catch(() => ({}));
      throw new Refusal(plainly(detail ?? `The server answered with error ${response.status}`));
    }
  }
}

export async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.event === "error") throw new Refusal(plainly(event.detail));
      if (event.event === "end") return;
      yield event;
    }
  }
  throw new Refusal(UNREACHABLE);
}
