//! The published and the edge-case vectors, read from the folder that `ECBV_VECTORS` names.

use std::path::PathBuf;

use ecbv::{Ed25519Rules, Scheme, Verifier};

use crate::support::{
    Line, VALID, codes, judge, judge_plainly, lines, records, verdicts_of_command,
};

fn folder() -> PathBuf {
    std::env::var_os("ECBV_VECTORS").expect("set ECBV_VECTORS to the folder of the vectors").into()
}

fn edge_cases(scheme: Scheme) -> Vec<Line> {
    let files = folder().join("edge").join(scheme.name()).read_dir().unwrap();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().flat_map(|path| lines(&std::fs::read(path).unwrap())).collect()
}

#[test]
#[ignore = "needs the vectors"]
fn the_variants_and_the_hash_functions_give_the_published_verdicts() {
    for name in ["bip340", "rfc8032", "acvp-eddsa", "acvp-ecdsa"] {
        let lines = lines(&std::fs::read(folder().join(format!("more/{name}.jsonl"))).unwrap());
        for (line, verdict) in lines.iter().zip(judge_plainly(&records(&lines))) {
            assert_eq!(verdict == VALID, line.json["expect"] == VALID, "{}", line.json["id"]);
        }
    }
}

#[test]
#[ignore = "needs the vectors"]
fn ed25519s_edge_cases_get_the_commands_verdicts_under_each_rule_set() {
    let lines = edge_cases(Scheme::Ed25519);
    for (name, rules) in [
        ("rfc8032", Ed25519Rules::Rfc8032),
        ("zip215", Ed25519Rules::Zip215),
        ("cofactorless", Ed25519Rules::Cofactorless),
        ("strict", Ed25519Rules::Strict),
    ] {
        let verdicts = judge(Verifier::builder().ed25519_rules(rules), &records(&lines));
        assert_eq!(verdicts, verdicts_of_command(&format!("--rules {name}"), &lines), "{name}");
    }
}

#[test]
#[ignore = "needs the vectors"]
fn ecdsas_edge_cases_get_the_commands_verdicts() {
    let (digests, messages): (Vec<_>, Vec<_>) =
        edge_cases(Scheme::P256).into_iter().partition(Line::has_digest);
    assert_eq!(judge_plainly(&records(&messages)), verdicts_of_command("", &messages));
    let verdicts = Verifier::new().verify_each_digest(&records(&digests)).unwrap();
    assert_eq!(codes(verdicts), verdicts_of_command("", &digests));
}
