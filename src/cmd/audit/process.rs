//! Runs the verifier under audit: with no shell, for a limited time, and leaving nothing behind.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::cmd::flags::naming;
use crate::cmd::leftovers::{Family, Scratch};
use crate::cmd::signals;
use crate::engine::audit::{AuditError, Ending, Reply};
use crate::engine::format::{TemporaryError, printable};

/// How much of the verifier's stderr is kept. The rest, and all of its stdout, is thrown away.
const STDERR_LIMIT: usize = 2048;
/// How long to wait for the end of stderr, which a process that left the group may keep open.
const GRACE: Duration = Duration::from_millis(200);
const BATCH: &str = "batch.jsonl";

pub struct Runner<'a> {
    command: &'a [OsString],
    timeout: Duration,
    scratch: Scratch,
}

impl<'a> Runner<'a> {
    /// Needs a command that is not empty.
    pub fn new(command: &'a [OsString], timeout: Duration) -> Result<Self, AuditError> {
        Ok(Self { command, timeout, scratch: Scratch::new("ecbv-audit-")? })
    }

    pub fn run(&self, batch: &[u8]) -> Result<Reply, AuditError> {
        let reply = self.ask(batch);
        // A signal kills the verifier too, whose end then says nothing about it.
        if signals::is_interrupted() { Err(AuditError::Interrupted) } else { reply }
    }

    fn ask(&self, batch: &[u8]) -> Result<Reply, AuditError> {
        self.scratch.write(BATCH, batch)?;
        let path = self.scratch.path(BATCH);
        let (words, stdin) = match naming(self.command, &path) {
            Some(words) => (words, Stdio::null()),
            None => (self.command.to_vec(), File::open(&path).map_err(TemporaryError)?.into()),
        };
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(stdin).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut family = Family::spawn(&mut command).map_err(|error| self.cannot_run(error))?;
        let stderr = capture(family.child.stderr.take().expect("stderr is piped"));
        let status = self.wait(&mut family.child)?;
        drop(family);

        let ending = status.map_or(Ending::TimedOut, |status| match status.code() {
            Some(0) => Ending::Accepted,
            Some(1) => Ending::Rejected,
            _ => Ending::Crashed(status.to_string()),
        });
        Ok(Reply { ending, stderr: collect(&stderr) })
    }

    /// A shell command that runs the verifier on this file.
    pub fn replay(&self, path: &Path) -> String {
        let join = |words: &[OsString]| {
            words.iter().map(|word| quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
        };
        match naming(self.command, path) {
            Some(words) => join(&words),
            None => format!("{} < {}", join(self.command), join(&[path.into()])),
        }
    }

    /// The exit status, or `None` if the time ran out.
    fn wait(&self, child: &mut Child) -> Result<Option<ExitStatus>, AuditError> {
        let start = Instant::now();
        while !signals::is_interrupted() {
            let status = child.try_wait().map_err(|error| self.cannot_run(error))?;
            if status.is_some() || start.elapsed() >= self.timeout {
                return Ok(status);
            }
            // Looking less and less often adds at most a sixteenth to a run of any length.
            let pause = start.elapsed() / 16;
            thread::sleep(pause.clamp(Duration::from_micros(100), Duration::from_millis(20)));
        }
        Err(AuditError::Interrupted)
    }

    fn cannot_run(&self, error: io::Error) -> AuditError {
        AuditError::Start { program: self.command[0].to_string_lossy().into(), error }
    }
}

/// A word for a shell, on one line: one with control characters takes the `$'…'` form.
fn quote(word: &str) -> String {
    if printable(word) == word {
        return shlex::try_quote(word).expect("no argument holds a NUL").into();
    }
    format!("$'{}'", word.as_bytes().escape_ascii())
}

/// Passes on one byte more than the limit, and reads on so that the writer never blocks.
fn capture(mut stderr: ChildStderr) -> Receiver<u8> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let head = io::BufReader::new(stderr.by_ref().take(STDERR_LIMIT as u64 + 1));
        let _ = head.bytes().map_while(Result::ok).try_for_each(|byte| sender.send(byte));
        drop(sender);
        io::copy(&mut stderr, &mut io::sink())
    });
    receiver
}

fn collect(stderr: &Receiver<u8>) -> String {
    let deadline = Instant::now() + GRACE;
    let next = || stderr.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    let bytes: Vec<_> = std::iter::from_fn(next).collect();
    match bytes.split_at_checked(STDERR_LIMIT) {
        Some((head, [_])) => format!("{}\n[cut short]", String::from_utf8_lossy(head)),
        _ => String::from_utf8_lossy(&bytes).into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_of_several_lines_is_quoted_on_one() {
        assert_eq!(super::quote("a b"), "'a b'");
        assert_eq!(super::quote("true\necho 'a'"), r"$'true\necho \'a\''");
    }
}
