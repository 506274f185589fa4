//! A render in progress.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tsuya_film::checkpoint::{self, Header};
use tsuya_formats::printable;

use crate::limits::exceeded;
use crate::pace::Pace;
use crate::{Denoiser, Error, ErrorKind, Image, Reason, Settings, memory};

/// The samples of one view so far. Get one from [`Renderer::start`](crate::Renderer::start) or
/// [`Renderer::resume`](crate::Renderer::resume), and add to it with [`Renderer::refine`](crate::Renderer::refine).
pub struct Film {
    pub(crate) inner: tsuya_film::Film,
    pub(crate) header: Header,
    /// Its camera's, which the header lacks.
    pub(crate) up: glam::Vec3,
    pub(crate) warnings: Vec<String>,
    /// The number of the one that may add to it.
    pub(crate) renderer: u64,
    /// What that one had when it started this.
    pub(crate) settings: Settings,
    /// Memory that is held for developing, so that no samples are gathered in vain.
    pub(crate) claim: Mutex<Option<Vec<u8>>>,
    /// To meet a deadline.
    pub(crate) skips_denoiser: bool,
}

pub(crate) fn refusal(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Input, printable(format!("{} {problem}", path.display())))
}

pub(crate) fn remark(path: &Path, text: String) -> String {
    printable(format!("{}: {text}", path.display()))
}

impl Film {
    pub(crate) fn load(path: &Path) -> Result<Self, Error> {
        let (header, inner) = checkpoint::load(path).map_err(|problem| refusal(path, problem))?;
        Ok(Self {
            inner,
            header,
            up: glam::Vec3::Y,
            warnings: Vec::new(),
            renderer: 0,
            settings: Settings::default(),
            claim: None.into(),
            skips_denoiser: false,
        })
    }

    pub(crate) fn view(&self) -> tsuya_compile::View {
        tsuya_compile::View::from_slice(&self.header.camera, self.up)
    }

    /// Makes do with what a deadline has left time for.
    pub(crate) fn wind_up(&mut self, pace: &Pace) -> Result<(), Error> {
        if !self.is_covered() {
            return Err(exceeded(Reason::Timeout, "the deadline passed before every pixel had a sample"));
        } else if !self.is_finished() {
            self.warnings.push(format!(
                "the deadline left time for {:.0} of the {} samples",
                self.mean_samples(),
                self.header.samples
            ));
            self.accept();
        }
        self.skips_denoiser = self.header.development.denoiser != Denoiser::None && !pace.has_time_to_denoise();
        self.warnings.extend(self.skips_denoiser.then(|| "the deadline left no time for denoising".to_owned()));
        Ok(())
    }

    /// Joins the checkpoints of all the shards of one render, in any order. An error names every one that is
    /// missing, repeated, unfinished or from another render.
    pub fn merge(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let (mut merged, mut faults, mut seen) = (None::<(Self, PathBuf, u32)>, Vec::new(), BTreeMap::new());
        for path in paths {
            let path = path.as_ref();
            let Ok(part) = Self::load(path).inspect_err(|error| faults.push(error.to_string())) else { continue };
            let mut fault = |problem: String| faults.push(refusal(path, problem).to_string());
            let [shard, count] = part.inner.layout().shard;
            if let Some((whole, first, expected)) = &merged
                && let Some(difference) = part.mismatch(whole, *expected)
            {
                fault(format!("doesn't match {}: {difference}", first.display()));
                continue;
            } else if let Some(other) = seen.insert(shard, path.to_owned()) {
                fault(format!("repeats shard {shard}/{count}, which is in {}", other.display()));
            } else if !part.header.finished {
                fault(format!("is unfinished: run shard {shard}/{count} again, and it will go on"));
            }
            match &mut merged {
                Some((whole, ..)) => {
                    whole.inner.join(&part.inner);
                    whole.warnings.extend(part.header.remarks(&whole.header, true).map(|text| remark(path, text)));
                    whole.header.subject.join(&part.header.subject);
                }
                None => merged = Some((part, path.to_owned(), count)),
            }
        }
        if let Some(&(_, _, count)) = merged.as_ref() {
            let missing: Vec<String> = (1..=count)
                .filter(|shard| !seen.contains_key(shard))
                .take(1000)
                .map(|shard| shard.to_string())
                .collect();
            match &missing[..] {
                [] => {}
                [shard] => faults.push(format!("shard {shard} of {count} is missing")),
                shards => faults.push(format!("shards {} of {count} are missing", shards.join(", "))),
            }
        }
        let refusal =
            || Error::new(ErrorKind::Input, format!("the shards can't be merged:\n  {}", faults.join("\n  ")));
        merged.filter(|_| faults.is_empty()).map(|(whole, ..)| whole).ok_or_else(refusal)
    }

    fn mismatch(&self, whole: &Self, expected: u32) -> Option<String> {
        let (own, other, count) = (&self.header, &whole.header, self.inner.layout().shard[1]);
        own.difference(self.inner.layout(), (other, whole.inner.layout())).or_else(|| match () {
            () if count != expected => Some(format!("it is one of {count} shards, not {expected}")),
            () if own.samples != other.samples => {
                Some(format!("it has {} samples, not {}", own.samples, other.samples))
            }
            () if own.noise != other.noise => Some("it has another level of noise".to_owned()),
            () => (own.development != other.development)
                .then(|| "it has another exposure, tone mapping or denoiser".to_owned()),
        })
    }

    /// Whether this is one of the files of its scene, by its name and contents. A merged film has no other way to tell.
    pub fn is_made_from(&self, path: impl AsRef<Path>) -> bool {
        let Some(real) = path.as_ref().canonicalize().ok().filter(|real| real.is_file()) else { return false };
        let names = [path.as_ref(), &real].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let mut namesakes = self.header.subject.files.iter().filter(|file| names.iter().any(|name| *name == file.name));
        namesakes.any(|file| file.digest == crate::provenance::source(&real).digest)
    }

    /// Writes a checkpoint. If that fails, an earlier one stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        if !self.header.subject.is_known() {
            return Err(Error::new(
                ErrorKind::Invalid,
                "a preview can't be saved: start the film with `Renderer::start`",
            ));
        }
        checkpoint::save(path.as_ref(), &self.header, &self.inner).map_err(|error| Error::output(path.as_ref(), error))
    }

    /// The picture so far, denoised if the settings ask for that. Where there is no sample yet, it is black.
    pub fn develop(&self) -> Result<Image, Error> {
        let mut development = self.header.development.clone();
        if self.skips_denoiser {
            development.denoiser = Denoiser::None;
        }
        let claim = self.claim.lock().expect("no holder panics").take();
        drop(claim.map_or_else(|| memory::claim(self.inner.layout(), development.denoiser), Ok)?);
        let inner = development
            .develop(&self.inner, self.settings.simd.is_some_and(|level| level != crate::SimdLevel::Avx512))
            .map_err(|problem| Error::new(ErrorKind::Machine, printable(problem)))?;
        Ok(Image { inner, encoding: development.encoding(), invalid_samples: self.invalid_samples() })
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.inner.layout().size
    }

    /// The most samples that a pixel has.
    pub fn samples(&self) -> u32 {
        self.inner.counts().map(|counts| counts.samples).max().unwrap_or(0)
    }

    /// How many samples a pixel has on average.
    pub fn mean_samples(&self) -> f64 {
        let counts = self.inner.counts();
        counts.clone().map(|counts| f64::from(counts.samples)).sum::<f64>() / counts.count().max(1) as f64
    }

    /// How many samples were dropped for not being finite.
    pub fn invalid_samples(&self) -> u64 {
        self.inner.counts().map(|counts| u64::from(counts.dropped)).sum()
    }

    /// The passes that it holds.
    pub fn passes(&self) -> &[crate::Pass] {
        &self.inner.layout().passes
    }

    /// Whether it has all the samples that were asked for, or has been accepted.
    pub fn is_finished(&self) -> bool {
        self.header.finished
    }

    /// Whether every pixel has a sample.
    pub fn is_covered(&self) -> bool {
        self.inner.counts().all(|counts| counts.samples > 0)
    }

    /// Sets the exposure that it is developed with, in stops. Its samples stay.
    pub fn set_exposure(&mut self, stops: f32) -> Result<(), Error> {
        Settings::default().with_exposure(stops).validate().map(|()| self.header.development.exposure = stops)
    }

    /// Counts it as finished with the samples that it has, so that it may be merged.
    pub fn accept(&mut self) {
        self.header.finished = true;
    }

    /// Why its bits may differ from those of a single whole run, a line each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl std::fmt::Debug for Film {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Film")
            .field("size", &self.size())
            .field("samples", &self.samples())
            .finish_non_exhaustive()
    }
}
