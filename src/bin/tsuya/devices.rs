//! `tsuya devices`.

use tsuya::SimdLevel;
use tsuya_formats::printable;

use crate::console::{self, Failure};

/// The one that `--device gpu` takes comes first.
#[cfg(feature = "gpu")]
fn gpus() -> Vec<String> {
    let describe = |adapter: tsuya_gpu::Adapter| {
        let remark = if adapter.is_software() { "; software, which `--device auto` passes over" } else { "" };
        format!("{}, up to {} MB a buffer{remark}", adapter.name(), adapter.largest_buffer() / 1_000_000)
    };
    let found: Vec<String> = tsuya_gpu::adapters().into_iter().map(describe).collect();
    if found.is_empty() { vec!["none with a Vulkan, Metal or DirectX 12 driver".to_owned()] } else { found }
}

#[cfg(not(feature = "gpu"))]
fn gpus() -> Vec<String> {
    vec!["none: this tsuya was built without the feature `gpu`".to_owned()]
}

pub fn run() -> Result<(), Failure> {
    let levels: Vec<String> = SimdLevel::available().map(|level| level.to_string()).collect();
    let cpu = format!("cpu  {} threads, with {}\n", rayon::current_num_threads(), levels.join(", "));
    let others: String = gpus().into_iter().map(|gpu| format!("gpu  {}\n", printable(gpu))).collect();
    console::write_to_stdout((cpu + &others).as_bytes())
}
