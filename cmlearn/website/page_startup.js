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
