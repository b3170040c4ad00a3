// Run by Deno: start Pyodide from the image that this file is in. Students' code can reach all
// that is here, so nothing here confines it. Deno's permissions do.
import { cpuUsage } from "node:process";
import createModule from "./pyodide.asm.mjs";
import { loadPyodide } from "./pyodide.mjs";

const PACKAGES = "/site-packages"; // Emscripten looks for an extension at this path in the image.
const [task, environment] = Deno.args;
const image = import.meta.dirname;
const snapshot = task === "serve" ? Deno.readFileSync(`${image}/snapshot`) : undefined;

// A snapshot holds the addresses of NumPy's compiled parts. Those that are linked before Python
// starts get the same addresses every time.
function link(module) {
  module.FS.mkdir(PACKAGES);
  module.FS.mount(module.FS.filesystems.NODEFS, { root: image + PACKAGES }, PACKAGES);
  for (const name of Deno.readTextFileSync(`${image}/extensions`).split(" ")) {
    module.loadDynamicLibrary(`${PACKAGES}/${name}`, { global: false, nodelete: true }, {});
  }
}

const pyodide = await loadPyodide({
  indexURL: `${image}/`,
  env: JSON.parse(environment),
  _makeSnapshot: !snapshot,
  _loadSnapshot: snapshot,
  async createPyodideModule(settings) {
    settings.preRun.push(link);
    const module = await createModule(settings);
    // Pyodide makes no room for a snapshot that is larger than its first memory.
    if (snapshot?.length > module.HEAP8.length) module.growMemory(snapshot.length);
    return module;
  },
});

if (!snapshot) {
  pyodide.runPython(`
import sys
sys.path.append("${PACKAGES}")
from cmlearn.classroom.sandbox.guest import wasm
wasm.guest = wasm.prepare()`);
  Deno.writeFileSync(`${image}/snapshot`, pyodide.makeMemorySnapshot());
} else {
  snapshot.buffer.transfer(0); // Frees it.
  const never = new Int32Array(new SharedArrayBuffer(4));
  pyodide.registerJsModule("_clock", {
    sleep: (seconds) => void Atomics.wait(never, 0, 0, 1000 * seconds),
    cpu_seconds: () => (cpuUsage().user + cpuUsage().system) / 1e6,
  });
  pyodide.setStdin({ read: (buffer) => Deno.stdin.readSync(buffer) ?? 0 });
  pyodide.setStdout({ write: (buffer) => Deno.stdout.writeSync(buffer) });
  try {
    pyodide.runPython("from cmlearn.classroom.sandbox.guest.wasm import guest; guest.start()");
  } catch (error) {
    console.error(error);
  }
  Deno.exit();
}
