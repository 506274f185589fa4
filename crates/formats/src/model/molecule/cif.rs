//! mmCIF: the tables `atom_site` and `struct_conn` of the first data block.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::super::text::Text;
use super::elements::Element;
use super::{ASSEMBLY_WARNING, Atom, Bond, Molecule, Reading, Site, Structure};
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

fn tables<'a, const N: usize>(text: Text<'a>, categories: [&str; N]) -> Result<[Table<'a>; N], Error> {
    let (mut tables, mut current, mut blocks) = (std::array::from_fn(|_| Table::default()), None, 0);
    for token in tokens(text.all) {
        if token.is_value() {
            tables
                .iter_mut()
                .skip(current.unwrap_or(N))
                .take(1)
                .for_each(|table: &mut Table| table.values.push(token.text));
            continue;
        }
        blocks += usize::from(token.starts_with("data_"));
        if blocks > 1 {
            break;
        }
        current = categories.iter().position(|category| token.starts_with(category));
        if let Some(place) = current {
            tables[place].names.push(&token.text[categories[place].len()..]);
        }
    }
    match tables.iter().find(|table| !table.values.len().is_multiple_of(table.names.len().max(1))) {
        Some(table) => Err(text.error(
            table.values[table.values.len() - 1],
            "this table ends within a row",
            "give a value for each column; the file may be cut off",
        )),
        None => Ok(tables),
    }
}

pub fn parse(reading: &Reading, text: Text) -> Result<Molecule, Error> {
    let [atoms, links, operations] = tables(text, ["_atom_site.", "_struct_conn.", "_pdbx_struct_oper_list."])?;
    if !atoms.names.iter().any(|name| name.eq_ignore_ascii_case("cartn_x")) {
        return Err(reading
            .error("it has no `_atom_site.Cartn_x`, so it is not mmCIF; convert a crystal's CIF to XYZ or PDB first"));
    }
    if operations.rows().count() > 1 {
        reading.warn(ASSEMBLY_WARNING);
    }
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
    let mut models: Vec<&str> = atoms.rows().map(&model).collect();
    models.dedup();
    let wanted = models.get(reading.frame(models.len().max(1), "model")?).copied();

    let partners = ["ptnr1", "ptnr2"].map(|partner| {
        ["auth_asym_id", "auth_seq_id", "label_atom_id"].map(|what| links.column(&[&format!("{partner}_{what}")]))
    });
    let [kind, first_copy, second_copy] =
        ["conn_type_id", "ptnr1_symmetry", "ptnr2_symmetry"].map(|name| links.column(&[name]));
    let links: Vec<_> = links
        .rows()
        .filter(|row| !kind(row).eq_ignore_ascii_case("hydrog") && first_copy(row) == second_copy(row))
        .map(|row| partners.each_ref().map(|columns| columns.each_ref().map(|column| column(row))))
        .collect();
    let mut linked: FxHashMap<[&str; 3], Option<usize>> = links.iter().flatten().map(|&key| (key, None)).collect();

    let mut structure = Structure::default();
    for row in atoms.rows().filter(|row| Some(model(row)) == wanted) {
        if let Some(site) = linked.get_mut(&[chain(row), number(row), name(row)]).filter(|_| insertion(row).is_empty())
        {
            site.get_or_insert(structure.sites.len());
        }
        let position = Vec3::new(text.number(x(row))?, text.number(y(row))?, text.number(z(row))?);
        let label = if symbol(row).is_empty() { name(row).get(..1).unwrap_or_default() } else { symbol(row) };
        let (atom, is_polymer) =
            (Atom::new(position, Element::from_label(reading, label)), !group(row).eq_ignore_ascii_case("HETATM"));
        structure.sites.push(Site {
            atom,
            is_polymer,
            residue: residue(row),
            place: [chain(row), number(row)],
            alternative: alternative(row),
        });
    }
    let (mut molecule, indices) = structure.finish(reading);
    molecule.bonds.extend(
        links.iter().filter_map(|[one, other]| Some(Bond::new(indices[linked[one]?]?, indices[linked[other]?]?, 1))),
    );
    Ok(molecule)
}
