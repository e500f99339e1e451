// Talking to the server.

const token = new URLSearchParams(location.search).get("token");
export const UNREACHABLE = "The console is not answering. If it was restarted, open the new address that it printed.";

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  return `/api/${path}?${new URLSearchParams([...given, ["token", token]])}`;
}

async function send(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (!response || response.status === 401) throw new Error(UNREACHABLE);
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({ error: `The console failed with status ${response.status}.` }));
  throw Object.assign(new Error(body.error), { status: response.status });
}

export const get = (path, query) => send(address(path, query));
export const post = (path, body) =>
  send(address(path), { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
