// When a saved notebook is reopened, JupyterLab can only report that a widget's model is gone.
// Then, and only then, the still picture in this output takes the place of the widget's.
const output = this.closest(".jp-OutputArea-child");
const widget = output?.previousElementSibling?.querySelector(".jp-OutputArea-output");
const settle = () => {
  const gone = widget.classList.contains("jupyter-widgets") && !widget.childElementCount;
  widget.parentElement.style.display = gone ? "none" : "";
  output.style.display = gone ? "" : "none";
  this.nextElementSibling.hidden = !gone;
};
if (widget) {
  settle();
  new MutationObserver(settle).observe(widget, { attributeFilter: ["class"], childList: true });
}
