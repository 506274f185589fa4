//! mmCIF: the atoms, links and secondary structure of each data block.

use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Atom, Bond, Element, Name, Residue, Structure};

use super::super::structure::{self, letter};
use super::super::{Parser, value};
use super::{Block, assembly, bare, cell, ligand};
use crate::Error;

fn models<'a>(block: &Block<'a>) -> Vec<&'a str> {
    let mut models = Vec::new();
    for [_, model] in block.rows("atom_site_", ["cartn_x", "pdbx_pdb_model_num"]) {
        models.extend((models.last() != Some(&model)).then_some(model));
    }
    models
}

pub fn parse<'a>(parser: &mut Parser<'a>, mut blocks: Vec<&Block<'a>>) -> Result<(), Error> {
    let (reading, mut models) = (parser.reading, Vec::from_iter(blocks.iter().map(|block| models(block))));
    parser.frames = models.iter().map(Vec::len).max().filter(|&count| count > 1).unwrap_or(blocks.len());
    let frame = match models.iter().map(Vec::len).max() {
        Some(count @ 2..) => reading.frame(count, "model")?,
        _ if reading.options.frame.is_some() => {
            let chosen = reading.frame(blocks.len(), "model or data block")?;
            (blocks, models) = (vec![blocks[chosen]], vec![models.swap_remove(chosen)]);
            0
        }
        _ => 0,
    };
    let slots = ["bfactor", "occupancy", "id"].map(|name| parser.molecule.columns.offer(name));
    for (part, (block, models)) in (0..).zip(blocks.iter().zip(&models)) {
        // A block of one model stays through the others' frames.
        if let Some(model) = models.get(if models.len() > 1 { frame } else { 0 }) {
            add_atoms(parser, block, (part, model), slots);
        }
    }
    let first = blocks[0];
    structure::distrust_partial_bonds(&mut parser.molecule);
    ligand::add_multiple_bonds(&mut parser.molecule, first);
    let elements = |category, kind: &'static str| {
        let columns = [
            "beg_auth_asym_id|beg_label_asym_id",
            "beg_auth_seq_id|beg_label_seq_id",
            "pdbx_beg_pdb_ins_code",
            "end_auth_asym_id|end_label_asym_id",
            "end_auth_seq_id|end_label_seq_id",
            "pdbx_end_pdb_ins_code",
            "conf_type_id",
        ];
        first.rows(category, columns).filter_map(move |[a, b, c, d, e, f, own]| match own.get(..4).unwrap_or(kind) {
            "HELX" if own != "HELX_LH_PP_P" => Some((Structure::Helix, [[a, b, c], [d, e, f]])),
            "STRN" => Some((Structure::Strand, [[a, b, c], [d, e, f]])),
            _ => None,
        })
    };
    structure::set_structure(
        &mut parser.molecule,
        elements("struct_conf_", "HELX").chain(elements("struct_sheet_range_", "STRN")),
    );
    parser.molecule.cell = cell(first);
    parser.set_space_group(first.item("", "symmetry_space_group_name_h-m|space_group_name_h-m_alt"));
    parser.molecule.assembly = assembly::choose(parser.reading, parser.text, first)?;
    Ok(())
}

/// Of one model.
fn add_atoms<'a>(parser: &mut Parser<'a>, block: &Block<'a>, (part, wanted): (u32, &str), slots: [Option<usize>; 3]) {
    let columns = [
        "ptnr1_auth_asym_id|ptnr1_label_asym_id",
        "ptnr1_auth_seq_id|ptnr1_label_seq_id",
        "ptnr1_auth_atom_id|ptnr1_label_atom_id",
        "ptnr2_auth_asym_id|ptnr2_label_asym_id",
        "ptnr2_auth_seq_id|ptnr2_label_seq_id",
        "ptnr2_auth_atom_id|ptnr2_label_atom_id",
        "conn_type_id",
        "ptnr1_symmetry",
        "ptnr2_symmetry",
        "pdbx_value_order",
    ];
    let links = block
        .rows("struct_conn_", columns)
        .filter(|[.., kind, one, other, _]| !kind.eq_ignore_ascii_case("hydrog") && one == other);
    let links =
        Vec::from_iter(links.map(|[a, b, c, d, e, f, .., order]| ([[a, b, c], [d, e, f]], ligand::order(order))));
    let mut linked: FxHashMap<[&str; 3], Option<u32>> =
        links.iter().flat_map(|link| link.0).map(|key| (key, None)).collect();

    let (text, start) = (parser.text, parser.molecule.atoms.len());
    let fault = |_, word: &str| text.error(word, "this is not a coordinate", "write it like -1.5");
    let columns = [
        "cartn_x",
        "cartn_y",
        "cartn_z",
        "type_symbol",
        "group_pdb",
        "pdbx_pdb_model_num",
        "label_alt_id",
        "pdbx_pdb_ins_code",
        "auth_atom_id|label_atom_id|label",
        "auth_comp_id|label_comp_id",
        "auth_asym_id|label_asym_id",
        "label_asym_id",
        "auth_seq_id|label_seq_id",
        "b_iso_or_equiv",
        "occupancy",
        "id",
    ];
    for row in block.rows("atom_site_", columns) {
        let [x, y, z, symbol, group, model, alternative, insertion, name, residue, chain, segment, number, values @ ..] =
            row;
        if model != wanted {
            continue;
        } else if let Some(atom) = linked.get_mut(&[chain, number, name]).filter(|_| insertion.is_empty()) {
            atom.get_or_insert(parser.molecule.atoms.len() as u32);
        }
        slots.into_iter().zip(values).for_each(|(slot, word)| parser.molecule.columns.push(slot, || value(bare(word))));
        let position = parser.coordinates.read_with([x, y, z].map(bare), |_| true, fault);
        let element =
            (!symbol.is_empty() && parser.labels.named(name).is_none()).then(|| parser.labels.element(symbol, true));
        let (number, is_hetero) = (number.parse().unwrap_or(0), group.eq_ignore_ascii_case("HETATM"));
        let [chain, segment] = [chain, segment].map(Name::new);
        let own =
            Residue { chain, segment, number, insertion: letter(insertion), part, is_hetero, ..Residue::default() };
        parser.push_named(
            Atom { alternative: letter(alternative), ..Atom::new(position, Element(0)) },
            own,
            [name, residue],
            element,
            false,
        );
    }
    // Links join residues, unless they are all the bonds that there are.
    let molecule = &mut parser.molecule;
    if linked.values().flatten().count() == molecule.atoms.len() - start {
        molecule.atoms[start..].iter_mut().for_each(|atom| atom.bonded = true);
    }
    let bonds = links.iter().filter_map(|([one, other], order)| Some(Bond::new(linked[one]?, linked[other]?, *order)));
    molecule.bonds.extend(bonds.filter(|bond| bond.atoms[0] != bond.atoms[1]));
}
