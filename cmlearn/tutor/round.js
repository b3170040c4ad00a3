// The browser's half of round_widget.py. It shows pages and reports presses, and judges nothing.

// JupyterLab follows links between notebooks only in the Markdown that it renders itself.
function follow(event, link) {
  const here = window.jupyterapp?.shell.currentWidget?.context?.path;
  if (here === undefined) return;
  event.preventDefault();
  const [name, heading] = link.getAttribute("href").split("#");
  const place = { path: here.replace(/[^/]*$/, name), ...(heading && { id: `#${heading}` }) };
  jupyterapp.commands.execute("rendermime:handle-local-link", place);
}

function keepIndent(event, box) {
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (line.endsWith(":") ? "    " : "");
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
}

function render({ model, el }) {
  const notice = element("p", { class: "cm-notice", role: "status" });
  const { ask, receive } = connect(model, () => (notice.textContent = NO_ANSWER));
  const page = element("fieldset");
  const classes = "cm-widget cm-round tex2jax_ignore mathjax_ignore";
  const attributes = { class: classes, tabindex: -1, role: "group", "aria-label": "Problems" };
  const widget = element("div", attributes, page, notice);
  widget.classList.toggle("cm-by-tap", matchMedia("(pointer: coarse)").matches);
  const visible = (selector) => [...page.querySelectorAll(selector)].filter((e) => e.offsetParent);
  const box = () => visible("[data-submits]:enabled")[0];
  let shown;
  let busy = false;

  const show = () => {
    const frame = model.get("frame");
    const [isNew, hadFocus] = [frame.page !== shown, widget.contains(document.activeElement)];
    const opened = [...page.querySelectorAll("details")].map(({ open }) => open && !isNew);
    busy = !receive(frame);
    if (hadFocus) widget.focus({ preventScroll: true });
    page.innerHTML = frame.html;
    page.querySelectorAll("details").forEach((details, at) => (details.open = opened[at]));
    notice.textContent = frame.problem;
    shown = frame.page;
    if (!hadFocus) return;
    const [feedback] = visible(".cm-feedback:not(:empty)");
    const byKeys = !widget.classList.contains("cm-by-tap");
    // Enter in a box that holds a judged answer goes on, so the box can keep the focus.
    ((byKeys && box()) || feedback || widget).focus({ preventScroll: true });
    if (isNew) page.firstChild.scrollIntoView({ block: "nearest" });
    else if (feedback) page.lastChild.scrollIntoView({ block: "nearest" });
    if (feedback && box() === document.activeElement) spoken.textContent = feedback.innerText;
  };
  const spoken = widget.appendChild(element("p", { class: "cm-spoken", "aria-live": "polite" }));

  const showBelow = () => notice.scrollIntoView({ block: "center", behavior: "smooth" });
  const press = ({ action, value }) => {
    if (action === "switch") {
      widget.classList.toggle("cm-by-tap");
      (box() ?? widget).focus({ preventScroll: true });
    } else if (!busy && !page.disabled) {
      busy = true;
      spoken.textContent = "";
      if (!box()?.matches(":focus")) widget.focus({ preventScroll: true });
      const typed = page.querySelector("[data-submits]")?.value;
      const answered = ask({ action, value, typed, page: shown });
      if (action === "explore") answered.then(() => setTimeout(showBelow, 300));
    }
  };
  widget.onclick = (event) => {
    const [button, link] = ["button", "a[href]"].map((tag) => event.target.closest(tag));
    // The second half of a double tap would land on whatever the next page has there.
    if (button && event.detail < 2) press(button.dataset);
    if (link) follow(event, link);
  };
  widget.onkeydown = (event) => {
    const { key, target, ctrlKey, metaKey, shiftKey, altKey } = event;
    const [next] = visible('.cm-main[data-action="go_on"]');
    const inBox = target === box();
    let pressed;
    if (event.isComposing) return;
    if (key !== "Enter") {
      if (inBox || ctrlKey || metaKey || altKey || key.length > 1) return;
      const buttons = visible("[data-keys]:enabled");
      pressed = buttons.find(({ dataset }) => dataset.keys.includes(key.toLowerCase()))?.dataset;
    } else if (!inBox) {
      if (!target.matches("button, a, summary") && !shiftKey && !ctrlKey) pressed = next?.dataset;
    } else if (target.matches("textarea") && !(shiftKey || ctrlKey || metaKey)) {
      keepIndent(event, target);
    } else {
      const isJudged = next && target.matches("input") && target.value === judged;
      pressed = isJudged ? next.dataset : { action: "submit" };
    }
    if (!pressed) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) press(pressed);
  };
  let judged;
  model.on("change:frame", () => {
    show();
    judged = model.get("frame").problem ? undefined : box()?.value;
    if (box()?.matches("input:focus")) box().select();
  });

  show();
  return mount(model, el, widget, () => {
    page.disabled = true;
    notice.textContent = model.get("frame").wake_up;
  });
}

export default { render };
