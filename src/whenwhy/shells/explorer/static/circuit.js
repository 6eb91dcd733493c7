// The circuit, in a frame that scrolls as any other does. The server draws it to fit, and folds or opens it on request.

import {asRequest, isAssumed, onChange, toggle} from "./assumptions.js";
import {byId, channel, element, showTrouble} from "./page.js";

const READABLE = 0.9, LARGEST_FIT = 1.25, ZOOMS = [0.5, 3], PADDING = 20, FOLD_WIDTH = 100;
const frame = byId("viewport"), content = byId("circuit"), server = channel();
let scale = 1, room = null, toggled = {};

const drawing = () => content.querySelector("svg");
const fold = key => content.querySelector(`[data-fold="${key}"]`);

// On a phone the frame grows with the drawing, and only its width is a limit.
function measure() {
  const grows = matchMedia("(max-width: 56rem)").matches;
  return {width: frame.offsetWidth - PADDING, height: grows ? innerHeight : frame.offsetHeight - PADDING};
}

function setScale(wanted) {
  scale = wanted;
  const svg = drawing();
  svg?.setAttribute("width", svg.viewBox.baseVal.width * scale);
  svg?.setAttribute("height", svg.viewBox.baseVal.height * scale);
}

function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
  const before = scale, [left, top] = [frame.scrollLeft, frame.scrollTop];
  setScale(Math.min(ZOOMS[1], Math.max(ZOOMS[0], scale * factor)));
  frame.scrollTo((left + x) * scale / before - x, (top + y) * scale / before - y);
}

function fittingScale() {
  const {width, height} = drawing()?.viewBox.baseVal ?? measure();
  return Math.min(LARGEST_FIT, measure().width / width, measure().height / height);
}

async function draw() {
  const reply = await server.post("circuit", {...asRequest(), ...room, toggled});
  if (!reply) return false;
  frame.ariaBusy = false;
  if (reply.error) showTrouble(reply.error);
  if (reply.svg) content.innerHTML = reply.svg;
  else content.replaceChildren(element("p", {className: "note", textContent: reply.note ?? "Not drawn."}));
  for (const part of content.querySelectorAll("[data-fold], [data-address]")) {
    part.setAttribute("role", "button");
    part.setAttribute("tabindex", "0");
    if (part.dataset.address && isAssumed(part.dataset.address)) part.dataset.assumed = true;
  }
  return true;
}

async function drawAfresh() {
  const {width, height} = measure();
  [room, toggled] = [{width: Math.floor(width / READABLE), height: Math.floor(height / READABLE)}, {}];
  frame.ariaBusy = true;
  if (await draw()) setScale(Math.max(READABLE, fittingScale()));
}

function fit() {
  byId("drawing").scrollIntoView({block: "nearest"});
  if (fittingScale() >= READABLE) setScale(fittingScale());
  else drawAfresh();
}

// Scrolls a box into the frame, with the fold that may follow it.
function reveal(box) {
  const inner = box.getBoundingClientRect(), outer = frame.getBoundingClientRect();
  const past = (side, margin) => Math.max(0, inner[side] + margin - outer[side]);
  frame.scrollBy(past("right", FOLD_WIDTH * scale), past("bottom", PADDING) - Math.max(0, outer.top - inner.top));
}

// The zoom stays, and so does the fold's place on the screen, as far as its new branches can then be seen.
async function toggleFold(part) {
  const key = part.dataset.fold, before = part.getBoundingClientRect();
  toggled[key] = part.getAttribute("aria-expanded") === "false";
  if (!await draw()) return;
  setScale(scale);
  const successor = fold(key);
  if (!successor) return;
  const after = successor.getBoundingClientRect();
  frame.scrollBy(after.x - before.x, after.y - before.y);
  content.querySelectorAll(`[data-parent="${key}"]`).forEach(reveal);
  successor.focus({preventScroll: true});
}

function activate(event) {
  const part = event.target.closest("[role=button]");
  if (!part) return;
  event.preventDefault();
  if (part.dataset.fold) return toggleFold(part);
  frame.focus({preventScroll: true});
  toggle(part.dataset.address);
}

export function startCircuit() {
  onChange(drawAfresh);
  content.addEventListener("click", activate);
  byId("fit").onclick = fit;
  for (const button of document.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(+button.dataset.zoom);
  frame.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") activate(event);
    else if (event.key === "+" || event.key === "=") zoom(1.25);
    else if (event.key === "-") zoom(0.8);
    else if (event.key === "0") fit();
  });
  frame.addEventListener("wheel", event => {
    if (!event.ctrlKey && !event.metaKey) return;  // a pinch on a touchpad sets ctrlKey too
    event.preventDefault();
    const {left, top} = frame.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top);
  }, {passive: false});
  frame.addEventListener("pointermove", event => {
    if (event.pointerType === "mouse" && event.buttons === 1) frame.scrollBy(-event.movementX, -event.movementY);
  });
}
