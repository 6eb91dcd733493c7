// Pan and zoom, by pointer and by keyboard.

export function panAndZoom(frame, content) {
  let x = 0, y = 0, scale = 1, drag = null;

  function move(dx, dy) {
    x += dx;
    y += dy;
    content.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }

  function zoom(factor, aboutX = frame.clientWidth / 2, aboutY = frame.clientHeight / 2) {
    const change = Math.min(4, Math.max(0.1, scale * factor)) / scale;
    scale *= change;
    move((aboutX - x) * (1 - change), (aboutY - y) * (1 - change));
  }

  function fit() {
    const {offsetWidth: width, offsetHeight: height} = content;
    scale = Math.max(0.6, Math.min(1.3, (frame.clientWidth - 40) / width, (frame.clientHeight - 70) / height));
    move(Math.max(20, (frame.clientWidth - width * scale) / 2) - x, (frame.clientHeight - height * scale) / 2 - y);
  }

  frame.addEventListener("wheel", event => {
    event.preventDefault();
    const {left, top} = frame.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 600), event.clientX - left, event.clientY - top);
  }, {passive: false});
  frame.addEventListener("pointerdown", event => {
    if (!event.target.closest("button, [role=button]")) {
      drag = event;
      frame.setPointerCapture(event.pointerId);
    }
  });
  frame.addEventListener("pointermove", event => {
    if (drag) move(event.clientX - drag.clientX, event.clientY - drag.clientY);
    drag &&= event;
  });
  frame.addEventListener("lostpointercapture", () => { drag = null; });
  frame.addEventListener("keydown", event => {
    const action = {
      ArrowLeft: () => move(60, 0), ArrowRight: () => move(-60, 0), ArrowUp: () => move(0, 60), ArrowDown: () => move(0, -60),
      "+": () => zoom(1.25), "=": () => zoom(1.25), "-": () => zoom(0.8), 0: fit,
    }[event.key];
    if (action && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      action();
    }
  });
  frame.addEventListener("focusin", ({target}) => {
    const inner = target.getBoundingClientRect(), outer = frame.getBoundingClientRect();
    const overflow = (low, high) => Math.max(0, outer[low] + 20 - inner[low]) - Math.max(0, inner[high] + 20 - outer[high]);
    if (content.contains(target)) move(overflow("left", "right"), overflow("top", "bottom"));
  });
  return {move, zoom, fit};
}
