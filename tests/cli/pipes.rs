//! Live input: each answer comes while the pipe is still open.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::devices::{Fleet, HEADER};
use crate::support::{Ecbv, ecbv, read_text, tool_text, with_tools};

struct Coprocess {
    child: Child,
    stdin: ChildStdin,
    lines: Receiver<String>,
}

impl Coprocess {
    fn new(mut command: Ecbv) -> Self {
        let mut child = command.spawn();
        let (stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, stdin, lines }
    }

    /// The time limit only turns a hang into a failure.
    fn answer(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(120)).expect("an answer while stdin is open")
    }

    fn ask(&mut self, line: &str) -> String {
        writeln!(self.stdin, "{line}").unwrap();
        self.answer()
    }

    fn finish(mut self) -> Option<i32> {
        drop(self.stdin);
        self.child.wait().unwrap().code()
    }
}

#[test]
fn verify_answers_each_line() {
    for flags in ["", "--max-delay 0", "--max-delay 3600000 --algorithm n-prime", "--threads 1"] {
        let mut verify = Coprocess::new(ecbv(&format!("verify --format jsonl {flags}")));
        for (index, line) in read_text("fixtures/one-bad.jsonl").lines().enumerate() {
            assert!(verify.ask(line).contains(&format!(r#""valid":{}"#, index != 5)), "{flags}");
        }
        assert_eq!(verify.finish(), Some(1));
    }
}

#[test]
fn a_full_chunk_is_answered_while_the_next_is_being_read() {
    // The torn line has no end, and the records before it may wait an hour for it.
    let (batch, gap) = (read_text("fixtures/mixed.jsonl"), "\n".repeat(100_000));
    for threads in [2, 5, 16] {
        let flags = format!("verify --format jsonl --max-delay 3600000 --threads {threads}");
        let mut verify = Coprocess::new(ecbv(&flags));
        write!(verify.stdin, "{batch}{gap}{batch}{gap}{{").unwrap();
        for _ in 0..2 * batch.lines().count() {
            assert!(verify.answer().contains(r#""valid":true"#));
        }
        assert_eq!(verify.finish(), Some(2));
    }
}

#[test]
fn a_torn_row_does_not_hold_up_the_next() {
    let fleet = Fleet::new();
    let mut verify = Coprocess::new(fleet.verify("--keep-going --print valid"));
    assert_eq!(verify.ask(HEADER), HEADER);
    let row = fleet.row("a", "m").replace('"', "");
    assert_eq!(verify.ask(&format!("a,\"torn\n\nshort\n{row}")), row);
    assert_eq!(verify.finish(), Some(1));
}

#[test]
fn tokens_signing_and_hints_keep_up_too() {
    let mut tokens =
        Coprocess::new(with_tools("verify --jwt --at any --key node/jwks.json --print valid"));
    for token in tool_text("node/tokens.txt").lines() {
        assert_eq!(tokens.ask(token), token);
    }
    let mut sign = Coprocess::new(ecbv("sign --key fixtures/keys/P-256.pem --lines --text"));
    let mut hint = Coprocess::new(ecbv("hint --as recid"));
    for line in ["one", "two"] {
        let hinted = hint.ask(&sign.ask(line));
        assert!(
            hinted.contains(&format!(r#""text":"{line}""#)) && hinted.contains("recid"),
            "{hinted}"
        );
    }
    assert_eq!([tokens, sign, hint].map(Coprocess::finish), [Some(0); 3]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_the_summary_and_then_ends_the_process() {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};

    // A child inherits a signal that is ignored, as SIGINT is in a background job, but not a handler.
    signal_hook::flag::register(Signal::INT.as_raw(), std::sync::Arc::default()).unwrap();
    let mut verify = Coprocess::new(ecbv("verify"));
    let bad = read_text("fixtures/one-bad.jsonl").lines().nth(5).unwrap().to_owned();
    assert!(verify.ask(&bad).contains("invalid (equation)"));
    kill_process(Pid::from_child(&verify.child), Signal::INT).unwrap();
    assert!(verify.answer().starts_with("1 signature: 0 valid, 1 invalid"));
    assert!(verify.answer().starts_with("interrupted"));
    assert_eq!(verify.child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
}
