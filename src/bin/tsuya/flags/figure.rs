//! The flags for molecules, crystals and fields.

use std::path::PathBuf;

use clap::Args;
use tsuya::{AtomTypes, Figure, Look, Style};

use super::values::{maybe, named};

/// Checks a value, so that its mistake is one of usage.
fn value_of(key: &'static str) -> impl Fn(&str) -> Result<String, tsuya::Error> + Clone {
    move |text| Figure::default().with(key, text).map(|_| text.to_owned())
}

#[derive(Args)]
#[command(next_help_heading = "Molecules, crystals and fields")]
pub struct FigureFlags {
    /// How to draw a molecule [default: a cartoon for polymers, else ball-and-stick up to 500 atoms, else space-filling]
    #[arg(long, value_parser = named::<Style>())]
    style: Option<Style>,
    /// Draws only these atoms, in one of those styles, like 'surface,alpha=0.4,color=white:chain A'. Repeat it for others
    #[arg(long, value_name = "STYLE[,KEY=VALUE]:SELECTION", value_parser = value_of("draw"))]
    draw: Vec<String>,
    /// Colours some atoms, like 'orange:resn HEM'. It may be repeated
    #[arg(long, value_name = "COLOR:SELECTION", value_parser = value_of("paint"))]
    paint: Vec<String>,
    /// Writes text at some atoms, which may hold {resn}, {resi}, {chain}, {name} and {elem}. It may be repeated
    #[arg(long, value_name = "TEXT:SELECTION", value_parser = value_of("label"))]
    label: Vec<String>,
    /// Frames these atoms, from the side that shows them best
    #[arg(long, value_name = "SELECTION", value_parser = value_of("focus"))]
    focus: Option<String>,
    /// What gives the colours: element, chain, rainbow, structure, bfactor, plddt, x, y, z, or any column of the file
    #[arg(long, value_name = "NAME", conflicts_with = "color", value_parser = value_of("color_by"))]
    color_by: Option<String>,
    /// viridis, magma, inferno, plasma, cividis, turbo, grey, blues, blue-red or spectral; `_r` after it reverses it
    #[arg(long, value_name = "NAME", value_parser = value_of("colormap"))]
    colormap: Option<String>,
    /// The values at the ends of the colour map [default: the least and the greatest]
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = value_of("range"))]
    range: Option<String>,
    /// Shows what the colours mean
    #[arg(long)]
    legend: bool,
    /// Shows a length, and makes the rays parallel unless --fov is given
    #[arg(long)]
    scale_bar: bool,
    /// Shows the file's axes, or a crystal's
    #[arg(long)]
    axes: bool,
    /// Draws the water around a protein
    #[arg(long)]
    water: bool,
    /// The elements of a simulation's numbered types, like Si,O, or of any labels, like 3=Si,OW=O
    #[arg(long, value_name = "LIST")]
    atom_types: Option<AtomTypes>,
    /// Draws this biological assembly
    #[arg(long, value_name = "N", conflicts_with = "supercell")]
    assembly: Option<String>,
    /// Repeats the periodic cell
    #[arg(long, value_name = "AxBxC", value_parser = value_of("supercell"))]
    supercell: Option<String>,
    /// Draws the box of the periodic cell, as a crystal has by default
    #[arg(long)]
    cell: bool,
    /// Leaves that box out
    #[arg(long, conflicts_with = "cell", hide_short_help = true)]
    no_cell: bool,
    /// Draws the coordination polyhedra around these atoms, like 'elem Ti'
    #[arg(long, value_name = "SELECTION", value_parser = value_of("polyhedra"))]
    polyhedra: Option<String>,
    /// Looks along a direction of the lattice: a, b, c, or like 110 or 1,-1,0
    #[arg(long, value_name = "UVW", allow_hyphen_values = true, conflicts_with_all = ["view", "up"], value_parser = value_of("along"))]
    along: Option<String>,
    /// Takes the atoms' positions from this file: XTC, DCD, or frames of XYZ, PDB, GRO or a LAMMPS dump
    #[arg(long, value_name = "FILE")]
    pub trajectory: Option<PathBuf>,
    /// Moves each frame so that these atoms lie as they do in the first
    #[arg(long, value_name = "SELECTION", value_parser = value_of("align"))]
    align: Option<String>,
    /// The levels of a field's surfaces, like 0.05 or 1sigma,3sigma [default: one that suits it]
    #[arg(long, value_name = "LEVEL,...", allow_hyphen_values = true, value_parser = value_of("iso"))]
    iso: Option<String>,
    /// Draws a field as a volume: cloud, solid, signed, or for a CT scan bone or tissue
    #[arg(long, value_name = "PRESET", value_parser = value_of("volume"))]
    volume: Option<String>,
}

impl FigureFlags {
    pub fn apply(&self, look: Look) -> Look {
        let texts = [
            ("draw", &self.draw[..]),
            ("paint", &self.paint),
            ("label", &self.label),
            ("focus", self.focus.as_slice()),
            ("color_by", self.color_by.as_slice()),
            ("colormap", self.colormap.as_slice()),
            ("range", self.range.as_slice()),
            ("assembly", self.assembly.as_slice()),
            ("supercell", self.supercell.as_slice()),
            ("polyhedra", self.polyhedra.as_slice()),
            ("along", self.along.as_slice()),
            ("align", self.align.as_slice()),
            ("iso", self.iso.as_slice()),
            ("volume", self.volume.as_slice()),
        ];
        let switches =
            [("legend", self.legend), ("scale_bar", self.scale_bar), ("axes", self.axes), ("cell", self.cell)];
        let switches = switches
            .into_iter()
            .filter(|own| own.1)
            .map(|own| (own.0, "true"))
            .chain(self.no_cell.then_some(("cell", "false")));
        let values =
            texts.into_iter().flat_map(|(key, values)| values.iter().map(move |value| (key, &**value))).chain(switches);
        let figures = values.filter_map(|(key, value)| Figure::default().with(key, value).ok());
        let look = maybe(figures.fold(look.with_water(self.water), Look::with_figure), self.style, Look::with_style);
        maybe(
            maybe(look, self.atom_types.clone(), Look::with_atom_types),
            self.trajectory.as_ref(),
            Look::with_trajectory,
        )
    }
}
