//! `--message`: messages that are built from a record's values.

use base64ct::{Base64, Encoding};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::devices::{Fleet, quoted};
use crate::support::{Ecbv, VALID, ecbv, to_lines, windows_forms};

const COLUMNS: &str = "{device}|{time}|{value}";
const DSSE: &str = "DSSEv1 {payloadType:len} {payloadType} {payload:base64:len} {payload:base64}";

/// The command, under the key of the device `a`.
fn with_template(fleet: &Fleet, command: &str, template: &str) -> Ecbv {
    let flags = "--key keys/a.pem --field sig=signature:base64 --message";
    fleet.0.ecbv(&format!("{command} {flags}")).arg(template)
}

fn verify(fleet: &Fleet, template: &str) -> Ecbv {
    with_template(fleet, "verify", template)
}

#[test]
fn joined_values_come_from_columns_or_members() {
    let fleet = Fleet::new();
    let signature = fleet.base64("a", "pump|17| 2,\"é\"|");
    let value = quoted(" 2,\"é\"|");
    let table = format!(
        "Value,device,time,signature\n{value},pump,17,{signature}\n{value},pump,18,{signature}\n"
    );
    for form in windows_forms(&table).into_iter().chain([table.into()]) {
        assert_eq!(verify(&fleet, COLUMNS).stdin(form).verdicts(), [VALID, "equation"]);
    }
    let record = |time| {
        format!(
            r#"{{"device":"pump","time":{time},"value":" 2,\"\u00e9\"|","msg":"a log's own","signature":"{signature}"}}"#
        )
    };
    let lines = ["17", "\"17\"", "17.0"].map(record).join("\n");
    assert_eq!(verify(&fleet, COLUMNS).stdin(lines).verdicts(), [VALID, VALID, "equation"]);
}

#[test]
fn a_boundary_cannot_be_moved() {
    let fleet = Fleet::new();
    let signature = fleet.base64("a", "pump|17|2|ok");
    let rows =
        ["pump,17,2|ok", "pump|17,2,ok", "pump,17|2,ok"].map(|row| format!("{row},{signature}\n"));
    let table = format!("device,time,value,signature\n{}", rows.concat());
    verify(&fleet, COLUMNS)
        .stdin(&*table)
        .fails("stdin:3: --message: `{device}` runs into the `|`", ":any");
    for (template, valid) in
        [(COLUMNS, 0), ("{device:any}|{time}|{value}", 1), ("{device}|{time:any}|{value}", 2)]
    {
        let mut expected = ["malformed"; 3];
        expected[valid] = VALID;
        assert_eq!(
            verify(&fleet, template).arg("--keep-going").stdin(&*table).verdicts(),
            expected
        );
    }
}

#[test]
fn unclear_boundaries_need_unsafe() {
    let fleet = Fleet::new();
    let table = format!("a,b,signature\nx,y,{}\n", fleet.base64("a", "xy"));
    for command in ["verify", "hint --as recid"] {
        let run = || with_template(&fleet, command, "{a}{b}").stdin(&*table);
        run().fails("--message lets a forger change values", "--unsafe");
        assert!(run().arg("--unsafe").exits(0).stderr.contains("warning: --message lets a forger"));
    }
}

#[test]
fn an_object_is_taken_as_it_was_sent_or_in_canonical_form() {
    let fleet = Fleet::new();
    let (sent, canonical) =
        ("{ \"z\": 1.50,\t\"a\": \"\\u00e9\u{2028}\" }", "{\"a\":\"é\u{2028}\",\"z\":1.5}");
    let record =
        |signed| format!(r#"{{"body": {sent}, "signature": "{}"}}"#, fleet.base64("a", signed));
    let lines = [sent, canonical].map(record).join("\n");
    let row = |signed| format!("{},{}\n", quoted(sent), fleet.base64("a", signed));
    let table = format!("body,signature\n{}", [sent, canonical].map(row).concat());
    for input in [&lines, &table] {
        assert_eq!(verify(&fleet, "{body:raw}").stdin(&**input).verdicts(), [VALID, "equation"]);
        assert_eq!(verify(&fleet, "{body:jcs}").stdin(&**input).verdicts(), ["equation", VALID]);
    }
    let hint = "use --message '{/body:raw}'; if in the form of RFC 8785, --message '{/body:jcs}'";
    for (flags, cause) in [("--field text=/body", "`text` is a JSON object"), ("", "no message")] {
        let run =
            fleet.0.ecbv(&format!("verify --key keys/a.pem --field sig=signature:base64 {flags}"));
        run.stdin(&*lines).fails(&format!("stdin:1: {cause}"), hint);
    }
}

#[test]
fn hinting_keeps_the_bytes_that_were_signed() {
    let fleet = Fleet::new();
    let body = "{\n\t\"a\": \"\u{2028}\"\n}";
    let record = format!(r#"{{"body": {body}, "signature": "{}"}}"#, fleet.base64("a", body));
    let hinted = with_template(&fleet, "hint --as recid", "{/body:raw}").stdin(record).ok();
    let verify = verify(&fleet, "{/body:raw}").arg("--strict-hints");
    assert_eq!(verify.stdin(hinted).verdicts(), [VALID]);
}

#[test]
fn copies_keep_the_other_values_as_they_are_written() {
    let fleet = Fleet::new();
    let table = format!("a,\"b\",note,signature\nx,\"y\",\"\",{}\n", fleet.base64("a", "x|y"));
    let hinted = with_template(&fleet, "hint --as recid", "{a}|{b}").stdin(&*table).ok();
    let starts = table.lines().zip(hinted.lines()).map(|(old, new)| new.strip_prefix(old));
    assert!(matches!(starts.collect::<Vec<_>>()[..], [Some(",recid"), Some(",0" | ",1")]));

    let recover = |template| {
        let flags = "--curve P-256 --field sig=signature:base64 --message";
        ecbv(&format!("recover {flags}")).arg(template)
    };
    let recovered = recover("{a}|{b}").stdin(&*hinted).ok();
    assert_eq!(verify(&fleet, "{a}|{b}").stdin(recovered).verdicts(), [VALID]);
    let (signature, recid) = hinted.trim_end().rsplit_once(',').unwrap();
    let signature = signature.rsplit(',').next();
    let record = json!({"a": "x", "b": "y", "pub": null, "signature": signature, "recid": recid.parse::<u8>().unwrap()});
    let recovered = recover("{a}|{b}").batch(&[record]).ok();
    assert_eq!(verify(&fleet, "{a}|{b}").stdin(recovered).verdicts(), [VALID]);
    for template in ["{a}|{pub}", "{/Pub/x}"] {
        recover(template).fails("`pub` would be written over a value of the message", "pub=NAME");
    }
}

#[test]
fn envelopes_and_assertions_need_no_parser() {
    let fleet = Fleet::new();
    let signature = fleet.base64("a", "DSSEv1 4 text 3 a b");
    let envelope = |kind| json!({"payloadType": kind, "payload": "YSBi", "signature": signature});
    let envelopes = to_lines(&[envelope("text"), envelope("html")]);
    assert_eq!(verify(&fleet, DSSE).stdin(envelopes).verdicts(), [VALID, "equation"]);

    let signed = [&b"\x00\xff"[..], &Sha256::digest("{}")].concat();
    let signature = fleet.0.ecbv("sign --key a.key --detached").stdin(signed).bytes();
    let assertion = json!({
        "response": {"authenticatorData": "AP8", "clientDataJSON": "e30"},
        "signature": Base64::encode_string(&signature),
    });
    let template = "{/response/authenticatorData:base64}{/response/clientDataJSON:base64:sha256}";
    assert_eq!(verify(&fleet, template).batch(&[assertion]).verdicts(), [VALID]);
}

#[test]
#[ignore = "needs the envelope of the SLSA verifier, in ECBV_PUBLIC"]
fn a_published_envelope_verifies() {
    let folder = std::path::PathBuf::from(std::env::var_os("ECBV_PUBLIC").unwrap()).join("slsa");
    let verify = ecbv("verify --field sig=/signatures/0/sig:base64 --message").arg(DSSE);
    let verify = verify.arg("--key").arg(folder.join("vsa_signing_public_key.pem"));
    assert_eq!(verify.arg(folder.join("gke-gce-pre.bcid-vsa.jsonl")).verdicts(), [VALID]);
}

#[test]
fn a_signed_hash_is_no_field_and_a_signed_kid_still_binds() {
    let fleet = Fleet::new();
    let record = |kid| json!({"kid": kid, "hash": "00ff", "sig": const_hex::encode(fleet.signature("a", &format!("{kid}:00ff")))});
    let verify = fleet.0.ecbv("verify --key keys --message {kid}:{hash}");
    assert_eq!(verify.batch(&[record("a"), record("c")]).verdicts(), [VALID, "equation"]);
}

#[test]
fn a_value_that_readers_could_differ_on_is_an_error() {
    let fleet = Fleet::new();
    for (input, cause, hint) in [
        (r#"{"a":1,"signature":"AA"}"#, "1: --message: `{b}` has no value", "`a`, `signature`"),
        (r#"{"a":1,"b":null,"signature":"AA"}"#, "1: --message: `{b}` has no value", ""),
        (r#"{"a":1,"B":2,"signature":"AA"}"#, "1: --message: `{b}` has no value", "`B`"),
        (r#"{"a":1,"b":2,"B":3,"signature":"AA"}"#, "1: bad JSON", ""),
        (r#"{"a":1,"b":{},"signature":"AA"}"#, "1: --message: `{b}` is an object", "`:jcs`"),
        (r#"{"a":false,"b":1,"signature":"AA"}"#, "1: --message: `{a}` is a boolean", "`:raw`"),
        ("a,c,signature\n1,2,AA", "1: the table has no column `b`", "`a`, `c`, `signature`"),
        ("a,b,B,signature\n1,2,3,AA", "1: the table has two columns named `b`", ""),
        ("a,b,x;b;y,signature\n1,2,3,AA", "1: the header has ',' for its separator", ""),
        ("a,b,signature\n1,2\u{0}3,AA", "2: --message: `{b}` has a NUL", ""),
        ("a, b, signature\n1, 2, AA", "2: --message: `{b}` has spaces around it", ""),
    ] {
        verify(&fleet, "{a}|{b}").stdin(input).fails(&format!("stdin:{cause}"), hint);
    }
}

#[test]
fn a_template_stands_alone_and_only_for_batches() {
    ecbv("verify --message {a} --field text=b").fails("--field maps `text`", "one message");
    ecbv("verify")
        .stdin("a,b,sig\n")
        .fails("stdin:1: the table has no column", "--message '{a}|{b}'");
    ecbv("verify --message {a} --nostr").fails("--message cannot be used with --nostr", "batches");
    assert!(ecbv("verify --message {a").exits(2).stderr.contains("never closed"));
}
