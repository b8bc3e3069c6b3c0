//! `ecbv compare`, on results that are made up.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, with};

/// A row whose cost is known to within this fraction.
fn row(name: &str, cost: f64, error: f64) -> Value {
    let around =
        |x: f64| json!({ "median": x, "low": x * (1.0 - error), "high": x * (1.0 + error) });
    json!({ "name": name, "ns_per_signature": around(1000.0 * cost), "speedup": around(4.0 / cost) })
}

fn files(old: &[Value], new: &[Value]) -> Scratch {
    let scratch = Scratch::new();
    for (name, rows) in [("old.json", old), ("new.json", new)] {
        scratch.write(name, json!({ "format": 1, "results": rows }).to_string());
    }
    scratch
}

#[track_caller]
fn compare(old: &[Value], new: &[Value], flags: &str, code: i32) -> Run {
    files(old, new).ecbv(&format!("compare old.json new.json {flags}")).exits(code)
}

#[test]
fn each_row_is_judged_from_its_intervals() {
    let old =
        ["better", "same", "worse", "inconclusive", "missing"].map(|name| row(name, 1.0, 0.01));
    let new = [
        ("better", 0.8, 0.01),
        ("same", 1.02, 0.01),
        ("worse", 1.25, 0.1),
        ("inconclusive", 1.25, 0.3),
        ("new", 1.0, 0.0),
    ];
    let new = new.map(|(name, cost, error)| row(name, cost, error));
    for metric in ["speedup", "time"] {
        let run = compare(&old, &new, &format!("--metric {metric} --format json"), 1);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let rows = report["results"].as_array().unwrap();
        assert!(
            rows.len() == 6 && rows.iter().all(|row| row["name"] == row["verdict"]),
            "{report}"
        );
    }
}

#[test]
fn the_exit_status_is_the_gate() {
    let [a, b] = ["a", "b"].map(|name| row(name, 1.0, 0.01));
    let (both, slower, noisy) = ([a.clone(), b], row("b", 1.2, 0.01), row("b", 1.0, 0.5));
    assert_eq!(compare(&both, &both, "", 0).stderr, "");
    compare(&both[..1], &both, "", 0);
    compare(&both, &both[..1], "", 1);
    compare(&both, &[a.clone(), slower.clone()], "", 1);
    compare(&both, &[a.clone(), slower], "--threshold 25%", 0);

    let partly = [a, noisy];
    assert!(compare(&both, &partly, "", 0).stderr.contains("inconclusive rows: 1 of 2"));
    compare(&both, &partly, "--strict", 1);
    assert!(compare(&both[1..], &partly[1..], "", 2).stderr.contains("every row is inconclusive"));
    assert!(compare(&both[..1], &both[1..], "", 2).stderr.contains("no row in common"));
    assert!(compare(&both, &both, "--metric ops", 2).stderr.contains("no row has this metric"));
    assert!(compare(&both, &both, "--threshold 0.1", 2).stderr.contains("a percentage"));
}

#[test]
fn any_extra_operation_is_caught() {
    let counted = |mul: u64, sqrt: u64| {
        let ops = json!({ "mul": mul, "square": 9, "invert": 1, "sqrt": sqrt, "point_add": 5, "point_double": 5 });
        [with(&row("a", 1.0, 0.5), "ops", ops)]
    };
    let old = counted(100_000, 0);
    assert!(compare(&old, &old, "--metric ops", 0).stdout.contains("1 same"));
    assert!(compare(&old, &counted(99_999, 0), "--metric ops", 0).stdout.contains("1 better"));
    assert!(compare(&old, &counted(100_001, 0), "--metric ops", 1).stdout.contains("% mul"));
    assert!(compare(&old, &counted(50_000, 1), "--metric ops", 1).stdout.contains("% sqrt"));
    compare(&old, &counted(100_001, 0), "--metric ops --threshold 1%", 0);
}

#[test]
fn the_markdown_leads_with_the_bad_news_and_warns_of_other_hosts() {
    let scratch = files(&[row("a", 1.0, 0.0), row("b|*", 1.0, 0.0)], &[]);
    let rows = [row("a", 1.0, 0.0), row("b|*", 2.0, 0.0)];
    scratch.write(
        "new.json",
        json!({ "format": 1, "host": { "cpu": "other" }, "results": rows }).to_string(),
    );
    let run = scratch.ecbv("compare old.json new.json --metric time --format markdown").exits(1);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[0], "### Benchmarks failed: 1 worse, 1 same");
    assert!(lines[4].starts_with(r"| **worse** | b\|\* |") && lines[4].contains("+100.0%"));
    assert_eq!(lines[5..8], ["", "By time, within 5%.", ""]);
    assert!(lines[8].starts_with("> Warning: the hosts differ"));
    assert!(run.stderr.contains("--metric speedup or --metric ops"));
}

#[test]
fn a_file_that_is_no_result_is_an_error() {
    let scratch = files(&[row("a", 1.0, 0.0)], &[]);
    let document = |rows: &[Value]| json!({ "format": 1, "results": rows }).to_string();
    for (text, cause, hint) in [
        ("[]".into(), "new.json: not a JSON object", "--format json"),
        ("{\"format\":1,\n\"results\":[".into(), "new.json:2: EOF", "--format json"),
        (r#"{"results":[]}"#.into(), "new.json: no `format`", "--format json"),
        (r#"{"format":2,"results":7}"#.into(), "new.json: `format` is 2", "release"),
        (document(&[row("a", 1.0, 0.0), row("a", 2.0, 0.0)]), "new.json: two results", "bench"),
        (document(&[row("a", 1.0, -0.1)]), "new.json: \"a\" has an interval", "bench"),
    ] {
        scratch.write("new.json", text);
        scratch.ecbv("compare old.json new.json").fails(cause, hint);
    }
}

#[test]
fn files_saved_on_windows_are_read() {
    let scratch = files(&[row("a", 1.0, 0.0)], &[]);
    let text = format!("\u{feff}{}\r\n", String::from_utf8(scratch.read("old.json")).unwrap());
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        assert!(scratch.ecbv("compare old.json -").stdin(bytes).ok().contains("1 same"));
    }
}

#[test]
fn a_row_that_is_its_own_baseline_settles_nothing() {
    let idle = with(&with(&row("idle", 1.0, 0.0), "algorithm", "single"), "baseline", "single");
    let run = compare(&[idle.clone(), row("a", 1.0, 0.01)], &[idle, row("a", 1.25, 0.3)], "", 2);
    assert!(run.stderr.contains("inconclusive"), "{}", run.stderr);
}

#[test]
fn a_loss_of_soundness_and_a_peer_are_pointed_out() {
    let [old, new] = [128, 96].map(|bits| with(&row("a", 1.0, 0.0), "soundness_bits", bits));
    assert!(compare(&[old], &[new], "", 0).stderr.contains("a is less sound"));
    let peer = [with(&row("b", 1.0, 0.0), "randomizer", "peer")];
    assert!(compare(&peer, &peer, "", 0).stderr.contains("b judges the peer"));
}

#[test]
fn family_wise_intervals_allow_for_the_number_of_rows() {
    let rows = |count, first| -> Vec<_> {
        (0..count).map(|i| row(&format!("r{i}"), if i == 0 { first } else { 1.0 }, 0.01)).collect()
    };
    compare(&rows(30, 1.0), &rows(30, 1.07), "", 1);
    compare(&rows(1, 1.0), &rows(1, 1.07), "--family-wise", 1);
    let run = compare(&rows(30, 1.0), &rows(30, 1.07), "--family-wise", 0);
    assert!(run.stdout.contains("1 inconclusive, 29 same"), "{}", run.stdout);
    compare(&rows(30, 1.0), &rows(30, 1.2), "--family-wise", 1);
}

#[test]
fn a_run_that_is_mostly_inconclusive_says_so() {
    let rows = [row("a", 1.0, 0.01), row("b", 1.0, 0.5), row("c", 1.0, 0.5)];
    let run = compare(&rows, &rows, "--format markdown", 0);
    for text in [run.stdout, run.stderr] {
        assert!(text.contains("mostly inconclusive (2 of 3 rows)"), "{text}");
    }
    assert!(!compare(&rows[..2], &rows[..2], "", 0).stderr.contains("mostly"));
}

#[test]
fn a_row_that_was_cut_short_is_inconclusive() {
    let slower = |rounds| [with(&row("a", 2.0, 0.0), "rounds", rounds)];
    compare(&[row("a", 1.0, 0.0)], &slower(6), "", 1);
    assert!(compare(&[row("a", 1.0, 0.0)], &slower(5), "", 2).stdout.contains("1 inconclusive"));
}

#[test]
fn a_wide_report_names_the_shared_settings_once() {
    let name = |n| format!("Ed25519/s2-prime/auto/n={n}/signers=all/hint=none/invalid=0/threads=1");
    let rows = [row(&name(8), 100.0, 0.01), row(&name(512), 100.0, 0.5)];
    let table = compare(&rows, &rows, "--metric time", 0).stdout;
    assert!(table.lines().all(|line| line.chars().count() <= 120), "{table}");
    let shared = "Every row has Ed25519, s2-prime, randomizer=auto, signers=all, hint=none, invalid=0, threads=1.";
    assert!(table.contains("| n=512 ") && table.contains(shared), "{table}");
    let alone = compare(&rows[..1], &rows[..1], "--metric time", 0).stdout;
    assert!(alone.contains("| Ed25519/s2-prime/auto "), "{alone}");
}

#[test]
fn the_markdown_of_a_large_run_fits_a_comment() {
    let rows = |cost: fn(usize) -> (f64, f64)| -> Vec<_> {
        let name = |n| format!("P-256/auto/auto/n={n}/threads=1");
        (0..1000).map(|n| row(&name(n), cost(n).0, cost(n).1)).collect()
    };
    let (old, new) = (rows(|_| (1.0, 0.0)), rows(|n| [(1.0, 0.0), (0.5, 0.0), (1.0, 0.5)][n % 3]));
    let markdown = compare(&old, &new, "--format markdown", 0).stdout;
    assert!(
        markdown.starts_with("### Benchmarks passed: 333 inconclusive, 333 better, 334 same\n")
    );
    let (changed, folded) = markdown.split_once("<details>").unwrap();
    assert!(changed.contains("| better  | n=1 ") && changed.contains("has 303 more"), "{changed}");
    assert!(folded.contains("| inconclusive | n=2 ") && !markdown.contains("| same"), "{folded}");
    assert!(markdown.len() < 8000, "{}", markdown.len());
    let strict = compare(&old, &new, "--format markdown --strict", 1).stdout;
    assert!(strict.starts_with("### Benchmarks failed"), "{strict}");
}

#[test]
fn runs_on_different_clocks_are_pointed_out() {
    let [wall, cpu] = ["wall", "cpu"].map(|clock| [with(&row("a", 1.0, 0.0), "clock", clock)]);
    assert!(compare(&wall, &cpu, "", 0).stderr.contains("the clocks differ"));
    assert_eq!(compare(&wall, &[row("a", 1.0, 0.0)], "", 0).stderr, "");
}
