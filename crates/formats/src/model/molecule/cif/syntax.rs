//! CIF's blocks, items and loops. A loop is kept as text, as its values would take several times the room.

use rustc_hash::FxHashMap;

use super::super::super::text::Text;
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
        let may_be_keyword = matches!(self.text.as_bytes(), [b'_', ..] | [_, _, _, _, b'_', ..]);
        !may_be_keyword || !["_", "loop_", "data_", "save_"].iter().any(|word| self.starts_with(word))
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

/// In lower case, with no first `_`, and with one in place of mmCIF's dot.
fn plain(name: &str) -> String {
    name[1..].to_ascii_lowercase().replace('.', "_")
}

struct Loop<'a> {
    names: Vec<String>,
    values: &'a str,
}

#[derive(Default)]
pub struct Block<'a> {
    items: FxHashMap<String, &'a str>,
    loops: Vec<Loop<'a>>,
}

/// An unknown value is empty.
fn known(value: &str) -> &str {
    if matches!(value, "." | "?") { &value[..0] } else { value }
}

impl<'a> Block<'a> {
    /// The values of some columns, row by row. Each is named after the `category`, and has other names after a `|`. There are
    /// no rows without the first, and any other that is missing is empty.
    pub fn rows<const N: usize>(
        &self,
        category: &str,
        columns: [&str; N],
    ) -> impl Iterator<Item = [&'a str; N]> + use<'a, N> {
        let names = columns.map(|column| Vec::from_iter(column.split('|').map(|name| format!("{category}{name}"))));
        let place = |own: &Loop, names: &[String]| {
            names.iter().find_map(|name| own.names.iter().position(|known| known == name))
        };
        let found = self.loops.iter().find(|own| place(own, &names[0]).is_some());
        let items =
            names.each_ref().map(|names| names.iter().find_map(|name| self.items.get(name)).map(|value| known(value)));
        let single = items[0].filter(|_| found.is_none()).map(|first| items.map(|own| own.unwrap_or(&first[..0])));
        let places = names.each_ref().map(|names| place(found?, names));
        let (width, mut tokens, mut row) =
            (found.map_or(0, |own| own.names.len()), tokens(found.map_or("", |own| own.values)), Vec::new());
        single.into_iter().chain(std::iter::from_fn(move || {
            row.clear();
            row.extend(tokens.by_ref().take(width).map(|token| token.text));
            let missing = &row.first()?[..0];
            Some(places.map(|place| place.and_then(|place| row.get(place)).map_or(missing, |value| known(value))))
        }))
    }

    /// Empty if it is missing.
    pub fn item(&self, category: &str, name: &str) -> &'a str {
        self.rows(category, [name]).next().map_or("", |[value]| value.trim())
    }

    pub fn has(&self, category: &str, name: &str) -> bool {
        self.rows(category, [name]).next().is_some()
    }
}

pub fn blocks(text: Text<'_>) -> Result<Vec<Block<'_>>, Error> {
    let (mut blocks, mut tokens) = (vec![Block::default()], tokens(text.all).peekable());
    let offset = |part: &str| part.as_ptr().addr() - text.all.as_ptr().addr();
    while let Some(token) = tokens.next() {
        let block = blocks.last_mut().expect("there is one");
        if token.starts_with("data_") {
            blocks.push(Block::default());
        } else if token.starts_with("_") {
            block.items.extend(tokens.next_if(|next| next.is_value()).map(|value| (plain(token.text), value.text)));
        } else if token.starts_with("loop_") {
            let (mut names, mut last) = (Vec::new(), token.text);
            while let Some(name) = tokens.next_if(|next| next.starts_with("_")) {
                names.push(plain(name.text));
                last = name.text;
            }
            let (start, mut count) = (offset(last) + last.len(), 0_usize);
            while let Some(value) = tokens.next_if(|next| next.is_value()) {
                (count, last) = (count + 1, value.text);
            }
            // Only the tables that may be read have to be whole.
            let matters = |name: &String| {
                ["atom_site_", "struct_conn_", "chem_comp_", "pdbx_struct_oper", "symmetry_", "space_group"]
                    .iter()
                    .any(|own| name.starts_with(own))
            };
            if names.first().is_some_and(matters) && !count.is_multiple_of(names.len()) {
                return Err(text.error(
                    last,
                    "this table ends within a row",
                    "give a value for each column; the file may be cut off",
                ));
            }
            let end = tokens.peek().map_or(text.all.len(), |next| offset(next.text));
            block.loops.push(Loop { names, values: &text.all[start..end] });
        }
    }
    Ok(blocks)
}
