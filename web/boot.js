// Trunk's own loader is an inline script, which the content security policy forbids.
// A page on plain HTTP has no service workers, and a private window may refuse one. It then just needs the network.
navigator.serviceWorker?.register('service-worker.js').catch(() => {});
const { js, wasm } = document.querySelector('script[data-wasm]').dataset;
const { default: start } = await import(js);
await start({ module_or_path: wasm });
