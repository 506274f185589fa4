//! A file of frames, of which only one is in memory at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use tsuya_figure::molecule::Molecule;

use super::super::{MAX_BYTES, Reading, Text, cloud, extension};
use super::scan::{Part, Scan};
use super::{dcd, endings, is_assembly, parse, xtc, xyz};
use crate::format::Format;
use crate::{Error, Reason};

pub enum Store {
    Disk(PathBuf),
    Memory(Vec<u8>),
}

pub struct Positions {
    pub points: Vec<DVec3>,
    pub cell: Option<DAffine3>,
}

pub enum Frame {
    Atoms(Box<Molecule>),
    /// Of a trajectory that doesn't say what its atoms are.
    Positions(Positions),
}

pub struct Frames {
    pub path: PathBuf,
    format: Format,
    store: Store,
    scan: Scan,
    layout: dcd::Layout,
}

/// Whether a file that starts with this `head` may stay on disk.
pub fn is_read_in_parts(format: Format, head: &[u8], size: u64) -> bool {
    let is_cloud = || format == Format::Xyz && cloud::is_one(Text::new(Path::new(""), &String::from_utf8_lossy(head)));
    let is_wide = encoding_rs::Encoding::for_bom(head).is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8);
    format.is_molecule() && size > head.len() as u64 && !super::super::is_gzip(head) && !is_wide && !is_cloud()
}

impl Store {
    pub fn read(&self, Range { start, end }: Range<u64>) -> Result<Cow<'_, [u8]>, String> {
        let path = match self {
            Self::Memory(bytes) => return Ok(bytes[start as usize..end as usize].into()),
            Self::Disk(path) => path,
        };
        let read = || {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            bytes.try_reserve_exact((end - start) as usize)?;
            file.seek(SeekFrom::Start(start))?;
            file.take(end - start).read_to_end(&mut bytes).map(|_| bytes)
        };
        let bytes = read().map_err(|error| format!("it can't be read: {error}"))?;
        if bytes.len() as u64 == end - start {
            Ok(bytes.into())
        } else {
            Err("it has become shorter since it was opened".to_owned())
        }
    }
}

impl Frames {
    /// `reading` is that of this file.
    pub fn open(reading: &Reading, format: Format, store: Store, size: u64) -> Result<Self, Error> {
        let (path, mut layout, is_binary) =
            (reading.path.to_owned(), dcd::Layout::default(), matches!(format, Format::Xtc | Format::Dcd));
        let of_ranges = |ranges: Vec<_>, is_cut_off| Scan {
            frames: ranges.into_iter().map(|bytes| Part { bytes, lines_before: 0 }).collect(),
            is_cut_off,
            ..Scan::default()
        };
        let store = match store {
            Store::Memory(bytes) if !is_binary && encoding_rs::Encoding::for_bom(&bytes).is_some() => {
                Store::Memory(encoding_rs::UTF_8.decode(&bytes).0.into_owned().into_bytes())
            }
            other => other,
        };
        // Those in memory may have been unpacked.
        let size = if let Store::Memory(bytes) = &store { bytes.len() as u64 } else { size };
        let scan = match (format, &store) {
            (Format::Xtc, _) => xtc::scan(&store, size).map(|(frames, is_cut_off)| of_ranges(frames, is_cut_off)),
            (Format::Dcd, _) => {
                dcd::scan(&store, size).map(|(own, frames, is_cut_off)| (layout = own, of_ranges(frames, is_cut_off)).1)
            }
            (_, Store::Memory(bytes)) => Scan::of(format, &mut &bytes[..], size).map_err(|error| error.to_string()),
            (_, Store::Disk(path)) => File::open(path)
                .and_then(|file| Scan::of(format, &mut BufReader::with_capacity(1 << 16, file), size))
                .map_err(|error| format!("it can't be read: {error}")),
        };
        let scan = scan.map_err(|problem| reading.error(problem))?;
        let count = scan.frames.len();
        if count == 0 {
            return Err(reading.error("it is cut off before the end of its first frame"));
        } else if scan.is_cut_off {
            reading.warn(format!("its last {}, number {}, is cut off, and is left out", noun(format), count + 1));
        } else if scan.has_more {
            reading.warn(format!("the text after frame {count} is left out"));
        }
        let own = Self { path, format, store, scan, layout };
        if let Some(part) = &own.scan.fault {
            let line = own.text(reading, part)?;
            let text = Text { lines_before: part.lines_before, ..Text::new(reading.path, &line) };
            return Err(text.error(line.trim_end(), "this is not a number of atoms", xyz::MEND));
        }
        Ok(own)
    }

    fn bytes(&self, reading: &Reading, part: &Part) -> Result<Cow<'_, [u8]>, Error> {
        let size = part.bytes.end - part.bytes.start;
        crate::check_size(size, MAX_BYTES).map_err(|error| crate::unreadable(&self.path, error))?;
        reading.options.limits.allow(size).map_err(|clause| Error::unusable(&self.path, clause))?;
        self.store.read(part.bytes.clone()).map_err(|problem| reading.error(problem).because(Reason::Io))
    }

    fn text(&self, reading: &Reading, part: &Part) -> Result<Cow<'_, str>, Error> {
        Ok(match self.bytes(reading, part)? {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()).into()
            }
        })
    }

    /// The one that the options of `reading` ask for, and how many there are.
    pub fn read(&self, reading: &Reading) -> Result<(Frame, usize), Error> {
        let (Scan { frames, shared, is_ensemble, .. }, format) = (&self.scan, self.format);
        // The models of an NMR entry are alternatives, whatever its file is called.
        let is_one = is_assembly(&extension(&self.path).0) && reading.options.frame.is_none() && !is_ensemble;
        let index = if is_one || format == Format::Cif { 0 } else { reading.frame(frames.len(), noun(format))? };
        let part = &Part {
            bytes: frames[index].bytes.start..frames[if is_one { frames.len() - 1 } else { index }].bytes.end,
            ..frames[index]
        };
        if matches!(format, Format::Xtc | Format::Dcd) {
            let bytes = self.bytes(reading, part)?;
            let positions = if format == Format::Xtc { xtc::decode(&bytes) } else { dcd::decode(self.layout, &bytes) };
            return Ok((
                Frame::Positions(
                    positions.ok_or_else(|| reading.error(format!("its frame {} is damaged", index + 1)))?,
                ),
                frames.len(),
            ));
        }
        let parts = Vec::from_iter(shared.iter().filter(|own| !part.bytes.contains(&own.bytes.start)).chain([part]));
        let strings: Vec<_> = parts.iter().map(|part| self.text(reading, part)).collect::<Result<_, _>>()?;
        let texts = parts.iter().zip(&strings).map(|(part, all)| Text {
            lines_before: part.lines_before,
            ..Text::new(reading.path, all.trim_start_matches('\u{feff}'))
        });
        let mut texts = Vec::from_iter(texts);
        let text = texts.pop().expect("the frame is the last");
        let sign = match format {
            Format::Pdb if frames.len() == 1 || is_one => endings::of_pdb(text).filter(|_| !self.scan.is_cut_off),
            Format::Cif => endings::of_cif(text),
            _ => None,
        };
        sign.into_iter().for_each(|sign| reading.warn(format!("{sign}: the file may be cut off")));
        let (molecule, count) = parse(reading, format, text, &texts)?;
        Ok((Frame::Atoms(Box::new(molecule)), count.max(frames.len())))
    }
}

fn noun(format: Format) -> &'static str {
    match format {
        Format::Pdb => "model",
        Format::Sdf | Format::Mol2 => "record",
        _ => "frame",
    }
}
