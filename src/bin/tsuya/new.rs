//! `tsuya new`: the examples of `scenes/`, built into the binary.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use tsuya::{Look, printable};

use crate::console::{self, Failure};
use crate::flags::look::{Common, LookFlags};
use crate::{cover, interrupt, naming};

#[derive(Args)]
pub struct New {
    /// The scene to write; without it, the scenes are listed
    #[arg(group = "source")]
    pub name: Option<String>,

    /// Writes the scene file that `tsuya render MODEL` would use, to be edited
    #[arg(long, value_name = "MODEL", group = "source")]
    pub from: Option<PathBuf>,

    /// Where to write it, or - for standard output [default: NAME.toml]
    #[arg(short, long, value_name = "FILE", requires = "source")]
    pub output: Option<PathBuf>,

    /// Lays out another random cover
    #[arg(long, value_name = "N", requires = "name", conflicts_with = "from")]
    pub seed: Option<u64>,

    #[command(flatten)]
    pub common: Common,

    #[command(flatten)]
    pub look: LookFlags,
}

/// A file's name and contents.
type File = (&'static str, &'static [u8]);

struct Starter {
    /// Its file's stem: a number, a hyphen and its name.
    stem: &'static str,
    text: &'static str,
    /// The files that it names.
    needs: &'static [File],
}

macro_rules! starters {
    ($($stem:literal $(needs $($file:literal)+)?,)+) => {
        &[$(Starter {
            stem: $stem,
            text: include_str!(concat!("../../../scenes/", $stem, ".toml")),
            needs: &[$($(($file, include_bytes!(concat!("../../../scenes/", $file)))),+)?],
        }),+]
    };
}

const STARTERS: &[Starter] = starters![
    "01-phong",
    "02-lights",
    "03-depth-buffer",
    "04-shapes",
    "05-orthographic",
    "06-particles" needs "spiral.ply",
    "07-diffuse",
    "08-metal",
    "09-glass",
    "10-depth-limit",
    "11-defocus",
    "12-both-methods",
    "13-cover",
    "14-meshes" needs "trefoil.ply",
    "15-lamps" needs "trefoil.ply",
    "16-rough" needs "trefoil.ply" "studio.hdr",
    "17-principled" needs "trefoil.ply" "studio.hdr",
    "18-textures" needs "trefoil.ply" "studio.hdr" "tiles.png" "tiles-height.png" "lattice.png",
    "19-motion",
    "20-instances" needs "trefoil.ply",
    "21-solid" needs "planet.png",
    "22-noise",
    "23-quads",
    "24-cornell",
    "25-smoke",
    "26-next-week" needs "planet.png" "foam.ply",
    "27-iced-water" needs "studio.hdr",
    "28-prism" needs "prism.ply",
    "29-subsurface" needs "trefoil.ply",
    "30-daylight" needs "trefoil.ply",
    "31-pool",
];

impl Starter {
    fn name(&self) -> &'static str {
        self.stem.split_once('-').map_or(self.stem, |(_, name)| name)
    }

    /// The comment on its first line.
    fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

pub fn run(arguments: &New) -> Result<(), Failure> {
    let look = arguments.look.look(&arguments.common);
    if let Some(model) = &arguments.from {
        crate::input::require_file(model, "new --from")?;
        arguments.look.repeated_view().iter().for_each(console::warn);
        return write_look(model, &look, arguments.output.as_deref());
    } else if look != Look::default() {
        return Err(Failure::usage("flags for a look go with `--from MODEL`"));
    }
    let Some(name) = &arguments.name else { return list() };
    let starter =
        STARTERS.iter().find(|starter| [starter.name(), starter.stem].contains(&name.trim_end_matches(".toml")));
    let starter = starter.ok_or_else(|| {
        let names: Vec<&str> = STARTERS.iter().map(Starter::name).collect();
        Failure::usage(format!("there is no starter scene named `{name}`: choose from {}", names.join(", ")))
    })?;
    let text = match arguments.seed {
        Some(seed) if starter.name() == "cover" => cover::scene_file(seed),
        Some(_) => return Err(Failure::usage("only `cover` is random: leave out --seed")),
        None => starter.text.to_owned(),
    };
    let path = arguments.output.clone().unwrap_or_else(|| format!("{}.toml", starter.name()).into());
    write(&path, &text, starter.needs)
}

fn write_look(model: &Path, look: &Look, output: Option<&Path>) -> Result<(), Failure> {
    let mut name = naming::stem(model).to_owned();
    name.push(".toml");
    let path = output.unwrap_or(name.as_ref());
    write(path, &look.scene_file(model, path.parent().unwrap_or(Path::new("")))?, &[])
}

fn write(path: &Path, text: &str, needs: &[File]) -> Result<(), Failure> {
    if naming::is_stdout(path) && needs.is_empty() {
        return console::write_to_stdout(text.as_bytes());
    } else if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(Failure::usage("this scene needs a file whose name ends in .toml"));
    }
    naming::unknown_placeholders(path, &[]).iter().for_each(console::warn);
    let mut files = vec![(path.to_owned(), text.as_bytes())];
    files.extend(needs.iter().map(|&(name, contents)| (path.with_file_name(name), contents)));
    write_new(&files)?;
    console::say(printable(format!("wrote {0}; render it with: tsuya render {0}", path.display())));
    Ok(())
}

fn list() -> Result<(), Failure> {
    let lines: String =
        STARTERS.iter().map(|starter| format!("  {:<14}{}\n", starter.name(), starter.summary())).collect();
    console::write_to_stdout(
        format!("Starter scenes, in the order to read them:\n\n{lines}\nWrite one with: tsuya new NAME\n").as_bytes(),
    )
}

/// Writes nothing if that would replace different contents, which may be the user's edits.
fn write_new(files: &[(PathBuf, &[u8])]) -> Result<(), Failure> {
    let is_same = |path: &Path, contents: &[u8]| path.is_file() && fs::read(path).is_ok_and(|old| old == contents);
    let wanted: Vec<_> = files.iter().filter(|(path, contents)| !is_same(path, contents)).collect();
    if let Some((path, _)) = wanted.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::unwritable(path, "it already exists; move it away, or choose another place with `-o`"));
    }
    Ok(wanted.iter().try_for_each(|(path, contents)| interrupt::postponed(|| tsuya::write_file(path, contents)))?)
}
