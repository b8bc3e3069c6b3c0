//! `bench --against` and `bench --gate`. No test depends on how long anything takes: the verdicts
//! that do are tested on a simulated clock, beside the engine's gate.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Ecbv, Scratch, binary, ecbv};

/// With the fewest rounds, and a threshold that nothing reaches.
const BRIEFLY: &str = "bench --time 1e-9 --threshold 1e9%";

/// A folder whose program `old` runs this line of shell, and then ecbv.
fn old_build(line: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("text", format!("#!/bin/sh\n{line}\nexec '{}' \"$@\"\n", binary()));
    // Another test's child could inherit a file that this process writes, and keep it from running.
    let mut copy = std::process::Command::new("cp");
    assert!(copy.args([scratch.path("text"), scratch.path("old")]).status().unwrap().success());
    std::fs::set_permissions(scratch.path("old"), PermissionsExt::from_mode(0o755)).unwrap();
    scratch
}

fn against(old: &Scratch, flags: &str) -> Ecbv {
    old.ecbv(&format!("{BRIEFLY} --against old {flags}"))
}

fn column(report: &Value, field: &str) -> Value {
    report["results"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn the_old_build_verifies_each_row_with_its_flags_and_the_rows_take_turns() {
    let old = old_build(r#"echo "$*" >> log"#);
    let flags = "--algorithm auto,n-prime --count 64 --bits 140 --strict-hints --invalid 1";
    let report = against(&old, flags).json();
    assert_eq!((&report["metric"], &report["threshold"]), (&json!("time"), &json!(1e7)));
    assert_eq!(column(&report, "verdict"), json!(["same", "same"]));
    assert_eq!(column(&report, "measurements"), json!([1, 1]));
    assert!(report["results"][1]["name"].as_str().unwrap().starts_with("P-256/n-prime/auto/n=64/"));

    let log = String::from_utf8(old.read("log")).unwrap();
    let expected = "verify --quiet --threads=1 --algorithm=n-prime --randomizer=auto --unsafe \
                    --bits=140 --batch-size=64 --strict-hints /";
    assert!(log.contains(expected), "{log}");
    let mut turns: Vec<_> = log.lines().map(|line| line.contains("n-prime")).collect();
    turns.dedup();
    assert!(turns.len() >= 12, "{log}");
}

#[test]
fn the_wall_clock_counts_a_wait() {
    let report = against(&old_build("sleep 0.02"), "--count 1 --clock wall").json();
    assert!(report["results"][0]["old"].as_f64() >= Some(2e7), "{report}");
}

#[test]
fn a_row_that_the_old_build_cannot_run_is_new() {
    let old = old_build(r#"case "$*" in *lockstep*) echo unknown algorithm >&2; exit 2; esac"#);
    let report = against(&old, "--algorithm single,lockstep --count 2").json();
    assert_eq!(column(&report, "verdict"), json!(["same", "new"]));
    assert!(report["warnings"][0].as_str().unwrap().ends_with("unknown algorithm"), "{report}");

    let run = against(&old, "--algorithm lockstep --count 2").exits(2);
    assert!(run.stderr.contains("the old build failed (exit status: 2)"), "{}", run.stderr);
}

#[test]
fn an_old_build_that_crashes_on_one_row_is_an_error() {
    let old = old_build(r#"case "$*" in *lockstep*) kill -KILL $$; esac"#);
    let run = against(&old, "--algorithm single,lockstep --count 2").exits(2);
    assert!(run.stderr.contains("the old build failed (signal: 9"), "{}", run.stderr);
}

#[test]
fn an_old_build_that_does_not_verify_is_an_error() {
    let run = against(&old_build("exit 0"), "--count 2").exits(2);
    assert!(run.stderr.contains("the old build accepted a batch with an invalid record"));
    let run = against(&Scratch::new(), "--count 2").arg("--format=json").env("PATH", "").exits(2);
    assert!(run.stdout.is_empty() && run.stderr.contains(r#"cannot start "old""#));
}

#[test]
fn an_interrupted_gate_gives_no_verdict() {
    let old = old_build("kill -INT $PPID; exit 130");
    assert_eq!(against(&old, "--count 2").fails("interrupted", "again").stdout, "");
}

#[test]
fn two_peers_are_raced_on_each_workload() {
    let gate = |new: &str| {
        ecbv(&format!("{BRIEFLY} --gate old,new --count 2,3 --format markdown"))
            .arg(format!("--peer=new={new}"))
            .arg(format!("--peer=old='{}' verify {{}}", binary()))
    };
    let report = gate(&format!("'{}' verify", binary())).ok();
    assert!(report.starts_with("### Benchmarks passed: 2 same\n\nBy time"), "{report}");
    assert!(report.contains("Whole processes") && report.contains("P-256, new, peer"), "{report}");
    assert!(gate("false").exits(2).stderr.contains("new rejected a valid batch"));
}

#[test]
fn flags_that_make_no_gate_are_refused() {
    for (flags, expected) in [
        ("--threshold 5%", "--against"),
        ("--strict", "--against"),
        ("--against a --peer b=c", "cannot be used with"),
        ("--against a --from b", "cannot be used with"),
        ("--against a --plot b.svg", "cannot be used with"),
        ("--against a --format csv", "table, markdown or json"),
        ("--against a --preset ed25519 --curve P-256", "no row"),
        ("--gate a,b", "--gate has no peers"),
        ("--gate a,a --peer a=x", "two peers"),
        ("--gate a,b --peer a=x", r#"no peer is named "b""#),
    ] {
        let run = ecbv(&format!("bench {flags}")).exits(2);
        assert!(run.stderr.contains(expected), "{flags}: {}", run.stderr);
    }
}
