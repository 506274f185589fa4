//! `tsuya explain`.

use std::path::PathBuf;

use clap::Args;
use tsuya::{Device, Renderer};

use crate::console::{self, Failure};
use crate::flags::picture::Picture;
use crate::naming::{self, Output};
use crate::outputs::Inputs;

#[derive(Args)]
pub struct Explain {
    /// A model, molecule or scene file, or - for standard input
    #[arg(value_name = "INPUT")]
    pub input: PathBuf,

    /// The pixel's column, from 0 at the left
    pub x: u32,

    /// Its row, from 0 at the top
    pub y: u32,

    /// Print JSON in place of words
    #[arg(long)]
    pub json: bool,

    /// Draws the rays over the picture, into this file, or - for standard output
    #[arg(long, value_name = "FILE", value_parser = |text: &str| naming::file_of_kind(text, "svg"))]
    pub svg: Option<PathBuf>,

    #[command(flatten)]
    pub picture: Picture,
}

pub fn run(arguments: &Explain) -> Result<(), Failure> {
    let Explain { input, x, y, picture, .. } = arguments;
    picture.start_threads()?;
    let scene = crate::input::load(input, &picture.look())?;
    let (settings, mut inputs) = (picture.settings(&scene), Inputs::new(std::slice::from_ref(input), picture.look()));
    let [width, height] = settings.size();
    if *x >= width || *y >= height {
        return Err(Failure::usage(format!(
            "pixel ({x}, {y}) is outside the image: count from (0, 0) at the top left to ({}, {})",
            width - 1,
            height - 1
        )));
    }
    inputs.add(scene.files());
    let drawing = arguments.svg.as_deref().map(Output::plain);
    drawing.iter().try_for_each(|output| output.check(&inputs))?;
    let takes_stdout = drawing.as_ref().is_some_and(|output| naming::is_stdout(&output.path));
    if takes_stdout && arguments.json {
        return Err(Failure::usage("--json and --svg both need standard output: give --svg a file"));
    }
    picture.warnings(&scene).iter().for_each(console::warn);
    if picture.device != Device::Cpu {
        console::warn(&"this watches the CPU, whose last digits differ from a GPU's");
    }
    let renderer = Renderer::new(&scene, &settings.with_device(Device::Cpu))?;
    let explanation = match drawing {
        Some(output) => {
            let (explanation, image) = renderer.explain_with_image(&scene, scene.camera(), [*x, *y])?;
            output.write(explanation.to_svg(&image)?.as_bytes())?;
            explanation
        }
        None => renderer.explain(&scene, scene.camera(), [*x, *y])?,
    };
    match () {
        () if takes_stdout => Ok(()),
        () if arguments.json => console::write_to_stdout(format!("{}\n", explanation.to_json()).as_bytes()),
        () => console::write_to_stdout(explanation.to_text().as_bytes()),
    }
}
