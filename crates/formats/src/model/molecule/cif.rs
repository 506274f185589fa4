//! mmCIF: the tables `atom_site` and `struct_conn` of each data block.

use rustc_hash::FxHashMap;

use super::super::text::Text;
use super::structure::{self, ASSEMBLY_WARNING, Site};
use super::{Atom, Bond, Molecule, Parser, lengths};
use crate::Error;

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    /// In quotes, nothing is a keyword.
    bare: bool,
}

impl Token<'_> {
    fn starts_with(self, word: &str) -> bool {
        self.bare && self.text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    }

    fn is_value(self) -> bool {
        !["_", "loop_", "data_", "save_"].iter().any(|word| self.starts_with(word))
    }
}

fn tokens(all: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = all;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_ascii_start();
            let (bytes, starts_line) = (rest.as_bytes(), all[..all.len() - rest.len()].ends_with(['\n', '\r']));
            let ends_word = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
            let end = |is_end: &dyn Fn(usize) -> bool| (1..bytes.len()).find(|&at| is_end(at)).unwrap_or(bytes.len());
            let (start, end) = match *bytes.first()? {
                b'#' => {
                    rest = &rest[end(&|at| matches!(bytes[at], b'\n' | b'\r'))..];
                    continue;
                }
                b';' if starts_line => (1, end(&|at| bytes[at] == b';' && matches!(bytes[at - 1], b'\n' | b'\r'))),
                quote @ (b'\'' | b'"') => (1, end(&|at| bytes[at] == quote && ends_word(at + 1))),
                _ => (0, bytes.iter().position(u8::is_ascii_whitespace).unwrap_or(bytes.len())),
            };
            let text = &rest[start..end];
            rest = &rest[(end + start).min(rest.len())..];
            return Some(Token { text, bare: start == 0 });
        }
    })
}

#[derive(Default)]
struct Table<'a> {
    /// Without their category.
    names: Vec<&'a str>,
    values: Vec<&'a str>,
}

impl<'a> Table<'a> {
    /// Reads the first of `names` that the table has from a row. Unknown values are empty.
    fn column(&self, names: &[&str]) -> impl Fn(&[&'a str]) -> &'a str + use<'a> {
        let place = names.iter().find_map(|name| self.names.iter().position(|known| known.eq_ignore_ascii_case(name)));
        move |row| {
            place.map_or(
                &row[0][..0],
                |place| if matches!(row[place], "." | "?") { &row[place][..0] } else { row[place] },
            )
        }
    }

    fn rows(&self) -> impl Iterator<Item = &[&'a str]> {
        self.values.chunks_exact(self.names.len().max(1))
    }
}

const CATEGORIES: [&str; 5] =
    ["_atom_site.", "_struct_conn.", "_cell.", "_pdbx_struct_oper_list.", "_struct_ncs_oper."];

/// A table for each of the categories.
type Block<'a> = [Table<'a>; CATEGORIES.len()];

/// Those that have atoms.
fn blocks(text: Text<'_>) -> Result<Vec<Block<'_>>, Error> {
    let (mut blocks, mut block, mut current) = (Vec::new(), Block::default(), None::<usize>);
    for token in tokens(text.all).chain([Token { text: "data_", bare: true }]) {
        if token.is_value() {
            current.into_iter().for_each(|place| block[place].values.push(token.text));
            continue;
        }
        current = CATEGORIES.iter().position(|category| token.starts_with(category));
        if let Some(place) = current {
            block[place].names.push(&token.text[CATEGORIES[place].len()..]);
        } else if token.starts_with("data_") {
            let block = std::mem::take(&mut block);
            if let Some(table) = block.iter().find(|table| !table.values.len().is_multiple_of(table.names.len().max(1)))
            {
                return Err(text.error(
                    table.values[table.values.len() - 1],
                    "this table ends within a row",
                    "give a value for each column; the file may be cut off",
                ));
            }
            blocks.extend(block[0].names.iter().any(|name| name.eq_ignore_ascii_case("cartn_x")).then_some(block));
        }
    }
    Ok(blocks)
}

fn models<'a>([atoms, ..]: &Block<'a>) -> Vec<&'a str> {
    let (model, mut models) = (atoms.column(&["pdbx_PDB_model_num"]), Vec::new());
    atoms.rows().map(model).for_each(|model| models.extend((models.last() != Some(&model)).then_some(model)));
    models
}

pub fn parse(parser: &mut Parser) -> Result<Molecule, Error> {
    let (reading, mut blocks) = (parser.reading, blocks(parser.text)?);
    if blocks.is_empty() {
        return Err(reading
            .error("it has no `_atom_site.Cartn_x`, so it is not mmCIF; convert a crystal's CIF to XYZ or PDB first")
            .because(crate::Reason::Unsupported));
    }
    let frame = match blocks.iter().map(|block| models(block).len()).max() {
        Some(count @ 2..) => reading.frame(count, "model")?,
        _ if reading.options.frame.is_some() => {
            blocks = vec![blocks.swap_remove(reading.frame(blocks.len(), "model or data block")?)];
            0
        }
        _ => 0,
    };
    let (mut sites, mut pairs) = (Vec::new(), Vec::new());
    for (part, block) in blocks.iter().enumerate() {
        let ([.., assembly, symmetry], models) = (block, models(block));
        if assembly.rows().count() > 1 || symmetry.rows().map(symmetry.column(&["code"])).any(|code| code == "generate")
        {
            reading.warn(ASSEMBLY_WARNING);
        }
        // A block of one model stays through the others' frames.
        if let Some(model) = models.get(if models.len() > 1 { frame } else { 0 }) {
            pairs.extend(add_sites(parser, block, (part, model), &mut sites));
        }
    }
    let [_, _, cell, ..] = &blocks[0];
    let fields = ["length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"];
    let cell = cell.rows().next().and_then(|row| lengths::cell(fields.map(|name| cell.column(&[name])(row))));
    let (molecule, indices) = structure::choose(reading, sites);
    let bonds = pairs.into_iter().filter_map(|[one, other]| Some(Bond::new(indices[one]?, indices[other]?, 1)));
    Ok(Molecule { bonds: bonds.collect(), cell, ..molecule })
}

/// Of one model. Returns the pairs of them that are linked.
fn add_sites<'a>(
    parser: &mut Parser<'a>,
    [atoms, links, ..]: &Block<'a>,
    (part, wanted): (usize, &str),
    sites: &mut Vec<Site<'a>>,
) -> Vec<[usize; 2]> {
    let [x, y, z, symbol, group, model, alternative, insertion] = [
        "Cartn_x",
        "Cartn_y",
        "Cartn_z",
        "type_symbol",
        "group_PDB",
        "pdbx_PDB_model_num",
        "label_alt_id",
        "pdbx_PDB_ins_code",
    ]
    .map(|name| atoms.column(&[name]));
    let [name, residue, chain, number] = ["atom", "comp", "asym", "seq"]
        .map(|what| atoms.column(&[&format!("auth_{what}_id"), &format!("label_{what}_id")]));
    let partners = ["ptnr1", "ptnr2"].map(|partner| {
        ["asym", "seq", "atom"]
            .map(|what| links.column(&[&format!("{partner}_auth_{what}_id"), &format!("{partner}_label_{what}_id")]))
    });
    let [kind, first_copy, second_copy] =
        ["conn_type_id", "ptnr1_symmetry", "ptnr2_symmetry"].map(|name| links.column(&[name]));
    let links: Vec<_> = links
        .rows()
        .filter(|row| !kind(row).eq_ignore_ascii_case("hydrog") && first_copy(row) == second_copy(row))
        .map(|row| partners.each_ref().map(|columns| columns.each_ref().map(|column| column(row))))
        .collect();
    let mut linked: FxHashMap<[&str; 3], Option<usize>> = links.iter().flatten().map(|&key| (key, None)).collect();

    let (Parser { text, coordinates, labels, .. }, start) = (parser, sites.len());
    let fault = |_, word: &str| text.error(word, "this is not a coordinate", "write it like -1.5");
    for row in atoms.rows().filter(|row| model(row) == wanted) {
        if let Some(site) = linked.get_mut(&[chain(row), number(row), name(row)]).filter(|_| insertion(row).is_empty())
        {
            site.get_or_insert(sites.len());
        }
        let position = coordinates.read_with([x(row), y(row), z(row)], |_| true, fault);
        let (element, lighter) = match labels.named(name(row)) {
            Some(element) => (element, None),
            None if symbol(row).is_empty() => structure::element_of_name(labels, name(row), residue(row), false),
            None => (labels.element(symbol(row), true), None),
        };
        sites.push(Site {
            atom: Atom { block: part as u16, ..Atom::new(position, element) },
            lighter,
            is_polymer: !group(row).eq_ignore_ascii_case("HETATM"),
            residue: residue(row),
            part,
            place: [chain(row), number(row)],
            alternative: alternative(row),
        });
    }
    // Links join residues, unless they are all the bonds that there are.
    if linked.values().flatten().count() == sites.len() - start {
        sites[start..].iter_mut().for_each(|site| site.atom.bonded = true);
    }
    links.iter().filter_map(|[one, other]| Some([linked[one]?, linked[other]?])).collect()
}
