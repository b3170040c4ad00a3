// A link to the site opens the welcome page, unless it names a notebook. A reload stays put.
const address = new URL(location);
const [navigation] = performance.getEntriesByType("navigation");
if (navigation.type !== "reload" && !address.searchParams.has("path")) {
  address.searchParams.set("path", "$welcome");
  history.replaceState(null, "", address);
}

// Python reaches the learner's files through a service worker. A hard reload bypasses it, and no
// kernel would start. Drop it then: JupyterLite registers a new one, which takes over this page.
navigator.serviceWorker?.getRegistration().then((registration) => {
  const isOurs = registration?.scope === new URL("..", location).href;
  if (isOurs && !navigator.serviceWorker.controller) registration.unregister();
});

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
