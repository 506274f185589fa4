//! An animated file in memory, which can be posed again.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Mutex;

use super::{Model, Options, Reading, Rig, shutter};
use crate::Error;

/// A file that gives a model for the time in a reading's options. After the first, it reads no other file.
pub trait Document: Send + Sync + 'static {
    /// What a model was last made of. The next pose shares whatever it leaves unchanged.
    type Parts: Clone + Default + Send;

    fn model(&self, reading: &Reading, last: &mut Self::Parts) -> Result<Model, String>;
}

type Poser = dyn Fn(&Reading) -> Result<Model, String> + Send + Sync;

pub struct Animation {
    /// It changes only what it keeps of the last pose, and that all at once.
    poser: AssertUnwindSafe<Box<Poser>>,
    path: PathBuf,
    options: Options,
    /// Of its files, in bytes, which limits what each pose may expand to.
    size: u64,
}

/// Its first pose. If it `moves`, that comes with its blur and its rig, as far as the options ask for them.
pub fn pose<D: Document>(reading: &Reading, document: D, moves: bool) -> Result<Model, Error> {
    let (options, mut parts) = (reading.options, D::Parts::default());
    let mut model = document.model(reading, &mut parts).map_err(|problem| reading.error(problem))?;
    if !moves && options.time.or(options.shutter).is_some() {
        reading.warn("it has no animation, so the time changes nothing");
    } else if moves && (options.keeps_animation || options.shutter.is_some()) {
        let last = Mutex::new(parts);
        // The lock is not held meanwhile, as a thread that waits for rayon may take up another pose.
        let poser = move |reading: &Reading| {
            let mut parts = last.lock().expect("no holder panics").clone();
            document.model(reading, &mut parts).inspect(|_| *last.lock().expect("no holder panics") = parts)
        };
        let own = Animation {
            poser: AssertUnwindSafe(Box::new(poser)),
            path: reading.path.to_owned(),
            options: options.clone(),
            size: reading.size(),
        };
        own.blur(&mut model, options.time.unwrap_or(0.0))?;
        model.rig = options.keeps_animation.then(|| Rig::of_animation(own, &model.scene));
    }
    Ok(model)
}

impl Animation {
    pub fn pose(&self, seconds: f32) -> Result<Model, Error> {
        let mut model = self.still(seconds)?;
        self.blur(&mut model, seconds)?;
        Ok(model)
    }

    fn still(&self, seconds: f32) -> Result<Model, Error> {
        let options = Options { time: Some(seconds), ..self.options.clone() };
        let reading = Reading::new(&self.path, &options, self.size);
        let model = (self.poser.0)(&reading).map_err(|fault| reading.error(fault))?;
        Ok(Model { warnings: reading.finish()?.0, ..model })
    }

    /// If a shutter is asked for, opens it on the last pose, which is `model` at this time.
    fn blur(&self, model: &mut Model, seconds: f32) -> Result<(), Error> {
        let Some(open) = self.options.shutter.filter(|&open| open > 0.0) else { return Ok(()) };
        let pose = |step: usize| self.still(seconds + open * step as f32 / shutter::STEPS as f32);
        shutter::blur(model, &(1..=shutter::STEPS).map(pose).collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }
}
