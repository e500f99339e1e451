// Where the reader is, kept in the address as "#view?name=value", so that reload, Back and links all work.

export function here() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view, query: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function href(view, query = {}) {
  const given = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#${view}${given && `?${given}`}`;
}

/** Changes part of the query. With `replace`, Back skips the place that is left. */
export function amend(changes, replace = false) {
  const { view, query } = here();
  go(href(view, { ...query, ...changes }), replace);
}

/** The page follows at once, not after an event, so that the next key press finds it there. */
export function go(address, replace = false) {
  if (address === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
