//! What a file's integrator follows. pbrt draws the same world differently with each.

use super::statement::Statement;
use super::version::Version;

#[derive(Clone, Copy)]
pub struct Integrator<'a> {
    pub name: &'a str,
    pub has_media: bool,
    pub has_subsurface: bool,
}

impl<'a> Integrator<'a> {
    /// Media may be defined before it is named, so it is looked for first.
    pub fn of(statements: &[Statement<'a>], version: Version) -> Self {
        let options = statements.iter().take_while(|statement| statement.keyword != "WorldBegin");
        let named = options.filter(|statement| statement.keyword == "Integrator").last();
        let usual = if version == Version::V3 { "path" } else { "volpath" };
        let name = named.and_then(|&(mut statement)| statement.token()).map_or(usual, |token| token.trim_matches('"'));
        let has_media = ["volpath", "simplevolpath", "bdpt", "mlt"].contains(&name);
        Self { name, has_media, has_subsurface: name == "volpath" || name == usual }
    }
}
