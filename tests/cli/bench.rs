//! `ecbv bench`. No test depends on how long anything takes.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Cpu, Ecbv, Scratch, ecbv};

const SHAPE: &str = "signers=1/hint=none/invalid=0/threads=1";

/// With the fewest rounds.
fn bench(flags: &str) -> Ecbv {
    ecbv(&format!("bench --time 1e-9 {flags}"))
}

fn rows(command: Ecbv) -> Vec<Value> {
    command.json()["results"].as_array().unwrap().clone()
}

fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn a_row_has_its_name_soundness_intervals_and_counts() {
    let results = bench("--algorithm sp-gcd --randomizer seminumeric,none --count 8").json();
    assert_eq!(
        (&results["format"], &results["host"]["ecbv"]),
        (&json!(1), &json!(env!("CARGO_PKG_VERSION")))
    );
    let rows = results["results"].as_array().unwrap();
    assert_eq!(rows[0]["name"], format!("P-256/sp-gcd/seminumeric/n=8/{SHAPE}"));
    assert_eq!(column(rows, "safe"), json!([true, false]));
    assert_eq!(column(rows, "coefficient_bits"), json!([137, 0]));
    assert_eq!(column(rows, "soundness_bits"), json!([128, 0]));
    assert_eq!(column(rows, "fallbacks"), json!([0, 0]));
    for field in ["ns_per_signature", "speedup"] {
        assert!(
            ["low", "median", "high"].map(|key| rows[0][field][key].as_f64().unwrap()).is_sorted()
        );
    }
    assert!(rows[0]["ops"]["mul"].as_u64() > rows[1]["ops"]["mul"].as_u64());
}

#[test]
fn hints_are_supplied_and_tuning_enters_the_name() {
    let flags =
        "--curve P-192 --algorithm n-prime --count 64 --signers all --invalid 2% --threads 1,2";
    let rows = rows(bench(&format!("{flags} --bits 90 --baseline lockstep")));
    let name = |threads| {
        format!(
            "P-192/n-prime/auto/n=64/signers=all/hint=recid/invalid=2%/threads={threads}/bits=90/baseline=lockstep"
        )
    };
    assert_eq!(column(&rows, "name"), json!([name(1), name(2)]));
    assert_eq!((&rows[0]["signers"], &rows[0]["invalid"]), (&json!(64), &json!(2)));
    assert!(rows[0]["fallbacks"].as_u64() >= Some(2));
    assert_eq!(rows[0]["ops"], rows[1]["ops"]);
}

#[test]
fn counts_follow_the_seed_and_not_the_cpu() {
    let ops = |seed, cpu| {
        let command = bench(&format!("--curve Ed25519 --count 64 --seed {seed}"));
        rows(command.cpu(cpu))[0]["ops"].clone()
    };
    let counts = ops(1, Cpu::Tuned);
    assert_eq!(counts, ops(1, Cpu::Portable));
    assert_ne!(counts, ops(2, Cpu::Tuned));
}

#[test]
fn a_combination_that_does_not_exist_is_skipped() {
    let run = bench("--curve P-192 --algorithm single-y,lockstep --count 64").exits(0);
    assert_eq!(run.stderr, "ecbv: skipped P-192/single-y/none: single-y does not run on P-192\n");
    assert!(run.stdout.contains("lockstep") && !run.stdout.contains("single-y"));
    assert!(bench("--algorithm single-y").exits(2).stderr.contains("no combination is left"));
    bench("--preset cheon-lee --curve P-256").fails("the preset has no row", "--curve");
}

#[test]
fn bad_flags_say_what_is_expected() {
    for (flags, expected) in [
        ("--count 9..2", "smaller end"),
        ("--count 0", "from 1 to"),
        ("--invalid 101%", "0% to 100%"),
        ("--peer verifier", "NAME=COMMAND"),
        ("--peer a=x --peer a=y", "two peers are named"),
        ("--preset thesis:5.1", "3.3 to 3.12"),
        ("--preset cheon-lee:7", "2 to 6, 8 and 9"),
        ("--preset struik:5", "1 to 4"),
        ("--exponentiations --algorithm sp", "cannot be used with"),
        ("--preset quick --count 8", "cannot be used with"),
        ("--plot no/such/directory.svg", "cannot write"),
    ] {
        assert!(bench(flags).exits(2).stderr.contains(expected), "{flags}");
    }
}

#[test]
fn a_preset_keeps_its_layout_and_the_papers_figures_when_saved() {
    let saved = bench("--preset thesis:3.3 --curve P-256 --format json").ok();
    let text = ecbv("bench --from -").stdin(saved).ok();
    assert!(text.contains("Karati 2014, Table 3.3") && text.contains("P-256 (paper)"), "{text}");
    assert!(text.contains("5270.00") || text.contains("5.27"), "{text}");
    assert!(!text.contains("P-521"));
}

#[test]
fn every_way_to_multiply_passes_its_check() {
    assert_eq!(rows(bench("--preset thesis:5.23 --curve K-163")).len(), 8);
}

#[cfg(unix)]
#[test]
fn a_peer_is_timed_only_if_its_verdicts_are_right() {
    let race = |peer: &str| bench("--curve P-192 --algorithm single-y --count 4 --peer").arg(peer);
    let own = crate::support::binary();
    for command in [format!("old='{own}' verify {{}}"), format!("old='{own}' verify")] {
        let row = &rows(race(&command))[0];
        assert_eq!(row["algorithm"], "old");
        assert!(row["ops"].is_null() && row["speedup"]["median"].is_f64());
    }
    for (peer, fault) in [
        ("yes=true", "yes accepted a batch with an invalid record"),
        ("no=false", "no rejected a valid batch"),
        ("odd=sh -c 'echo why >&2; exit 3'", "odd failed (exit status: 3): why"),
        ("gone=./no-such-program", "gone cannot start"),
    ] {
        assert!(race(peer).exits(2).stderr.contains(fault), "{peer}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_its_finished_rows() {
    let run = bench("--curve P-192 --count 4 --format json --peer")
        .arg(format!("first='{}' verify", crate::support::binary()))
        .arg("--peer=second=sh -c 'kill -INT $PPID; exit 130'")
        .exits(2);
    let results: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(column(results["results"].as_array().unwrap(), "algorithm"), json!(["first"]));
    assert!(results["interrupted"] == true && run.stderr.contains("interrupted"));
}

#[cfg(unix)]
#[test]
fn a_row_that_fails_lets_those_before_it_finish() {
    let first = format!("first='{}' verify", crate::support::binary());
    let run = bench("--count 4 --format json --peer").arg(first).arg("--peer=second=true").exits(2);
    let results: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(column(results["results"].as_array().unwrap(), "rounds"), json!([6]));
    assert!(results["interrupted"] == true && run.stderr.contains("second accepted"));
}

#[test]
fn a_scheme_on_a_curve_is_named_in_its_rows_and_opens_again() {
    let scratch = Scratch::new();
    let flags = "--scheme bip340,ed25519ph,ed25519ctx --algorithm n-prime --count 64 --invalid 1";
    scratch.write("saved.json", bench(flags).arg("--format=json").ok());
    let rows = rows(scratch.ecbv("bench --from saved.json"));
    assert_eq!(column(&rows, "curve"), json!(["bip340", "ed25519ph", "ed25519ctx"]));
    assert!(rows[0]["name"].as_str().unwrap().starts_with("bip340/n-prime/auto/n=64/"));
    assert!(scratch.ecbv("bench --from saved.json").ok().contains(" bip340 "));
    assert!(scratch.ecbv("compare saved.json saved.json --metric ops").ok().contains("3 same"));
}

#[test]
fn the_quick_survey_has_rows_for_bip340() {
    let quick = ecbv("bench --scheme bip340 --against no-such-program").env("PATH", "").exits(2);
    assert!(quick.stderr.starts_with("ecbv: bip340/auto/auto/n=8/"), "{}", quick.stderr);
}

#[test]
fn a_long_preset_first_says_how_long_it_will_take() {
    let mut child = ecbv("bench --preset ed25519 --time 600").spawn();
    let mut line = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(line, "ecbv: 11 rows, which will take about 2 hours\n");
}

/// A speed-up for each of these algorithms: its median, and the reach of its interval.
fn table_of(speedups: &[(String, f64, f64)]) -> String {
    let row = |(algorithm, median, reach): &(String, f64, f64)| {
        let speedup = json!({ "median": median, "low": median - reach, "high": median + reach });
        json!({ "name": format!("P-256/{algorithm}/none/n=8"), "speedup": speedup })
    };
    let rows: Value = speedups.iter().map(row).collect();
    ecbv("bench --from -").stdin(json!({ "format": 1, "results": rows }).to_string()).ok()
}

#[test]
fn no_cell_is_the_best_while_intervals_overlap() {
    let table = |reach| table_of(&[("a".into(), 3.0, reach), ("b".into(), 2.0, 0.25)]);
    assert!(table(0.5).contains("3.00* [2.50, 3.50]"));
    assert!(table(1.0).contains("3.00 [2.00, 4.00]") && table(1.0).contains("2.00 [1.75, 2.25]"));
    // These intervals meet only once they are rounded.
    assert!(table(0.748).contains("3.00 [2.25, 3.75]"));
}

#[test]
fn a_noisy_cell_is_marked_and_its_table_has_a_warning() {
    let table = |reach| table_of(&[("a".into(), 3.0, reach), ("b".into(), 2.0, 0.1)]);
    assert!(!table(0.25).contains("noisy") && !table(0.25).contains('?'));
    let noisy = table(0.5);
    assert!(noisy.contains("[2.50, 3.50] ?") && !noisy.contains("2.10] ?"), "{noisy}");
    assert!(noisy.contains("Warning: too noisy to quote in 1 of 2 cells"), "{noisy}");
    assert!(noisy.contains("--clock cpu"), "{noisy}");
}

#[cfg(unix)]
#[test]
fn every_kind_of_row_takes_either_clock() {
    let peer = format!("--peer=other='{}' verify", crate::support::binary());
    let clocks = |flags: &str| {
        column(&rows(bench(&format!("--count 2 --threads 1,2 {flags}")).arg(&peer)), "clock")
    };
    assert_eq!(clocks(""), json!(["wall", "wall", "cpu", "wall"]));
    for clock in ["cpu", "wall"] {
        assert_eq!(clocks(&format!("--clock {clock}")), json!([clock, clock, clock, clock]));
    }
    let operations = rows(bench("--preset ed25519 --first 1 --clock cpu"));
    assert_eq!(operations[0]["clock"], "cpu");
}

#[test]
fn a_gap_to_the_paper_is_given_with_the_ratio_of_counts() {
    let mut saved = bench("--preset thesis:4.2 --curve P-256 --first 2").json();
    let by_count = saved["results"][1]["speedup_by_count"].as_f64().unwrap();
    assert!((1.8..2.2).contains(&by_count), "two signatures share one multiplication: {by_count}");
    for (row, speedup) in [(0, 1.86), (1, 1.5)] {
        saved["results"][row]["speedup"] =
            json!({ "median": speedup, "low": speedup, "high": speedup });
    }
    let markdown = ecbv("bench --from - --format markdown").stdin(saved.to_string()).ok();
    let gaps = markdown.split_once("ecbv's speed-up is lower").unwrap().1.replace(' ', "");
    let rows: Vec<_> = gaps.lines().filter(|line| line.starts_with("|P-256")).collect();
    assert_eq!(rows, [format!("|P-256|1|2|n-prime|1.88|{by_count:.2}|1.50|")], "{markdown}");
    assert!(gaps.contains("|algorithm|paper|bycount|ecbv|"), "{markdown}");
}

#[test]
fn a_table_of_the_thesis_has_its_figure_in_every_cell_under_distinct_headings() {
    let saved = bench("--preset thesis:5.11 --curve P-256 --first 21").json();
    for cell in saved["tables"][0]["cells"].as_array().unwrap() {
        // The table starts at batches of 3.
        assert_eq!(cell["paper"].is_f64(), cell["line"][3] != "2", "{cell}");
    }
    let markdown = ecbv("bench --from - --format markdown").stdin(saved.to_string()).ok();
    let header = markdown.lines().find(|line| line.starts_with("| curve")).unwrap();
    let mut headings: Vec<_> = header.trim_matches('|').split('|').map(str::trim).collect();
    assert_eq!(headings[2..6], ["coefficient bits", "batch size", "n", "n (paper)"]);
    headings.sort_unstable();
    headings.dedup();
    assert_eq!(headings.len(), 4 + 2 * 7);
}

#[test]
fn a_wide_table_is_split_to_fit_120_columns() {
    let speedups: Vec<_> = (0..30).map(|i| (format!("algorithm-{i}"), 2.0, 0.5)).collect();
    let table = table_of(&speedups);
    assert!(table.lines().all(|line| line.chars().count() <= 120), "{table}");
    assert_eq!(table.matches("2.00 [1.50, 2.50]").count(), 30);
}

/// Two algorithms at two batch sizes, as a later release might save them.
fn saved(second: &str) -> Scratch {
    let row = |algorithm: &str, count: u32, speedup: f64| {
        json!({
            "name": format!("P-256/{algorithm}/none/n={count}/{SHAPE}"), "algorithm": algorithm,
            "count": count, "safe": algorithm == "sp", "baseline": "single", "later": [],
            "ns_per_signature": { "median": 6e4 / speedup, "low": 5e4 / speedup, "high": 7e4 / speedup },
            "speedup": { "median": speedup, "low": speedup - 0.25, "high": speedup + 0.5 },
        })
    };
    let rows = [row("sp", 2, 2.0), row("sp", 8, 3.0), row(second, 2, 1.0), row(second, 8, 5.0)];
    let scratch = Scratch::new();
    scratch.write("saved.json", json!({ "format": 1, "results": rows, "later": 1 }).to_string());
    scratch
}

#[test]
fn tables_are_pivoted_with_the_best_and_the_unsafe_marked() {
    let markdown = saved("s3").ecbv("bench --from saved.json --format markdown").ok();
    let expected = "| batch size | sp                      | s3                      |\n\
                    |------------|-------------------------|-------------------------|\n\
                    | 2          | **2.00** [1.75, 2.50] ? | 1.00 [0.75, 1.50] ? !   |\n\
                    | 8          | 3.00 [2.75, 3.50] ?     | **5.00** [4.75, 5.50] ! |\n";
    assert!(markdown.contains(expected) && markdown.contains("(µs)"), "{markdown}");
}

#[test]
fn the_exports_have_the_shapes_that_their_readers_expect() {
    let (scratch, name) = (saved("s3"), format!("P-256/sp/none/n=2/{SHAPE}"));
    let export =
        |format| scratch.ecbv(&format!("bench --from saved.json --format {format}")).records();
    assert_eq!(
        export("github")[0][0],
        json!({ "name": name, "unit": "ns/signature", "value": 3e4, "range": "± 5000.0", "extra": "speed-up 2.00" })
    );
    assert_eq!(
        export("bencher")[0][&name],
        json!({ "latency": { "value": 3e4, "lower_value": 2.5e4, "upper_value": 3.5e4 } })
    );
}

#[test]
fn names_stay_text() {
    let scratch = saved("=A1,|<b>@x\u{1b}");
    let show = |format| {
        scratch.ecbv(&format!("bench --from saved.json --plot p.svg --format {format}")).ok()
    };
    assert!(show("markdown").contains(r"=A1,\|&lt;b&gt;@&#8203;x"));
    assert!(show("csv").contains(r#","'=A1,|<b>@x\u{1b}","#));
    assert!(!show("table").contains('\u{1b}'));
    let svg = String::from_utf8(scratch.read("p.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;") && svg.contains("(unsafe)"));
    assert_eq!(svg.matches("<circle").count(), 4);
}

#[test]
fn a_plot_holds_only_what_xml_allows() {
    let scratch = saved("a\u{ffff}\u{fffe}\0");
    scratch.ecbv("bench --from saved.json --plot p.svg").ok();
    let svg = String::from_utf8(scratch.read("p.svg")).unwrap();
    assert!(svg.contains(r"a\u{ffff}\u{fffe}\u{0}"), "{svg}");
}

#[test]
fn a_note_starts_no_markdown_block() {
    let row = json!({ "name": "a", "speedup": { "median": 1, "low": 1, "high": 1 } });
    let cell = json!({ "line": [], "column": "c", "result": "a", "quantity": "speedup" });
    for (note, shown) in [("    code", "code"), ("---", r"\---"), ("12. item", r"12\. item")] {
        let tables = json!([{ "note": note, "cells": [cell] }]);
        let saved = json!({ "format": 1, "results": [row], "tables": tables });
        let markdown = ecbv("bench --from - --format markdown").stdin(saved.to_string()).ok();
        assert!(markdown.contains(&format!("\n\n{shown}\n\n")), "{markdown}");
    }
}
