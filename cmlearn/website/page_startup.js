// A link to the site opens the welcome page, unless it names a notebook. A reload stays put.
const address = new URL(location);
const [navigation] = performance.getEntriesByType("navigation");
if (navigation.type !== "reload" && !address.searchParams.has("path")) {
  address.searchParams.set("path", "$welcome");
  history.replaceState(null, "", address);
}

// A browser may hold, for years, a copy of JupyterLite's own front page, which only leads here.
fetch("../", { cache: "no-cache" });

// Python reaches the learner's files through a service worker, and a kernel that starts before
// that is ready saves no progress. So it is registered before anything large is fetched.
async function prepareServiceWorker(workers) {
  // JupyterLite would drop every worker of this host on a second visit, and register its own anew.
  workers.getRegistrations = async () => [];
  const hasReloaded = sessionStorage.getItem("cmlearn-reloaded");
  sessionStorage.removeItem("cmlearn-reloaded");
  const registration = await workers.getRegistration();
  if (registration?.scope !== new URL("..", location).href) {
    await workers.register("../service-worker.js?enableCache=false");
  } else if (registration.active && !workers.controller && !hasReloaded) {
    // A hard reload bypasses the worker, and an ordinary one brings it back.
    sessionStorage.setItem("cmlearn-reloaded", "yes");
    location.reload();
  }
  // A worker that is still loading when the service worker takes over would never come under it.
  if (!workers.controller) {
    await new Promise((resume) => workers.addEventListener("controllerchange", resume));
  }
}

// Python starts while Jupyter does, and the first kernel is handed that worker. An isolated page
// uses another kind of worker.
let early;
let isTooLate = crossOriginIsolated;
prepareServiceWorker(navigator.serviceWorker)
  .catch(console.warn)
  .then(() => (early = isTooLate ? null : new Worker("../early_kernel.js", { type: "module" })));
window.Worker = new Proxy(Worker, {
  construct(Worker, [script, options]) {
    const isFirstKernel = !isTooLate && String(script).includes("comlink.worker");
    isTooLate ||= isFirstKernel;
    return (isFirstKernel && early) || new Worker(script, options);
  },
});
