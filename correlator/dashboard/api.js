// Calls to the API. The key travels only in a header, so no other site can make one for us.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const key = () => sessionStorage.getItem("key") ?? localStorage.getItem("key");

export function keep(secret, persistent) {
  (persistent ? localStorage : sessionStorage).setItem("key", secret);
}

let session = null;

export function forget() {
  session = null;
  sessionStorage.removeItem("key");
  localStorage.removeItem("key");
}

// A query's value may be a list, and is left out if it is null or undefined.
export const queryText = (query) => String(new URLSearchParams(Object.entries(query)
  .flatMap(([name, value]) => [value ?? []].flat().map((one) => [name, one]))));

// The window gets the event "revoked" if the server no longer takes the key in use.
async function call(path, query = {}, {secret = key(), body, read = "json", seconds = 15} = {}) {
  const signal = AbortSignal.timeout(seconds * 1000);
  const lost = () => {
    throw new Refusal(0, signal.aborted ? `The server did not answer within ${seconds} seconds.` : "The server cannot be reached.");
  };
  const reply = await fetch(`v1/${path}?${queryText(query)}`, {
    method: body ? "POST" : "GET", body: JSON.stringify(body), signal,
    headers: {Authorization: `Bearer ${encodeURIComponent(secret)}`}}).catch(lost);
  if (reply.ok) return reply[read]().catch(lost);
  if (reply.status === 401 && secret === key()) dispatchEvent(new Event("revoked"));
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(reply.status, problem.detail ?? `The server answered HTTP ${reply.status}.`);
}

export const get = (path, query, secret) => call(path, query, {secret});
export const post = (path, body) => call(path, {}, {body});

// Learns, once, whose key this is and how far the browser's clock is from the server's.
export async function identify() {
  const secret = key();
  if (session?.secret === secret) return;
  const [{name, role}, {time}] = await Promise.all([get("key"), get("status")]);
  session = {secret, name, role, skew: Date.parse(time) - Date.now()};
}

export const keyName = () => session?.name;
export const isAdmin = () => session?.role === "admin";
export const now = () => Date.now() + (session?.skew ?? 0);

// Returns what it saved.
export async function download(name, path, query) {
  const content = await call(path, query, {read: "blob", seconds: 60}).catch((error) => {
    throw new Refusal(error.status, `${name} was not downloaded. ${error.message}`);
  });
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(content);
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
  return content;
}
