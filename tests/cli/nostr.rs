//! `verify --nostr`, on events that nostr-tools made.

use serde_json::{Value, json};

use crate::mutation::Mutator;
use crate::support::{Ecbv, VALID, to_lines, tool_text, with, with_tools};

fn nostr(flags: &str, lines: impl Into<Vec<u8>>) -> Ecbv {
    with_tools(&format!("verify --nostr {flags}")).stdin(lines)
}

fn lines() -> Vec<String> {
    tool_text("nostr/events.jsonl").lines().map(Into::into).collect()
}

fn first() -> Value {
    serde_json::from_str(&lines()[0]).unwrap()
}

#[test]
fn a_clients_events_are_valid_under_their_ids() {
    let report = with_tools("verify --nostr --format jsonl nostr/events.jsonl").records();
    assert_eq!(report.len(), 6);
    assert_eq!(report[0]["id"], first()["id"]);
}

#[test]
fn order_spaces_and_escapes_make_no_difference() {
    let respell = |c: char| match c {
        '/' => "\\/".to_owned(),
        ' ' | 'e' | '\u{7f}'.. => {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
        }
        _ => c.into(),
    };
    let mut events = Vec::new();
    for line in lines() {
        // The `e` of an escape's own digits must stay.
        let line = line.replace("\\u001e", "\\u001E").replace("\\u000e", "\\u000E");
        let line = line.replace("\\udce6", "\\uDCE6").replace("\\b\\t\\n", "\\u0008\\u0009\\u000A");
        let line = line.replace("\\f\\r", "\\u000C\\u000D").replace("\\\"", "\\u0022");
        let line: String = line.replace("\\\\", "\\u005C").chars().map(respell).collect();
        let members = line.strip_prefix("{\"kind\":1,").unwrap().strip_suffix('}').unwrap();
        let members = members.replace("\":[[", "\" :\t[ [");
        events.push(format!(" {{ \"seen\":[{{}}], {members} , \"kind\" : 1 }} \r\n"));
    }
    assert_eq!(nostr("", events.concat()).verdicts(), [VALID; 6]);
}

#[test]
fn any_change_to_an_event_is_found() {
    let (event, other) = (first(), serde_json::from_str::<Value>(&lines()[3]).unwrap());
    let upper = |field: &str| event[field].as_str().unwrap().to_uppercase().into();
    for (field, value, reason) in [
        ("content", json!("valve 3 shut"), "id"),
        ("tags", json!([[]]), "id"),
        ("kind", json!(2), "id"),
        ("created_at", json!(1), "id"),
        ("pubkey", other["pubkey"].clone(), "id"),
        ("id", other["id"].clone(), "id"),
        ("id", upper("id"), "id"),
        ("pubkey", upper("pubkey"), "key"),
        ("sig", json!(""), "signature"),
        ("sig", upper("sig"), "signature"),
        ("sig", other["sig"].clone(), "equation"),
    ] {
        let batch = format!("{event}\n{}\n", with(&event, field, value));
        assert_eq!(nostr("", batch).verdicts(), [VALID, reason], "{field}");
    }
}

#[test]
fn a_relays_stream_is_filtered() {
    let (event, bad) = (first(), with(&first(), "content", ""));
    let good = format!("[\"EVENT\",\"sub\",{event}]\n[ \"EVENT\", {event} ]\n");
    let others = "[\"EOSE\",\"sub\"]\n[\"NOTICE\",\"slow down\"]\n";
    assert_eq!(nostr("", format!("{others}{good}")).verdicts(), [VALID; 2]);

    let stream = format!("{{\"id\":\n{good}{others}[\"EVENT\",\"sub\",{bad}]\n[\"EOSE\"\n");
    assert_eq!(nostr("--keep-going --print valid", stream.clone()).exits(1).stdout, good);
    let verdicts = nostr("--keep-going", stream).verdicts();
    assert_eq!(verdicts, ["malformed", VALID, VALID, "id", "malformed"]);
}

#[test]
fn only_a_true_notice_is_passed_over() {
    let (event, bad) = (first(), with(&first(), "content", ""));
    let notices = [
        json!(["AUTH", "challenge"]),
        json!(["OK", event["id"], true, ""]),
        json!(["CLOSED", "sub", "error: busy"]),
        json!(["COUNT", "sub", {"count": 7, "approximate": true}]),
    ];
    nostr("--allow-empty", to_lines(&notices)).ok();
    let answers = to_lines(&[json!(["AUTH", event]), json!(["AUTH", bad])]);
    assert_eq!(nostr("", answers).verdicts(), [VALID, "id"]);
    for line in [
        json!(["AUTH", "challenge", bad]).to_string(),
        json!(["NOTICE", bad]).to_string(),
        json!(["EOSE", "sub", bad]).to_string(),
        json!(["OK", "id", true, "", bad]).to_string(),
        json!(["COUNT", "sub", with(&bad, "count", 1)]).to_string(),
        json!(["EOSE"]).to_string(),
        "[\"NOTICE\",\r\"x\"]".into(),
    ] {
        nostr("--allow-empty", line).fails("stdin:1: ", "");
    }
}

#[test]
fn what_is_no_event_is_an_error_at_its_line() {
    let event = first();
    for (line, cause) in [
        (event.to_string().replacen('{', "{\"content\":\"\",", 1), "duplicate field `content`"),
        (with(&event, "Content", "forged").to_string(), "duplicate field `Content`"),
        (with(&event, "\u{212a}ind", 5).to_string(), "duplicate field `\u{212a}ind`"),
        (json!(["EVENT", with(&event, "tagſ", json!([]))]).to_string(), "duplicate field `tagſ`"),
        (event.to_string().replacen(',', ",\r", 1), "a carriage return"),
        (with(&event, "content", 1).to_string(), "`content` is not a string"),
        (with(&event, "tags", json!([[null]])).to_string(), "an item of a tag is not a string"),
        (with(&event, "kind", "1").to_string(), "bad event at column"),
        (format!("[{event},{event}]"), "not an event"),
        (format!("[\"EVENT\",{event},{event}]"), "not an event"),
    ] {
        let run = nostr("", format!("{event}\n{line}\n")).fails("stdin:2: ", "");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn a_damaged_event_passes_the_filter_only_if_it_still_says_the_same() {
    let (lines, mut mutator) = (lines(), Mutator::new());
    // serde_json's values cannot hold the half of a surrogate pair that the fifth has.
    let events: Vec<Value> = lines[..4].iter().map(|e| serde_json::from_str(e).unwrap()).collect();
    let damage = |line: &String| [mutator.mutate(line.as_bytes()), b"\n".into()].concat();
    let archive: Vec<_> = lines[..4].iter().cycle().take(10_000).flat_map(damage).collect();
    let passed = nostr("--keep-going --print valid --quiet", archive).exits(1).stdout;
    assert!(!passed.is_empty());
    for line in passed.lines() {
        let own: Value = serde_json::from_str(line.trim_start_matches('\u{feff}')).unwrap();
        let signed = ["id", "pubkey", "created_at", "kind", "tags", "content"];
        assert!(events.iter().any(|event| signed.iter().all(|f| event[f] == own[f])), "{line}");
    }
}

#[test]
fn authors_are_named_in_hex_or_as_npub() {
    let (hex, npub) =
        (first()["pubkey"].as_str().unwrap().to_owned(), tool_text("nostr/alice.npub"));
    for key in [&hex, npub.trim(), "nostr/alice.npub"] {
        let verdicts = with_tools("verify --nostr nostr/events.jsonl --key").arg(key).verdicts();
        assert_eq!(verdicts, [[VALID; 3], ["untrusted-key"; 3]].concat());
    }
    nostr("--key openssl/ca.pem", "").fails("a key is on Ed25519, not on secp256k1", "--key");
}

#[test]
fn an_array_of_events_is_printed_an_event_a_line() {
    let (good, bad) = (first(), with(&first(), "kind", 2));
    let array = json!([good, bad, {"id": 1}, good]);
    for text in [format!("\u{feff}{array}"), format!("\n{array:#}\n").replace('\n', "\r\n")] {
        assert_eq!(nostr("--keep-going", &*text).verdicts(), [VALID, "id", "malformed", VALID]);
        let printed = nostr("--keep-going --print valid", &*text).exits(1).stdout;
        assert_eq!(printed, to_lines(&[good.clone(), good.clone()]));
        assert!(nostr("", text).exits(2).stderr.contains("record 3 of the array: bad event"));
    }
    let with_cr = format!("[{}]", good.to_string().replacen(',', ",\r", 1));
    assert_eq!(nostr("--print valid", with_cr).exits(0).stdout, format!("{good}\n"));
    nostr("--keep-going", format!("[{good},")).fails("stdin:1: bad JSON array", "");
    nostr("--allow-empty", " [ ]\n").ok();
}

#[test]
fn nesting_is_limited_as_in_a_record() {
    let nested = |depth| {
        lines()[0].replacen('{', &format!("{{\"x\":{}{},", "[".repeat(depth), "]".repeat(depth)), 1)
    };
    nostr("", nested(127)).ok();
    nostr("", nested(128)).fails("stdin:1: bad event: nested more than 128 deep", "");
}
