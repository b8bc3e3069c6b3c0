//! The properties of the fuzz targets, on seeded mutations of good inputs.

mod bench;

use ecbv::fuzzing;
use serde_json::{Value, json};

use crate::mutation::{Mutator, tool_files};

fn holds_near(samples: &[Vec<u8>], property: fn(&[u8])) {
    let mut mutator = Mutator::new();
    for sample in samples.iter().cycle().take(20_000) {
        let case = mutator.mutate(sample);
        assert!(std::panic::catch_unwind(|| property(&case)).is_ok(), "{}", case.escape_ascii());
    }
}

#[test]
fn batches() {
    let pem = include_str!("../../../fixtures/one-signer.pub.pem");
    let records = [
        json!({"id": 1, "curve": "P-256", "pub": "04", "msg": "00", "sig": "30"}),
        json!({"id": {"a": ["}\"", -1.5e3]}, "pub": pem, "text": "é🔑", "sig": "", "R": null}),
    ];
    let ([a, b], array) = (&records, Value::from(records.to_vec()));
    let texts =
        [format!("{a}\n{b}\n"), format!("{a:#}\n{b:#}"), array.to_string(), format!("{array:#}")];
    let utf16 = texts[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    holds_near(&[&texts.map(String::into_bytes)[..], &[utf16]].concat(), fuzzing::batch);
}

#[test]
fn tables() {
    let rows = [
        "1,04,plain,30\r\n2,04,,30\n",
        "\"a\",04,\"two\nlines, \"\"é\"\"\",30,,\n,,,\n3,04,5\",30",
    ];
    holds_near(&rows.map(Vec::from), fuzzing::table);
}

#[test]
fn templates() {
    let samples = [
        "{a}|{b}||{c}\nx\n|y\n|z|",
        "{{{a:any}\\x7c{b:len} {b}}}\\n{c:sha256}\nx|\n|é\n",
        "{a:base64:len} {a:base64}{/b:jcs:sha256}\naGk=\n{\"b\":[1e2,null],\"a\":\"\\u00e9\"}",
    ];
    holds_near(&samples.map(Vec::from), fuzzing::template);
}

#[test]
fn key_tables() {
    let pem = include_str!("../../../fixtures/one-signer.pub.pem");
    let rows =
        [format!("a,\"{pem}\",P-256\r\n"), format!("b,{},Ed25519\n\"c,d\",0411,", "5a".repeat(32))];
    holds_near(&rows.map(Vec::from), fuzzing::key_table);
}

#[test]
fn keys() {
    holds_near(&tool_files(), fuzzing::keys);
}

#[test]
fn signatures() {
    let files: Vec<_> = tool_files().into_iter().filter(|file| file.len() < 500).collect();
    holds_near(&files, fuzzing::signature);
}

#[test]
fn tokens() {
    let tokens = include_str!("../../../fixtures/tools/node/tokens.txt");
    holds_near(&tokens.lines().map(Vec::from).collect::<Vec<_>>(), fuzzing::token);
}

#[cfg(feature = "zone")]
#[test]
fn zones() {
    let types = include_str!("../../../fixtures/zones/types.zone");
    let signed = include_str!("../../../fixtures/tools/dnssec/knot.zone");
    let lines: Vec<_> = types.lines().chain(signed.lines()).chain(["$INCLUDE a b"]).collect();
    let sample = |lines: &[&str]| format!("$ORIGIN test.\n{}\n", lines.join("\n")).into_bytes();
    holds_near(&lines.windows(3).map(sample).collect::<Vec<_>>(), fuzzing::zone);
}

#[test]
fn nostr_events() {
    let events = include_str!("../../../fixtures/tools/nostr/events.jsonl");
    let forms = |event: &str| [event.into(), format!(r#"["EVENT","s",{event}]"#).into_bytes()];
    holds_near(&events.lines().flat_map(forms).collect::<Vec<_>>(), fuzzing::nostr);
}

#[test]
fn flags() {
    let values = "nistp256 1.3.132.0.34 SHA256withECDSA sparse-tau:w=10:m=211:t=8 2..10 1.5% all \
        sig=/a:base64 0x00ff APv//g==";
    holds_near(&values.split(' ').map(Vec::from).collect::<Vec<_>>(), fuzzing::flags);
}

#[test]
fn attacks() {
    let values = [
        "known-coefficients:file=z\n1\n0xff\n\n340282366920938463463374607431768211456\n",
        "known-coefficients:model=counter:start=7:at=0+3",
    ];
    holds_near(&values.map(Vec::from), fuzzing::flags);
}
