// Trunk's own loader is an inline script, which the content security policy forbids.
const { js, wasm } = document.querySelector('script[data-wasm]').dataset;
const { default: start } = await import(js);
await start({ module_or_path: wasm });
