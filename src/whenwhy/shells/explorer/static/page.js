// What every part of the page uses. Names go in only as text, or in markup that the server has escaped.

export const byId = id => document.getElementById(id);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const chip = (textContent, onclick) => element("button", {className: "chip", textContent, onclick});
export const pending = textContent => element("p", {className: "pending", textContent});

// Requests for one part of the page. A later one, or `cancel`, makes an earlier one resolve to null.
export function channel() {
  let controller = new AbortController();

  function cancel() {
    controller.abort();
    controller = new AbortController();
  }

  async function post(path, body) {
    cancel();
    const {signal} = controller;
    const options = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body), signal};
    let reply;
    try {
      reply = await (await fetch(`/api/${path}`, options)).json();
    } catch {
      reply = {error: "The server is not answering. Is whenwhy explore still running?"};
    }
    return signal.aborted ? null : reply;
  }

  return {post, cancel};
}

export function showTrouble(text, ...more) {
  byId("trouble").replaceChildren(element("p", {className: "error", textContent: text}), ...more);
  byId("trouble").hidden = false;
}
