//! Stated limits, and growth below them.

use serde_json::{Value, json};

use crate::support::{Scratch, ecbv};

/// The exit status and stderr of a shell script in which $0 is ecbv, in this much address space.
#[cfg(target_os = "linux")]
fn within(kibibytes: u32, script: &str) -> (Option<i32>, String) {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("ulimit -v {kibibytes}; {script}"), crate::support::binary()]);
    shell.current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("RUST_MIN_STACK");
    let output = shell.output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(target_os = "linux")]
#[test]
fn threads_work_within_a_limit_on_memory_or_are_refused() {
    let verify = |threads| format!("\"$0\" verify fixtures/one-signer.jsonl --threads {threads}");
    for (limit, threads) in [(500_000, 16), (500_000, 64), (2_000_000, 4), (2_000_000, 64)] {
        assert_eq!(within(limit, &verify(threads)), (Some(0), "".into()), "{limit} {threads}");
    }
    let (code, message) = within(500_000, &verify(1000));
    assert!(code == Some(2) && message.contains("room for 122 threads"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error() {
    let (code, message) = within(250_000, "\"$0\" bench --from /dev/zero");
    assert!(code == Some(2) && message.starts_with("ecbv: out of memory\nhint: "), "{message}");
}

/// The prefix has the message's length, so each file is held whole while it is hashed.
#[cfg(target_os = "linux")]
#[test]
fn the_files_of_eip191_are_not_all_held_at_once() {
    let scratch = Scratch::new();
    scratch.write("long", vec![0; 1 << 20]);
    scratch.ecbv("keygen --curve secp256k1 --out key.pem").exits(0);
    scratch
        .write("batch", scratch.ecbv("sign --scheme eip191 --key key.pem long").ok().repeat(200));
    let folder = scratch.path("").display().to_string();
    let script = format!("cd '{folder}' && \"$0\" verify --root . --threads 1 --quiet batch");
    assert_eq!(within(200_000, &script), (Some(0), "".into()));
}

#[test]
fn a_list_in_a_bench_file_is_refused_where_it_passes_its_limit() {
    let cell = r#"{"line":[],"column":"","result":"","quantity":"time"},"#;
    for (start, item, limit) in [
        (r#""results":["#, "{},", 100_000),
        (r#""tables":["#, "{},", 1000),
        (r#""host":{"kernels":["#, r#""","#, 32),
        (r#""tables":[{"heads":["#, r#""","#, 32),
        (r#""tables":[{"cells":[{"line":["#, r#""","#, 32),
        (r#""tables":[{"cells":["#, cell, 100_000),
    ] {
        let closers = start.chars().rev().filter_map(|c| match c {
            '[' => Some(']'),
            '{' => Some('}'),
            _ => None,
        });
        let (items, end) = (item.repeat(limit + 1), closers.collect::<String>());
        let text = format!(r#"{{"format":1,{start}{}{end}}}"#, items.trim_end_matches(','));
        let cause = format!("stdin:1: a list is past its limit of {limit} items");
        ecbv("bench --from -").stdin(text).fails(&cause, "");
    }
}

fn saved(names: impl Iterator<Item = String>) -> String {
    let speedup = json!({ "median": 2, "low": 1, "high": 3 });
    let rows: Value = names.map(|n| json!({ "name": n, "count": 1, "speedup": speedup })).collect();
    json!({ "format": 1, "results": rows }).to_string()
}

#[test]
fn a_table_grows_linearly_with_its_rows() {
    const ROWS: usize = 2000;
    let shapes: [fn(usize) -> String; 4] = [
        |i| format!("P-256/sp/none/n={i}"),
        |i| format!("P-256/algorithm-{i}/none/n={i}"),
        |i| format!("P-256/sp/none/key-{i}=1"),
        |i| format!("P-256/sp/none/n={i}{}", "0".repeat(if i == 1 { 100_000 } else { 0 })),
    ];
    for name in shapes {
        let table = ecbv("bench --from -").stdin(saved((0..ROWS).map(name))).ok();
        assert_eq!(table.matches(" [1.00, 3.00]").count(), ROWS, "{}", name(0));
        assert!(table.len() < 300 * ROWS, "{}", name(0));
    }
}

#[test]
fn a_plot_has_a_limit_on_its_panels() {
    let (scratch, names) = (Scratch::new(), (0..=1000).map(|i| format!("P-256/sp/none/bits={i}")));
    let bench = scratch.ecbv("bench --from - --plot p.svg").stdin(saved(names));
    bench.fails("the plot has more than 1000 panels", "fewer");
    assert!(scratch.names().is_empty());
}

#[test]
fn a_table_past_the_limit_on_columns_is_refused_by_name() {
    let record = crate::support::generate("--curve P-256 --count 1").remove(0);
    let row = ["pub", "msg", "sig"].map(|field| record[field].as_str().unwrap()).join(",");
    let verify = |columns: usize| {
        let table =
            format!("pub,msg,sig{}\n{row}{}\n", ",c".repeat(columns - 3), ",".repeat(columns - 3));
        ecbv("verify --curve P-256").stdin(table)
    };
    verify(16_384).ok();
    verify(16_385).fails("stdin:1: the table has more than 16384 columns", "export");
}
