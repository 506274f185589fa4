//! The devices that render, behind one interface.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use tsuya_compile::{Tables, View};
use tsuya_cpu::Cpu;
use tsuya_film::{Film, Goal, Progress};
use tsuya_formats::printable;
use tsuya_scene::named_enum;
use tsuya_scene::parallel::Pool;

use crate::{Error, ErrorKind, Settings, SimdLevel, Visibility};

named_enum! {
    /// What renders. Devices draw the same picture from the same random numbers, but round differently.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Device {
        /// All cores.
        #[default]
        Cpu = "cpu",
        /// The best GPU, even if that is a program on the CPU. If it fails, so does the render.
        Gpu = "gpu",
        /// A real GPU if the render is long enough to repay its start. If it fails, the CPU takes over.
        Auto = "auto",
    }
}

/// What a thread of the CPU traces in the few seconds that a GPU takes to start.
const SAMPLES_TO_REPAY: u64 = 20_000_000;

/// Brings every tile of a film to a goal, unless it is stopped. After a fault the film still holds whole samples.
pub type Picture<'a> = Box<dyn Fn(&mut Film, &Goal, Progress) -> Result<ControlFlow<()>, String> + 'a>;

pub trait Backend: Send + Sync {
    /// What decides how it rounds.
    fn name(&self) -> String;

    /// It runs on the current rayon pool.
    fn picture<'a>(&'a self, settings: &'a tsuya_scene::Settings, view: View) -> Picture<'a>;
}

impl Backend for Cpu {
    fn name(&self) -> String {
        self.level().to_string()
    }

    fn picture<'a>(&'a self, settings: &'a tsuya_scene::Settings, view: View) -> Picture<'a> {
        let picture = self.picture_with(settings, view);
        Box::new(move |film, goal, progress| Ok(picture.render(film, goal, progress)))
    }
}

#[cfg(feature = "gpu")]
impl Backend for (tsuya_gpu::Gpu, String) {
    fn name(&self) -> String {
        self.1.clone()
    }

    fn picture<'a>(&'a self, settings: &'a tsuya_scene::Settings, view: View) -> Picture<'a> {
        Box::new(move |film, goal, progress| {
            self.0.render((settings, view), film, goal, progress).map_err(|fault| fault.to_string())
        })
    }
}

/// `None` if there is no adapter of the kind that is wanted.
#[cfg(feature = "gpu")]
fn start_gpu(tables: &Arc<Tables>, level: SimdLevel, takes_software: bool) -> Option<Result<Box<dyn Backend>, String>> {
    if tables.splats.is_some() {
        return takes_software.then(|| Err("the GPU draws no Gaussian splats".to_owned()));
    }
    let adapter = tsuya_gpu::adapters().into_iter().find(|adapter| takes_software || !adapter.is_software())?;
    let gpu =
        tsuya_gpu::Gpu::new(&adapter, tables.clone(), &tsuya_cpu::albedos(&tables.materials.albedo_tables.list, level));
    Some(gpu.map(|gpu| Box::new((gpu, adapter.name())) as _).map_err(|fault| fault.to_string()))
}

#[cfg(not(feature = "gpu"))]
fn start_gpu(_: &Arc<Tables>, _: SimdLevel, is_demanded: bool) -> Option<Result<Box<dyn Backend>, String>> {
    is_demanded.then(|| Err("this tsuya was built without the feature `gpu`".to_owned()))
}

/// A GPU, if one is in use, and the CPU, whose BVHs are built only when they are needed.
pub struct Backends {
    pub tables: Arc<Tables>,
    pub pool: Pool,
    pub level: SimdLevel,
    cpu: OnceLock<Cpu>,
    pub(crate) gpu: Option<Box<dyn Backend>>,
    /// Why the CPU has taken over.
    fault: OnceLock<String>,
}

impl Backends {
    pub fn new(tables: Tables, settings: &Settings, level: SimdLevel, pool: Pool) -> Result<Self, Error> {
        let (tables, inner) = (Arc::new(tables), &settings.inner);
        let mut own = Self { tables, pool, level, cpu: OnceLock::new(), gpu: None, fault: OnceLock::new() };
        let samples = u64::from(inner.width) * u64::from(inner.height) * u64::from(settings.samples());
        let share = own.pool.0.current_num_threads() as u64 * u64::from(settings.shard.map_or(1, |[_, count]| count));
        let is_demanded = settings.device == Device::Gpu;
        if is_demanded || (settings.device == Device::Auto && samples / share >= SAMPLES_TO_REPAY) {
            let none = || Err("there is no GPU with a Vulkan, Metal or DirectX 12 driver".to_owned());
            match own.pool.install(|| start_gpu(&own.tables, level, is_demanded)).or_else(|| is_demanded.then(none)) {
                Some(Ok(gpu)) => own.gpu = Some(gpu),
                Some(Err(fault)) => own.give_up_gpu(fault, settings)?,
                None => {}
            }
        }
        own.current(settings);
        Ok(own)
    }

    /// `scene` must be valid. If it fails, nothing has changed.
    pub fn update(&mut self, scene: &tsuya_scene::Scene, settings: &Settings) -> Result<(), Error> {
        if self.working_gpu().is_some() {
            return self.restart_gpu(scene, settings);
        }
        // Only the devices share the tables.
        self.gpu = None;
        let (cpu, tables) = (self.cpu.take().map(Cpu::detach), &mut self.tables);
        let cpu = self.pool.install(|| {
            let changes = Arc::get_mut(tables).expect("the devices have let go").update(scene);
            cpu.map(|cpu| cpu.attach(tables.clone(), &changes))
        });
        self.cpu = cpu.map_or_else(OnceLock::new, OnceLock::from);
        Ok(())
    }

    /// The old GPU keeps its tables until the new one works.
    fn restart_gpu(&mut self, scene: &tsuya_scene::Scene, settings: &Settings) -> Result<(), Error> {
        let tables = Arc::new(self.pool.install(|| Tables::new(scene)));
        let started = self.pool.install(|| start_gpu(&tables, self.level, settings.device == Device::Gpu));
        self.gpu = match started.unwrap_or_else(|| Err("the GPU is gone".to_owned())) {
            Ok(gpu) => Some(gpu),
            Err(fault) => self.give_up_gpu(fault, settings).map(|()| None)?,
        };
        (self.tables, self.cpu) = (tables, OnceLock::new());
        Ok(())
    }

    /// Fails unless the CPU may take over.
    pub fn give_up_gpu(&self, fault: String, settings: &Settings) -> Result<(), Error> {
        if settings.device != Device::Auto {
            return Err(Error::new(
                ErrorKind::Machine,
                printable(format!("{fault}: render on the CPU, with --device cpu")),
            ));
        }
        _ = self.fault.set(printable(format!("{fault}, so the CPU takes over")));
        Ok(())
    }

    /// What a GPU's picture lacks.
    pub fn shortfall(&self, settings: &Settings) -> Option<String> {
        (self.device() == Device::Gpu && tsuya_cpu::may_send_photons(&self.tables, &settings.inner)).then(|| {
            "the GPU sends no photons and guides no paths, so any caustics of points and suns are missing, and those of \
             lamps noisy: render on the CPU, or turn caustics off"
                .to_owned()
        })
    }

    pub fn warning(&self) -> Option<&String> {
        self.fault.get()
    }

    fn working_gpu(&self) -> Option<&dyn Backend> {
        self.gpu.as_deref().filter(|_| self.fault.get().is_none())
    }

    pub fn device(&self) -> Device {
        self.working_gpu().map_or(Device::Cpu, |_| Device::Gpu)
    }

    /// Not to be called from the pool.
    pub fn cpu(&self, settings: &Settings) -> &Cpu {
        self.cpu.get_or_init(|| self.pool.install(|| Cpu::new(self.tables.clone(), &settings.inner, self.level)))
    }

    /// Of the tables, and of the CPU's BVHs if those are built.
    pub fn bytes(&self) -> usize {
        self.cpu.get().map_or_else(|| self.tables.bytes(), Cpu::bytes)
    }

    pub fn current(&self, settings: &Settings) -> &dyn Backend {
        self.working_gpu().unwrap_or_else(|| self.cpu(settings))
    }

    pub fn visibility(&self, settings: &Settings) -> Visibility {
        self.working_gpu().map_or_else(|| self.cpu(settings).visibility(), |_| Visibility::Tree)
    }

    pub fn reconfigure(&mut self, settings: &Settings) {
        if let Some(cpu) = self.cpu.get_mut() {
            self.pool.install(|| cpu.reconfigure(&settings.inner));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Background, Camera, Material, Renderer, Scene, Shape};

    /// Renders a few samples, and then fails.
    struct Failing(Cpu);

    impl Backend for Failing {
        fn name(&self) -> String {
            "a failing GPU".to_owned()
        }

        fn picture<'a>(&'a self, settings: &'a tsuya_scene::Settings, view: View) -> Picture<'a> {
            Box::new(move |film, goal, progress| {
                _ = self.0.picture_with(settings, view).render(film, &Goal { samples: 3, ..*goal }, progress);
                Err("the GPU was lost".to_owned())
            })
        }
    }

    #[test]
    fn the_samples_outlive_a_failing_gpu_and_under_auto_the_cpu_goes_on_from_them() {
        let mut scene = Scene::new(Camera::look_at([0.0, 0.0, 4.0], [0.0; 3]));
        scene.set_background(Background::gradient([1.0; 3], [0.0; 3]));
        scene.add(Shape::sphere([0.0; 3], 1.0), Material::diffuse(0.5));
        let settings = Settings::default().with_size(20, 20).with_samples(8);
        let wanted = Renderer::new(&scene, &settings).unwrap().render(scene.camera()).unwrap();
        for device in [Device::Gpu, Device::Auto] {
            let mut renderer = Renderer::new(&scene, &settings).unwrap();
            let cpu = Cpu::new(renderer.backends.tables.clone(), &settings.inner, renderer.backends.level);
            (renderer.backends.gpu, renderer.settings.device) = (Some(Box::new(Failing(cpu)) as _), device);
            let mut film = renderer.start(scene.camera()).unwrap();
            let outcome = renderer.refine(&mut film, |_| ControlFlow::Continue(()));
            if device == Device::Gpu {
                assert_eq!((outcome.unwrap_err().kind(), film.samples()), (ErrorKind::Machine, 3));
            } else {
                assert_eq!(film.develop().unwrap().channel("R"), wanted.channel("R"));
                assert!(renderer.device() == Device::Cpu && film.warnings()[0].contains("CPU takes over"));
            }
        }
    }
}
