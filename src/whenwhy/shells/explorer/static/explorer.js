// The page keeps the assumptions and shows what the server counts. Names only ever go in as text;
// the markup it inserts is the server's own, already escaped.

import {autocomplete} from "./completion.js";
import {panAndZoom} from "./viewport.js";

const ROWS = 150;  // per list; the filter reaches the rest
const $ = id => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const log = await (await fetch("/api/log")).json();
const view = panAndZoom($("viewport"), $("circuit"));
let assumed = new Map(), toggled = {}, likelihoods = null, rank = null;

const turns = {};
// Resolves to null on an error, which it shows, or if a later request to the same path overtook it.
async function post(path, body) {
  const turn = turns[path] = (turns[path] ?? 0) + 1;
  const having = value => [...assumed].filter(([, holds]) => holds === value).map(([name]) => name);
  let reply;
  try {
    const response = await fetch(`/api/${path}`, {
      method: "POST",
      headers: {"Content-Type": "application/json"},
      body: JSON.stringify({true: having(true), false: having(false), ...body}),
    });
    reply = await response.json();
  } catch {
    reply = {error: "The server is not answering. Is whenwhy explore still running?"};
  }
  if (turn !== turns[path]) return null;
  if (reply.error) {
    $("reply").replaceChildren(element("pre", {className: "error", textContent: reply.error}));
    $("answer").hidden = false;
  }
  return reply.error ? null : reply;
}

function mark(node, name) {
  if (assumed.has(name)) node.dataset.assumed = assumed.get(name);
  return node;
}

// Redrawing replaces the focused element, so its successor takes the focus.
function keepingFocus(container, redraw) {
  const {variable, node} = container.contains(document.activeElement) ? document.activeElement.dataset : {};
  redraw();
  const successor = container.querySelector(node ? `[data-node="${node}"]` : `[data-variable="${variable}"]`);
  if (variable || node) (successor ?? container.closest("[tabindex]"))?.focus({preventScroll: true});
}

function showLikelihoods() {
  if (!likelihoods) return;
  const counts = likelihoods[document.querySelector("[name=by]:checked").value], wanted = $("filter").value.toLowerCase();
  $("summary").textContent = likelihoods.summary;
  for (const [id, isAction] of [["actions", true], ["fluents", false]]) {
    const variables = [...log.names.keys()].filter(v =>
      (v >= log.fluents) === isAction && `${log.labels[v]} ${log.names[v]}`.toLowerCase().includes(wanted));
    // Rows stay put under the pointer, unless there are too many to show without ranking them afresh.
    const order = variables.length > (isAction ? 12 : ROWS) ? counts : isAction ? rank : null;
    if (order) variables.sort((a, b) => assumed.has(log.names[b]) * (order === counts) - assumed.has(log.names[a]) * (order === counts) || order[b][0] - order[a][0]);
    const most = isAction && !wanted ? 12 : ROWS;
    const rows = variables.slice(0, most).map(variable => {
      const [count, share, text] = counts[variable], name = log.names[variable];
      const row = mark(element("button", {className: count ? "row" : "row absent", title: `${name}: ${count.toLocaleString("en")}`}), name);
      const bar = element("i");
      bar.style.setProperty("--share", `${100 * share}%`);
      row.dataset.variable = variable;
      row.ariaLabel = `${log.labels[variable]}, ${text}${assumed.has(name) ? `, assumed ${assumed.get(name)}` : ""}`;
      row.append(element("span", {textContent: log.labels[variable]}), bar, element("span", {textContent: text}));
      return row;
    });
    if (variables.length > most) rows.push(element("p", {className: "note", textContent: `${variables.length - most} more: use the filter.`}));
    keepingFocus($(id), () => $(id).replaceChildren(...rows));
  }
}

async function showCircuit(anchor) {
  const reply = await post("circuit", {toggled});
  if (!reply) return;
  const place = () => $("circuit").querySelector(`[data-node="${anchor}"]`)?.getBoundingClientRect();
  const before = place();
  keepingFocus($("circuit"), () => {
    $("circuit").innerHTML = reply.svg ?? "<p>Too many cases to draw. Assume something to narrow them down.</p>";
    for (const node of $("circuit").querySelectorAll("[data-node], [data-variable]")) {
      mark(node, log.names[node.dataset.variable]).setAttribute("role", "button");
      node.setAttribute("tabindex", "0");
    }
  });
  const after = place();
  if (before && after) view.move(before.x - after.x, before.y - after.y);
  else view.fit();
}

async function refresh() {
  toggled = {};
  const chips = [...assumed].map(([name, holds]) => {
    const label = `${holds ? "" : "not "}${log.labels[log.names.indexOf(name)] ?? name}`;
    const chip = element("button", {textContent: `${label} ×`, ariaLabel: `Forget ${label}`, onclick: () => assume(name, undefined)});
    return mark(chip, name);
  });
  $("assumptions").replaceChildren(chips.length ? "Assuming " : "Assuming nothing", ...chips);
  $("answer").hidden = true;
  const reply = await post("likelihoods");
  if (!reply) return;
  likelihoods = reply;
  rank ??= reply.steps;
  showLikelihoods();
  await showCircuit();
}

function assume(name, holds) {
  if (holds === undefined) assumed.delete(name);
  else assumed.set(name, holds);
  history.pushState(null, "", `?${new URLSearchParams([...assumed].map(([name, holds]) => [holds, name]))}`);
  refresh();
}

function readAddress() {
  const pairs = [...new URLSearchParams(location.search)].filter(([key]) => key === "true" || key === "false");
  assumed = new Map(pairs.map(([holds, name]) => [name, holds === "true"]));
  refresh();
}

function activate({target}) {
  const {variable, node} = target.closest("[data-variable], [data-node]")?.dataset ?? {};
  if (variable) {
    const name = log.names[variable];
    assume(name, assumed.has(name) ? (assumed.get(name) ? false : undefined) : true);
  } else if (node) {
    toggled[node] = target.closest("[data-node]").getAttribute("aria-expanded") === "false";
    showCircuit(node);
  }
}

document.addEventListener("click", activate);
$("circuit").addEventListener("keydown", event => {
  if (event.key === "Enter" || event.key === " ") activate(event);
});
$("controls").addEventListener("input", showLikelihoods);
for (const button of document.querySelectorAll("[data-zoom]")) button.onclick = () => view.zoom(+button.dataset.zoom);
$("fit").onclick = view.fit;
$("close").onclick = () => { $("answer").hidden = true; view.fit(); };
$("ask").addEventListener("submit", async event => {
  event.preventDefault();
  const question = $("question").value.trim() || $("question").placeholder;
  const reply = await post("ask", {question});
  if (!reply) return;
  $("reply").innerHTML = reply.html;
  $("answer").hidden = false;
  view.fit();
  const baseline = await post("ask", {question, baseline: true});
  if (baseline) $("reply").insertAdjacentHTML("beforeend", baseline.html);
});
autocomplete($("question"), $("completions"), async text => await post("complete", {text}) ?? []);
addEventListener("popstate", readAddress);

document.title = `${log.name} · whenwhy`;
$("name").textContent = log.name;
$("size").textContent = log.size;
$("question").placeholder = log.examples[0];
readAddress();
