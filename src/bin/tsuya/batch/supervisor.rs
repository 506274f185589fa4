//! Starts workers until every input has had its turn, and speaks for one that dies.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tsuya::{Reason, printable};

use super::channel::{FIRST_INPUT, Message};
use super::system::{pass_on_signal, ran_out_of_memory};
use super::{Batch, conclude};
use crate::console::{self, Failure};
use crate::interrupt;

/// How often it looks for a signal to pass on.
const TICK: Duration = Duration::from_millis(20);
/// How long an interrupted worker's last output may wait for a reader.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Of inputs.
#[derive(Default)]
struct Tally {
    ended: usize,
    failed: usize,
}

/// Returns how many inputs failed.
pub fn run(batch: &Batch, program: &Path, variable: Option<&str>) -> Result<usize, Failure> {
    let (mut next, mut failures) = (0, 0);
    while next < batch.inputs.len() {
        let (tally, status) = interrupt::postponed(|| attend(program, next, variable))
            .map_err(|error| Failure::Input(Reason::Machine, format!("a second process can't be run: {error}")))?;
        (next, failures) = (next + tally.ended, failures + tally.failed);
        if let Some(input) = batch.inputs.get(next).filter(|_| !status.success() || tally.ended == 0) {
            conclude(input, Err(death(input, status)), batch.flags.json_errors);
            (next, failures) = (next + 1, failures + 1);
        }
    }
    Ok(failures)
}

fn death(input: &Path, status: ExitStatus) -> Failure {
    if ran_out_of_memory(status) {
        return Failure::Input(
            Reason::TooLarge,
            printable(format!("{}: there is not enough memory for it", input.display())),
        );
    }
    Failure::Crash(printable(format!("{}: tsuya failed while it worked on this ({status})", input.display())))
}

/// Runs one worker to its end.
fn attend(program: &Path, first: usize, variable: Option<&str>) -> io::Result<(Tally, ExitStatus)> {
    let mut command = Command::new(program);
    let words = crate::words::hand_on(&mut command)?;
    command.env(FIRST_INPUT, first.to_string()).envs(variable.map(|name| (name, "1")));
    let mut worker = command.stdout(Stdio::piped()).spawn()?;
    let (messages, (sender, relayed)) = (worker.stdout.take().expect("it is piped"), mpsc::channel());
    // Our own output may wait for its reader for ever, and a signal must still get through.
    std::thread::Builder::new().spawn(move || sender.send(relay(messages)))?;
    let tally = loop {
        match relayed.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) if interrupt::has_arrived() => {
                pass_on_signal(&worker);
                worker.wait()?;
                break relayed.recv_timeout(LAST_WORDS).unwrap_or_default();
            }
            Err(RecvTimeoutError::Timeout) => {}
            tally => break tally.unwrap_or_default(),
        }
    };
    let status = worker.wait()?;
    drop(words);
    if interrupt::has_arrived() || status.code() == Some(interrupt::STATUS.into()) {
        // The worker has said so.
        std::process::exit(interrupt::STATUS.into());
    }
    Ok((tally, status))
}

fn relay(messages: ChildStdout) -> Tally {
    let (mut messages, mut tally, mut is_lost) = (BufReader::new(messages), Tally::default(), false);
    while let Some(Ok(line)) = messages.by_ref().split(b'\n').next() {
        let line = String::from_utf8_lossy(&line);
        match Message::parse(&line) {
            Some(Message::Output(length)) => {
                let mut output = messages.by_ref().take(length);
                while let Ok(part @ [_, ..]) = output.fill_buf() {
                    is_lost = is_lost || console::write_to_stdout(part).map_err(Failure::report).is_err();
                    let length = part.len();
                    output.consume(length);
                }
            }
            Some(end @ (Message::Done | Message::Failed)) => {
                tally.ended += 1;
                tally.failed += usize::from(std::mem::take(&mut is_lost) || matches!(end, Message::Failed));
            }
            Some(Message::Heartbeat) => {}
            None => console::say(printable(line)),
        }
    }
    tally
}
