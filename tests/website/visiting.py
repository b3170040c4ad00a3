"""A built site on a plain static server, and a visit to it in Chromium."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from cmlearn import exercises
from cmlearn.cli import main
from cmlearn.workspace.layout import WELCOME
from tests.browser.lab import PATIENCE, Notebook
from tests.lessons.notebooks import master

PANEL = "jupyterapp.shell.currentWidget"
RIGHT_ANSWER = "def accuracy(y_true, y_pred):\n    return np.mean(y_true == y_pred)"


def built(folder, *options):
    assert main(["site", str(folder), *map(str, options)]) == 0
    return folder


def shown(outputs):
    return "".join(output.get("text") or output["data"]["text/plain"] for output in outputs)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    """Gives the folder's address. It is a sub-path with no special headers, as on GitHub Pages."""
    handler = partial(QuietHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}/"
        finally:
            server.shutdown()


@contextmanager
def visiting(browser, url, width=1280, **device):
    """A first visit: nothing is cached and nothing is stored."""
    with browser.new_context(viewport={"width": width, "height": 900}, **device) as context:
        yield Visit(context, url)


class Visit(Notebook):
    """`cells` and `widgets` are those of the notebook in front."""

    def __init__(self, context, url):
        super().__init__(context.new_page())
        self.front = self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
        self.cells = self.front.locator(".jp-CodeCell")
        self.widgets = self.front.locator(".cm-widget")
        self.url, self.requests = url, []
        context.on("request", lambda request: self.requests.append(request.url))
        self.page.set_default_timeout(PATIENCE * 1000)

    def arrive(self, path=WELCOME, view="lab"):
        """Follow a link straight to a notebook. The view `notebooks` has the notebook alone."""
        self.page.goto(f"{self.url}{view}/?path={path}")
        self.wait_for(path)

    def reload_hard(self, path):
        """Ctrl+Shift+R: an ordinary reload, and the service worker is bypassed too."""
        with self.page.expect_navigation():
            self.page.context.new_cdp_session(self.page).send("Page.reload", {"ignoreCache": True})
        self.wait_for(path)

    def wait_for(self, path):
        self.page.wait_for_function(
            f"path => window.jupyterapp && {PANEL}?.context?.path === path"
            f" && {PANEL}.sessionContext.session?.kernel?.status === 'idle'",
            arg=path,
        )

    def wait_for_autosave(self):
        self.page.wait_for_function(f"!{PANEL}.context.model.dirty")

    def answer(self, exercise, source):
        self.page.evaluate(
            f"""([id, source]) => {PANEL}.content.model.sharedModel.cells
                .find(cell => cell.id === id).setSource(source)""",
            [exercise, source],
        )

    def add_and_run(self, source):
        """Run a new cell at the end, and give its outputs."""
        self.page.evaluate(
            f"""source => {{
                const {{content}} = {PANEL}, cells = content.model.sharedModel;
                cells.addCell({{cell_type: "code", source}});
                content.deselectAll();
                content.activeCellIndex = cells.cells.length - 1;
            }}""",
            source,
        )
        self.command("notebook:run-cell")
        return self.notebook()["cells"][-1]["outputs"]

    def run_to_first_widget(self):
        """Run the cells down to the first widget, and give its cell."""
        cells = self.notebook()["cells"]
        index = next(n for n, cell in enumerate(cells) if cell["source"].startswith("cm.widgets."))
        self.page.evaluate(f"{PANEL}.content.activeCellIndex = {index + 1}")
        self.command("notebook:run-all-above")
        self.page.evaluate(f"{PANEL}.content.scrollToItem({index}, 'start')")
        cell = self.cells.filter(has=self.page.locator(".cm-picture[aria-live]")).first
        cell.wait_for()
        return cell

    def notebook(self):
        return self.page.evaluate(f"{PANEL}.context.model.toJSON()")

    def upload(self, name, notebook):
        save = """async ([name, content]) => { await jupyterapp.serviceManager.contents.save(
            name, {type: "notebook", format: "json", content}) }"""
        self.page.evaluate(save, [name, notebook])
        self.command("docmanager:open", path=name)
        self.wait_for(name)

    def bytes_fetched(self, site):
        """Before any compression that a web host would add."""
        paths = {site.parent / unquote(urlsplit(url).path).lstrip("/") for url in self.requests}
        files = {path / "index.html" if path.is_dir() else path for path in paths}
        return sum(path.stat().st_size for path in files if path.is_file())

    def elsewhere(self):
        """The requests that went to another host."""
        own = self.url.rsplit("/", 2)[0] + "/"
        return [url for url in self.requests if not url.startswith((own, "blob:", "data:"))]

    def faults_in_master(self, lesson):
        """Run a master, and say what went wrong: an error, a warning, or a check not passed."""
        self.upload(f"master-{lesson.notebook}", master(lesson))
        self.run_all()
        cells = [cell for cell in self.notebook()["cells"] if cell["cell_type"] == "code"]
        faults = [f"{cell['id']}: {fault}" for cell in cells for fault in faults_of(cell)]
        (journal,) = self.add_and_run("print(open('.cmlearn/progress.txt').read())")
        solved = journal["text"].splitlines()
        names = [exercise.name for exercise in exercises.of_lesson(lesson)]
        self.command("docmanager:save")
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        return faults + [f"{name}: not solved" for name in names if f"solved {name}" not in solved]


def faults_of(cell):
    if cell["execution_count"] is None:
        yield "did not run"
    for output in cell["outputs"]:
        if output["output_type"] == "error":
            yield f"{output['ename']} {output['evalue']}"
        elif shown := output.get("data", {}).get("application/vnd.jupyter.stderr"):
            yield shown
        elif output.get("name") == "stderr":
            yield output["text"]
