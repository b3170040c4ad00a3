// The browser's half of explorer.py. It shows frames and reports gestures, and computes nothing.

// Well under the 10 MB that a Jupyter server takes in one message.
const PIECE_BYTES = 4_000_000;

const FULL_WIDTH = 760;
const PLAY_TIME = 8000; // milliseconds for a whole build-up, if its steps allow
const SLOWEST_STEP = 600;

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

// It moves a slider on a stop at a time, and waits for each frame. Touching the slider stops it.
function playButton(range, ask) {
  const button = element("button", { class: "cm-play" }, "Play");
  let run = null;
  const stop = () => ([run, button.textContent] = [null, "Play"]);
  range.addEventListener("input", stop);
  button.onclick = async () => {
    if (run) return stop();
    const mine = (run = {});
    const last = Number(range.max);
    const stride = Math.ceil(last / 200);
    const pause = Math.min((PLAY_TIME * stride) / last, SLOWEST_STEP);
    button.textContent = "Pause";
    let position = range.valueAsNumber < last ? range.valueAsNumber : -stride;
    while (run === mine && position < last && button.isConnected) {
      position = Math.min(position + stride, last);
      await Promise.all([ask({ position }), new Promise((done) => setTimeout(done, pause))]);
    }
    if (run === mine) stop();
  };
  return button;
}

// Each kind of control gives its `parts`, and a function to `show` its state. `settled` is false
// while later gestures are on their way, when an old position would pull the control back.
const KINDS = {
  slider({ label, play }, ask) {
    const range = element("input", { type: "range", "aria-label": label });
    const box = textBox(`${label}, typed`, ask);
    range.oninput = () => ask({ position: range.valueAsNumber });
    const show = ({ position, last, text }, settled) => {
      range.max = last;
      if (settled) range.value = position;
      range.setAttribute("aria-valuetext", text);
      box.show(text);
    };
    const player = play ? [playButton(range, ask)] : [];
    return { parts: [heading(label), ...player, range, box.node], show };
  },

  again({ label }, ask) {
    const button = element("button", {}, label);
    button.onclick = () => ask({ step: 1 });
    return { parts: [button], show() {} };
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
    const visible = states.filter(({ kind }) => kind !== "hidden");
    const rows = visible.map((state) => {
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

// A region of the picture. `locate` turns a pointer's event into the canvas's pixels.
function pane(index, ask, locate) {
  const handle = element("span", { class: "cm-handle" });
  const carried = element("span", { class: "cm-carried", hidden: "" });
  const node = element("div", {}, handle, carried);
  let region, drag, start;
  const place = (mark, [x, y]) => {
    const [left, top, width, height] = region.box;
    mark.style.left = `${(100 * (x - left)) / width}%`;
    mark.style.top = `${(100 * (y - top)) / height}%`;
  };
  const point = (event) => {
    const [x, y] = locate(event);
    place(carried, [x, y]);
    carried.hidden = !(drag && region.carries);
    ask({ region: index, x, y, drag, start: start ?? [x, y] });
  };
  node.onclick = (event) => region.drag || point(event);
  node.onpointerdown = (event) => {
    if (!region.drag || event.button || !event.isPrimary) return;
    node.setPointerCapture(event.pointerId);
    [drag, start] = [uniqueName(), locate(event)];
    if (event.pointerType !== "touch") point(event); // A finger may be about to scroll.
  };
  node.onpointermove = (event) => drag && event.isPrimary && point(event);
  node.onpointerup = (event) => {
    if (drag && event.pointerType === "touch" && event.isPrimary) point(event);
  };
  node.onlostpointercapture = ({ target }) => {
    if (target !== node) return;
    drag = start = undefined;
    carried.hidden = true;
  };
  node.onkeydown = (event) => {
    const [across, down] = region.keys;
    const [upright, way] = down ? [down, 1] : [across, -1];
    const [control, step] =
      {
        ArrowLeft: [across, -1],
        ArrowRight: [across, 1],
        ArrowUp: [upright, -way],
        ArrowDown: [upright, way],
      }[event.key] ?? [];
    if (!control) return;
    event.preventDefault();
    ask({ control, step });
  };
  const show = (latest, { width, height }) => {
    region = latest;
    node.className = region.drag ? "cm-drag" : "cm-tap";
    ["left", "top", "width", "height"].forEach((side, n) => {
      node.style[side] = `${(100 * region.box[n]) / (n % 2 ? height : width)}%`;
    });
    handle.hidden = !region.handle;
    if (region.handle) place(handle, region.handle);
    carried.style.background = region.carries;
    if (region.keys.length) {
      node.tabIndex = 0;
      node.setAttribute("role", "application"); // So that a screen reader passes the arrows on.
      node.setAttribute("aria-label", `${region.hint} Or use the arrow keys.`);
    }
  };
  return { node, show };
}

// The picture, under a pane for each of its regions.
function stage(ask) {
  const picture = element("div", { class: "cm-picture", "aria-live": "polite" });
  const panes = element("div", { class: "cm-regions" });
  const hint = element("p", { class: "cm-hint" });
  const canvas = () => picture.querySelector("svg").viewBox.baseVal;
  const locate = ({ clientX, clientY }) => {
    const { left, top, width } = panes.getBoundingClientRect();
    const scale = canvas().width / width;
    return [(clientX - left) * scale, (clientY - top) * scale];
  };
  const built = [];
  let shown;
  const show = ({ picture: html, regions }) => {
    if (html !== shown) picture.innerHTML = shown = html;
    for (const { node } of built.splice(regions.length)) node.remove();
    regions.forEach((region, at) => {
      if (!built[at]) panes.append((built[at] = pane(at, ask, locate)).node);
      const { width, height } = canvas();
      panes.style.cssText = `max-width:${width}px;aspect-ratio:${width}/${height}`;
      built[at].show(region, { width, height });
    });
    hint.textContent = [...new Set(regions.map((region) => region.hint))].join(" ").trim();
  };
  return { node: element("div", { class: "cm-stage" }, picture, panes), hint, panes, show };
}

function render({ model, el }) {
  const notice = element("p", { class: "cm-notice", role: "status" });
  const { ask, receive } = connect(model, () => (notice.textContent = NO_ANSWER));
  const [panel, picture] = [controlPanel(ask), stage(ask)];
  const classes = "cm-widget tex2jax_ignore mathjax_ignore";
  const widget = element("div", { class: classes }, panel.node, notice);
  widget.append(picture.hint, picture.node);
  const show = () => {
    const frame = model.get("frame");
    panel.node.disabled = picture.panes.hidden = picture.hint.hidden = false;
    panel.show(frame.controls, receive(frame));
    picture.show(frame);
    notice.textContent = frame.problem;
  };
  show();
  model.on("change:frame", show);
  const release = mount(model, el, widget, () => {
    panel.node.disabled = picture.panes.hidden = picture.hint.hidden = true;
    notice.textContent = model.get("frame").wake_up;
  });

  let width = FULL_WIDTH;
  const resizing = new ResizeObserver(() => {
    if (!widget.clientWidth || widget.clientWidth === width) return;
    width = widget.clientWidth;
    ask({ width });
  });
  resizing.observe(widget);
  return () => {
    release();
    resizing.disconnect();
  };
}

export default { render };
