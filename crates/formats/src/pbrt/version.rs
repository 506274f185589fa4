//! The two versions of the format.

use super::statement::Statement;

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    V3,
    V4,
}

/// Files don't say, but each version refuses some of the other's statements.
pub fn version(statements: &[Statement]) -> Version {
    let sign = |&(mut statement): &Statement| match (statement.keyword, statement.token()) {
        ("Film", Some("\"image\"")) | ("WorldEnd", _) => Some(Version::V3),
        ("Film", _) => Some(Version::V4),
        _ => None,
    };
    statements.iter().find_map(sign).unwrap_or(Version::V4)
}
