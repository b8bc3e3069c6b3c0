//! Reads a verifier's output in the background, so that it never blocks, and keeps only the start.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::exceptions::ExceptionWatch;

/// How long to wait for the end of a stream, which a process that left the group may keep open.
const GRACE: Duration = Duration::from_millis(200);
pub const STDERR_LIMIT: usize = 2048;
/// Room for a list of every index in the largest batch.
pub const ANSWER_LIMIT: usize = 1 << 20;

pub struct Capture {
    heard: Arc<Mutex<Heard>>,
    limit: usize,
    /// Closes at the end of the stream.
    open: Receiver<()>,
}

#[derive(Default)]
struct Heard {
    /// Up to one byte more than the limit.
    start: Vec<u8>,
    /// The watch reads past the limit too, since an exception comes last.
    watch: ExceptionWatch,
}

/// What a verifier has written to one stream.
pub struct Output {
    pub start: String,
    /// The runtime that has reported an uncaught exception there, if one has.
    pub thrown_by: Option<&'static str>,
}

impl Capture {
    pub fn new(mut stream: impl Read + Send + 'static, limit: usize) -> Self {
        let (heard, (reading, open)) = (Arc::<Mutex<Heard>>::default(), mpsc::channel());
        let shared = Arc::clone(&heard);
        thread::spawn(move || {
            let mut buffer = [0; 8192];
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                let mut heard = shared.lock().unwrap_or_else(PoisonError::into_inner);
                let room = limit + 1 - heard.start.len();
                heard.start.extend(&buffer[..length.min(room)]);
                heard.watch.read(&buffer[..length]);
            }
            drop(reading);
        });
        Self { heard, limit, open }
    }

    /// What has come since the last call.
    pub fn take(&self) -> Output {
        let heard = std::mem::take(&mut *self.heard.lock().unwrap_or_else(PoisonError::into_inner));
        let start = match heard.start.split_at_checked(self.limit) {
            Some((head, [_])) => format!("{}\n[cut short]", String::from_utf8_lossy(head)),
            _ => String::from_utf8_lossy(&heard.start).into(),
        };
        Output { start, thrown_by: heard.watch.runtime }
    }

    /// What has come since the last call, once the writer has ended.
    pub fn finish(self) -> Output {
        let _ = self.open.recv_timeout(GRACE);
        self.take()
    }
}

/// The stream's lines, each cut to [`ANSWER_LIMIT`].
pub fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(0);
    thread::spawn(move || -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let mut line = Vec::new();
            stream.by_ref().take(ANSWER_LIMIT as u64).read_until(b'\n', &mut line)?;
            if line.last() != Some(&b'\n') {
                stream.skip_until(b'\n')?;
            }
            if line.is_empty() || sender.send(String::from_utf8_lossy(&line).into()).is_err() {
                return Ok(());
            }
        }
    });
    receiver
}
