//! `tsuya devices`.

use tsuya::{Adapter, SimdLevel};

use crate::console::{self, Failure};

const NO_GPU: &str = if cfg!(feature = "gpu") {
    "none with a Vulkan, Metal or DirectX 12 driver"
} else {
    "none: this tsuya was built without the feature `gpu`"
};

fn describe(adapter: &Adapter) -> String {
    let remark = if adapter.is_software() { "; software, which `--device auto` passes over" } else { "" };
    format!("{}, up to {} MB a buffer{remark}", adapter.name(), adapter.largest_buffer() / 1_000_000)
}

pub fn run() -> Result<(), Failure> {
    let levels: Vec<String> = SimdLevel::available().map(|level| level.to_string()).collect();
    let cpu = format!("cpu  {} threads, with {}\n", rayon::current_num_threads(), levels.join(", "));
    let mut gpus: Vec<String> = Adapter::available().iter().map(describe).collect();
    gpus.extend(gpus.is_empty().then(|| NO_GPU.to_owned()));
    let others: String = gpus.into_iter().map(|gpu| format!("gpu  {gpu}\n")).collect();
    console::write_to_stdout((cpu + &others).as_bytes())
}
