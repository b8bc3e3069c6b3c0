//! The flags that choose how to verify: their limits, and the ones that need `--unsafe`.

use serde_json::{Value, json};

use crate::support::{Cpu, VALID, ecbv, generate, invalid_indices, with};

const N_PRIME: &str = "verify --algorithm n-prime";

fn hinted(curve: &str, count: usize) -> Vec<Value> {
    generate(&format!("--curve {curve} --count {count} --hint recid"))
}

/// Two Ed25519 records with their S exchanged: each is invalid, and their plain sum holds.
fn cancelling_pair() -> Vec<Value> {
    let records = generate("--curve Ed25519 --count 2");
    let [a, b] = [0, 1].map(|i| records[i]["sig"].as_str().unwrap().split_at(64));
    vec![
        with(&records[0], "sig", [a.0, b.1].concat()),
        with(&records[1], "sig", [b.0, a.1].concat()),
    ]
}

#[test]
fn unsafe_settings_are_refused_and_then_warned_of() {
    let records = hinted("P-256", 4);
    for (flags, hazard) in [
        ("--randomizer none", "with --randomizer none"),
        ("--seed 1", "with --seed"),
        ("--bits 79", "a soundness of 79 bits is under 80"),
        ("--bits 0", "a soundness of 0 bits"),
        ("--randomizer numeric:l=64", "a soundness of 61 bits"),
    ] {
        for command in [N_PRIME, "verify"] {
            let verify = || ecbv(&format!("{command} {flags}")).batch(&records);
            let cause = format!("these settings can accept an invalid record: {hazard}");
            assert_eq!(verify().fails(&cause, "--unsafe").stdout, "");
            let run = verify().arg("--unsafe").exits(0);
            assert!(run.stderr.starts_with("ecbv: warning:") && run.stderr.contains(hazard));
            assert!(run.stdout.starts_with("4 signatures: 4 valid"), "{}", run.stdout);
        }
    }
}

#[test]
fn errors_cancel_without_a_randomizer_only() {
    let verdicts = |flags| ecbv(&format!("{N_PRIME} {flags}")).batch(&cancelling_pair()).verdicts();
    assert_eq!(verdicts("--randomizer none --unsafe"), [VALID; 2]);
    for flags in ["", "--unsafe", "--bits 80", "--seed 1 --unsafe"] {
        assert_eq!(verdicts(flags), ["equation"; 2], "{flags}");
    }
}

#[test]
fn batches_are_cut_by_curve_in_input_order() {
    let (honest, other) = (generate("--curve Ed25519 --count 2"), hinted("P-256", 1));
    let pair = cancelling_pair();
    // The pair is the third and fourth of its curve, and cancels only inside one batch.
    let records = [&honest[..], &pair[..1], &other, &pair[1..], &honest].concat();
    for (size, invalid) in [(1, &[2, 4][..]), (2, &[]), (3, &[2, 4]), (4, &[]), (1000, &[])] {
        let flags = format!("{N_PRIME} --randomizer none --unsafe --batch-size {size}");
        assert_eq!(invalid_indices(&ecbv(&flags).batch(&records).json()), invalid, "{size}");
    }
    assert!(ecbv("verify --batch-size 0").exits(2).stderr.contains("--batch-size"));
}

#[test]
fn the_batch_size_changes_no_safe_verdict() {
    let records = generate("--curve K-163 --count 50 --hint recid --corrupt 6,7,49");
    for size in [1, 2, 7, 49, 50, usize::MAX] {
        let report = ecbv(&format!("{N_PRIME} --batch-size {size}")).batch(&records).json();
        assert_eq!(invalid_indices(&report), [6, 7, 49], "{size}");
    }
}

#[test]
fn the_soundness_reaches_what_the_curve_allows() {
    for (curve, most) in [("K-163", 159), ("P-256", 252), ("Ed25519", 249), ("P-521", 517)] {
        let records = hinted(curve, 4);
        let verify = |bits| ecbv(&format!("{N_PRIME} --bits {bits}")).batch(&records);
        for bits in [80, most] {
            let report = verify(bits).json();
            let found = ["valid", "fallbacks", "soundness_bits"].map(|field| &report[field]);
            assert_eq!(json!(found), json!([4, 0, bits]), "{curve}");
        }
        let cause =
            format!("bits of soundness are out of reach on {curve}, where the most is {most}");
        verify(most + 1).fails(&format!("{} {cause}", most + 1), "lower --bits");
    }
}

#[test]
fn settings_that_contradict_each_other_are_errors() {
    ecbv("verify --algorithm single --randomizer numeric").fails("single is exact", "drop");
    ecbv("verify fixtures/one-signer.jsonl --randomizer numeric:l=100 --bits 128")
        .fails("these coefficients give at most 97", "either --bits or");
    for (randomizer, cause) in [
        ("dice", "unknown randomizer \"dice\""),
        ("numeric:q=1", "numeric has no parameter \"q\""),
        ("numeric:l=many", "l must be a number from 1 to 576"),
        ("numeric:l=96:l=97", "l is given twice"),
    ] {
        let message = ecbv("verify --randomizer").arg(randomizer).exits(2).stderr;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn kernels_can_be_turned_off() {
    assert!(ecbv("--version").cpu(Cpu::Portable).ok().ends_with("\nkernels: portable\n"));
    let without_avx512 = ecbv("--version").ok().replace(" ifma", "");
    assert_eq!(ecbv("--version").cpu(Cpu::Avx2).ok(), without_avx512);
    let verbose = ecbv("verify -v --threads 3 --algorithm lockstep fixtures/mixed.jsonl");
    let notes = verbose.cpu(Cpu::Portable).exits(0).stderr;
    let (totals, plan) = notes.split_once("plan for ").unwrap();
    assert_eq!(totals, "threads: 3; kernels: portable\nlockstep: 64 records\n");
    assert!(plan.starts_with("P-192: 4 records for lockstep\n"), "{plan}");
    ecbv("list curves").env("ECBV_CPU", "fast").fails("ECBV_CPU has an unknown", "`portable`");
}

#[test]
fn operations_are_counted_on_request() {
    let records = generate("--curve P-256 --count 100 --hint recid --signers all");
    let count = |flags: &str| {
        let report = ecbv(&format!("verify --count-ops {flags}")).batch(&records).json();
        assert_eq!(report["valid"], 100);
        report["ops"].clone()
    };
    let (single, sum) = (count("--algorithm single"), count("--algorithm n-prime"));
    let number = |ops: &Value, name| ops[name].as_u64().unwrap();
    // One doubling for each bit of a scalar, and one square root for each `recid`.
    assert!((24_000..27_000).contains(&number(&single, "point_double")), "{single}");
    assert_eq!([number(&single, "sqrt"), number(&sum, "sqrt")], [0, 100]);
    assert!(2 * number(&sum, "mul") < number(&single, "mul"), "{sum} against {single}");
    assert_eq!(count("--algorithm single --threads 4"), single);

    let text = ecbv("verify --count-ops --algorithm single").batch(&records).ok();
    let (_, ops) = text.split_once("\noperations: ").unwrap();
    assert_eq!(serde_json::from_str::<Value>(ops).unwrap(), single);
    assert_eq!(ecbv("verify").batch(&records).json().get("ops"), None);
}

#[test]
fn no_flag_is_dropped_in_silence() {
    for flags in ["--quiet", "--format jsonl"] {
        let run = ecbv(&format!("verify fixtures/one-signer.jsonl --count-ops {flags}")).exits(0);
        assert!(run.stderr.starts_with("operations: {"), "{}", run.stderr);
    }
    let detached = "verify --key fixtures/keys/P-256.pub.pem --sig fixtures/keys/P-256.sig fixtures/keys/message.txt";
    ecbv(&format!("{detached} --curve P-256")).exits(0);
    ecbv(&format!("{detached} --curve P-384")).fails("a key is on P-256, not on P-384", "--curve");
}
