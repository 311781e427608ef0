// Trunk's own loader is an inline script, which the content security policy forbids.
// A page on plain HTTP has no service workers, and a private window may refuse one. It then just needs the network.
navigator.serviceWorker?.register('service-worker.js').catch(() => {});

async function start() {
  const lacking = ['WebAssembly', 'Worker', 'ResizeObserver'].find(name => !window[name]);
  if (lacking) throw new Error(`this browser lacks ${lacking}`);
  const { js, wasm } = document.querySelector('script[data-wasm]').dataset;
  await (await import(js)).default({ module_or_path: wasm });
}

start().catch(error => {
  const textContent = `tracedrop cannot start: ${error.message}. It needs a recent browser that allows WebAssembly, with SIMD.`;
  document.getElementById('app').replaceChildren(Object.assign(document.createElement('p'), { role: 'alert', textContent }));
});
