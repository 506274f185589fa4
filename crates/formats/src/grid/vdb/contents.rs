//! The grids that a file lists, and the choice of one.

use super::MAGIC;
use super::head::{Head, Metadata};
use super::stream::Stream;
use super::tree::Tree;
use super::values::{Decoder, Number, ValueType};
use crate::grid::{damaged, unsupported};
use crate::message::{listed, quoted};
use crate::{Clause, Limits, Reason};

const VERSIONS: std::ops::RangeInclusive<u32> = 222..=225;
const DEFAULT_NAME: &str = "density";

pub(super) struct Entry {
    /// Where grids share a name, it ends as in `density[1]`.
    pub name: String,
    /// Such as `Tree_float_5_4_3`.
    tree_type: String,
    is_halved: bool,
    /// The grid whose tree this one shares.
    parent: Option<String>,
    pub start: u64,
    /// A file that was written as a stream doesn't say.
    pub end: Option<u64>,
}

impl Entry {
    fn read(stream: &mut Stream, has_offsets: bool) -> Result<Self, Clause> {
        let spelt = |name: String| name.split_once('\x1e').map_or(name.clone(), |(stem, n)| format!("{stem}[{n}]"));
        let (name, full_type, parent) = (spelt(stream.string()?), stream.string()?, spelt(stream.string()?));
        let tree_type = full_type.trim_end_matches("_HalfFloat").to_owned();
        let (is_halved, parent) = (tree_type != full_type, Some(parent).filter(|name| !name.is_empty()));
        let (start, _, end) = (stream.u64()?, stream.u64()?, stream.u64()?);
        if has_offsets && !(stream.position()..end).contains(&start) {
            return Err(damaged("its list of grids is damaged"));
        }
        let (start, end) = if has_offsets { (start, Some(end)) } else { (stream.position(), None) };
        Ok(Self { name, tree_type, is_halved, parent, start, end })
    }

    fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.name.strip_suffix("[0]") == Some(name)
    }

    fn value_type(&self) -> Option<ValueType> {
        let (number, components) = match self.tree_type.strip_prefix("Tree_")?.strip_suffix("_5_4_3")? {
            "half" => (Number::Half, 1),
            "float" => (Number::Float, 1),
            "double" => (Number::Double, 1),
            "int32" => (Number::Int32, 1),
            "int64" => (Number::Int64, 1),
            "vec3s" => (Number::Float, 3),
            "vec3d" => (Number::Double, 3),
            "vec3i" => (Number::Int32, 3),
            _ => return None,
        };
        Some(ValueType { number, components })
    }

    fn is_scalar(&self) -> bool {
        self.value_type().is_some_and(|own| own.components == 1)
    }

    /// Leaves the stream at the start of the tree, if the grid has one of its own.
    pub fn head(&self, stream: &mut Stream) -> Result<Head, Clause> {
        stream.seek(self.start).and_then(|()| Head::read(stream))
    }

    pub fn tree<'a, 'b>(&self, stream: &'a mut Stream<'b>, limits: &'a Limits) -> Result<Tree<'a, 'b>, Clause> {
        let value_type = self.value_type().ok_or_else(|| {
            let (name, tree_type) = (quoted(&self.name), quoted(&self.tree_type));
            unsupported(format!("tsuya can't read past its grid {name}, which is a {tree_type}; save it without that"))
        })?;
        let Head { compression, metadata, .. } = self.head(stream)?;
        let decoder = Decoder::new(value_type, metadata.is_halved.unwrap_or(self.is_halved), compression)?;
        Ok(Tree { stream, decoder, limits })
    }

    fn pass_over(&self, stream: &mut Stream, limits: &Limits) -> Result<(), Clause> {
        match self.end {
            Some(end) => stream.seek(end),
            None if self.parent.is_some() => self.head(stream).map(drop),
            None => self.tree(stream, limits)?.pass_over(),
        }
    }
}

pub(super) struct Contents(Vec<Entry>);

impl Contents {
    /// Stops at the grid that is wanted.
    pub fn read(stream: &mut Stream, name: Option<&str>, limits: &Limits) -> Result<Self, Clause> {
        stream.skip(MAGIC.len())?;
        let version = stream.u32()?;
        if !VERSIONS.contains(&version) {
            let (first, last) = VERSIONS.into_inner();
            let problem = format!("it has version {version} of OpenVDB's format, and tsuya reads {first} to {last}");
            return Err(unsupported(problem));
        }
        let (_library_version, has_offsets, _uuid) = (stream.u64()?, stream.flag()?, stream.bytes::<36>()?);
        Metadata::read(stream)?;
        let mut entries: Vec<Entry> = Vec::new();
        for _ in 0..stream.u32()? {
            match entries.last() {
                Some(last) if last.answers_to(name.unwrap_or(DEFAULT_NAME)) => break,
                Some(last) => last.pass_over(stream, limits)?,
                None => {}
            }
            limits.allow(size_of_val(&*entries) as u64)?;
            entries.push(Entry::read(stream, has_offsets)?);
        }
        Ok(Self(entries))
    }

    pub fn choose(&self, name: Option<&str>, warnings: &mut Vec<String>) -> Result<&Entry, Clause> {
        let names = listed(self.0.iter().map(|entry| &*entry.name)).ok_or_else(|| damaged("it has no grids"))?;
        let mut scalars = self.0.iter().filter(|entry| entry.is_scalar());
        let chosen = match (self.0.iter().find(|entry| entry.answers_to(name.unwrap_or(DEFAULT_NAME))), name) {
            (Some(entry), _) => entry,
            (None, Some(name)) => {
                return Err(Clause(Reason::Invalid, format!("it has no grid named {}, but has {names}", quoted(name))));
            }
            (None, None) => {
                let first = scalars.next().unwrap_or(&self.0[0]);
                if scalars.next().is_some() {
                    let own = quoted(&first.name);
                    warnings.push(format!("has no `{DEFAULT_NAME}`, so {own} is used; `name` chooses among {names}"));
                }
                first
            }
        };
        let kind = match chosen.value_type() {
            _ if chosen.is_scalar() => return Ok(chosen),
            Some(_) => "holds vectors".to_owned(),
            None => format!("is a {}", quoted(&chosen.tree_type)),
        };
        let name = quoted(&chosen.name);
        Err(unsupported(format!("its grid {name} {kind}; a medium needs one number a voxel, in the standard tree")))
    }

    /// The grid with which an entry's tree is stored.
    pub fn owner<'a>(&'a self, entry: &'a Entry) -> Result<&'a Entry, Clause> {
        let Some(parent) = &entry.parent else { return Ok(entry) };
        let fits =
            |other: &&Entry| other.name == *parent && other.parent.is_none() && other.tree_type == entry.tree_type;
        self.0.iter().find(fits).ok_or_else(|| {
            damaged(format!("its grid {} is an instance of {}, which it lacks", quoted(&entry.name), quoted(parent)))
        })
    }
}
