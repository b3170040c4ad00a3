// A link to the site opens the welcome page, unless it names a notebook. A reload stays put.
const address = new URL(location);
const [navigation] = performance.getEntriesByType("navigation");
if (navigation.type !== "reload" && !address.searchParams.has("path")) {
  address.searchParams.set("path", "$welcome");
  history.replaceState(null, "", address);
}

// Python reaches the learner's files through a service worker, and a hard reload bypasses that.
// An ordinary reload brings it back. It is tried only once, in case it does not.
navigator.serviceWorker?.getRegistration().then((registration) => {
  const isOurs = registration?.active && registration.scope === new URL("..", location).href;
  const tried = sessionStorage.getItem("cmlearn-reloaded");
  sessionStorage.removeItem("cmlearn-reloaded");
  if (!isOurs || navigator.serviceWorker.controller || tried) return;
  sessionStorage.setItem("cmlearn-reloaded", "yes");
  location.reload();
});

// A browser may hold, for years, a copy of JupyterLite's own front page, which only leads here.
fetch("../", { cache: "no-cache" });

// Python starts while Jupyter does, and the first kernel is handed that worker. An isolated page
// uses another kind of worker.
let early = !crossOriginIsolated && new Worker("../early_kernel.js", { type: "module" });
window.Worker = new Proxy(Worker, {
  construct(Worker, [script, options]) {
    if (!early || !String(script).includes("comlink.worker")) return new Worker(script, options);
    const worker = early;
    early = null;
    return worker;
  },
});
