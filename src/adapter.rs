//! The GPUs of this machine.

/// A GPU that can render.
#[derive(Clone, Debug)]
pub struct Adapter {
    name: String,
    is_software: bool,
    largest_buffer: u64,
}

impl Adapter {
    /// The one that [`Device::Gpu`](crate::Device::Gpu) takes comes first. Without the feature `gpu` there are none.
    pub fn available() -> Vec<Self> {
        #[cfg(feature = "gpu")]
        let found = tsuya_gpu::adapters().into_iter().map(|adapter| Self {
            name: crate::printable(adapter.name()),
            is_software: adapter.is_software(),
            largest_buffer: adapter.largest_buffer(),
        });
        #[cfg(not(feature = "gpu"))]
        let found = std::iter::empty();
        found.collect()
    }

    /// Its name, with that of its interface.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a program on the CPU, which [`Device::Auto`](crate::Device::Auto) passes over.
    pub fn is_software(&self) -> bool {
        self.is_software
    }

    /// The most bytes that it holds in one piece, such as all of a scene's textures.
    pub fn largest_buffer(&self) -> u64 {
        self.largest_buffer
    }
}
