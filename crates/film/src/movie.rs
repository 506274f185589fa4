//! A movie of any length. Its frames are encoded into a temporary file, and MP4 is left to the user's `ffmpeg`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use crate::animation::Encoder;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Gif,
    Apng,
    Mp4,
}

enum Sink {
    Own(Encoder<BufWriter<File>>),
    Ffmpeg(Ffmpeg),
}

struct Ffmpeg {
    process: Child,
    /// It writes by name, as it must seek.
    output: NamedTempFile,
    log: File,
}

pub struct Movie {
    kind: Kind,
    sink: Sink,
    spool: File,
    frames: u32,
}

fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let kinds = [("gif", Self::Gif), ("apng", Self::Apng), ("mp4", Self::Mp4)];
        kinds
            .into_iter()
            .find(|(name, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(name)))
            .map(|own| own.1)
    }

    /// Fails if it needs a program that can't be run.
    pub fn probe(self) -> io::Result<()> {
        let missing = |error| {
            io::Error::other(format!(
                "MP4 needs `ffmpeg`, which can't be run ({error}): install it, or write .gif or .apng"
            ))
        };
        if self == Self::Mp4 { ffmpeg().arg("-version").status().map(drop).map_err(missing) } else { Ok(()) }
    }
}

impl Ffmpeg {
    fn start([width, height]: [u32; 2], per_second: f32) -> io::Result<Self> {
        let (output, log) = (tempfile::Builder::new().prefix("tsuya-").tempfile()?, tempfile::tempfile()?);
        // Players want even sides, and colours at half the resolution.
        let flags = format!(
            "-loglevel error -y -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {per_second} -i - \
             -vf crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 \
             -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 -movflags +faststart -f mp4"
        );
        let name = OsString::from_iter(["file:".as_ref(), output.path().as_os_str()]);
        let process =
            ffmpeg().args(flags.split(' ')).arg(name).stdin(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
        Ok(Self { process, output, log })
    }

    /// Closes its input, and waits for it.
    fn finish(&mut self) -> io::Result<()> {
        let (status, mut said) = (self.process.wait()?, Vec::new());
        self.log.rewind().and_then(|()| (&self.log).take(500).read_to_end(&mut said))?;
        let failure =
            || io::Error::other(format!("`ffmpeg` failed ({status}): {}", String::from_utf8_lossy(&said).trim()));
        status.success().then_some(()).ok_or_else(failure)
    }

    /// MP4 has no alpha, so what is clear is white.
    fn push(&mut self, frame: &[u8]) -> io::Result<()> {
        let on_white = |&[red, green, blue, alpha]: &[u8; 4]| {
            [red, green, blue].map(|own| 255 - ((u16::from(255 - own) * u16::from(alpha) + 127) / 255) as u8)
        };
        let bytes = Vec::from_iter(frame.as_chunks().0.iter().flat_map(on_white));
        let written =
            self.process.stdin.as_mut().map_or(Err(io::ErrorKind::BrokenPipe.into()), |pipe| pipe.write_all(&bytes));
        written.or_else(|error| self.finish().and(Err(error)))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Movie {
    pub fn new(kind: Kind, size: [u32; 2], per_second: f32) -> io::Result<Self> {
        let spool = tempfile::tempfile()?;
        let sink = match kind {
            Kind::Gif => Sink::Own(Encoder::gif(BufWriter::new(spool.try_clone()?), size, per_second)?),
            Kind::Apng => {
                Sink::Own(Encoder::apng(BufWriter::new(spool.try_clone()?), size, per_second, i32::MAX as u32)?)
            }
            Kind::Mp4 => Sink::Ffmpeg(Ffmpeg::start(size, per_second)?),
        };
        Ok(Self { kind, sink, spool, frames: 0 })
    }

    /// Of 8-bit RGBA.
    pub fn push(&mut self, frame: &[u8]) -> io::Result<()> {
        self.frames += 1;
        match &mut self.sink {
            Sink::Own(encoder) => encoder.push(frame),
            Sink::Ffmpeg(ffmpeg) => ffmpeg.push(frame),
        }
    }

    /// If that fails, an earlier file stays as it was.
    pub fn save(self, path: &Path) -> io::Result<()> {
        let Self { kind, sink, mut spool, frames } = self;
        match sink {
            Sink::Own(encoder) => encoder.finish()?,
            Sink::Ffmpeg(mut ffmpeg) => spool = ffmpeg.finish().and_then(|()| ffmpeg.output.reopen())?,
        }
        if kind == Kind::Apng {
            count_frames(&mut spool, frames)?;
        }
        spool.rewind()?;
        crate::output::write_with(path, |file| io::copy(&mut spool, file).map(drop))
    }
}

/// An APNG file has the count at its start, in the chunk after the header.
fn count_frames(file: &mut File, frames: u32) -> io::Result<()> {
    const CHUNK_TYPE: u64 = 8 + 25 + 4;
    let chunk = [*b"acTL", frames.to_be_bytes(), [0; 4]].concat();
    file.seek(SeekFrom::Start(CHUNK_TYPE))?;
    file.write_all(&[&chunk[..], &crc32fast::hash(&chunk).to_be_bytes()].concat())
}
