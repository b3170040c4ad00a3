// Run by Deno: start Pyodide from the image that this file is in. Students' code can reach all
// that is here, so nothing here confines it. Deno's permissions do.
import { cpuUsage } from "node:process";
import createModule from "./pyodide.asm.mjs";
import { loadPyodide } from "./pyodide.mjs";

const [task, environment] = Deno.args;
const image = import.meta.dirname;
const snapshot = task === "serve" ? Deno.readFileSync(`${image}/snapshot`) : undefined;
const pyodide = await loadPyodide({
  indexURL: `${image}/`,
  env: JSON.parse(environment),
  _makeSnapshot: task === "snapshot",
  _loadSnapshot: snapshot,
  async createPyodideModule(settings) {
    const module = await createModule(settings);
    // Pyodide makes no room for a snapshot that is larger than its first memory.
    if (snapshot?.length > module.HEAP8.length) module.growMemory(snapshot.length);
    return module;
  },
});
const packages = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: `${image}/packages` }, packages);
pyodide.runPython("import importlib; importlib.invalidate_caches()");

if (task === "compile") {
  const modules = pyodide.runPython(`
import sys
sys.dont_write_bytecode = False
import cmlearn.classroom.sandbox.guest.wasm as guest
guest.modules_used()`);
  Deno.writeTextFileSync(`${image}/modules`, modules);
} else if (task === "snapshot") {
  // A snapshot cannot hold a compiled extension, so NumPy is imported afresh by each process.
  pyodide.runPython(`
import contextlib, sys
sys.modules["numpy"] = None
for name in "${Deno.readTextFileSync(`${image}/modules`)}".split():
    with contextlib.suppress(ImportError):
        __import__(name)
del sys.modules["numpy"]`);
  Deno.writeFileSync(`${image}/snapshot`, pyodide.makeMemorySnapshot());
} else {
  const never = new Int32Array(new SharedArrayBuffer(4));
  pyodide.registerJsModule("_clock", {
    sleep: (seconds) => void Atomics.wait(never, 0, 0, 1000 * seconds),
    cpu_seconds: () => (cpuUsage().user + cpuUsage().system) / 1e6,
  });
  pyodide.setStdin({ read: (buffer) => Deno.stdin.readSync(buffer) ?? 0 });
  pyodide.setStdout({ write: (buffer) => Deno.stdout.writeSync(buffer) });
  try {
    pyodide.runPython(`
import _clock, time
time.sleep = lambda seconds: _clock.sleep(float(seconds))
time.thread_time = time.process_time = _clock.cpu_seconds
import cmlearn.classroom.sandbox.guest.wasm as guest
guest.serve()`);
  } catch (error) {
    console.error(error);
  }
  Deno.exit();
}
