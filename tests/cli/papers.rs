//! The map of the papers in docs/papers.md, and the tables that are computed.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Scratch, VALID, ecbv, generate, read_text};

const PAGE: &str = "docs/papers.md";

/// What the page has in backticks.
fn quoted() -> Vec<String> {
    read_text(PAGE).split('`').skip(1).step_by(2).map(|text| text.replace("\\|", "|")).collect()
}

#[cfg(unix)]
#[test]
fn every_command_of_the_page_runs() {
    const BRIEFLY: &str = r#"ecbv() {
        if [ "$1" = bench ]; then "$ECBV" "$@" --first 1 --time 1e-9; else "$ECBV" "$@"; fi
    }"#;

    let commands: Vec<_> = quoted().into_iter().filter(|text| text.starts_with("ecbv ")).collect();
    assert!(commands.len() >= 50, "{}", commands.len());
    for command in commands {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &format!("{BRIEFLY}\n{command}")]);
        let run = shell
            .env("ECBV", crate::support::binary())
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.success() && !run.stdout.is_empty(), "{command}\n{stderr}");
    }
}

#[test]
fn every_file_of_the_page_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files: Vec<_> = quoted().into_iter().filter(|text| text.ends_with(".rs")).collect();
    assert!(files.len() >= 40, "{}", files.len());
    for file in files {
        assert!(
            root.join("src/engine").join(&file).is_file() || root.join(&file).is_file(),
            "{file}"
        );
    }
}

/// The lines of a preset's first table, which is computed.
fn computed(preset: &str) -> Vec<Vec<String>> {
    let results = ecbv(&format!("bench --preset {preset} --first 1 --time 1e-9")).json();
    serde_json::from_value(results["tables"][0]["lines"].clone()).unwrap()
}

/// The cells from `first` on come in pairs, ours and the paper's. These are the pairs that differ.
fn differences(lines: &[Vec<String>], first: usize) -> Vec<String> {
    let pairs = lines.iter().flat_map(|line| line[first..].chunks(2));
    pairs.filter(|pair| pair[0] != pair[1]).map(|pair| pair.join(" for ")).collect()
}

#[test]
fn the_sets_of_cheon_and_lee_come_out_as_printed() {
    let [two, three, four] = [2, 3, 4].map(|table| computed(&format!("cheon-lee:{table}")));
    assert_eq!([two.len(), three.len(), four.len()], [5, 11, 6]);
    // Strings of bits can be one longer than the paper's. It also rounds some sizes the other way.
    assert_eq!(
        differences(&two, 1),
        ["231 for 230", "116.6 for 116.4", "27N-1 for -", "116.9 for 116.8"]
    );
    assert_eq!(differences(&three, 1), ["115.4 for 115.5", "118.9 for 118.8"]);
    assert_eq!(differences(&four, 2), [""; 0]);
    assert_eq!(differences(&computed("struik:4"), 1), [""; 0]);
}

#[test]
fn the_unknowns_of_s1_are_those_of_the_thesis() {
    let lines = computed("thesis:3.1 --curve P-256");
    assert!(lines.iter().all(|line| line[1] == line[2]));
    assert_eq!(lines[2], ["4", "7", "7", "y1y2 y1y3 y1y4 y2y3 y2y4 y3y4 y1y2y3y4"]);

    let scratch = Scratch::new();
    scratch.write("saved.json", ecbv("bench --preset thesis:3.2 --format json").ok());
    let text = scratch.ecbv("bench --from saved.json").ok();
    assert!(text.contains("Table 3.2") && text.contains("y1y2 y1y3 y2y3"), "{text}");
    assert!(text.lines().all(|line| line.chars().count() <= 120), "{text}");
}

#[test]
fn the_lines_of_a_computed_table_stay_text() {
    let table = json!({ "heads": ["a"], "lines": [["<b>|\u{1b}"], [], ["x", "y"]] });
    let saved = json!({ "format": 1, "results": [], "tables": [table] }).to_string();
    let markdown = ecbv("bench --from - --format markdown").stdin(saved).ok();
    assert!(markdown.contains(r"&lt;b&gt;\|") && !markdown.contains('\u{1b}'), "{markdown}");
}

#[test]
fn strings_of_bits_are_a_sparse_set() {
    let batch = generate("--curve P-256 --count 20 --hint recid --corrupt 13");
    for algorithm in ["n-prime", "sp-gcd"] {
        let verify = || ecbv(&format!("verify --algorithm {algorithm} --randomizer sparse:w=1"));
        let report = verify().batch(&batch[..12]).json();
        assert!(
            report["fallbacks"] == 0 && report["soundness_bits"].as_u64() >= Some(128),
            "{report}"
        );
        let verdicts = verify().batch(&batch).verdicts();
        assert!((0..20).all(|i| (verdicts[i] == VALID) == (i != 13)));
    }
    assert!(ecbv("verify --randomizer sparse-tau:w=1").exits(2).stderr.contains("from 2 to 12"));
}

#[test]
fn bare_exponentiations_are_accepted_unless_one_is_false() {
    let bench = |flags: &str| {
        let command = ecbv(&format!("bench --exponentiations --time 1e-9 --invalid 0,1 {flags}"));
        command.json()["results"].as_array().unwrap().clone()
    };
    let rows =
        bench("--curve K-233,Ed25519 --randomizer numeric,sparse:w=1,sparse-tau,ladder --count 20");
    assert_eq!(rows.len(), 2 * (3 + 2));
    assert!(rows[0]["name"].as_str().unwrap().starts_with("K-233/exponentiations/numeric/n=20/"));
    assert!(rows.iter().all(|row| row["safe"] == true && row["speedup"]["median"].is_f64()));

    let rows = bench("--scheme dsa-star,bls --randomizer sparse:w=3:m=228:t=17 --count 4");
    let products = |ops: &Value| ops["mul"].as_u64().unwrap() + ops["square"].as_u64().unwrap();
    assert_eq!((rows.len(), &rows[0]["coefficient_bits"]), (2, &json!(114)));
    assert!(products(&rows[0]["ops"]) < products(&rows[0]["baseline_ops"]));
}

#[test]
fn double_multiplications_pass_their_check() {
    for (table, curve, rows) in [("5.21", "K-163", 8), ("6.3", "Ed25519", 4)] {
        let results =
            ecbv(&format!("bench --preset thesis:{table} --curve {curve} --time 1e-9")).json();
        let results = results["results"].as_array().unwrap();
        assert_eq!(results.len(), rows);
        assert!(results[rows - 2..].iter().all(|row| row["algorithm"] == "double-multiply"));
    }
}
