//! Tables of keys: their titles, the forms of their cells, and long ones.

use base64ct::{Base64, Encoding};
use serde_json::Value;

use crate::devices::{Fleet, quoted};
use crate::support::{Scratch, VALID, from_lines, generate, read_text, utf16, with};

fn key_of(record: &Value) -> &str {
    record["pub"].as_str().unwrap()
}

#[test]
fn only_a_title_may_stand_above_the_header() {
    let fleet = Fleet::new();
    let records = [fleet.record("a", "m")];
    let verify = |top: &str| {
        fleet.0.write("keys.csv", format!("{top}\na,{}\n", key_of(&records[0])));
        fleet.0.ecbv("verify --curve P-256 --key keys.csv").batch(&records)
    };
    let run = verify("Fleet,\n# old,kid,pub\nkid,pub").exits(0);
    assert!(run.stderr.contains("keys.csv: passed over: a title of 1 line"), "{}", run.stderr);
    for (top, cause) in [
        ("b,04ab\nkid,pub", "keys.csv:1: this line above the header has several cells"),
        ("Fleet\n,04ab\nkid,pub", "keys.csv:2: this line above the header has a value in"),
        ("kid;x\nkid,pub", "keys.csv:1: this line above the header names the column `kid`"),
        ("Fleet\nkid,pub,x;pub", "keys.csv:2: the header has ',' for its separator"),
    ] {
        verify(top).fails(cause, "");
    }
}

#[test]
fn a_cell_holds_a_key_in_any_form() {
    let fleet = Fleet::new();
    let records = [with(&fleet.record("a", "m"), "kid", "a")];
    let pem = read_text("fixtures/keys/P-256.pub.pem");
    let spki: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let point = const_hex::decode(key_of(&records[0])).unwrap();
    let compressed = [&[2 + point[64] % 2], &point[1..33]].concat();
    for (encoding, cell) in [
        ("hex", const_hex::encode_upper_prefixed(&point)),
        ("hex", const_hex::encode(&compressed)),
        ("hex", const_hex::encode(Base64::decode_vec(&spki).unwrap())),
        ("hex", spki.clone()),
        ("hex", quoted(&pem)),
        ("hex", quoted(&pem.replace('\n', "\r\n"))),
        ("hex", quoted(&pem.replacen('\n', "\n# a comment\n", 1))),
        ("hex", Base64::encode_string(pem.as_bytes())),
        ("base64", spki),
        ("base64", Base64::encode_string(&point)),
        ("base64", const_hex::encode(&point)),
        ("base58", bs58::encode(&compressed).into_string()),
    ] {
        fleet.0.write("keys.csv", format!("kid,curve,pub\na,prime256v1,{cell}\n"));
        let fields = "--field kid=kid --field pub=pub:hex --field sig=sig:hex";
        let verify = fleet.0.ecbv(&format!("verify --key keys.csv --encoding {encoding} {fields}"));
        assert_eq!(verify.batch(&records).verdicts(), [VALID], "{cell}");
    }
}

/// It is longer than any other key file from a pipe may be, and has many blocks.
#[test]
fn a_long_table_is_read_in_order_from_a_pipe() {
    const ROWS: usize = 12_000;

    let records = ["P-256", "Ed25519", "secp256k1"]
        .map(|curve| generate(&format!("--curve {curve} --count 1")).remove(0));
    let row = |number: usize| {
        let record = &records[number % 3];
        format!("{number},{},{}\n", record["curve"].as_str().unwrap(), key_of(record))
    };
    let mut rows: Vec<_> = (0..ROWS).map(row).collect();
    let numbers = [0, 1, 5_000, ROWS - 1];
    let scratch = Scratch::new();
    let named = numbers.map(|number| with(&records[number % 3], "kid", number).to_string());
    scratch.write("batch.jsonl", named.join("\n"));
    let verify = || scratch.ecbv("verify --key - --field kid=kid --format jsonl batch.jsonl");

    let table = format!("kid,curve,pub\n{}# the end", rows.concat());
    for bytes in [utf16(&table, u16::to_le_bytes), table.into()] {
        let report = from_lines(&verify().stdin(bytes).ok());
        assert!(report.iter().map(|line| &line["signer"]).eq(&numbers.map(|n| n.to_string())));
    }
    rows[9_000] = rows[9_000].replacen(",04", ",06", 1);
    rows[11_000] = "torn\n".into();
    verify()
        .stdin(format!("kid,curve,pub\n{}", rows.concat()))
        .fails("stdin:9002: the point is in hybrid form", "convert");
}

#[test]
fn the_columns_may_have_the_usual_names() {
    let fleet = Fleet::new();
    let records = [with(&fleet.record("a", "m"), "device", "a")];
    let key = key_of(&records[0]);
    for table in [
        format!("device,pubkey\na,{key}"),
        format!("Public_Key;Device\n{key};a"),
        format!("kid,key\na,{key}"),
        format!("device,key,kid,pub\nb,7,a,{key}"),
    ] {
        fleet.0.write("keys.csv", &table);
        let verify = fleet.0.ecbv("verify --curve P-256 --key keys.csv --field kid=device");
        assert_eq!(verify.batch(&records).verdicts(), [VALID], "{table}");
    }
    fleet.0.write("keys.csv", format!("device,key\na,{key}"));
    let verify = fleet.0.ecbv("verify --curve P-256 --key keys.csv");
    verify.fails("keys.csv: bad table of keys: it has no column `kid`", "--field kid=NAME");
}
