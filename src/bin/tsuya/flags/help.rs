//! Sorts the flags in `--help` by task.

use clap::{Arg, Command};

/// In order, each with the flags that join those which their own module puts under it.
const HEADINGS: [(&str, &str); 10] = [
    ("Output", "output size width height dpi bit-depth exposure tone-mapping lossless stdout-format show json"),
    (
        "Quality and speed",
        "quality method samples max-depth denoise clamp visibility no-guiding no-caustics seed device threads simd",
    ),
    ("Camera", "view zoom fov distance orthographic camera up"),
    ("Light and materials", "studio environment lights backdrop no-floor material color"),
    ("Drawings and cuts", "occlusion outlines outline-width no-shadows no-depth-cue wireframe clip"),
    ("Reading a model", "root normalize radius smooth flat time shutter animation variant frame"),
    ("Molecules, crystals and fields", ""),
    ("Data sets and animation", "passes alpha-threshold depth-scale skip-existing"),
    ("Long renders", ""),
    ("Serving", ""),
];

/// A command with few flags stays as it is.
pub fn grouped(mut command: Command) -> Command {
    if !command.get_arguments().any(|flag| flag.get_long() == Some("quality")) {
        return command;
    }
    for (heading, names) in HEADINGS {
        let is_named = |flag: &Arg| names.split(' ').any(|name| flag.get_long() == Some(name));
        let flags = command.get_arguments().filter(|flag| is_named(flag) || flag.get_help_heading() == Some(heading));
        // Clap moves a changed flag to the end, and lists the headings as it meets them.
        for id in Vec::from_iter(flags.map(|flag| flag.get_id().clone())) {
            command = command.mut_arg(id, |flag| flag.help_heading(heading));
        }
    }
    command
}
