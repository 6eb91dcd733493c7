// A list of completions under a text box. `suggest` gives [start, text] pairs for what is typed.

import {element} from "./page.js";

export function autocomplete(input, list, suggest) {
  let options = [], selected = -1;

  function show(found, index = -1) {
    [options, selected] = [found, index];
    list.replaceChildren(...options.map(([, text], at) => {
      const item = element("li", {textContent: text, id: `option-${at}`, role: "option"});
      item.ariaSelected = at === selected;
      item.addEventListener("pointerdown", event => { event.preventDefault(); accept(at); });
      return item;
    }));
    list.hidden = !options.length;
    input.ariaExpanded = !list.hidden;
    input.setAttribute("aria-activedescendant", selected < 0 ? "" : `option-${selected}`);
  }

  function accept(at) {
    const [start, text] = options[at];
    input.value = [...input.value].slice(0, start).join("") + text + " ";  // the server counts code points
    show([]);
  }

  let turn = 0;
  const dismiss = () => { turn++; show([]); };
  input.addEventListener("input", async () => {
    const mine = ++turn, found = await suggest(input.value);
    if (mine === turn) show(found);
  });
  input.addEventListener("blur", dismiss);
  input.form.addEventListener("submit", dismiss);
  input.addEventListener("keydown", event => {
    if (!options.length) return;
    if (event.key === "ArrowDown") show(options, (selected + 1) % options.length);
    else if (event.key === "ArrowUp") show(options, selected > 0 ? selected - 1 : options.length - 1);
    else if (event.key === "Escape") dismiss();
    else if ((event.key === "Tab" && !event.shiftKey) || (event.key === "Enter" && selected >= 0)) accept(Math.max(selected, 0));
    else return;
    event.preventDefault();
  });
}
