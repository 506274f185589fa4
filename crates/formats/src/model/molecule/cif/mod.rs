//! CIF, in its three uses: for macromolecules, for crystals, and to define ligands.

mod assembly;
mod crystal;
mod ligand;
mod macromolecule;
mod syntax;

use glam::DAffine3;
use syntax::Block;

use super::{Parser, lengths};
use crate::{Error, Reason};

/// Without the uncertainty in `5.917(3)`.
fn bare(word: &str) -> &str {
    word.split('(').next().unwrap_or(word)
}

fn cell(block: &Block) -> Option<DAffine3> {
    let number = |name: &str| match bare(block.item("cell_", name)) {
        "" if name.starts_with("angle") => 90.0,
        word => word.parse().unwrap_or(f64::NAN),
    };
    lengths::periodic(lengths::cell(
        ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"].map(number),
    ))
}

pub fn parse(parser: &mut Parser) -> Result<(), Error> {
    let (reading, all) = (parser.reading, syntax::blocks(parser.text)?);
    let those = |test: fn(&Block) -> bool| Vec::from_iter(all.iter().filter(|block| test(block)));
    let blocks = those(|block| block.has("atom_site_", "cartn_x"));
    if !blocks.is_empty() {
        return macromolecule::parse(parser, blocks);
    }
    let (crystals, ligands) = (those(|block| block.has("atom_site_", "fract_x")), those(ligand::is_one));
    parser.frames = if crystals.is_empty() { ligands.len() } else { crystals.len() };
    match (&crystals[..], &ligands[..]) {
        ([], []) => Err(reading
            .error("it has no atoms: no `_atom_site` or `_chem_comp_atom` with coordinates")
            .because(Reason::Unsupported)),
        ([], _) => ligand::parse(parser, ligands[reading.frame(ligands.len(), "ligand")?]),
        _ => crystal::parse(parser, crystals[reading.frame(crystals.len(), "crystal")?]),
    }
}
