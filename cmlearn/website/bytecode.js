// Run by Deno during a build: start a kernel as a browser would, and compile what it imported.
import { pathToFileURL } from "node:url";

const [folder, target] = Deno.args;
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide.mjs`).href);
const { packages } = JSON.parse(Deno.readTextFileSync(`${folder}/pyodide-lock.json`));
const pyodide = await loadPyodide({ indexURL: `${folder}/`, packages: Object.keys(packages) });
pyodide.runPython(`
import pkgutil, py_compile, site, sys, zipfile
from pathlib import Path

import cmlearn, numpy.ma, numpy.random, piplite, pyodide_kernel

for module in pkgutil.walk_packages(cmlearn.__path__, "cmlearn."):
    __import__(module.name)

(packages,) = site.getsitepackages()
with zipfile.ZipFile("/compiled.zip", "w") as compiled:
    for spec in {id(m): getattr(m, "__spec__", None) for m in sys.modules.values()}.values():
        if spec and str(spec.origin).endswith(".py"):
            if archive := getattr(spec.loader, "archive", None):
                name = spec.origin.removeprefix(archive + "/") + "c"
            else:
                name = spec.cached.removeprefix(packages + "/")
            Path("/source.py").write_bytes(spec.loader.get_data(spec.origin))
            unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile("/source.py", "/pyc", spec.origin, True, invalidation_mode=unchecked)
            compiled.write("/pyc", name)
`);
Deno.writeFileSync(target, pyodide.FS.readFile("/compiled.zip"));
