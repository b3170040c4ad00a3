// The welcome page's map is current whenever it comes into view. The old one stays until Python
// has answered, so its links work while a kernel starts. None of the page's cells is run.

const MAP = 'display(__import__("cmlearn").progress())';
const updating = new WeakSet();
const inView = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && updateIfInFront());

// Python is slow to load in a browser, and on a first visit the map is right as it stands.
async function isFirstVisit(path) {
  if (!jupyterapp.hasPlugin("@jupyterlite/pyodide-kernel-extension:kernel")) return false;
  const journal = path.replace(/[^/]*$/, ".cmlearn/progress.txt");
  return jupyterapp.serviceManager.contents.get(journal).then(() => false, () => true);
}

async function update({ context, sessionContext, content }) {
  await context.ready;
  const cell = content.widgets.find(({ model }) => model.id === "progress" && model.outputs);
  if (!cell) return;
  inView.observe(cell.node);
  if (await isFirstVisit(context.path)) return;
  cell.node.setAttribute("aria-busy", true);
  try {
    await sessionContext.ready;
    const request = sessionContext.session?.kernel?.requestExecute({ code: MAP, store_history: false });
    if (!request) return;
    let markdown;
    request.onIOPub = ({ content }) => (markdown ??= content.data?.["text/markdown"]);
    await request.done;
    const { outputs, sharedModel } = cell.model;
    if (!sharedModel.getSource().includes("progress(")) return; // The learner has other code there.
    if (!markdown || markdown === outputs.get(0)?.data["text/markdown"]) return;
    outputs.clear();
    outputs.add({ output_type: "display_data", data: { "text/markdown": markdown }, metadata: {} });
    if (context.contentsModel.writable) await context.save();
  } finally {
    cell.node.removeAttribute("aria-busy");
  }
}

function updateIfInFront() {
  const panel = jupyterapp.shell.currentWidget;
  const isWelcome = panel?.content?.widgets && /(^|\/)00-welcome\.ipynb$/.test(panel.context?.path);
  if (!isWelcome || document.hidden || updating.has(panel)) return;
  updating.add(panel);
  update(panel).catch(console.warn).finally(() => updating.delete(panel));
}

while (!window.jupyterapp) await new Promise((resume) => setTimeout(resume, 20));
// On a narrow screen, the list of files would leave no room for the page.
jupyterapp.restored.then(() => innerWidth < 600 && jupyterapp.shell.collapseLeft?.());
jupyterapp.shell.currentChanged.connect(updateIfInFront);
document.addEventListener("visibilitychange", updateIfInFront);
updateIfInFront();
