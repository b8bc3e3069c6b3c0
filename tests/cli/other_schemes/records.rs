//! Honest and damaged records, alone and among those on curves.

use serde_json::{Value, json};

use super::{SCHEMES, bytes};
use crate::support::{VALID, ecbv, generate, invalid_indices, with};

#[test]
fn every_batch_test_passes_honest_records_and_agrees_with_single() {
    for scheme in SCHEMES {
        let batch = generate(&format!("--scheme {scheme} --count 20 --signers 3 --corrupt 13"));
        let single = ecbv("verify --algorithm single").batch(&batch).json();
        assert_eq!((invalid_indices(&single), &single["soundness_bits"]), (vec![13], &json!(null)));
        for flags in [
            "",
            "--randomizer sparse",
            "--randomizer numeric:recode=window",
            "--msm pippenger",
            "--msm bos-coster",
        ] {
            let allow = if scheme == "rsa" { "--unsafe" } else { "" };
            let verify = ecbv(&format!("verify --algorithm n-prime {flags} {allow}"));
            let report = verify.batch(&batch).json();
            assert_eq!(report["invalid"], single["invalid"], "{scheme} {flags}");
            // Halving twice leaves five suspects, so the other fifteen passed a test.
            assert_eq!(report["fallbacks"], 5, "{scheme} {flags}");
            let bits = report["soundness_bits"].as_u64().unwrap();
            assert!(if scheme == "rsa" { bits == 0 } else { bits >= 128 }, "{scheme} {flags}");
        }
    }
}

#[test]
fn schemes_and_curves_mix() {
    let kinds = SCHEMES.map(|scheme| format!("--scheme {scheme}"));
    let kinds = kinds.iter().map(String::as_str).chain(["--curve P-256", "--curve Ed25519"]);
    let batches: Vec<_> = (kinds.zip([0, 1, 2, 3, 0, 1, 2]))
        .map(|(kind, bad)| generate(&format!("{kind} --count 4 --corrupt {bad}")))
        .collect();
    let mixed: Vec<_> = (0..4).flat_map(|i| batches.iter().map(move |b| b[i].clone())).collect();
    assert_eq!(invalid_indices(&ecbv("verify").batch(&mixed).json()), [0, 4, 8, 12, 16, 20, 24]);

    let hinted = ecbv("hint --as recid").batch(&mixed).exits(1);
    assert_eq!(hinted.stderr.lines().count(), 7);
    for (before, after) in mixed.iter().zip(crate::support::from_lines(&hinted.stdout)) {
        assert!(before["curve"] == "P-256" || *before == after);
    }
}

#[test]
fn a_seed_repeats_the_batch_at_any_thread_count() {
    for scheme in SCHEMES {
        let flags = format!("--scheme {scheme} --count 3 --signers all");
        let batch = generate(&format!("{flags} --threads 1"));
        assert_eq!(generate(&format!("{flags} --threads 3")), batch);
        assert!((0..3).all(|i| batch[i]["pub"] != batch[(i + 1) % 3]["pub"]), "{scheme}");
    }
}

#[test]
fn the_rsa_test_runs_only_when_asked_for_and_allowed() {
    let batch = generate("--scheme rsa --count 20");
    for flags in ["", "--unsafe", "--randomizer sparse"] {
        let report = ecbv(&format!("verify {flags}")).batch(&batch).json();
        assert_eq!(report["algorithms"], json!(["single"]));
    }
    let verify = |flags| ecbv(&format!("verify --algorithm n-prime {flags}")).batch(&batch);
    verify("")
        .fails("these settings can accept an invalid record: the batch test of rsa", "--unsafe");
    assert!(verify("--unsafe").exits(0).stderr.contains("only screens"));
}

#[test]
fn auto_batches_only_the_authorities_that_repeat() {
    let by =
        |seed, count| ecbv(&format!("gen --scheme ibs --seed {seed} --count {count}")).records();
    let batch = [by(1, 1), by(2, 3), by(3, 3)].concat();
    let run = ecbv("verify --verbose").batch(&batch).exits(0);
    assert!(run.stderr.contains("\nsingle: 1 records\nn-prime: 6 records\nplan"), "{}", run.stderr);
}

#[test]
fn settings_for_curves_are_refused() {
    let batch = generate("--scheme bls --count 1");
    for (flag, name) in
        [("algorithm", "sp"), ("randomizer", "ladder"), ("randomizer", "sparse-tau")]
    {
        let verify = ecbv(&format!("verify --{flag} {name}")).batch(&batch);
        verify.fails(&format!("{name} does not run on bls"), "list combinations --scheme bls");
    }
    ecbv("verify --bits 252")
        .batch(&batch)
        .fails("252 bits of soundness are out of reach", "--bits");
    ecbv("gen --scheme bls --count 1 --hash SHA-1").fails("bls always hashes with", "--hash");
    let digest = json!({"scheme": "bls", "pub": "", "sig": "", "digest": "00".repeat(32)});
    ecbv("verify").batch(&[digest]).fails("stdin:1: bls signs whole messages", "`msg`");

    let listed = ecbv("list combinations --scheme rsa").json();
    let safe = listed["items"].as_array().unwrap().iter().filter(|item| item["safe"] == true);
    assert_eq!(safe.map(|item| &item["name"]).collect::<Vec<_>>(), ["rsa/single/none"]);
}

fn edited(record: &Value, field: &str, edit: impl Fn(&mut Vec<u8>)) -> Value {
    let mut value = bytes(record, field);
    edit(&mut value);
    with(record, field, const_hex::encode(value))
}

#[test]
fn damaged_keys_and_signatures_are_verdicts() {
    for scheme in SCHEMES {
        let record = &generate(&format!("--scheme {scheme} --count 1"))[0];
        let is_pairing = matches!(scheme, "bls" | "ibs");
        let out_of_range = if is_pairing { "signature" } else { "range" };
        let mut cases = vec![
            (record.clone(), VALID),
            (with(record, "sig", ""), "signature"),
            (edited(record, "sig", |sig| sig.push(0)), "signature"),
            (edited(record, "sig", |sig| _ = sig.pop()), "signature"),
            (edited(record, "sig", |sig| sig.fill(0)), out_of_range),
            (edited(record, "sig", |sig| sig.fill(0xff)), out_of_range),
            (with(record, "pub", ""), "key"),
            (edited(record, "pub", |key| key.fill(0)), "key"),
            (edited(record, "pub", |key| key.fill(0xff)), "key"),
            (edited(record, "pub", |key| key[5] ^= 1), "key"),
            // In ibs, that makes it another identity.
            (
                edited(record, "pub", |key| key.push(0)),
                if scheme == "ibs" { "equation" } else { "key" },
            ),
            (with(record, "hash", "SHA-512"), if is_pairing { VALID } else { "equation" }),
        ];
        if scheme.contains("dsa") {
            cases.push((with(record, "pub", format!("{:0512x}", 1)), "key"));
            cases.push((edited(record, "sig", |sig| sig[256..].fill(0)), "range"));
            cases.push((edited(record, "sig", |sig| sig[256..].fill(0xff)), "range"));
            cases.push((edited(record, "sig", |sig| sig[..256].fill(0xff)), "range"));
        }
        let (batch, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        assert_eq!(ecbv("verify").batch(&batch).verdicts(), expected, "{scheme}");
    }
}

#[test]
fn bench_has_rows_for_small_and_sparse_exponents() {
    let grid = "--algorithm n-prime --randomizer none,numeric,sparse --baseline n-prime --count 64";
    let results = ecbv(&format!("bench --scheme dsa-star --time 0.001 {grid}")).json();
    let rows = results["results"].as_array().unwrap();
    let products = |randomizer: &str| {
        let name = format!("dsa-star/n-prime/{randomizer}/n=64/signers=1/hint=none/");
        let row =
            rows.iter().find(|row| row["name"].as_str().unwrap().starts_with(&name)).expect(&name);
        assert_eq!(row["safe"], randomizer != "none");
        row["ops"]["mul"].as_u64().unwrap() + row["ops"]["square"].as_u64().unwrap()
    };
    let costs = ["none", "sparse", "numeric"].map(products);
    // One signature alone takes 255 squarings.
    assert!(costs.is_sorted() && costs[2] < 64 * 255 / 3, "{costs:?}");
}
