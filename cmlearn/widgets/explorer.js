// The browser's half of explorer.py. It shows frames and reports gestures, and computes nothing.

// Well under the 10 MB that a Jupyter server takes in one message.
const PIECE_BYTES = 4_000_000;

const heading = (label) => element("span", { class: "cm-label" }, label);

// A box whose text a frame never replaces while the learner is typing in it.
function textBox(label, ask) {
  const node = element("input", { type: "text", "aria-label": label, enterkeyhint: "done" });
  let typing = false;
  let characters = 5;
  const send = () => {
    if (typing) ask({ typed: node.value });
    typing = false;
  };
  node.onfocus = () => node.select();
  node.oninput = () => (typing = true);
  node.onblur = send;
  node.addEventListener("keydown", ({ key }) => key === "Enter" && send());
  const show = (text) => {
    if (typing) return;
    node.value = text;
    characters = Math.max(characters, text.length); // Shrinking would shift a slider in mid-drag.
    node.style.setProperty("--characters", characters);
  };
  return { node, send, show };
}

// Each kind of control gives its `parts`, and a function to `show` its state. `settled` is false
// while later gestures are on their way, when an old position would pull the control back.
const KINDS = {
  slider({ label }, ask) {
    const range = element("input", { type: "range", "aria-label": label });
    const box = textBox(`${label}, typed`, ask);
    range.oninput = () => ask({ position: range.valueAsNumber });
    const show = ({ position, last, text }, settled) => {
      range.max = last;
      if (settled) range.value = position;
      range.setAttribute("aria-valuetext", text);
      box.show(text);
    };
    return { parts: [heading(label), range, box.node], show };
  },

  count({ label }, ask) {
    const box = textBox(label, ask);
    const stepBy = (step) => {
      box.send();
      ask({ step });
    };
    const [less, more] = [["−", "fewer", -1], ["+", "more", 1]].map(([sign, word, step]) => {
      const button = element("button", { "aria-label": `${label}, one ${word}` }, sign);
      button.onclick = () => stepBy(step);
      return button;
    });
    box.node.inputMode = "decimal";
    box.node.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      stepBy(step);
    });
    return { parts: [heading(label), less, box.node, more], show: ({ text }) => box.show(text) };
  },

  buttons({ label, names }, ask) {
    const group = uniqueName();
    const radios = names.map((_, position) => {
      const radio = element("input", { type: "radio", name: group });
      radio.onchange = () => ask({ position });
      return radio;
    });
    const buttons = radios.map((radio, at) => element("label", {}, radio, names[at]));
    const show = ({ position }, settled) => {
      if (settled) radios.forEach((radio, at) => (radio.checked = at === position));
    };
    const all = element("div", { role: "radiogroup", "aria-label": label }, ...buttons);
    return { parts: [heading(label), all], show };
  },

  menu({ label, names }, ask) {
    const options = names.map((name) => element("option", {}, name));
    const menu = element("select", { "aria-label": label }, ...options);
    menu.onchange = () => ask({ position: menu.selectedIndex });
    const show = ({ position }, settled) => {
      if (settled) menu.selectedIndex = position;
    };
    return { parts: [heading(label), menu], show };
  },

  file({ label }, ask) {
    const picker = element("input", { type: "file" });
    const progress = element("progress", { "aria-label": "Reading the file", hidden: "" });
    picker.onchange = async () => {
      const [file] = picker.files;
      picker.value = ""; // So that the same file can be opened again once it is mended.
      if (!file) return;
      picker.disabled = true;
      progress.hidden = false;
      try {
        for (let offset = 0, frame; !frame?.problem && offset <= file.size; offset += PIECE_BYTES) {
          progress.value = offset / (file.size + 1);
          const piece = await file.slice(offset, offset + PIECE_BYTES).arrayBuffer();
          frame = await ask({ name: file.name, size: file.size, offset }, piece);
        }
      } finally {
        picker.disabled = false;
        progress.hidden = true;
      }
    };
    return { parts: [element("label", {}, picker, label), progress], show() {} };
  },
};

// Elements are kept from frame to frame, so that focus and a drag are never interrupted.
function controlPanel(ask) {
  const node = element("fieldset", { class: "cm-controls" });
  const built = new Map();
  const show = (states, settled) => {
    const rows = states.map((state) => {
      const key = JSON.stringify([state.name, state.kind, state.names]);
      if (!built.has(key)) {
        const askOf = (gesture, buffer) => ask({ control: state.name, ...gesture }, buffer);
        const { parts, show } = KINDS[state.kind](state, askOf);
        built.set(key, { row: element("div", { class: `cm-${state.kind}` }, ...parts), show });
      }
      built.get(key).show(state, settled);
      return built.get(key).row;
    });
    for (const row of [...node.children]) if (!rows.includes(row)) row.remove();
    rows.forEach((row, at) => {
      if (node.children[at] !== row) node.insertBefore(row, node.children[at]);
    });
  };
  return { node, show };
}

// The picture, under a pane for each of its regions. Only a pane for dragging stops a finger
// from scrolling the page.
function stage(ask) {
  const picture = element("div", { class: "cm-picture", "aria-live": "polite" });
  const panes = element("div", { class: "cm-regions" });
  const canvas = () => picture.querySelector("svg").viewBox.baseVal;
  const addPane = (region) => {
    const pane = panes.appendChild(element("div"));
    const dragged = () => pane.className === "cm-drag";
    const point = ({ clientX, clientY }) => {
      const { left, top, width } = panes.getBoundingClientRect();
      const scale = canvas().width / width;
      ask({ region, x: (clientX - left) * scale, y: (clientY - top) * scale });
    };
    pane.onclick = (event) => dragged() || point(event);
    pane.onpointermove = (event) => {
      if (dragged() && pane.hasPointerCapture(event.pointerId)) point(event);
    };
    pane.onpointerdown = (event) => {
      if (!dragged() || event.button) return;
      pane.setPointerCapture(event.pointerId);
      point(event);
    };
    return pane;
  };
  let shown;
  const show = ({ picture: html, regions }) => {
    if (html !== shown) picture.innerHTML = shown = html;
    while (panes.children.length > regions.length) panes.lastChild.remove();
    regions.forEach(({ box, drag }, at) => {
      const pane = panes.children[at] ?? addPane(at);
      const { width, height } = canvas();
      panes.style.cssText = `max-width:${width}px;aspect-ratio:${width}/${height}`;
      pane.className = drag ? "cm-drag" : "cm-tap";
      ["left", "top", "width", "height"].forEach((side, n) => {
        pane.style[side] = `${(100 * box[n]) / (n % 2 ? height : width)}%`;
      });
    });
  };
  return { node: element("div", { class: "cm-stage" }, picture, panes), panes, show };
}

function render({ model, el }) {
  const notice = element("p", { class: "cm-notice", role: "status" });
  const { ask, receive } = connect(model, () => (notice.textContent = NO_ANSWER));
  const [panel, picture] = [controlPanel(ask), stage(ask)];
  const classes = "cm-widget tex2jax_ignore mathjax_ignore";
  const widget = element("div", { class: classes }, panel.node, notice, picture.node);
  const show = () => {
    const frame = model.get("frame");
    panel.node.disabled = picture.panes.hidden = false;
    panel.show(frame.controls, receive(frame));
    picture.show(frame);
    notice.textContent = frame.problem;
  };
  show();
  model.on("change:frame", show);
  const release = mount(model, el, widget, () => {
    panel.node.disabled = picture.panes.hidden = true;
    notice.textContent = model.get("frame").wake_up;
  });

  let width = 0;
  const resizing = new ResizeObserver(() => {
    if (!widget.clientWidth || widget.clientWidth === width) return;
    width = widget.clientWidth;
    ask({ width });
  });
  if (model.get("frame").wants_width) resizing.observe(widget);
  return () => {
    release();
    resizing.disconnect();
  };
}

export default { render };
