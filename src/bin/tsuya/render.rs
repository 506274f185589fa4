//! `tsuya render`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;
use tsuya::{Renderer, Scene, Settings};
use tsuya_formats::printable;

use crate::arguments::Render;
use crate::console::{self, Failure};
use crate::look::{LookFlags, maybe};
use crate::outputs::{self, Inputs};
use crate::progress::Progress;

/// Goes on past an input that fails.
pub fn run(arguments: &Render) -> Result<(), Failure> {
    // Files are read on the global pool.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0).into());
    pool.build_global()
        .map_err(|error| Failure::File(format!("the threads can't be started ({error}): ask for fewer")))?;
    let (mut outcome, mut inputs) = (Ok(()), Inputs::default());
    inputs.add(&arguments.inputs);
    for (input, outputs) in arguments.inputs.iter().zip(outputs::plan(arguments)?) {
        if let Err(failure) = render(input, &outputs, &mut inputs, arguments) {
            failure.report();
            outcome = Err(Failure::Reported);
        }
    }
    outcome
}

fn render(input: &Path, outputs: &[PathBuf], inputs: &mut Inputs, arguments: &Render) -> Result<(), Failure> {
    let mut clock = Instant::now();
    let mut lap = || std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64();

    let scene = Scene::load_with(input, &arguments.look.look(&arguments.common))?;
    inputs.add(scene.files());
    outputs.iter().try_for_each(|output| outputs::check(output, inputs, arguments))?;
    let (camera, settings) = (scene.camera().clone(), with_flags(scene.settings().clone(), arguments));
    let mut warnings = scene.warnings().to_vec();
    if arguments.look != LookFlags::default() && !tsuya_formats::model::is_model(input) {
        warnings
            .push(printable(format!("{}: the flags for a model's look don't change a scene file", input.display())));
    }
    let load = lap();

    let renderer = Renderer::new(&scene, &settings)?;
    drop(scene);
    let build = lap();

    warnings.iter().for_each(|warning| console::say(format!("warning: {warning}")));
    let progress = Progress::new(printable(input.display()));
    let image = renderer.render_with_progress(&camera, |done| {
        progress.show(done);
        ControlFlow::Continue(())
    })?;
    drop(progress);
    let (simd, visibility) = (renderer.simd(), renderer.visibility());
    drop(renderer);
    let render = lap();

    if image.invalid_samples() > 0 {
        let warning = format!("{} samples were not finite, and were dropped", image.invalid_samples());
        console::say(format!("warning: {warning}"));
        warnings.push(warning);
    }
    // One output that fails doesn't cost the user the others.
    let failures =
        outputs.iter().filter_map(|output| outputs::write(&image, output).err()).map(Failure::report).count();
    if failures > 0 {
        return Err(Failure::Reported);
    }
    let write = lap();

    let names: Vec<_> = outputs.iter().map(|output| output.to_string_lossy()).collect();
    let ([width, height], samples) = (settings.size(), settings.samples());
    if !arguments.json {
        let (plural, seconds) = (if samples == 1 { "" } else { "s" }, load + build + render + write);
        console::say(printable(format!(
            "wrote {} ({width}x{height}, {samples} sample{plural}) in {seconds:.2} s",
            names.join(", ")
        )));
        return Ok(());
    }
    let report = json!({
        "input": input.to_string_lossy(),
        "outputs": names,
        "size": [width, height],
        "method": settings.method().to_string(),
        "samples": samples,
        "resumed_samples": 0,
        "device": "cpu",
        "simd": simd.to_string(),
        "visibility": visibility.to_string(),
        "warnings": warnings,
        "invalid_samples": image.invalid_samples(),
        "seconds": { "load": load, "build": build, "render": render, "write": write },
    });
    console::write_to_stdout(format!("{report}\n").as_bytes())
}

fn with_flags(settings: Settings, arguments: &Render) -> Settings {
    let mut settings = settings.with_seed(arguments.seed).with_threads(arguments.threads.unwrap_or(0).into());
    settings = maybe(settings, arguments.common.size, |settings, [width, height]| settings.with_size(width, height));
    settings = maybe(settings, arguments.samples, Settings::with_samples);
    settings = maybe(settings, arguments.max_depth, Settings::with_max_depth);
    settings = maybe(settings, arguments.common.method, Settings::with_method);
    settings = maybe(settings, arguments.visibility, Settings::with_visibility);
    settings = maybe(settings, arguments.exposure, Settings::with_exposure);
    settings = maybe(settings, arguments.tone_mapping, Settings::with_tone_mapping);
    settings = maybe(settings, arguments.clamp, Settings::with_clamp);
    settings = maybe(settings, arguments.denoise, Settings::with_denoiser);
    settings = maybe(settings, arguments.simd, Settings::with_simd);
    arguments.passes.iter().copied().fold(settings, Settings::with_pass)
}
