//! Finds the frames of a text file in one pass, without keeping any.

use std::io::{self, BufRead};
use std::ops::Range;

use super::super::text::Words;
use crate::format::Format;

#[derive(Clone, Default)]
pub struct Part {
    pub bytes: Range<u64>,
    pub lines_before: usize,
}

#[derive(Default)]
pub struct Scan {
    pub frames: Vec<Part>,
    /// What holds for every frame.
    pub shared: Vec<Part>,
    /// Whether a frame that is not whole comes after them.
    pub is_cut_off: bool,
    /// Whether some other text does.
    pub has_more: bool,
    /// Or what should start a frame, and doesn't.
    pub fault: Option<Part>,
    /// Whether they are the models of an NMR entry.
    pub is_ensemble: bool,
}

struct Lines<'a> {
    reader: &'a mut dyn BufRead,
    end_of_line: u8,
    line: Vec<u8>,
    /// The line that was read last, and the lines before it.
    place: Part,
    /// Of the last frame's last line: how many words it has, and how many decimals the last of those has.
    last: (usize, usize),
}

impl Lines<'_> {
    fn next(&mut self) -> io::Result<Option<&[u8]>> {
        let (start, lines_before) =
            (self.place.bytes.end, self.place.lines_before + usize::from(!self.line.is_empty()));
        self.line.clear();
        let length = self.reader.read_until(self.end_of_line, &mut self.line)?;
        self.place = Part { bytes: start..start + length as u64, lines_before };
        Ok((length > 0).then(|| self.line.trim_ascii()))
    }

    /// Passes so many lines, or only those that are not blank if it `skips_blanks`. Returns whether there were as many.
    fn pass(&mut self, mut count: usize, skips_blanks: bool) -> io::Result<bool> {
        while count > 0 {
            let Some(line) = self.next()? else { return Ok(false) };
            count -= usize::from(!skips_blanks || !line.is_empty());
        }
        Ok(true)
    }

    /// Whether the last line of a frame is whole. One that the file ends in must look like that of the frame before.
    fn ends_whole(&mut self) -> bool {
        let text = String::from_utf8_lossy(&self.line);
        let decimals = Words(&text).last().and_then(|word| word.split_once('.')).map_or(0, |own| own.1.len());
        let (words, usual) = std::mem::replace(&mut self.last, (Words(&text).count(), decimals));
        self.line.ends_with(&[self.end_of_line]) || (self.last.0 >= words && (decimals >= usual || usual < 3))
    }
}

fn count(line: &[u8]) -> Option<usize> {
    std::str::from_utf8(line).ok()?.trim_start_matches('\u{feff}').trim().parse().ok()
}

fn starts(line: &[u8], word: &str) -> bool {
    line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

impl Scan {
    /// What is wrong with a file that has no whole frame is left for its parser to tell.
    pub fn of(format: Format, reader: &mut dyn BufRead, size: u64) -> io::Result<Self> {
        let head = reader.fill_buf()?;
        let end_of_line = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
        let (mut lines, mut own) =
            (Lines { reader, end_of_line, line: Vec::new(), place: Part::default(), last: (0, 0) }, Self::default());
        match format {
            Format::Xyz | Format::Gro | Format::Lammps => own.counted(format, &mut lines)?,
            Format::Pdb => own.models(&mut lines, size)?,
            Format::Sdf | Format::Mol2 => own.records(format, &mut lines, size)?,
            _ => {}
        }
        if own.frames.is_empty() {
            own = Self { frames: vec![Part { bytes: 0..size, lines_before: 0 }], ..Self::default() };
        }
        Ok(own)
    }

    /// Frames that say how many atoms they have.
    fn counted(&mut self, format: Format, lines: &mut Lines) -> io::Result<()> {
        while let Some(first) = lines.next()?.map(<[u8]>::to_vec) {
            let start = lines.place.clone();
            let is_whole = match format {
                // A title may be blank.
                Format::Gro => match lines.next()?.map(|line| (count(line), line.is_empty())) {
                    Some((Some(atoms), _)) => lines.pass(atoms.saturating_add(1), false)?,
                    None | Some((_, true)) if first.is_empty() => continue,
                    _ => false,
                },
                _ if first.is_empty() => continue,
                Format::Lammps => {
                    let (mut atoms, mut line) = (None, first);
                    while !starts(&line, "ITEM: ATOMS") {
                        let Some(next) = lines.next()? else { break };
                        atoms = atoms.or_else(|| count(next).filter(|_| starts(&line, "ITEM: NUMBER OF ATOMS")));
                        line = next.to_vec();
                    }
                    starts(&line, "ITEM: ATOMS") && atoms.map_or(Ok(false), |atoms| lines.pass(atoms, true))?
                }
                _ => match count(&first) {
                    Some(atoms) => lines.pass(1, false)? && lines.pass(atoms, true)?,
                    // Data sets put other things here, which start with a number. A further atom means that a count was wrong.
                    None if Words(&String::from_utf8_lossy(&first)).word().contains('.') => {
                        self.has_more = true;
                        break;
                    }
                    None => {
                        self.fault = Some(start);
                        break;
                    }
                },
            };
            if !is_whole || !lines.ends_whole() {
                self.is_cut_off = true;
                break;
            }
            self.frames.push(Part { bytes: start.bytes.start..lines.place.bytes.end, ..start });
        }
        Ok(())
    }

    /// A model goes on to where the next starts, so that it has the bonds after it. Trajectories may end each with a plain `END`.
    fn models(&mut self, lines: &mut Lines, size: u64) -> io::Result<()> {
        let (mut header, mut connections) = (None, Vec::<(usize, Part)>::new());
        let (mut atoms, mut next, mut ended, mut length) = (Vec::<usize>::new(), Some(Part::default()), true, [0; 2]);
        while let Some(line) = lines.next()? {
            let is = ["ATOM", "HETATM", "END", "MODEL", "CRYST1", "CONECT"].map(|record| starts(line, record));
            self.is_ensemble |= starts(line, "EXPDTA") && line.windows(3).any(|word| word == b"NMR");
            let (width, place) = (line.len(), lines.place.clone());
            match is {
                [true, ..] | [_, true, ..] => {
                    if std::mem::take(&mut ended) {
                        let start = next.take().unwrap_or(place.clone());
                        self.frames.last_mut().into_iter().for_each(|last| last.bytes.end = start.bytes.start);
                        self.frames.push(Part { bytes: start.bytes.start..size, ..start });
                        header.get_or_insert(Part { bytes: 0..place.bytes.start, lines_before: 0 });
                        atoms.push(0);
                    }
                    atoms.last_mut().into_iter().for_each(|count| *count += 1);
                    length = [length[1], width];
                }
                [_, _, true, ..] => ended = true,
                [.., true, _, _] | [.., true, _] if is[3] || ended => {
                    next.get_or_insert(place);
                    ended = true;
                }
                [.., true] => match connections.last_mut().filter(|(frame, _)| *frame == atoms.len()) {
                    Some((_, own)) => own.bytes.end = place.bytes.end,
                    None => connections.push((atoms.len(), place)),
                },
                _ => {}
            }
        }
        if let [.., before, last] = atoms[..]
            && !ended
            && (last < before || length[1] < length[0])
        {
            self.frames.pop();
            self.is_cut_off = true;
        }
        // One run of bonds serves all models.
        self.shared
            .extend(header.into_iter().chain(connections.pop().filter(|_| connections.is_empty()).map(|own| own.1)));
        Ok(())
    }

    /// Molecules that have nothing to do with each other.
    fn records(&mut self, format: Format, lines: &mut Lines, size: u64) -> io::Result<()> {
        let (mut start, mut has_text, mut is_whole) = (Part::default(), false, false);
        while let Some(line) = lines.next()? {
            let (ends, opens, is_blank) = (line == b"$$$$", line.ends_with(b"@<TRIPOS>MOLECULE"), line.is_empty());
            is_whole |= line.starts_with(b"M  END");
            let Part { bytes, lines_before } = lines.place.clone();
            if if format == Format::Sdf { ends } else { opens } {
                let next = if ends {
                    Part { bytes: bytes.end..size, lines_before: lines_before + 1 }
                } else {
                    lines.place.clone()
                };
                self.frames.extend(has_text.then_some(Part { bytes: start.bytes.start..next.bytes.start, ..start }));
                (start, has_text, is_whole) = (next, opens, false);
            } else {
                has_text |= format == Format::Sdf && !is_blank;
            }
        }
        self.is_cut_off = has_text && format == Format::Sdf && !is_whole;
        self.frames.extend((has_text && !self.is_cut_off).then_some(Part { bytes: start.bytes.start..size, ..start }));
        Ok(())
    }
}
