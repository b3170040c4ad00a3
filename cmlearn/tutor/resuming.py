"""An IPython extension that lets a learner carry on from the middle of a reopened notebook.

A new kernel remembers nothing. So before a cell that uses a name which is not defined, this runs
the earlier cells that it depends on, from the saved notebook, and says so.
"""

import builtins
import json
import os
import symtable
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from IPython.utils.capture import capture_output


class Cell(NamedTuple):
    id: str
    code: str
    defines: frozenset[str]
    needs: frozenset[str]


def analyse(cell_id: str, code: str) -> Cell:
    try:
        module = symtable.symtable(code, cell_id, "exec")
    except (SyntaxError, ValueError):
        return Cell(cell_id, code, frozenset(), frozenset())
    symbols = module.get_symbols()
    defines = frozenset(s.get_name() for s in symbols if s.is_assigned() or s.is_imported())
    return Cell(cell_id, code, defines, frozenset(_globals_read(module)) - defines)


def _globals_read(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global())
    for inner in scope.get_children():
        yield from _globals_read(inner)


class Resumer:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.restored: dict[str, str] = {}  # Each name that we defined, and its cell's id.
        self.notebooks: list[Path] = []  # Those that this kernel may belong to.

    def prepare(self, cell_id: str, source: str) -> None:
        cell = analyse(cell_id, self.shell.transform_cell(source))
        names = self.shell.user_ns
        own = {name: names[name] for name in names.keys() - self.restored.keys()}
        wanted = {name for name in cell.needs - own.keys() if not hasattr(builtins, name)}
        to_run = []
        for earlier in reversed(self._cells_above(cell_id) if wanted else []):
            # A name that we restored may have been defined again, further down.
            if any(self.restored.get(name) != earlier.id for name in wanted & earlier.defines):
                to_run.append(earlier)
                wanted = wanted - earlier.defines | earlier.needs - own.keys()
            else:
                wanted -= earlier.defines
        for earlier in reversed(to_run):
            with capture_output(), suppress(Exception):
                exec(compile(earlier.code, self.shell.compile.cache(earlier.code), "exec"), names)
            self.restored |= dict.fromkeys(earlier.defines - own.keys(), earlier.id)
        names.update(own)
        for name in cell.defines:
            self.restored.pop(name, None)
        if to_run:
            print("(First ran the earlier cells that this one needs, as you last saved them.)")

    def _cells_above(self, cell_id: str) -> list[Cell]:
        """Where the kernel cannot tell a notebook from its copy, only what they agree on."""
        folder = Path(self.shell.starting_dir)
        named = folder / Path(os.environ.get("JPY_SESSION_NAME", "")).name
        paths = [named] if named.is_file() else self.notebooks or folder.glob("*.ipynb")
        saved = {path: _code_cells(path) for path in paths}
        if holders := [path for path, cells in saved.items() if cell_id in cells]:
            self.notebooks = holders
        versions = [_sources_above(saved[path], cell_id) for path in holders or saved]
        first, *others = list(filter(None, versions)) or [{}]
        return [
            analyse(earlier_id, self.shell.transform_cell(source))
            for earlier_id, source in first.items()
            if all(other.get(earlier_id) == source for other in others)
        ]


def _code_cells(notebook: Path) -> dict[str, dict[str, Any]]:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return {cell["id"]: cell for cell in cells if cell["cell_type"] == "code"}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _sources_above(cells: dict[str, dict[str, Any]], cell_id: str) -> dict[str, str]:
    """An answer counts only if the learner had run it. A cell too new to be saved comes last."""
    sources = {}
    for earlier_id, cell in cells.items():
        if earlier_id == cell_id:
            break
        is_answer = cell.get("metadata", {}).get("nbgrader", {}).get("solution")
        if cell.get("execution_count") or not is_answer:
            sources[earlier_id] = "".join(cell.get("source", ""))
    return sources


def load_ipython_extension(shell: Any) -> None:
    resumer = Resumer(shell)

    def before_cell(request: Any) -> None:
        if cell_id := shell.kernel.get_parent()["metadata"].get("cellId"):
            resumer.prepare(cell_id, request.raw_cell)

    shell.events.register("pre_run_cell", before_cell)
