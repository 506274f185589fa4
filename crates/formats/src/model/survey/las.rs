//! LAS 1.0 to 1.4, and LAZ, which the library `laz` unpacks.

use std::io::Cursor;

use glam::{DVec3, Vec4};
use laz::{LasZipDecompressor, LazItemType, LazVlr};

use super::super::Reading;
use super::super::binary::{Binary, Scalar};
use super::Scan;
use crate::flaws::Flaws;
use crate::{Clause, Reason, anchor, parallel};

const CUT_OFF: &str = "it is cut off or damaged: copy or export it again";
const COLUMNS: [&str; 3] = ["intensity", "classification", "return"];
/// For each format of points: the least length of a record, and where its colour is.
const RECORDS: [(usize, Option<usize>); 11] = [
    (20, None),
    (28, None),
    (26, Some(20)),
    (34, Some(28)),
    (57, None),
    (63, Some(28)),
    (30, None),
    (36, Some(30)),
    (38, Some(30)),
    (59, None),
    (67, Some(30)),
];
/// So many points are one thread's task. It is a multiple of LAZ's usual chunk.
const TASK: usize = 1_000_000;

struct Las<'a> {
    file: Binary<'a>,
    /// Where its points begin, and the length of each.
    start: usize,
    length: usize,
    format: usize,
    packing: Option<LazVlr>,
}

fn unsigned(file: Binary, scalar: Scalar, at: usize) -> usize {
    file.number(scalar, at) as usize
}

/// The record among those after the header that says how the points are packed.
fn packing(file: Binary) -> Option<LazVlr> {
    let mut at = unsigned(file, Scalar::U16, 94);
    for _ in 0..unsigned(file, Scalar::U32, 100) {
        let (head, length) = (file.bytes.get(at..at + 54)?, unsigned(file, Scalar::U16, at + 20));
        if head[2..].starts_with(b"laszip encoded") {
            return LazVlr::from_buffer(file.bytes.get(at + 54..)?.get(..length)?).ok();
        }
        at += 54 + length;
    }
    None
}

impl Las<'_> {
    /// The library makes room for whatever the table of chunks claims, and each chunk for its layers. The table's place comes
    /// before the points, or else last.
    fn has_sound_chunks(&self, packing: &LazVlr, count: usize) -> bool {
        let (file, size) = (self.file, self.file.bytes.len());
        let places = [self.start, size - 8].map(|at| unsigned(file, Scalar::I64, at));
        let table = if places[0] > self.start { places[0] } else { places[1] };
        let claimed = unsigned(file, Scalar::U32, table.saturating_add(4));
        let layers = packing.items().iter().map(|item| match item.item_type() {
            LazItemType::Point14 => 9,
            LazItemType::RGBNIR14 => 2,
            LazItemType::RGB14 | LazItemType::WavePacket14 => 1,
            LazItemType::Byte14(count) => count.into(),
            _ => 0,
        });
        let chunks = if packing.uses_variable_size_chunks() {
            claimed
        } else {
            count.div_ceil(packing.chunk_size().max(1) as usize)
        };
        // A chunk has a whole record, a count, the sizes of its layers, and those.
        let (layers, head) = (layers.sum::<usize>(), self.length + 4);
        let after = |at: usize, _| {
            let own: usize = (0..layers).map(|layer| 4 + unsigned(file, Scalar::U32, at + head + 4 * layer)).sum();
            Some(at + head + own).filter(|&end| end <= size)
        };
        claimed <= size / 16 && (layers == 0 || (0..chunks).try_fold(self.start + 8, after).is_some())
    }

    /// Shows `visit` the records of so many points from the `first` on.
    fn for_records(&self, first: usize, count: usize, visit: &mut dyn FnMut(Binary)) -> Result<(), String> {
        let Some(packing) = &self.packing else {
            let records = self.file.bytes[self.start..].chunks_exact(self.length).skip(first).take(count);
            records.for_each(|bytes| visit(Binary { bytes, ..self.file }));
            return Ok(());
        };
        let (mut source, mut record) = (Cursor::new(self.file.bytes), vec![0; self.length]);
        source.set_position(self.start as u64);
        crate::guarded(|| {
            let mut unpacker = LasZipDecompressor::new(source, packing.clone()).map_err(|_| CUT_OFF)?;
            (first > 0).then(|| unpacker.seek(first as u64)).transpose().map_err(|_| CUT_OFF)?;
            for _ in 0..count {
                unpacker.decompress_one(&mut record).map_err(|_| CUT_OFF)?;
                visit(Binary { bytes: &record, ..self.file });
            }
            Ok(())
        })
    }

    /// Its value in each of the [`COLUMNS`], unless it is marked as withheld.
    fn values(&self, record: &[u8]) -> Option<[f32; 3]> {
        let (is_withheld, class, number) = if self.format < 6 {
            (record[15] >> 7 == 1, record[15] & 31, record[14] & 7)
        } else {
            (record[15] & 4 != 0, record[16], record[14] & 15)
        };
        (!is_withheld).then(|| [u16::from_le_bytes([record[12], record[13]]).into(), class.into(), number.into()])
    }
}

/// A failure is a clause.
pub fn read(reading: &Reading, bytes: &[u8], flaws: &Flaws) -> Result<Scan, String> {
    let file = Binary { bytes, is_big_endian: false };
    let (start, length) = (unsigned(file, Scalar::U32, 96), unsigned(file, Scalar::U16, 105));
    if !bytes.starts_with(b"LASF") || !(227..=bytes.len()).contains(&start) {
        return Err(CUT_OFF.to_owned());
    }
    // Its highest bits say that it is packed.
    let (format, is_packed) = (usize::from(bytes[104] & 63), bytes[104] > 63);
    let Some(&(least, color)) = RECORDS.get(format).filter(|_| bytes[24] == 1) else {
        let problem = format!(
            "it is LAS {}.{} with points of format {format}, and tsuya reads 1.x with formats 0 to 10",
            bytes[24], bytes[25]
        );
        return Err(reading.fail(Clause(Reason::Unsupported, problem)));
    };
    let wide = Some(unsigned(file, Scalar::U64, 247)).filter(|&count| count > 0 && bytes[25] >= 4 && start >= 375);
    let (count, las) = (
        wide.unwrap_or(unsigned(file, Scalar::U32, 107)),
        Las { file, start, length, format, packing: packing(file).filter(|_| is_packed) },
    );
    let is_sound = las
        .packing
        .as_ref()
        .map_or(!is_packed, |own| own.items_size() == length as u64 && las.has_sound_chunks(own, count));
    if length < least || !is_sound {
        return Err(CUT_OFF.to_owned());
    } else if !is_packed && (bytes.len() - start) / length < count {
        return Err(format!(
            "it is cut off: its header claims {count} points, and it holds {}",
            (bytes.len() - start) / length
        ));
    }
    reading.expect(count as u64, "points", super::POINT_BYTES)?;
    let [scale, offset] = [131, 155].map(|at| DVec3::from(file.numbers(Scalar::F64, at)));
    let (place, column) = (
        |record: Binary| DVec3::from(record.numbers(Scalar::I32, 0)) * scale + offset,
        super::column(reading, &COLUMNS)?,
    );
    // The header's bounds are often stale.
    let mut some = Vec::new();
    las.for_records(0, count.min(50_000), &mut |record| some.push(place(record)))?;
    let (anchor, color) = (anchor::of(some.len(), &|at| some[at]), color.filter(|_| column.is_none()));
    let (mut points, mut colors) = (vec![Vec4::NAN; count], vec![[0_u16; 3]; color.map_or(0, |_| count)]);
    // The library seeks rightly only among chunks of one size.
    let step = if las.packing.as_ref().is_some_and(LazVlr::uses_variable_size_chunks) { count.max(1) } else { TASK };
    let tasks = points.chunks_mut(step).zip(colors.chunks_mut(step).map(Some).chain(std::iter::repeat_with(|| None)));
    let outcomes = parallel::map(tasks.enumerate(), |(task, (points, mut colors))| {
        let mut at = 0;
        reading.expand(0)?;
        las.for_records(task * step, points.len(), &mut |record| {
            if let Some(values) = las.values(record.bytes) {
                points[at] = (flaws.point(place(record)) - anchor).as_vec3().extend(values[column.unwrap_or(0)]);
            }
            colors
                .iter_mut()
                .zip(color)
                .for_each(|(colors, start)| colors[at] = record.numbers(Scalar::U16, start).map(|own| own as u16));
            at += 1;
        })
    });
    outcomes.into_iter().collect::<Result<(), _>>()?;
    let mut kept = points.iter().map(|point| point.is_finite());
    colors.retain(|_| kept.next().unwrap_or(false));
    points.retain(|point| point.is_finite());
    // Many programs write bytes where the format has 16 bits.
    let shift = if colors.as_flattened().iter().all(|&own| own <= 255) { 0 } else { 8 };
    Ok(Scan { anchor, points, colors: colors.iter().map(|own| own.map(|own| (own >> shift) as u8)).collect() })
}
