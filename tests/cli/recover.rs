//! `ecbv recover`, and the search that recovers the keys of nameless signatures.

use serde_json::{Value, json};

use crate::support::{
    CURVES, Cpu, Scratch, VALID, ecbv, from_lines, generate, read_records, to_lines, with, without,
};

/// Most `recid`s on the K- curves have x(R) ≥ n.
#[test]
fn every_weierstrass_curve_gives_back_its_signers() {
    for curve in CURVES.into_iter().filter(|&curve| curve != "Ed25519") {
        let records = generate(&format!("--curve {curve} --count 70 --signers all --hint recid"));
        for count in [2, 70] {
            let bare = without(&records[..count], &["pub"]);
            assert_eq!(ecbv("recover").batch(&bare).records(), records[..count], "{curve}");
        }
    }
}

#[test]
fn edge_cases_give_what_libsecp256k1_gives() {
    let edges = read_records("fixtures/tools/ethereum/edges.jsonl");
    for cpu in Cpu::BOTH {
        let run = ecbv("recover --curve secp256k1").cpu(cpu).batch(&edges).exits(1);
        let found = from_lines(&run.stdout);
        assert_eq!(without(&found, &["pub"]), edges);
        assert!(found.iter().all(|record| record["pub"] == record["key"]));
        let keyless = (1..).zip(&edges).filter(|(_, edge)| edge["key"].is_null());
        let named = run.stderr.lines().map(|line| line.split(':').nth(2).unwrap().parse().unwrap());
        assert!(keyless.map(|(line, _): (u32, _)| line).eq::<_>(named.collect::<Vec<u32>>()));
    }
}

#[test]
fn a_claimed_key_is_replaced_and_a_record_with_no_key_is_copied() {
    let record = generate("--curve P-256 --count 1 --hint recid").remove(0);
    let keyless = [
        without(std::slice::from_ref(&record), &["recid"]).remove(0),
        with(&record, "recid", 2),
        with(&record, "sig", "00"),
        generate("--curve Ed25519 --count 1").remove(0),
    ];
    let claims =
        [json!(null), json!("not hex"), json!({"a": 1})].map(|key| with(&record, "pub", key));
    let run = ecbv("recover").batch(&[&claims[..], &keyless].concat()).exits(1);
    assert_eq!(from_lines(&run.stdout), [&vec![record; 3][..], &keyless].concat());
    let expected = "ecbv: stdin:4: no key without a `recid`, so copied unchanged\n\
                    ecbv: stdin:5: no key (equation), so copied unchanged\n\
                    ecbv: stdin:6: no key (signature), so copied unchanged\n\
                    ecbv: stdin:7: no key follows from its scheme, so copied unchanged\n";
    assert_eq!(run.stderr, expected);
}

#[test]
fn the_key_goes_where_the_flags_say() {
    let records = generate("--curve P-256 --count 2 --hint recid");
    let found = ecbv("recover --field pub=signer:base58").batch(&records).records();
    assert_eq!(without(&found, &["signer"]), records);
    let verify = ecbv("verify --field pub=signer:base58");
    assert_eq!(verify.batch(&without(&found, &["pub"])).verdicts(), [VALID; 2]);

    ecbv("recover --field pub=/a/b").fails("there is no place to write `pub`", "--field pub=NAME");
    ecbv("recover --scheme bip340").fails("no key follows from a signature of bip340", "ECDSA");
    assert!(ecbv("recover --help").ok().contains("proves nothing"));
}

#[test]
fn the_message_may_be_built_from_fields_but_is_never_written_over() {
    let votes = read_records("fixtures/tools/ethereum/votes.jsonl");
    let recover = |flags: &str| {
        ecbv(&format!("recover --scheme eip191 --field sig=signature {flags}")).batch(&votes)
    };
    for vote in recover("--message {message}").records() {
        assert_eq!(vote["pub"], vote["address"].as_str().unwrap().to_lowercase());
    }
    for message in [
        "--message {address}|{message}",
        "--message {/address}",
        "--field text=address",
        "--field text=/address/text",
    ] {
        recover(&format!("--field pub=address {message}"))
            .fails("`pub` would be written over a value of the message", "--field pub=NAME");
    }
    recover("--field text=message --field pub=signature")
        .fails("`pub` would be written over a value of the message, or the signature", "pub=NAME");
}

/// Writes a file and a detached signature for each record, and gives their names.
fn write_detached(scratch: &Scratch, records: &[Value]) -> String {
    let write = |(index, record): (usize, &Value)| {
        let bytes = |field: &str| const_hex::decode(record[field].as_str().unwrap()).unwrap();
        scratch.write(&format!("{index}"), bytes("msg"));
        scratch.write(&format!("{index}.sig"), bytes("sig"));
        format!(" {index}")
    };
    records.iter().enumerate().map(write).collect()
}

#[test]
fn nameless_signatures_cost_the_same_under_any_number_of_keys() {
    for curve in ["P-256", "K-233"] {
        let (scratch, flags) = (Scratch::new(), "--count 400 --signers all --corrupt 7,8");
        let records = generate(&format!("--curve {curve} {flags}"));
        let mut signed = records[..40].to_vec();
        signed[9]["sig"] = json!("3006020100020101");
        let files = write_detached(&scratch, &signed);
        let expected = |index| match index {
            0..3 | 7 | 8 => json!("equation"),
            9 => json!("range"),
            _ => json!(format!("device-{index}")),
        };
        let products = [40, 400].map(|count| {
            let row = |record: &Value| {
                format!("device-{},{}\n", record["id"], record["pub"]).replace('"', "")
            };
            let rows: String = records[3..count].iter().map(row).collect();
            scratch.write("keys.csv", format!("kid,pub\n{rows}"));
            let verify = format!("verify --curve {curve} --key keys.csv --detached{files}");
            let lines = from_lines(&scratch.ecbv(&verify).arg("--format=jsonl").exits(1).stdout);
            let outcome = |line: &Value| {
                line[if line["valid"] == true { "signer" } else { "reason" }].clone()
            };
            assert!(lines.iter().map(outcome).eq((0..40).map(expected)), "{}", to_lines(&lines));
            let report = scratch.ecbv(&verify).arg("--count-ops").json();
            report["ops"]["mul"].as_u64().unwrap()
        });
        assert!(products[1] <= products[0] * 11 / 10, "{curve}: {products:?}");
    }
}
