//! `tsuya render`.

mod plan;
mod series_files;

use std::ffi::OsStr;
use std::path::Path;

use plan::Plan;
use serde_json::json;
use tsuya::{Camera, Device, Image, Look, Renderer, Scene, Settings, internal};
use tsuya_formats::printable;

use crate::arguments::Render;
use crate::check::diagnosis;
use crate::console::{self, Failure};
use crate::look::maybe;
use crate::naming::{self, Names, Output};
use crate::outputs::{self, Inputs};
use crate::report::{Report, Stage};
use crate::series::Set;
use crate::{interrupt, show};

/// One input on its way through.
struct Job<'a> {
    plan: &'a Plan<'a>,
    input: &'a Path,
    stem: &'a OsStr,
    inputs: &'a mut Inputs,
    report: Report,
    /// Of the views so far.
    cameras: Vec<Camera>,
    /// For the animations.
    frames: Vec<Vec<u8>>,
    last_view: Option<usize>,
    /// Of the scene in hand, until a blank picture of it has been looked into.
    look: Option<Look>,
}

/// Goes on past an input that fails.
pub fn run(arguments: &Render) -> Result<(), Failure> {
    let (plan, stems) = (Plan::new(arguments)?, naming::distinct_stems(&arguments.inputs));
    naming::check_distinct(
        stems.iter().flat_map(|stem| plan.of_view(Names { stem, view: 0 }).into_iter().chain(plan.of_input(stem))),
    )?;
    arguments.picture.start_threads()?;
    let (mut failures, mut inputs) = (0, Inputs::default());
    inputs.add(&arguments.inputs);
    inputs.add(arguments.series.cameras.as_slice());
    plan.spare_later_inputs(&stems, &mut inputs);
    for (input, stem) in arguments.inputs.iter().zip(&stems) {
        let (report, cameras, frames) = (Report::new(), Vec::new(), Vec::new());
        if let Err(failure) = (Job {
            plan: &plan,
            input,
            stem,
            inputs: &mut inputs,
            report,
            cameras,
            frames,
            last_view: None,
            look: None,
        })
        .run()
        {
            failure.report();
            failures += 1;
        }
    }
    if failures > 0 && stems.len() > 1 {
        console::say(format!("{failures} of the {} inputs failed", stems.len()));
    }
    if failures > 0 { Err(Failure::Reported) } else { Ok(()) }
}

impl Job<'_> {
    fn names(&self, view: usize) -> Names<'_> {
        Names { stem: self.stem, view }
    }

    fn is_skipped(&self, view: usize) -> bool {
        let outputs = self.names(view).outputs(self.plan.stills.iter().chain(&self.plan.animations), &self.plan.passes);
        self.plan.arguments.skip_existing && !outputs.is_empty() && outputs.iter().all(|output| output.path.is_file())
    }

    fn run(&mut self) -> Result<(), Failure> {
        let Render { series, picture, budget, shard, .. } = self.plan.arguments;
        let looks = series.looks(self.input, picture)?;
        let needs_scene = series.write_cameras.is_some() || series.write_ids.is_some();
        for (first, look) in looks.iter().enumerate() {
            if !needs_scene
                && series.views_in_set().is_some_and(|count| (first..first + count).all(|view| self.is_skipped(view)))
            {
                continue;
            }
            let Set { scene, views, settings } = series.load(self.input, look, picture)?;
            let settings = maybe(budget.apply(settings, picture), *shard, |settings, [shard, count]| {
                settings.with_shard(shard, count)
            });
            self.inputs.add(scene.files());
            self.look = Some(look.clone());
            let own = self.plan.of_view(self.names(first));
            own.iter().chain(&self.plan.of_input(self.stem)).try_for_each(|output| output.check(self.inputs))?;
            let warnings = [picture.warnings(self.input, &scene), views.warnings().to_vec()].concat();
            warnings.iter().filter(|warning| !self.report.warnings.contains(warning)).for_each(console::warn);
            self.report.warnings = warnings;
            self.cameras.extend_from_slice(views.cameras());
            if first + 1 == looks.len() {
                self.write_tables(&scene, settings.size())?;
                self.last_view = (first + views.cameras().len()).checked_sub(1);
            }
            self.report.lap(Stage::Load);
            let wanted: Vec<_> = (first..).zip(views.cameras()).filter(|&(view, _)| !self.is_skipped(view)).collect();
            if !wanted.is_empty() {
                let renderer = Renderer::new(&scene, &settings)?;
                drop(scene);
                self.report.lap(Stage::Build);
                wanted.into_iter().try_for_each(|(view, camera)| self.view(&renderer, &settings, camera, view))?;
            }
        }
        Ok(())
    }

    fn view(&mut self, renderer: &Renderer, settings: &Settings, camera: &Camera, view: usize) -> Result<(), Failure> {
        let (Plan { arguments, stills, animations, passes }, names) = (self.plan, Names { stem: self.stem, view });
        self.plan.of_view(names).iter().try_for_each(|output| output.check(self.inputs))?;
        let checkpoint = arguments.checkpoint.as_ref().map(|pattern| names.output(pattern, None).path);
        let mut film = match checkpoint.as_ref().filter(|path| path.exists()) {
            Some(path) => renderer.resume(camera, path).inspect(|film| {
                console::say(printable(format!(
                    "going on from {} ({:.1} samples)",
                    path.display(),
                    film.mean_samples()
                )))
            })?,
            None if checkpoint.is_some() => renderer.start(camera)?,
            None => internal::sketch(renderer, camera)?,
        };
        let (has_views, shared_warnings) = (arguments.series.has_views(), self.report.warnings.len());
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
        let finish = || {
            let told = film.warnings().len();
            let saved = arguments.budget.expose(renderer, &mut film, checkpoint.as_deref(), name, &mut self.report);
            let (saved, mut outputs) = (saved.map_err(|failure| _ = failure.report()), names.outputs(stills, passes));
            if saved.is_err() && !film.is_finished() && !interrupt::has_arrived() {
                return Err(Failure::Reported);
            }
            self.report.warnings.extend(film.warnings()[told..].iter().cloned().inspect(console::warn));
            let simd = if renderer.device() == Device::Cpu { renderer.simd().to_string() } else { "none".to_owned() };
            (details["device"], details["simd"]) = (json!(renderer.device().to_string()), json!(simd));
            details["visibility"] = json!(renderer.visibility().to_string());
            // Among many, a part of a picture must not pass for a finished one.
            if !film.is_finished() && (has_views || arguments.inputs.len() > 1 || arguments.skip_existing) {
                outputs.iter_mut().for_each(Output::mark_partial);
                outputs.iter().try_for_each(|output| output.check(self.inputs))?;
            }
            if arguments.shard.is_none() {
                let image = film.develop()?;
                if film.is_finished() && diagnosis::is_blank(&image) {
                    self.tell_why_blank(settings, camera);
                }
                self.report.lap(Stage::Render);
                self.report.warnings.extend(outputs::write_all(&image, &outputs, arguments.files.depth_scale)?);
                self.show(&image)?;
                self.frames.extend((!animations.is_empty()).then(|| image.to_rgba8()));
                if self.last_view == Some(view) && film.is_finished() {
                    outputs.extend(self.write_animations(film.size())?);
                }
                self.report.lap(Stage::Write);
            }
            saved.map_err(|()| Failure::Reported)?;
            let written = outputs
                .iter()
                .map(|output| &*output.path)
                .chain(checkpoint.as_deref().filter(|_| arguments.shard.is_some()));
            self.report.send(&film, written, arguments.json.then_some(details))
        };
        interrupt::postponed(|| finish().map_err(|failure| _ = failure.report())).map_err(|()| Failure::Reported)?;
        self.report.warnings.truncate(shared_warnings);
        Ok(())
    }

    /// The scene was dropped to save memory, so this loads it again.
    fn tell_why_blank(&mut self, settings: &Settings, camera: &Camera) {
        let scene = self.look.take().and_then(|look| Scene::load_with(self.input, &look).ok());
        let problems = scene.and_then(|scene| {
            diagnosis::diagnose(
                &scene,
                settings,
                camera,
                Renderer::new(&scene, &settings.clone().with_device(Device::Cpu)).ok()?,
            )
            .ok()
        });
        let reason =
            problems.iter().flatten().next().map(|problem| {
                printable(format!("{}: the picture is blank: {}", self.input.display(), problem.message))
            });
        self.report.warnings.extend(reason.inspect(console::warn));
    }

    fn show(&self, image: &Image) -> Result<(), Failure> {
        let Some(protocol) = self.plan.arguments.show else { return Ok(()) };
        let text = show::draw(image, protocol)?;
        if self.plan.arguments.json || self.plan.stills.iter().any(|pattern| naming::is_stdout(pattern)) {
            console::say(text.trim_end());
            return Ok(());
        }
        console::write_to_stdout(text.as_bytes())
    }
}
