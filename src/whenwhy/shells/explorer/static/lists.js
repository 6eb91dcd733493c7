// The actions and the facts with their shares, and the bar that says what is assumed.

import {asRequest, assume, assumed, clear, onChange} from "./assumptions.js";
import {byId, channel, chip, element, showTrouble} from "./page.js";

const MOST_ROWS = 150;  // the filter reaches the rest
const FEW_ACTIONS = 12;
const AFTER_A_CLICK = new Map([[undefined, true], [true, false], [false, undefined]]);

class List {
  // A list of no more than `short` entries keeps one order for good.
  constructor(id, entries, short) {
    this.container = byId(id);
    this.entries = entries;
    this.isLong = entries.length > short;
    byId(`${id}-title`).append(` (${entries.length.toLocaleString("en")})`);
    this.container.classList.toggle("long", this.isLong);
    this.container.addEventListener("keydown", event => this.move(event));
    this.container.addEventListener("focusin", ({target}) => this.makeTabStop(target));
    this.fill();
  }

  get rows() { return this.shown.map(entry => entry.row); }

  fill() {
    const wanted = byId("filter").value.trim().toLowerCase();
    const found = this.entries.filter(({name, text}) => `${text}\n${name}`.toLowerCase().includes(wanted));
    this.shown = found.slice(0, MOST_ROWS);
    for (const entry of this.shown) entry.row ??= this.row(entry);
    this.container.replaceChildren(...this.rows);
    const rest = found.length - this.shown.length;
    if (rest || !found.length) {
      const textContent = rest ? `${rest.toLocaleString("en")} more: use the box above to find one.` : "None.";
      this.container.append(element("p", {className: "note", textContent}));
    }
    this.makeTabStop(this.rows[0]);
  }

  row({name, html}) {
    const row = element("button", {className: "row"});
    row.append(element("span", {innerHTML: html}), element("i"), element("b"));
    row.onclick = () => assume(name, AFTER_A_CLICK.get(assumed().get(name)), this);
    return row;
  }

  // What is assumed comes first, and then what is commonest.
  rank(shares) {
    if (!this.isLong) return;
    const assumptions = assumed();
    const weight = ({name, index}) => (assumptions.has(name) ? 2 : 0) + shares[index][1];
    this.entries.sort((one, other) => weight(other) - weight(one) || one.index - other.index);
    this.fill();
    this.container.scrollTop = 0;
  }

  // Without shares, only the marks are brought up to date.
  update(shares) {
    const assumptions = assumed();
    for (const {row, name, text, index} of this.shown) {
      const [count, share, percent] = shares?.[index] ?? [null, 0, ""];
      if (assumptions.has(name)) row.dataset.assumed = assumptions.get(name);
      else delete row.dataset.assumed;
      row.classList.toggle("absent", count === 0);
      row.title = shares ? `${name}: ${count.toLocaleString("en")}` : name;
      row.ariaLabel = `${text}, ${percent}${assumptions.has(name) ? `, assumed ${assumptions.get(name)}` : ""}`;
      row.querySelector("i").style.setProperty("--share", `${100 * share}%`);
      row.querySelector("b").textContent = percent;
    }
  }

  makeTabStop(chosen) {
    for (const row of this.rows) row.tabIndex = row === chosen ? 0 : -1;
  }

  move(event) {
    const rows = this.rows, at = rows.indexOf(event.target);
    const to = {ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1}[event.key];
    if (to === undefined) return;
    event.preventDefault();
    rows[to]?.focus();
  }
}

// `labels` are the server's words for the assumptions; until they come, the names stand in.
function showAssumptions(labels = {}) {
  const chips = [...assumed()].map(([name, holds]) => {
    const button = chip(holds ? name : `not ${name}`, () => assume(name, undefined));
    if (Object.hasOwn(labels, name)) button.innerHTML = labels[name];
    button.dataset.assumed = holds;
    return button;
  });
  if (chips.length) byId("assumptions").replaceChildren("Assuming", ...chips, chip("Clear all", clear));
  else byId("assumptions").replaceChildren("Assuming nothing: this is the whole log.");
}

export function startLists(log) {
  const lists = [new List("actions", log.actions, FEW_ACTIONS), new List("fluents", log.fluents, MOST_ROWS)];
  const server = channel();
  let counts = null;
  const shares = () => counts?.[document.querySelector("[name=by]:checked").value];
  const update = () => lists.forEach(list => list.update(shares()));

  function showSummary(text, isPending) {
    byId("summary").textContent = text;
    byId("summary").classList.toggle("pending", isPending);
  }

  onChange(async source => {
    counts = null;
    byId("lists").ariaBusy = true;
    showAssumptions();
    showSummary("Counting…", true);
    update();
    const reply = await server.post("likelihoods", asRequest());
    if (!reply) return;
    byId("lists").ariaBusy = false;
    showSummary(reply.summary ?? "Not counted", false);
    if (reply.error) return showTrouble(reply.error);
    counts = reply;
    showAssumptions(reply.labels);
    // The list that was clicked keeps its order, so the same row is still under the pointer.
    for (const list of lists) if (list !== source) list.rank(reply.steps);
    update();
  });

  byId("lists").addEventListener("input", () => {
    lists.forEach(list => list.fill());
    update();
  });
  byId("filter").addEventListener("keydown", event => {
    const first = lists.flatMap(list => list.rows)[0];
    if (event.key === "Enter") first?.click();
    else if (event.key === "ArrowDown") first?.focus();
    else return;
    event.preventDefault();
  });
}
