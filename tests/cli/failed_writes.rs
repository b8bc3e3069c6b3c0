//! A closed pipe or a full disk is exit status 2: never a yes, and never a panic.

use std::process::{Command, Stdio};

use crate::support::binary;

const COMMANDS: [&str; 13] = [
    "verify fixtures/one-bad.jsonl",
    "verify fixtures/one-bad.jsonl --format json",
    "verify fixtures/one-bad.jsonl --format jsonl",
    "verify fixtures/one-signer.jsonl",
    "gen --curve P-256 --count 3",
    "keygen --curve P-256",
    "sign --key fixtures/keys/P-256.pem fixtures/keys/message.txt",
    "sign --key fixtures/keys/P-256.pem --detached",
    "list curves",
    "man",
    "--version",
    "--help",
    "help sign",
];

fn run(arguments: &str, stdout: Stdio, stderr: Stdio) -> (Option<i32>, String) {
    let mut command = Command::new(binary());
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments.split_whitespace());
    let output = command.stdout(stdout).stderr(stderr).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// The writing end of a pipe that no process can read.
fn closed_pipe() -> Stdio {
    let (reader, mut writer) = std::io::pipe().unwrap();
    drop(reader);
    // A child that another test is starting holds the reading end for a moment.
    while std::io::Write::write_all(&mut writer, b".").is_ok() {}
    writer.into()
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for command in COMMANDS {
        assert_eq!(run(command, closed_pipe(), Stdio::piped()), (Some(2), "".into()), "{command}");
    }
}

#[test]
fn a_closed_stderr_changes_no_answer() {
    for (command, code) in [("verify -v fixtures/one-bad.jsonl", 1), ("verify absent", 2)] {
        assert_eq!(run(command, Stdio::null(), closed_pipe()).0, Some(code), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    for command in COMMANDS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let (code, message) = run(command, full.into(), Stdio::piped());
        assert_eq!(code, Some(2), "{command}");
        assert!(message.starts_with("ecbv: cannot write the output: No space left"), "{message}");
    }
}
