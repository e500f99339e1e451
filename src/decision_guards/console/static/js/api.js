// Talking to the server.

const token = new URLSearchParams(location.search).get("token");
const UNREACHABLE = "The console is not answering. If it was restarted, open the new address that it printed.";
const PATIENCE = 20_000; // milliseconds, for a read

function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  return `/api/${path}?${new URLSearchParams([...given, ["token", token]])}`;
}

/** An error has the server's sentence as its message, the `status`, and the `field` at fault if there is one. */
async function send(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (!response || response.status === 401) throw new Error(UNREACHABLE);
  if (response.ok) return response.json();
  const body = await response.json().catch(() => ({ error: `The console failed with status ${response.status}.` }));
  throw Object.assign(new Error(body.error), body, { status: response.status });
}

export const get = (path, query, patience = PATIENCE) =>
  send(address(path, query), { signal: AbortSignal.timeout(patience) });

export const post = (path, body, options = {}) =>
  send(address(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    ...options,
  });
