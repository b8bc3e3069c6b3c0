//! Input that spans several chunks of 32,768 lines, and several files.

use serde_json::json;

use crate::support::{Scratch, VALID, ecbv, invalid_indices, read_text};

#[test]
fn indices_and_lines_hold_across_chunks_and_files() {
    // A chunk ends with a block of lines, so the faults straddle every place where it can end.
    let corrupt: Vec<u64> =
        [0].into_iter().chain(32_760..33_100).chain([39_999, 40_000, 69_999]).collect();
    let list = corrupt.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
    let batch = ecbv("gen --curve K-163 --count 70000 --signers 3 --hint point --seed 1 --corrupt");
    let batch = batch.arg(list).ok();
    let lines: Vec<_> = batch.lines().collect();
    let scratch = Scratch::new();
    scratch.write("first", lines[..40_000].join("\n"));
    scratch.write("empty", "");
    let expected = corrupt.iter().map(|&index| {
        let (file, line) = if index < 40_000 { ("first", index + 1) } else { ("-", index - 39_998) };
        json!({"index": index, "file": file, "line": line, "id": index.to_string(), "reason": "equation"})
    });
    let expected = json!(expected.collect::<Vec<_>>());

    for flags in ["--algorithm lockstep --threads 3", "--algorithm n-prime --batch-size 5000", ""] {
        let verify = scratch.ecbv(&format!("verify first empty - {flags}"));
        let report = verify.stdin(format!("\n{}", lines[40_000..].join("\n"))).json();
        assert_eq!(report["total"], 70_000);
        assert_eq!(report["invalid"], expected, "{flags}");
    }
}

#[test]
fn curves_stay_in_order_across_chunks() {
    // Blank lines count towards a chunk, and cost nothing to verify.
    let part = read_text("fixtures/mixed.jsonl") + &read_text("fixtures/one-bad.jsonl");
    let input = [&*part; 3].join(&"\n".repeat(100_000));
    for flags in ["verify --threads 1", "verify --algorithm lockstep"] {
        let report = ecbv(flags).stdin(&*input).json();
        assert_eq!(invalid_indices(&report), [69, 141, 213]);
        assert_eq!(report["invalid"][2]["line"], 200_214);
    }
}

#[test]
fn the_first_error_is_reported_after_the_verdicts_before_it() {
    let good = read_text("fixtures/one-signer.jsonl");
    let gap = "\n".repeat(100_000);
    let input = format!("{good}{gap}{good}oops\n{good}{gap}{{\n");
    let run =
        ecbv("verify --format jsonl").stdin(input).fails("stdin:100065: not a JSON", "a line");
    assert_eq!(run.stdout.matches(r#""valid":true"#).count(), 64);
}

#[test]
fn a_line_may_be_longer_than_a_block() {
    let sign = ecbv("sign --key fixtures/keys/Ed25519.pem").stdin(vec![1; 300_000]);
    assert_eq!(ecbv("verify").stdin(sign.ok().repeat(3)).verdicts(), [VALID; 3]);
}

#[test]
fn a_json_report_may_outgrow_its_buffer() {
    let id = "x".repeat(1000);
    let line =
        format!("{}\n", json!({"id": id, "curve": "P-256", "pub": "", "msg": "", "sig": ""}));
    let report = ecbv("verify").stdin(line.repeat(9000)).json();
    assert_eq!(invalid_indices(&report), (0..9000).collect::<Vec<_>>());
    assert_eq!(report["invalid"][8999]["id"], id);
}
