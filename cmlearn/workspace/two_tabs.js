// A notebook that is open in two browser tabs loses nothing typed in either. JupyterLab would ask
// which to keep, in a dialog that a learner's typing answers. So each save first takes in, cell by
// cell, what the other tab has saved.

const NOTICE = { code: "# As typed in another tab\n", markdown: "*As typed in another tab:*\n\n" };
const tabs = new BroadcastChannel("cmlearn-saves");
const text = (cell) => [cell.source].flat().join("");
const sources = (cells) => new Map(cells.map((cell) => [cell.id, text(cell)]));

/** Apply to `notebook` what has changed between `base` and `saved`. */
function merge(notebook, base, saved) {
  const indexOf = (id) => notebook.cells.findIndex((cell) => cell.id === id);
  let next = 0; // Where a cell goes that only the other tab has.
  for (const theirs of saved) {
    const [index, source, before] = [indexOf(theirs.id), text(theirs), base.get(theirs.id)];
    const mine = notebook.cells[index];
    if (mine) next = index + 1;
    if (source === before || source === mine?.source) continue;
    if (!mine) notebook.insertCell(next++, { ...theirs, source });
    else if (mine.source === before) mine.setSource(source);
    else {
      const { cell_type } = theirs;
      notebook.insertCell(next++, { cell_type, source: (NOTICE[cell_type] ?? "") + source });
    }
  }
  const kept = sources(saved);
  for (const [id, before] of base) {
    const index = indexOf(id);
    if (!kept.has(id) && notebook.cells[index]?.source === before) notebook.deleteCell(index);
  }
}

async function share(context, contents) {
  await context.ready;
  const notebook = context.model.sharedModel;
  let base = sources(notebook.cells);
  const inTurn = (work) => navigator.locks?.request(`cmlearn ${context.path}`, work) ?? work();

  async function catchUp() {
    const saved = await contents.get(context.path, { content: true, hash: true }).catch(() => null);
    // A deleted file has nothing to take in, and cells without ids cannot be matched.
    if (!saved?.content.cells.every((cell) => cell.id)) return;
    const wasDirty = context.model.dirty;
    merge(notebook, base, saved.content.cells);
    base = sources(saved.content.cells);
    context.model.dirty = wasDirty;
    context._updateContentsModel(saved);
  }

  // Typing goes on during a save, so the base is what was sent, and not what is on screen after.
  let sent = base;
  const serialize = context._createSaveOptions.bind(context);
  context._createSaveOptions = () => {
    const options = serialize();
    sent = sources(options.content.cells);
    return options;
  };
  const save = context.save.bind(context);
  context.save = () =>
    inTurn(async () => {
      await catchUp();
      await save();
      base = sent;
      // JupyterLab calls a notebook clean even if it was typed in meanwhile.
      if (notebook.cells.some((cell) => cell.source !== base.get(cell.id))) context.model.dirty = true;
      tabs.postMessage(context.path);
    });
  const revert = context.revert.bind(context);
  context.revert = () => revert().then(() => void (base = sources(notebook.cells)));
  tabs.addEventListener("message", ({ data: path }) => {
    if (path === context.path && !context.isDisposed) inTurn(catchUp);
  });
}

while (!window.jupyterapp) await new Promise((resume) => setTimeout(resume, 20));
const shared = new WeakSet();
function shareOpenNotebooks() {
  for (const { context } of jupyterapp.shell.widgets("main")) {
    if (!context?.model.cells || shared.has(context)) continue;
    shared.add(context);
    share(context, jupyterapp.serviceManager.contents);
  }
}
// The view with the notebook alone has no layout.
(jupyterapp.shell.layoutModified ?? jupyterapp.shell.currentChanged).connect(shareOpenNotebooks);
shareOpenNotebooks();
