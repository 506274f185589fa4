//! `tsuya render`.

pub mod assignment;
mod blank;
mod existing;
mod flags;
mod labels;
mod plan;
mod refine;
mod series_files;

use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, Instant};

use assignment::Entry;
pub use flags::Render;
use labels::Labels;
use plan::Plan;
use serde_json::json;
use tsuya::{Camera, Device, Image, Movie, Pass, Renderer, Scene, printable};

use crate::batch::{Batch, watchdog};
use crate::console::{self, Failure};
use crate::naming::{self, Names, Output};
use crate::outputs::{self, Inputs};
use crate::report::{Report, Stage};
use crate::{input, interrupt, show};

/// One input on its way through.
struct Job<'a> {
    plan: &'a Plan<'a>,
    input: &'a Path,
    stem: &'a OsStr,
    inputs: &'a mut Inputs,
    report: Report,
    movies: Vec<(Output, Movie)>,
    /// The views so far, if they are for a sheet.
    cells: Vec<Image>,
    labels: Labels,
    last_view: Option<usize>,
    /// To save memory, it is kept after the build only for an animation, flow or labels.
    scene: Option<Scene>,
    /// Whether a blank picture of the scene, as it is now, has been looked into.
    is_diagnosed: bool,
    /// Whether the first camera looks past everything, which a background can keep from being blank.
    looks_away: bool,
    deadline: Option<Instant>,
    /// The time and memory that loading and building took, and the time to develop and write the last view.
    preparation: Duration,
    scene_bytes: u64,
    finishing: Option<Duration>,
}

/// Goes on past an input that fails.
pub fn run(mut arguments: Render) -> Result<(), Failure> {
    let assigned = arguments.assignment.as_deref().map(Entry::read_all).transpose()?;
    arguments.inputs.extend(assigned.iter().flatten().map(|entry| entry.input.clone()));
    let arguments = &arguments;
    let (mut plan, mut stems) = (Plan::new(arguments)?, naming::distinct_stems(&arguments.inputs));
    if let Some(entries) = &assigned {
        stems = entries.iter().map(|entry| entry.stem.clone()).collect();
        plan.contested_stems = assignment::contested_stems(entries);
    }
    naming::check_distinct(
        stems.iter().flat_map(|stem| plan.of_view(Names { stem, view: 0 }).into_iter().chain(plan.of_input(stem))),
    )?;
    let batch = Batch { inputs: &arguments.inputs, flags: &arguments.serving };
    let (mut inputs, is_vetted) = plan.inputs(&stems);
    if let Some(outcome) = batch.delegate_with(is_vetted.then_some(plan::VETTED)) {
        return outcome;
    }
    arguments.picture.start_threads()?;
    batch.run(|index, deadline| {
        let mut job = Job {
            plan: &plan,
            input: &arguments.inputs[index],
            stem: &stems[index],
            inputs: &mut inputs,
            report: Report::new(),
            movies: Vec::new(),
            cells: Vec::new(),
            labels: Labels::new(arguments.series.millimeters),
            last_view: None,
            scene: None,
            is_diagnosed: false,
            looks_away: false,
            deadline,
            preparation: Duration::ZERO,
            scene_bytes: 0,
            finishing: None,
        };
        job.run()?;
        if assigned.is_some() { assignment::tell_done(job.input) } else { Ok(()) }
    })
}

impl Job<'_> {
    fn names(&self, view: usize) -> Names<'_> {
        Names { stem: self.stem, view }
    }

    fn run(&mut self) -> Result<(), Failure> {
        let Plan { arguments, series, .. } = self.plan;
        let needs_scene = arguments.series.write_cameras.is_some() || arguments.series.write_ids.is_some();
        if !needs_scene && series.count().is_some_and(|count| (0..count).all(|view| self.skip(view))) {
            self.say_skipped();
            return Ok(());
        }
        self.start_movies()?;
        let (start, resident) = (Instant::now(), watchdog::resident());
        let look = arguments.picture.look().with_limits(arguments.serving.limits(self.deadline));
        let (scene, views) = input::load_series(series, self.input, &look)?;
        let settings = arguments.settings(&scene);
        self.inputs.add(scene.files());
        let own = self.plan.of_view(self.names(0));
        own.iter().chain(&self.plan.of_input(self.stem)).try_for_each(|output| output.check(self.inputs))?;
        self.pictures(&self.plan.stills, 0)
            .iter()
            .try_for_each(|still| still.check_size(settings.size(), &arguments.files))?;
        if arguments.series.sheet {
            let size = Image::sheet_size(settings.size(), views.cameras().len())?;
            self.pictures(&self.plan.animations, 0)
                .iter()
                .try_for_each(|sheet| sheet.check_size(size, &arguments.files))?;
        }
        self.report.warnings = [scene.warnings(), views.warnings()].concat();
        self.report.warnings.iter().for_each(console::warn);
        self.report.notes = scene.notes().to_vec();
        self.report.notes.iter().for_each(|note| console::say(format!("note: {note}")));
        self.report.warnings.extend_from_slice(&self.plan.warnings);
        if arguments.series.write_bop.is_some() {
            views.cameras().iter().try_for_each(|camera| self.labels.bop.check(&scene, camera))?;
        }
        self.write_tables(&scene, &views, settings.size())?;
        self.last_view = views.cameras().len().checked_sub(1);
        self.report.lap(Stage::Load);
        let wanted: Vec<_> = views.cameras().iter().enumerate().filter(|&(view, _)| !self.skip(view)).collect();
        if wanted.is_empty() {
            self.say_skipped();
            return Ok(());
        }
        self.looks_away = scene.is_out_of_view(wanted[0].1, &settings);
        let mut renderer = Renderer::new(&scene, &settings)?;
        (self.preparation, self.scene_bytes) = (start.elapsed(), watchdog::resident().saturating_sub(resident));
        let has_flow = self.plan.passes.contains(&Pass::Flow);
        let changes = views.time(0).is_some() || views.frame(0).is_some();
        self.scene = (changes || has_flow || !arguments.passes_for_labels().is_empty()).then_some(scene);
        for (done, &(view, camera)) in wanted.iter().enumerate() {
            watchdog::watch(self.input, self.deadline);
            if let Some(scene) = self.scene.as_mut().filter(|_| view > 0 || has_flow) {
                let told = scene.warnings().len();
                if has_flow {
                    self.labels.look_ahead((&views, view), scene, &mut renderer)?;
                }
                views.pose(view, scene, &mut renderer)?;
                self.report.warnings.extend(scene.warnings().iter().skip(told).cloned().inspect(console::warn));
                self.is_diagnosed &= !changes;
            }
            self.view(&renderer, camera, view, wanted.len() - done)?;
        }
        Ok(())
    }

    /// It is the first of those that are `left`.
    fn view(&mut self, renderer: &Renderer, camera: &Camera, view: usize, left: usize) -> Result<(), Failure> {
        let &Plan { arguments, ref stills, has_views, .. } = self.plan;
        let (names, settings) = (Names { stem: self.stem, view }, renderer.settings());
        self.plan.of_view(names).iter().try_for_each(|output| output.check(self.inputs))?;
        let checkpoint = arguments.checkpoint.as_ref().map(|pattern| names.output(pattern, None).path);
        let budget = self.budget(checkpoint.as_deref(), left);
        let (mut film, shared_warnings) = (budget.start(renderer, camera)?, self.report.warnings.len());
        if let Some(path) = checkpoint.as_ref().filter(|path| path.exists()) {
            console::say(printable(format!("going on from {} ({:.1} samples)", path.display(), film.mean_samples())));
        }
        self.report.warnings.extend(film.warnings().iter().cloned().inspect(console::warn));
        self.report.lap(Stage::Build);
        let mut details = json!({
            "input": self.input.to_string_lossy(),
            "method": settings.method().to_string(),
            "resumed_samples": film.samples(),
        });
        let mut name = printable(self.input.display());
        if has_views {
            (details["view"], name) = (json!(view + 1), format!("{name}, view {}", view + 1));
        }
        let (input, is_among_many) =
            (printable(self.input.display()), has_views || arguments.inputs.len() > 1 || arguments.skip_existing);
        let tell = |failure: Failure| failure.about(&input).tell();
        let finish = || {
            let told = film.warnings().len();
            let saved = self.refine(&budget, renderer, &mut film, name);
            let (saved, mut outputs) = (saved.map_err(tell), self.pictures(stills, view));
            let refined = Instant::now();
            if saved.is_err() && !film.is_finished() && !interrupt::has_arrived() {
                return saved;
            }
            self.report.warnings.extend(film.warnings()[told..].iter().cloned().inspect(console::warn));
            let simd = if renderer.device() == Device::Cpu { renderer.simd().to_string() } else { "none".to_owned() };
            (details["device"], details["simd"]) = (json!(renderer.device().to_string()), json!(simd));
            details["visibility"] = json!(renderer.visibility_from(camera).to_string());
            // A part of a picture must not pass for a finished one among many, nor replace one while it has holes.
            if !film.is_finished() && (is_among_many || !film.is_covered()) {
                outputs.iter_mut().for_each(Output::mark_partial);
                outputs.iter().try_for_each(|output| output.check(self.inputs))?;
            } else if !film.is_finished() {
                outputs.iter_mut().for_each(Output::mark_unfinished);
            }
            if arguments.shard.is_none() {
                let mut image = film.develop()?;
                self.labels.add_flow(&mut image)?;
                self.report.lap(Stage::Render);
                self.report.warnings.extend(outputs::write_all(&image, &outputs, &arguments.files)?);
                if film.is_finished() {
                    self.remove_partial(&outputs);
                    outputs.extend(self.write_labels((view, camera), settings, &image)?);
                }
                self.show(&image)?;
                self.movies.iter_mut().try_for_each(|(_, movie)| movie.push(&image))?;
                self.cells.extend(arguments.series.sheet.then(|| image.clone()));
                if self.last_view == Some(view) && film.is_finished() {
                    outputs.extend(self.write_animations()?);
                }
                self.report.lap(Stage::Write);
                self.finishing = Some(refined.elapsed());
                if film.is_finished() && (std::mem::take(&mut self.looks_away) || image.is_blank()) {
                    self.tell_why_blank(settings, camera);
                    self.report.lap(Stage::Render);
                }
            }
            saved?;
            let written = outputs
                .iter()
                .map(|output| &*output.path)
                .chain(checkpoint.as_deref().filter(|_| arguments.shard.is_some()));
            self.report.send(&film, written, arguments.json.then_some(details))
        };
        interrupt::postponed(|| finish().map_err(tell))?;
        self.report.warnings.truncate(shared_warnings);
        Ok(())
    }

    fn show(&self, image: &Image) -> Result<(), Failure> {
        let Some(protocol) = self.plan.arguments.show else { return Ok(()) };
        let text = show::draw(image, protocol)?;
        if self.plan.arguments.json
            || self.plan.arguments.files.outputs.iter().any(|pattern| naming::is_stdout(pattern))
        {
            console::say(text.trim_end());
            return Ok(());
        }
        console::write_to_stdout(text.as_bytes())
    }
}
