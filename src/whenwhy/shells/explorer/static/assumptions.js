// The assumptions live in the address, as true=NAME and false=NAME, so a view can be bookmarked.

const listeners = [];

function parse(address) {
  const pairs = [...new URLSearchParams(address)].filter(([key]) => key === "true" || key === "false");
  return new Map(pairs.map(([holds, name]) => [name, holds === "true"]));
}

export const assumed = () => parse(location.search);
export const onChange = listener => listeners.push(listener);
export const announce = source => listeners.forEach(listener => listener(source));

export function asRequest() {
  const having = value => [...assumed()].filter(([, holds]) => holds === value).map(([name]) => name);
  return {true: having(true), false: having(false)};
}

function replace(assumptions, source) {
  const query = new URLSearchParams([...assumptions].map(([name, holds]) => [holds, name]));
  history.pushState(null, "", query.size ? `?${query}` : "/");
  announce(source);
}

// `holds` is true, false, or undefined to let it go. `source` is the list that was clicked, if any.
export function assume(name, holds, source) {
  const assumptions = assumed();
  if (holds === undefined) assumptions.delete(name);
  else assumptions.set(name, holds);
  replace(assumptions, source);
}

export const clear = () => replace(new Map());

export const isAssumed = address => [...parse(address)].every(([name, holds]) => assumed().get(name) === holds);

// Assumes just what a link or a line of the circuit says, or lets it go if it is assumed already.
export function toggle(address) {
  const named = parse(address), others = [...assumed()].filter(([name]) => !named.has(name));
  replace(isAssumed(address) ? others : [...others, ...named]);
}

addEventListener("popstate", () => announce());
