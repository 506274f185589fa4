//! The GPUs that there are, and one that is open. Nothing that goes wrong with it is a panic.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock, mpsc};

use wgpu::{Buffer, BufferUsages, DeviceType};

/// Shaders index buffers with 32 bits, and some drivers count bytes in signed ones.
const MAX_BUFFER: u64 = (1 << 31) - 256;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("{what} would take {} MB, and this GPU holds at most {} MB in one piece", bytes / 1_000_000, limit / 1_000_000)]
    TooLarge { what: &'static str, bytes: u64, limit: u64 },
    #[error("the GPU is out of memory")]
    OutOfMemory,
    #[error("the GPU was lost ({0})")]
    Lost(String),
    #[error("the GPU has failed ({0})")]
    Failed(String),
}

pub struct Adapter(wgpu::Adapter);

/// The best first.
pub fn adapters() -> Vec<Adapter> {
    let (backends, flags) = (wgpu::Backends::PRIMARY, wgpu::InstanceFlags::empty());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let mut found = pollster::block_on(instance.enumerate_adapters(backends));
    found.retain(|adapter| {
        wgpu::Limits::default().max_storage_buffers_per_shader_stage
            <= adapter.limits().max_storage_buffers_per_shader_stage
    });
    let order = [
        DeviceType::DiscreteGpu,
        DeviceType::IntegratedGpu,
        DeviceType::VirtualGpu,
        DeviceType::Other,
        DeviceType::Cpu,
    ];
    found.sort_by_key(|adapter| order.iter().position(|&kind| kind == adapter.get_info().device_type));
    found.into_iter().map(Adapter).collect()
}

#[cfg(test)]
pub fn for_tests() -> Option<Adapter> {
    use std::io::Write;
    let adapter = adapters().into_iter().next();
    if adapter.is_none() {
        assert!(std::env::var_os("TSUYA_REQUIRE_GPU").is_none(), "there is no GPU adapter");
        _ = writeln!(std::io::stderr(), "skipped: there is no GPU adapter");
    }
    adapter
}

impl Adapter {
    /// With its interface.
    pub fn name(&self) -> String {
        format!("{} ({:?})", self.0.get_info().name, self.0.get_info().backend)
    }

    /// Whether it is a program that runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.0.get_info().device_type == DeviceType::Cpu
    }

    /// In bytes.
    pub fn largest_buffer(&self) -> u64 {
        self.0.limits().max_storage_buffer_binding_size.min(self.0.limits().max_buffer_size).min(MAX_BUFFER)
    }

    pub(crate) fn open(&self) -> Result<Device, Fault> {
        let wanted = wgpu::DeviceDescriptor { required_limits: self.0.limits(), ..Default::default() };
        let (inner, queue) =
            pollster::block_on(self.0.request_device(&wanted)).map_err(|error| Fault::Failed(error.to_string()))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        inner.on_uncaptured_error(Arc::new(move |error| {
            _ = on_error.set(match error {
                wgpu::Error::OutOfMemory { .. } => Fault::OutOfMemory,
                other => Fault::Failed(other.to_string()),
            });
        }));
        inner.set_device_lost_callback(move |reason, message| {
            _ = on_loss.set(Fault::Lost(if message.is_empty() { format!("{reason:?}") } else { message }));
        });
        Ok(Device { inner, queue, largest_buffer: self.largest_buffer(), fault })
    }
}

pub(crate) struct Device {
    pub inner: wgpu::Device,
    pub queue: wgpu::Queue,
    pub largest_buffer: u64,
    /// The first. wgpu reports faults through callbacks.
    fault: Arc<OnceLock<Fault>>,
}

/// A buffer, and how much of it is used.
pub(crate) struct Filled {
    pub buffer: Buffer,
    bytes: u64,
}

impl Device {
    pub fn check(&self) -> Result<(), Fault> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Makes it fail from now on.
    pub fn fail(&self, fault: &Fault) {
        _ = self.fault.set(fault.clone());
    }

    pub fn buffer(&self, what: &'static str, bytes: u64, usage: BufferUsages) -> Result<Buffer, Fault> {
        if bytes > self.largest_buffer {
            return Err(Fault::TooLarge { what, bytes, limit: self.largest_buffer });
        }
        let (size, usage) = (bytes.max(256), usage | BufferUsages::COPY_DST);
        let buffer = self.inner.create_buffer(&wgpu::BufferDescriptor {
            label: Some(what),
            size,
            usage,
            mapped_at_creation: false,
        });
        self.check().map(|()| buffer)
    }

    /// A new buffer with the contents of the `old` one, and then `parts`, each at a multiple of 16 bytes.
    pub fn append<'a>(
        &self,
        what: &'static str,
        old: Option<&Filled>,
        parts: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<Filled, Fault> {
        let (parts, padded) = (Vec::from_iter(parts), |part: &&[u8]| part.len().next_multiple_of(16) as u64);
        let mut at = old.map_or(0, |old| old.bytes);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let buffer = self.buffer(what, at + parts.iter().map(padded).sum::<u64>(), usage)?;
        if let Some(old) = old {
            let mut commands = self.inner.create_command_encoder(&Default::default());
            commands.copy_buffer_to_buffer(&old.buffer, 0, &buffer, 0, old.bytes);
            self.queue.submit([commands.finish()]);
        }
        for part in parts {
            let (whole, rest) = part.split_at(part.len() / 16 * 16);
            self.queue.write_buffer(&buffer, at, whole);
            self.queue.write_buffer(
                &buffer,
                at + whole.len() as u64,
                &[rest, &[0; 16]].concat()[..rest.len().next_multiple_of(16)],
            );
            at += padded(&part);
        }
        self.check().map(|()| Filled { buffer, bytes: at })
    }

    /// Runs the commands, and then shows `take` the first bytes of `buffer`, by way of `staging`.
    pub fn run_and_read<T>(
        &self,
        mut commands: wgpu::CommandEncoder,
        [buffer, staging]: [&Buffer; 2],
        bytes: u64,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Fault> {
        commands.copy_buffer_to_buffer(buffer, 0, staging, 0, bytes);
        self.queue.submit([commands.finish()]);
        let ((sender, mapped), lost) = (mpsc::channel(), |cause: &dyn ToString| Fault::Lost(cause.to_string()));
        staging.map_async(wgpu::MapMode::Read, ..bytes, move |outcome| _ = sender.send(outcome));
        // Polling a device that has been lost panics.
        let polled =
            std::panic::catch_unwind(AssertUnwindSafe(|| self.inner.poll(wgpu::PollType::wait_indefinitely())));
        if let Some(fault @ (Fault::OutOfMemory | Fault::Lost(_))) = self.fault.get() {
            return Err(fault.clone());
        }
        polled.map_err(|_| lost(&"it can't be polled"))?.map_err(|error| lost(&error))?;
        self.check()?;
        mapped.try_recv().map_err(|error| lost(&error))?.map_err(|error| lost(&error))?;
        let taken = take(&staging.get_mapped_range(..bytes).map_err(|error| lost(&error))?);
        staging.unmap();
        Ok(taken)
    }
}
