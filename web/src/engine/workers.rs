use gloo::file::{Blob, ObjectUrl};
use gloo::net::http::Request;
use gloo::utils::{document, window};
use js_sys::{Uint8Array, WebAssembly};
use tracedrop_worker::mail::describe;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Worker;

use super::storage::sweep_soon;

const MOST_LOADERS: usize = 8;
/// Starting synchronously, the wasm has its own handler in place before the next message.
const START_UP: &str = "\nonmessage = event => wasm_bindgen.initSync({ module: event.data });";

/// The workers' code, fetched and compiled once, so that opening a trace makes no request.
pub struct Program {
    /// A worker from a blob is bound by the page's content security policy; one from a URL is not.
    script: ObjectUrl,
    module: JsValue,
}

impl Program {
    pub async fn fetch() -> Result<Program, String> {
        sweep_soon();
        // The name is of this build alone.
        let name = document().query_selector("meta[name=worker]").ok().flatten();
        let name = name.and_then(|meta| meta.get_attribute("content")).expect("index.html has it");
        let [script, wasm] = ["js", "wasm"].map(|ending| own_file(format!("{name}.{ending}")));
        let (script, wasm) = futures::future::try_join(script, wasm).await?;
        let script = [&script, START_UP.as_bytes()].concat();
        let module =
            JsFuture::from(WebAssembly::compile(&Uint8Array::from(wasm.as_slice()))).await.map_err(describe)?;
        Ok(Program { script: Blob::new_with_options(script.as_slice(), Some("text/javascript")).into(), module })
    }

    pub fn start_workers(&self) -> Result<Workers, String> {
        let start = || {
            let worker = Worker::new(&self.script)?;
            worker.post_message(&self.module).map(|()| Running(worker))
        };
        let cores = (window().navigator().hardware_concurrency() as usize).clamp(1, MOST_LOADERS);
        let loaders = (0..cores).map(|_| start()).collect::<Result<_, _>>();
        Ok(Workers { query: start().map_err(describe)?, loaders: loaders.map_err(describe)? })
    }
}

async fn own_file(name: String) -> Result<Vec<u8>, String> {
    let failed = |cause: String| {
        format!("tracedrop cannot start, because its file {name} did not load ({cause}). Reload the page.")
    };
    let response = Request::get(&name).send().await.map_err(|e| failed(e.to_string()))?;
    if !response.ok() {
        return Err(failed(format!("status {}", response.status())));
    }
    response.binary().await.map_err(|error| failed(error.to_string()))
}

/// A worker that ends when this is dropped, which is how a load is cancelled and its memory freed.
pub struct Running(pub Worker);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.terminate();
    }
}

/// The workers of one trace.
pub struct Workers {
    pub query: Running,
    pub loaders: Vec<Running>,
}
