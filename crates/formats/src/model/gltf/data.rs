//! From accessors down to bytes. Every claim is checked against the bytes before anything is allocated for it.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use glam::Vec4;

use super::super::inflation::{inflation_limit, too_packed};
use super::{Gltf, Outcome, get, json, meshopt};

/// An accessor with no buffer view is zeros, and no bytes vouch for its count. This many are allowed on trust.
const MAX_UNBACKED: usize = 1 << 20;

/// The elements of an accessor.
#[derive(Default)]
pub struct Floats {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Floats {
    /// What an element lacks comes from (0, 0, 0, 1).
    pub fn vectors(&self) -> impl ExactSizeIterator<Item = Vec4> {
        self.values.chunks_exact(self.width.max(1)).map(|element| {
            let at = |place: usize, default: f32| element.get(place).copied().unwrap_or(default);
            Vec4::new(at(0, 0.0), at(1, 0.0), at(2, 0.0), at(3, 1.0))
        })
    }
}

#[derive(Clone, Copy)]
pub struct Component {
    size: usize,
    read: fn(&[u8]) -> f64,
    /// What stands for 1 if it is normalised.
    pub one: f32,
}

impl Component {
    pub fn new(code: u32) -> Outcome<Self> {
        macro_rules! of {
            ($type:ty, $one:expr) => {
                Self {
                    size: size_of::<$type>(),
                    read: |bytes| bytes.first_chunk().map_or(0.0, |bytes| <$type>::from_le_bytes(*bytes).into()),
                    one: $one,
                }
            };
        }
        Ok(match code {
            5120 => of!(i8, 127.0),
            5121 => of!(u8, 255.0),
            5122 => of!(i16, 32_767.0),
            5123 => of!(u16, 65_535.0),
            5125 => of!(u32, 1.0),
            5126 => of!(f32, 1.0),
            _ => return Err(format!("an accessor has the unknown component type {code}")),
        })
    }

    pub fn normalize(self, value: f32, normalized: bool) -> f32 {
        if normalized && self.one != 1.0 { (value / self.one).max(-1.0) } else { value }
    }
}

pub fn width(accessor: &json::Accessor) -> Outcome<usize> {
    let widths = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
    let found = widths.iter().find(|(kind, _)| *kind == accessor.kind);
    found
        .map(|&(_, width)| width)
        .ok_or_else(|| format!("an accessor has the type `{}`, which doesn't fit its use", accessor.kind))
}

fn slice<'a>(bytes: &'a [u8], offset: usize, length: Option<usize>, what: &str) -> Outcome<&'a [u8]> {
    let within = length.and_then(|length| bytes.get(offset..)?.get(..length));
    within.ok_or_else(|| {
        format!(
            "{what} claims more than the {} bytes that there are: the file is cut off, or its counts are wrong",
            bytes.len()
        )
    })
}

impl Gltf<'_> {
    /// The bytes of a data URI or of a file.
    pub fn fetch(&self, uri: &str) -> Outcome<Vec<u8>> {
        if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
            let bytes = Cow::from(percent_encoding::percent_decode_str(data));
            let engine = GeneralPurpose::new(&base64::alphabet::STANDARD, config);
            return if kind.ends_with(";base64") {
                engine.decode(bytes).map_err(|error| format!("a data URI is damaged ({error})"))
            } else {
                Ok(bytes.into_owned())
            };
        }
        // Some programs don't escape a file's name, in which % is then just a letter.
        let read = |name: &str| self.reading.read(self.reading.folder(), name).map(|(_, bytes)| bytes);
        read(&crate::legacy::unescape(uri)).or_else(|problem| read(uri).or(Err(problem)))
    }

    pub fn buffer(&self, index: usize) -> Outcome<&[u8]> {
        match (&get(&self.root.buffers, index, "buffer")?.uri, &self.document.binary) {
            (Some(uri), _) => {
                self.document.buffers[index].get_or_init(|| self.fetch(uri)).as_deref().map_err(Clone::clone)
            }
            (None, Some((file, range))) if index == 0 => Ok(&file[range.clone()]),
            (None, _) => Err(format!("buffer {index} has no data")),
        }
    }

    pub fn view(&self, index: usize) -> Outcome<&[u8]> {
        let (view, what) = (get(&self.root.buffer_views, index, "buffer view")?, format!("buffer view {index}"));
        let Some(packed) = view.meshopt() else {
            return slice(self.buffer(view.buffer)?, view.byte_offset, Some(view.byte_length), &what);
        };
        let unpack = || {
            let source = slice(self.buffer(packed.buffer)?, packed.byte_offset, Some(packed.byte_length), &what)?;
            if packed.count.saturating_mul(packed.byte_stride) as u64 > inflation_limit(source.len() as u64) {
                return Err(self.reading.fail(too_packed(source.len() as u64)));
            }
            self.reading.expand(packed.count * packed.byte_stride)?;
            meshopt::decode(packed, source).map_err(|error| format!("the meshopt data of {what} is damaged ({error})"))
        };
        self.document.unpacked[index].get_or_init(unpack).as_deref().map_err(Clone::clone)
    }

    /// `count` elements of `width` components each.
    fn elements(
        &self,
        (view, offset): (usize, usize),
        component: Component,
        count: usize,
        width: usize,
    ) -> Outcome<impl Iterator<Item = f64>> {
        let (bytes, size) = (self.view(view)?, width * component.size);
        let stride = self.root.buffer_views[view].byte_stride.unwrap_or(size).max(size);
        let length = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size));
        let bytes = slice(bytes, offset, length, &format!("an accessor of buffer view {view}"))?;
        Ok(bytes
            .chunks(stride)
            .flat_map(move |element| element[..size].chunks_exact(component.size).map(component.read)))
    }

    /// `vouched` is a count that other data is known to have.
    fn values<T: Copy + Default>(
        &self,
        accessor: &json::Accessor,
        vouched: usize,
        convert: impl Fn(f64) -> T,
    ) -> Outcome<Vec<T>> {
        let (component, width, count) = (Component::new(accessor.component_type)?, width(accessor)?, accessor.count);
        let mut values = Vec::new();
        match accessor.buffer_view {
            Some(view) => {
                let elements = self.elements((view, accessor.byte_offset), component, count, width)?;
                self.reading.expand(count * width * size_of::<T>())?;
                values.reserve_exact(count * width);
                elements.for_each(|value| values.push(convert(value)));
            }
            None if count <= vouched.max(MAX_UNBACKED) => {
                self.reading.expand(count * width * size_of::<T>())?;
                values.resize(count * width, T::default());
            }
            None => return Err(format!("an accessor claims {count} elements, but has no data")),
        }
        if let Some(json::Sparse { count: changed, indices, values: changes }) = &accessor.sparse {
            let places = self.elements(
                (indices.buffer_view, indices.byte_offset),
                Component::new(indices.component_type)?,
                *changed,
                1,
            )?;
            let mut changes = self.elements((changes.buffer_view, changes.byte_offset), component, *changed, width)?;
            for place in places {
                let element = values
                    .chunks_exact_mut(width)
                    .nth(place as usize)
                    .ok_or_else(|| format!("a sparse accessor changes element {place} of {count}"))?;
                element.iter_mut().zip(&mut changes).for_each(|(value, change)| *value = convert(change));
            }
        }
        Ok(values)
    }

    pub fn floats(&self, index: usize, vouched: usize) -> Outcome<Floats> {
        let accessor = get(&self.root.accessors, index, "accessor")?;
        let component = Component::new(accessor.component_type)?;
        Ok(Floats {
            values: self.values(accessor, vouched, |value| component.normalize(value as f32, accessor.normalized))?,
            width: width(accessor)?,
        })
    }

    pub fn indices(&self, index: usize) -> Outcome<Vec<u32>> {
        self.values(get(&self.root.accessors, index, "accessor")?, 0, |value| value as u32)
    }
}
