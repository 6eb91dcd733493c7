// Questions and their answers. When the assumptions change, the question on show is asked again.

import {asRequest, onChange, toggle} from "./assumptions.js";
import {autocomplete} from "./completion.js";
import {byId, channel, chip, element, pending, showTrouble} from "./page.js";

const answers = channel(), episodes = channel(), completions = channel();
let thread = null;  // the server's name for the conversation so far, which a follow-up continues
let current = null;  // the request whose answer is shown or awaited

function offers(...chips) {
  const row = element("div", {className: "offers"});
  row.append(...chips);
  return row;
}

function showWaiting(question) {
  byId("reply").replaceChildren(element("h3", {textContent: question}), pending("Working it out…"));
  byId("answer").hidden = false;
}

function close() {
  answers.cancel();
  [thread, current] = [null, null];
  byId("answer").hidden = true;
  byId("reply").replaceChildren();
}

// What cannot be read leaves the last answer in its place, if that is still true to the assumptions.
async function ask(request, mayKeep = true) {
  const kept = mayKeep && byId("reply").querySelector(".lead") && {request: current, nodes: [...byId("reply").children]};
  current = request;
  byId("trouble").hidden = true;
  showWaiting(request.question);
  const reply = await answers.post("ask", {...asRequest(), ...request});
  if (!reply) return;
  if (reply.error) {
    if (kept) {
      byId("reply").replaceChildren(...kept.nodes);
      current = kept.request;
    } else {
      close();
    }
    thread = reply.thread ?? thread;
    const suggestions = (reply.suggestions ?? []).map(text => chip(text, () => submit(text)));
    showTrouble(reply.error, ...(suggestions.length ? [offers("Try", ...suggestions)] : []));
    return;
  }
  thread = reply.thread;
  byId("reply").innerHTML = reply.html;
  const ending = await answers.post("ending", {after: thread});
  if (ending?.html) byId("reply").insertAdjacentHTML("beforeend", ending.html);
}

function submit(question) {
  byId("question").value = question;
  byId("stage").scrollTo(0, 0);
  scrollTo(0, 0);
  ask({question, after: thread});
}

async function openEpisode(request) {
  byId("trace").replaceChildren(pending("Working it out…"));
  if (!byId("episode").open) byId("episode").showModal();
  const reply = await episodes.post("episode", request);
  if (!reply) return;
  if (reply.error) return byId("trace").replaceChildren(element("p", {className: "error", textContent: reply.error}));
  byId("trace").innerHTML = reply.html;
}

function follow(event) {
  const address = event.target.closest("a[href^='?']")?.getAttribute("href");
  if (!address) return;
  event.preventDefault();
  const parameters = Object.fromEntries(new URLSearchParams(address));
  if ("episode" in parameters) return openEpisode(parameters);
  byId("episode").close();
  if ("full" in parameters) ask({...current, full: "yes"});
  else if ("ask" in parameters) submit(parameters.ask);
  else toggle(address);
}

export function startAnswers(log) {
  byId("question").placeholder = log.examples[0];
  byId("starters").append(...log.examples.map(text => chip(text, () => submit(text))));
  byId("close").onclick = close;
  document.addEventListener("click", follow);
  byId("ask").addEventListener("submit", event => {
    event.preventDefault();
    submit(byId("question").value.trim() || byId("question").placeholder);
    byId("question").select();
  });
  autocomplete(byId("question"), byId("completions"), async text => {
    return (await completions.post("complete", {text}))?.completions ?? [];
  });
  onChange(() => {
    byId("trouble").hidden = true;
    if (current) ask(current, false);
  });
}
