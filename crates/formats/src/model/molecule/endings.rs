//! Signs that a file is cut off, where it holds only whole atoms. Each is a clause.

use super::super::text::Text;

fn last_line(text: Text<'_>) -> &str {
    text.all.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default()
}

fn is_atom(line: &str) -> bool {
    line.starts_with("ATOM") || line.starts_with("HETATM")
}

/// Many programs write no `END`, but the archive does, and one that opens a model closes it.
pub fn of_pdb(text: Text) -> Option<&'static str> {
    let last = last_line(text);
    if last.starts_with("END") {
        return None;
    }
    let count = |record: &str| text.lines().filter(|line| line.starts_with(record)).count();
    let as_short = || text.lines().filter(|line| is_atom(line) && line.trim_end().len() <= last.len()).count();
    let is_stub = !last.is_empty() && ["ATOM", "HETATM"].iter().any(|record| record.starts_with(last));
    if !text.all.ends_with(['\n', '\r']) && (is_stub || (is_atom(last) && as_short() == 1 && count(&last[..4]) > 1)) {
        Some("its last line is incomplete")
    } else {
        (count("SEQRES") > 0 || count("MODEL ") > count("ENDMDL")).then_some("it has no `END`")
    }
}

/// The archive's files name their dictionary, and close each table with `#`.
pub fn of_cif(text: Text) -> Option<&'static str> {
    (is_atom(last_line(text)) && text.all.contains("_audit_conform.")).then_some("it ends among its atoms")
}
