//! The progress bar, on a pseudo-terminal from util-linux's `script`.

use std::process::Command;

use crate::support::{Scratch, binary};

/// What the terminal shows of `verify`, when its input ends only once `ending` has run.
fn screen(flags: &str, ending: &str) -> String {
    let scratch = Scratch::new();
    let batch = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/one-bad.jsonl");
    let line = format!("(cat \"$BATCH\"; {ending}) | \"$ECBV\" verify {flags}");
    let mut script = Command::new("script");
    script.args(["--quiet", "--flush", "--command", &line, "screen"]).current_dir(scratch.path(""));
    script.env("ECBV", binary()).env("BATCH", batch);
    script.envs([("TERM", "xterm"), ("SHELL", "/bin/sh")]);
    String::from_utf8(script.output().expect("the `script` command is installed").stdout).unwrap()
}

#[test]
#[ignore = "needs the `script` command of util-linux"]
fn a_long_input_shows_a_bar_that_is_gone_before_the_summary() {
    // The file starts with the command itself, which the pattern must not match.
    let until_shown =
        "for i in $(seq 600); do grep -q '[0-9] KiB,' screen && break; sleep 0.1; done";
    let screen = screen("", until_shown);
    let (bar, report) = screen.rsplit_once("\x1b[2K").unwrap();
    assert!(bar.contains("KiB,"), "{screen:?}");
    assert!(report.starts_with("8 signatures: 7 valid") && !report.contains("KiB"), "{screen:?}");
}

#[test]
#[ignore = "needs the `script` command of util-linux"]
fn quiet_shows_none() {
    assert_eq!(screen("--quiet", "sleep 1.3"), "");
}
