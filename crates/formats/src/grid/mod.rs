//! Grids of numbers, for media.

mod cells;
mod npy;
#[cfg(test)]
mod tests;
mod vdb;

use std::fs::File;
use std::io::{BufRead, BufReader, Seek};
use std::path::Path;

use glam::Affine3A;
pub(crate) use npy::MAGIC as NPY_MAGIC;
use tsuya_scene::Grid;

use crate::{Clause, Error, Limits, Reason};

pub struct GridFile {
    pub grid: Grid,
    /// From the unit cube that it fills to the file's own space, if the file says where it lies.
    pub placement: Option<Affine3A>,
    pub warnings: Vec<String>,
}

/// `name` chooses among the grids of a file that has several.
pub fn load(path: &Path, name: Option<&str>, limits: &Limits) -> Result<GridFile, Error> {
    let opened = crate::size(path).and_then(|length| Ok((File::open(path)?, length)));
    let (file, length) = opened.map_err(|error| crate::unreadable(path, error))?;
    let mut loaded = read(BufReader::new(file), length, name, limits).map_err(|cause| Error::unusable(path, cause))?;
    for warning in &mut loaded.warnings {
        *warning = crate::printable(format!("{} {warning}", path.display()));
    }
    Ok(loaded)
}

/// Its warnings go on from the file's name.
fn read(mut file: impl BufRead + Seek, length: u64, name: Option<&str>, limits: &Limits) -> Result<GridFile, Clause> {
    let save = "save the array itself with `numpy.save`";
    match file.fill_buf()? {
        [] => Err(damaged("it is empty")),
        start if start.starts_with(npy::MAGIC) => {
            let (cells, warnings) = npy::read(file, length, name, limits)?;
            Ok(GridFile { grid: cells.finish()?, placement: None, warnings })
        }
        start if start.starts_with(vdb::MAGIC) => vdb::read(file, length, name, limits),
        start if start.starts_with(b"NanoVDB") => {
            Err(unsupported("it is a NanoVDB file; make a .vdb of it with `nanovdb_convert`"))
        }
        start if npy::MAGIC.starts_with(start) || vdb::MAGIC.starts_with(start) => Err(damaged("it is cut off")),
        [b'P', b'K', ..] => Err(unsupported(format!("it is a ZIP file, as an .npz is; {save}"))),
        [0x80, 2..=5, ..] => Err(unsupported(format!("it is a Python pickle; {save}"))),
        [0x1f, 0x8b, ..] => Err(unsupported("it is compressed with gzip; unpack it first")),
        _ => Err(unsupported("it is neither a NumPy .npy file nor an OpenVDB .vdb file")),
    }
}

/// The size and the values of an .npy file, which may be any numbers, and warnings.
pub(crate) fn floats(bytes: &[u8], limits: &Limits) -> Result<(glam::UVec3, Vec<f32>, Vec<String>), Clause> {
    if !bytes.starts_with(NPY_MAGIC) {
        return Err(unsupported("it is no NumPy array; save one with `numpy.save`"));
    }
    let (cells, warnings) = npy::read(bytes, bytes.len() as u64, None, limits)?;
    Ok((cells.size().map(|side| side as u32).into(), cells.into_floats(), warnings))
}

fn damaged(problem: impl Into<String>) -> Clause {
    Clause(Reason::Damaged, problem.into())
}

fn unsupported(problem: impl Into<String>) -> Clause {
    Clause(Reason::Unsupported, problem.into())
}
