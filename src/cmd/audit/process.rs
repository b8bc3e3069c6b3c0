//! Runs the verifier under audit: with no shell, for a limited time, and leaving nothing behind.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::capture::{self, ANSWER_LIMIT, Capture, Output, STDERR_LIMIT};
use crate::cmd::flags::naming;
use crate::cmd::leftovers::Family;
use crate::cmd::signals;
use crate::engine::audit::{AuditError, Ending, Reply};
use crate::engine::format::{TemporaryError, printable};

/// The longest that a signal goes unnoticed.
const POLL: Duration = Duration::from_millis(20);

/// The verifier's command, and how to talk to it.
pub struct Program<'a> {
    /// Not empty.
    pub command: &'a [OsString],
    pub timeout: Duration,
    pub is_persistent: bool,
    pub gives_verdicts: bool,
}

/// A persistent verifier that is waiting for a batch.
pub struct Resident {
    family: Family,
    answers: Receiver<String>,
    stderr: Capture,
    last_batch: Option<Arc<[u8]>>,
}

impl Program<'_> {
    /// Starts the verifier for the batch in this file.
    pub fn run_once(&self, path: &Path) -> Result<Reply, AuditError> {
        let (words, stdin) = match naming(self.command, path) {
            Some(words) => (words, Stdio::null()),
            None => (self.command.to_vec(), File::open(path).map_err(TemporaryError)?.into()),
        };
        let stdout = if self.gives_verdicts { Stdio::piped() } else { Stdio::null() };
        let (mut family, stderr) = self.spawn(&words, stdin, stdout)?;
        let stdout = family.child.stdout.take().map(|stdout| Capture::new(stdout, ANSWER_LIMIT));
        let status = self.wait(&mut family.child, Instant::now())?;
        drop(family);

        let stderr = stderr.finish();
        let ending =
            status.map_or(Ending::TimedOut, |status| match (status.code(), stderr.thrown_by) {
                (Some(0), _) => Ending::Accepted,
                (Some(1), None) => Ending::Rejected,
                (Some(1), Some(runtime)) => {
                    Ending::Crashed(format!("uncaught {runtime} exception"))
                }
                _ => Ending::Crashed(status.to_string()),
            });
        let blame = stdout.map(|stdout| stdout.finish().start);
        Ok(Reply { blame, ..reply(ending, stderr) })
    }

    /// Asks the verifier in `slot`, or starts one there. One that gives no verdict is killed.
    pub fn ask_resident(
        &self,
        slot: &mut Option<Resident>,
        path: &Path,
        batch: &[u8],
    ) -> Result<Reply, AuditError> {
        let mut resident = slot.take().map_or_else(|| self.start_resident(), Ok)?;
        let before = resident.last_batch.replace(batch.into());
        let stdin = resident.family.child.stdin.as_mut().expect("stdin is piped");
        // If it has ended, the wait for its answer will tell how.
        let _ = stdin.write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat());
        let (ending, rest) = self.await_answer(&mut resident)?;
        let stderr = match ending {
            Ending::Accepted | Ending::Rejected => slot.insert(resident).stderr.take(),
            Ending::Crashed(_) | Ending::TimedOut => {
                drop(resident.family);
                resident.stderr.finish()
            }
        };
        Ok(Reply { blame: self.gives_verdicts.then_some(rest), before, ..reply(ending, stderr) })
    }

    fn start_resident(&self) -> Result<Resident, AuditError> {
        let (mut family, stderr) = self.spawn(self.command, Stdio::piped(), Stdio::piped())?;
        let answers = capture::lines(family.child.stdout.take().expect("stdout is piped"));
        Ok(Resident { family, answers, stderr, last_batch: None })
    }

    /// How it ended, and the rest of its line.
    fn await_answer(&self, resident: &mut Resident) -> Result<(Ending, String), AuditError> {
        let start = Instant::now();
        let ending = loop {
            match resident.answers.recv_timeout(POLL) {
                Ok(line) => match line.split_at_checked(1) {
                    Some(("0", rest)) => return Ok((Ending::Accepted, rest.into())),
                    Some(("1", rest)) => return Ok((Ending::Rejected, rest.into())),
                    _ => {
                        let start: String = line.trim_end().chars().take(80).collect();
                        break Ending::Crashed(format!("answered {start:?}"));
                    }
                },
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.wait(&mut resident.family.child, start)?;
                    let ended = |status| Ending::Crashed(format!("no answer, {status}"));
                    break status.map_or(Ending::TimedOut, ended);
                }
                Err(_) if signals::is_interrupted() => return Err(AuditError::Interrupted),
                Err(_) if start.elapsed() >= self.timeout => break Ending::TimedOut,
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        Ok((ending, String::new()))
    }

    fn spawn(
        &self,
        words: &[OsString],
        stdin: Stdio,
        stdout: Stdio,
    ) -> Result<(Family, Capture), AuditError> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(stdin).stdout(stdout).stderr(Stdio::piped());
        let mut family = Family::spawn(&mut command).map_err(|error| self.cannot_run(error))?;
        let stderr = family.child.stderr.take().expect("stderr is piped");
        Ok((family, Capture::new(stderr, STDERR_LIMIT)))
    }

    /// A shell command that runs the verifier on this file, after the other if there is one.
    pub fn replay(&self, before: Option<&Path>, path: &Path) -> String {
        let join = |words: &[OsString]| {
            words.iter().map(|word| quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
        };
        let paths: Vec<_> = before.into_iter().chain([path]).map(OsString::from).collect();
        match naming(self.command, path) {
            _ if self.is_persistent => {
                format!(r"printf '%s\n' {} | {}", join(&paths), join(self.command))
            }
            Some(words) => join(&words),
            None => format!("{} < {}", join(self.command), join(&paths)),
        }
    }

    /// The exit status, or `None` if the time ran out.
    fn wait(&self, child: &mut Child, start: Instant) -> Result<Option<ExitStatus>, AuditError> {
        while !signals::is_interrupted() {
            let status = child.try_wait().map_err(|error| self.cannot_run(error))?;
            if status.is_some() || start.elapsed() >= self.timeout {
                return Ok(status);
            }
            // Looking less and less often adds at most a sixteenth to a run of any length.
            let pause = start.elapsed() / 16;
            thread::sleep(pause.clamp(Duration::from_micros(100), POLL));
        }
        Err(AuditError::Interrupted)
    }

    fn cannot_run(&self, error: io::Error) -> AuditError {
        AuditError::Start { program: self.command[0].to_string_lossy().into(), error }
    }
}

fn reply(ending: Ending, stderr: Output) -> Reply {
    Reply { stderr: stderr.start, has_thrown: stderr.thrown_by.is_some(), ..ending.into() }
}

/// A word for a shell, on one line: one with control characters takes the `$'…'` form.
fn quote(word: &str) -> String {
    if printable(word) == word {
        return shlex::try_quote(word).expect("no argument holds a NUL").into();
    }
    format!("$'{}'", word.as_bytes().escape_ascii())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_of_several_lines_is_quoted_on_one() {
        assert_eq!(super::quote("a b"), "'a b'");
        assert_eq!(super::quote("true\necho 'a'"), r"$'true\necho \'a\''");
    }
}
