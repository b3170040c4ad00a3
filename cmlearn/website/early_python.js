// What a kernel takes for Pyodide. Python starts as soon as this is loaded, and not when the kernel
// asks. It also imports before the learner's folder is mounted, where each look-up is a request.
import { loadPyodide as load } from "./pyodide.mjs";

const started = load({ packages: $packages }).then((pyodide) => {
  pyodide.runPython("import piplite, pyodide_kernel, cmlearn.datasets, cmlearn.widgets");
  return pyodide;
});

export const loadPyodide = () => started;
