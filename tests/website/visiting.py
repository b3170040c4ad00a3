"""A built site on a plain static server, and a visit to it in Chromium."""

from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from cmlearn import exercises
from cmlearn.workspace.layout import WELCOME
from tests.browser.lab import PATIENCE, Notebook
from tests.lessons.notebooks import master

PANEL = "jupyterapp.shell.currentWidget"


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
def visiting(browser, url):
    """A first visit: nothing is cached and nothing is stored."""
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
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

    def arrive(self, path=None):
        """Go to the site's front page, or follow a link straight to a notebook."""
        self.page.goto(self.url + (f"lab/?path={path}" if path else ""))
        self.wait_for(path or WELCOME)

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

    def elsewhere(self):
        """The requests that went to another host."""
        own = self.url.rsplit("/", 2)[0] + "/"
        return [url for url in self.requests if not url.startswith((own, "blob:", "data:"))]

    def faults_in_master(self, lesson):
        """Run a master, and say what went wrong: an error, a warning, or a check not passed."""
        self.upload(f"master-{lesson.notebook}", master(lesson))
        self.run_all()
        cells = [cell for cell in self.notebook()["cells"] if cell["cell_type"] == "code"]
        faults = [f"{cell['id']}: {fault}" for cell in cells for fault in _faults(cell)]
        (journal,) = self.add_and_run("print(open('.cmlearn/progress.txt').read())")
        solved = journal["text"].splitlines()
        names = [exercise.name for exercise in exercises.of_lesson(lesson)]
        self.command("docmanager:save")
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        return faults + [f"{name}: not solved" for name in names if f"solved {name}" not in solved]


def _faults(cell):
    if cell["execution_count"] is None:
        yield "did not run"
    for output in cell["outputs"]:
        if output["output_type"] == "error":
            yield f"{output['ename']} {output['evalue']}"
        elif shown := output.get("data", {}).get("application/vnd.jupyter.stderr"):
            yield shown
        elif output.get("name") == "stderr":
            yield output["text"]
