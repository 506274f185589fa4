//! mmCIF's biological assemblies.

use glam::{DAffine3, DMat4};
use rustc_hash::FxHashMap;
use tsuya_figure::molecule::{Copies, Molecule, Name};

use super::super::super::text::Text;
use super::super::{Reading, structure};
use super::Block;
use crate::Error;
use crate::message::quoted;

fn operations<'a>(text: Text, block: &Block<'a>) -> Result<FxHashMap<&'a str, DAffine3>, Error> {
    let columns = [
        "id",
        "matrix[1][1]",
        "matrix[1][2]",
        "matrix[1][3]",
        "vector[1]",
        "matrix[2][1]",
        "matrix[2][2]",
        "matrix[2][3]",
        "vector[2]",
        "matrix[3][1]",
        "matrix[3][2]",
        "matrix[3][3]",
        "vector[3]",
    ];
    let operation = |[name, words @ ..]: [&'a str; 13]| {
        let mut rows = DMat4::IDENTITY.to_cols_array();
        rows.iter_mut().zip(words).try_for_each(|(entry, word)| text.real(word).map(|number| *entry = number))?;
        Ok((name, DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())))
    };
    block.rows("pdbx_struct_oper_list_", columns).map(operation).collect()
}

/// From an `expression` like `(1-60)(61,62)`, which is each of the first list after each of the second.
fn placements(
    reading: &Reading,
    text: Text,
    expression: &str,
    operations: &FxHashMap<&str, DAffine3>,
) -> Result<Vec<DAffine3>, Error> {
    let mut products = vec![DAffine3::IDENTITY];
    for list in expression.split(['(', ')']).filter(|list| !list.trim().is_empty()) {
        let mut factors = Vec::new();
        for word in list.split(',').map(str::trim) {
            let range =
                word.split_once('-').and_then(|(first, last)| Some(first.parse::<u32>().ok()?..=last.parse().ok()?));
            let names = range
                .clone()
                .into_iter()
                .flatten()
                .map(|number| number.to_string())
                .chain(range.is_none().then(|| word.to_owned()));
            for name in names {
                let unknown = || {
                    text.error(
                        word,
                        format!("there is no operation {}", quoted(&name)),
                        "list it in `_pdbx_struct_oper_list`",
                    )
                };
                factors.push(*operations.get(&*name).ok_or_else(unknown)?);
                if factors.len() * products.len() > Molecule::MAX_COPIES {
                    return Err(structure::too_many_copies(reading));
                }
            }
        }
        products = products.iter().flat_map(|&outer| factors.iter().map(move |&inner| outer * inner)).collect();
    }
    Ok(products)
}

pub fn choose(reading: &Reading, text: Text, block: &Block) -> Result<Vec<Copies>, Error> {
    let (wanted, mut all, mut count) = (reading.options.figure.assembly.as_deref(), Vec::new(), 0);
    let operations = operations(text, block)
        .or_else(|error| if wanted.is_some() { Err(error) } else { Ok(FxHashMap::default()) })?;
    for [name, expression, chains] in
        block.rows("pdbx_struct_assembly_gen_", ["assembly_id", "oper_expression", "asym_id_list"])
    {
        let placements = match wanted {
            _ if count > Molecule::MAX_COPIES => Vec::new(),
            Some(wanted) if wanted.eq_ignore_ascii_case(name) => placements(reading, text, expression, &operations)?,
            Some(_) => Vec::new(),
            None => placements(reading, text, expression, &operations).unwrap_or_default(),
        };
        count += placements.len();
        all.push((
            name,
            Copies {
                chains: chains.split(',').map(str::trim).map(Name::new).collect(),
                are_segments: true,
                placements,
            },
        ));
    }
    let has_copies = all.is_empty() && block.rows("pdbx_struct_oper_list_", ["id"]).count() > 1;
    structure::choose_assembly(
        reading,
        all,
        has_copies || block.rows("struct_ncs_oper_", ["code"]).any(|[code]| code == "generate"),
    )
}
