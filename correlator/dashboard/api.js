// Calls to the API. The key travels only in a header, so no other site can make one for us.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const key = () => sessionStorage.getItem("key") ?? localStorage.getItem("key");

export function keep(secret, forGood) {
  (forGood ? localStorage : sessionStorage).setItem("key", secret);
}

export function forget() {
  sessionStorage.removeItem("key");
  localStorage.removeItem("key");
}

async function call(path, query = {}, secret = key()) {
  const headers = {Authorization: `Bearer ${encodeURIComponent(secret)}`};
  const url = `v1/${path}?${new URLSearchParams(query)}`;
  const reply = await fetch(url, {headers, signal: AbortSignal.timeout(15000)}).catch(() => {
    throw new Refusal(0, "The server cannot be reached.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(reply.status, problem.detail ?? `The server answered HTTP ${reply.status}.`);
}

export const get = async (...request) => (await call(...request)).json();

export async function download(name, path, query) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(await (await call(path, query)).blob());
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
}
