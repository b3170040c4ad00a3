// ipywidgets tells a screen reader neither a slider's name nor which button is chosen.
const widget = this.closest(".cm-widget");
const describe = () => {
  widget.querySelector(".cm-picture")?.setAttribute("aria-live", "polite");
  for (const control of widget.querySelectorAll(".cm-controls > *")) {
    const name = control.querySelector(".widget-label")?.textContent;
    const handle = control.querySelector(".noUi-handle");
    const readout = control.querySelector(".widget-readout");
    handle?.setAttribute("aria-label", name);
    handle?.setAttribute("aria-valuetext", readout.textContent);
    if (readout?.contentEditable === "true") {
      readout.setAttribute("role", "textbox");
      readout.setAttribute("aria-label", `${name}, typed`);
    }
    for (const button of control.querySelectorAll(".widget-toggle-button")) {
      button.setAttribute("aria-pressed", button.classList.contains("mod-active"));
      button.parentElement.setAttribute("role", "group");
      button.parentElement.setAttribute("aria-label", name);
    }
  }
};
describe();
new MutationObserver(describe).observe(widget, {
  subtree: true,
  childList: true,
  attributeFilter: ["class"],
});
