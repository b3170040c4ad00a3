// The browser's half of shell.py, which puts this ahead of each widget's own script.

const PATIENCE = 3000; // milliseconds
const NO_ANSWER =
  "Python has not answered. Wait for any running cell to finish, or run this cell again.";

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const uniqueName = () => `cm-${Math.random().toString(36).slice(2)}`;

// One batch of gestures is with Python at a time. Those made meanwhile wait, and a move replaces
// the move before it. `ask` resolves to the frame that answers its gesture.
function connect(model, onSilence) {
  let waiting = null;
  let sent = null;
  let timer;
  const send = () => {
    if (sent || !waiting) return;
    [sent, waiting] = [waiting, null];
    timer = setTimeout(onSilence, PATIENCE);
    model.send({ id: sent.id, gestures: sent.gestures }, undefined, sent.buffers);
  };
  const moved = (gesture) =>
    ("position" in gesture || "region" in gesture) && `${gesture.control} ${gesture.region}`;
  return {
    ask(gesture, buffer) {
      const batch = (waiting ??= { id: uniqueName(), gestures: [], buffers: [], listeners: [] });
      if (moved(gesture) && moved(gesture) === moved(batch.gestures.at(-1) ?? {})) {
        batch.gestures.pop();
      }
      batch.gestures.push(gesture);
      if (buffer) batch.buffers.push(buffer);
      send();
      return new Promise((resolve) => batch.listeners.push(resolve));
    },
    // Returns whether every gesture has now been answered.
    receive(frame) {
      if (frame.answers === sent?.id) {
        clearTimeout(timer);
        for (const resolve of sent.listeners) resolve(frame);
        sent = null;
        send();
      }
      return !sent;
    },
  };
}

// Put `widget` on the page in place of its still. Returns a function that undoes this.
function mount(model, el, widget, fallAsleep) {
  el.append(widget);

  // The widget manager reports a restarted kernel, and marks any view that is made afterwards.
  model.on("comm_live_update", fallAsleep);
  if (el.classList.contains("jupyter-widgets-disconnected")) fallAsleep();

  // Notebooks bind arrows, digits and letters to commands. In a control those keys are the
  // control's, while Ctrl+S and Shift+Enter still reach the notebook.
  const claimKey = ({ target, ctrlKey, metaKey, shiftKey, key }) => {
    if (!widget.contains(target)) return;
    const command = ctrlKey || metaKey || (shiftKey && key === "Enter");
    const submits = key === "Enter" && target.hasAttribute("data-submits");
    target.toggleAttribute("data-lm-suppress-shortcuts", submits || !command);
  };
  window.addEventListener("keydown", claimKey, true);

  const hideStill = element("style", {}, `.${model.get("frame").still} { display: none; }`);
  document.head.append(hideStill);
  return () => {
    hideStill.remove();
    window.removeEventListener("keydown", claimKey, true);
  };
}

