//! Shell scripts, and handing them to `sbatch`.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::process::{Command, Stdio};

use crate::console::Failure;

pub struct Job {
    pub options: Vec<OsString>,
    pub script: Vec<u8>,
}

/// One word for a POSIX shell.
pub fn quoted(word: impl AsRef<OsStr>) -> Vec<u8> {
    shlex::bytes::try_quote(word.as_ref().as_encoded_bytes()).expect("arguments and paths hold no NUL").into_owned()
}

pub fn words(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Vec<u8> {
    words.into_iter().map(quoted).collect::<Vec<_>>().join(&b' ')
}

pub fn option(name: &str, value: impl AsRef<OsStr>) -> OsString {
    [OsStr::new(&format!("--{name}=")), value.as_ref()].join(OsStr::new(""))
}

/// A `command` that reads `text`, which is whole lines.
pub fn here_document(command: &[u8], text: &[u8]) -> Vec<u8> {
    let holds = |end: &String| text.windows(end.len()).any(|window| window == end.as_bytes());
    let mut ends = (0..).map(|length| format!("END{}", "_".repeat(length)));
    let end = ends.find(|end| !holds(end)).expect("one is longer than the text");
    [command, format!(" <<'{end}'\n").as_bytes(), text, end.as_bytes(), b"\n"].concat()
}

impl Job {
    /// Returns its number, and whether all went well with a job that was waited for.
    pub fn submit(&self, after: Option<&str>) -> Result<(String, bool), Failure> {
        let missing = |error: std::io::Error| {
            Failure::File(format!(
                "Slurm's `sbatch` can't be run ({error}): run this on a cluster, or see the scripts with --print"
            ))
        };
        let mut command = Command::new("sbatch");
        command.args(&self.options).args(after.map(|array| format!("--dependency=afterok:{array}")));
        let mut sbatch = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(missing)?;
        // An sbatch that refuses its options reads nothing, and says why itself.
        sbatch.stdin.take().into_iter().for_each(|mut script| _ = script.write_all(&self.script));
        let answer = sbatch.wait_with_output().map_err(missing)?;
        let text = String::from_utf8_lossy(&answer.stdout);
        let number = text.lines().last().and_then(|line| line.split(';').next()?.trim().parse::<u64>().ok());
        match number {
            Some(number) => Ok((number.to_string(), answer.status.success())),
            None => Err(Failure::File(
                "sbatch did not take the job; if the array is too large for this cluster, lower --tasks".to_owned(),
            )),
        }
    }
}
