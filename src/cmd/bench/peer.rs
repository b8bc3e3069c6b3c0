//! Runs whole processes on a batch file, with no shell.
//!
//! A timed process is waited for and never polled, so that its end is seen at once.

use std::fs::File;
use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use crate::cmd::flags::naming;
use crate::cmd::leftovers::{Family, Scratch};
use crate::engine::bench::Processes;
use crate::engine::format::{TemporaryError, printable};

/// How much of a failed command's stderr is shown.
const STDERR_LIMIT: u64 = 500;
const BATCH: &str = "batch.jsonl";
const STDERR: &str = "stderr";

#[derive(Default)]
pub struct Launcher {
    /// From the first batch on.
    scratch: Option<Scratch>,
    cpu_time: Option<Duration>,
    exit_code: Option<i32>,
}

fn cpu_time_of_children() -> Option<Duration> {
    #[cfg(unix)]
    return Some(crate::engine::arch::children::cpu_time());
    #[cfg(not(unix))]
    None
}

impl Launcher {
    fn scratch(&self) -> &Scratch {
        self.scratch.as_ref().expect("a batch is staged first")
    }

    fn run(&self, words: &[String]) -> io::Result<ExitStatus> {
        let batch = self.scratch().path(BATCH);
        let (words, stdin): (Vec<_>, _) =
            (words.iter().map(Into::into).collect(), File::open(&batch)?);
        let (words, stdin) = match naming(&words, &batch) {
            Some(words) => (words, Stdio::null()),
            None => (words, stdin.into()),
        };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(stdin).stdout(Stdio::null());
        Family::spawn(command.stderr(self.scratch().create(STDERR)?))?.child.wait()
    }
}

impl Processes for Launcher {
    fn own_program(&self) -> String {
        std::env::current_exe().map_or("ecbv".into(), |path| path.to_string_lossy().into())
    }

    fn stage(&mut self, lines: &[u8]) -> Result<(), TemporaryError> {
        if self.scratch.is_none() {
            self.scratch = Some(Scratch::new("ecbv-bench-")?);
        }
        self.scratch().write(BATCH, lines)
    }

    fn cpu_time(&self) -> Option<Duration> {
        self.cpu_time
    }

    fn exit_code(&self) -> Option<i32> {
        self.exit_code
    }

    fn accepts(&mut self, command: &[String]) -> Result<bool, String> {
        let stderr = self.scratch().path(STDERR);
        let before = cpu_time_of_children();
        let status = self.run(command);
        self.cpu_time =
            cpu_time_of_children().zip(before).map(|(now, then)| now.saturating_sub(then));
        self.exit_code = status.as_ref().ok().and_then(ExitStatus::code);
        let status = status.map_err(|error| format!("cannot start {:?}: {error}", command[0]))?;
        if let Some(code @ (0 | 1)) = status.code() {
            return Ok(code == 0);
        }
        let mut head = Vec::new();
        let _ = File::open(stderr).and_then(|file| file.take(STDERR_LIMIT).read_to_end(&mut head));
        Err(match String::from_utf8_lossy(&head).trim() {
            "" => format!("failed ({status})"),
            said => format!("failed ({status}): {}", printable(said)),
        })
    }
}
