//! The memory that a trace may take, and the browser storage that closed traces leave behind.

use gloo_timers::future::TimeoutFuture;
use tracedrop_render::units;
use tracedrop_worker::scratch::sweep;

use crate::share::address;

const USUAL_BUDGET_BYTES: f64 = (512 << 20) as f64;
/// A worker has 4 GiB in all.
const BUDGET_BYTES: [f64; 2] = [(64 << 10) as f64, (3u64 << 30) as f64];
/// A worker that is told to end keeps its lock for a moment, and for two seconds if it is busy.
const SWEEP_AFTER_MS: [u32; 3] = [100, 900, 2000];

pub fn budget_bytes() -> Result<usize, String> {
    let bytes = address::budget().map_or(Ok(USUAL_BUDGET_BYTES), |text| units::parse_bytes(&text));
    let bytes = bytes.map_err(|rule| format!("The budget in this page's address cannot be read: {rule}."))?;
    Ok(bytes.clamp(BUDGET_BYTES[0], BUDGET_BYTES[1]) as usize)
}

pub fn sweep_soon() {
    wasm_bindgen_futures::spawn_local(async {
        for delay_ms in SWEEP_AFTER_MS {
            TimeoutFuture::new(delay_ms).await;
            if sweep().await != Ok(true) {
                break;
            }
        }
    });
}
