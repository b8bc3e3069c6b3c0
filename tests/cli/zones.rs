//! `verify --zone`, on zones that ldns, BIND and Knot signed, and DNSKEY lines as keys.

use base64ct::{Base64, Encoding};
use serde_json::Value;

use crate::mutation::Mutator;
use crate::support::{Ecbv, Scratch, VALID, tool_text, windows_forms, with_tools};

fn fixture(signer: &str) -> String {
    tool_text(&format!("dnssec/{signer}.zone"))
}

fn verify(flags: &str, zone: impl Into<Vec<u8>>) -> Ecbv {
    let now = tool_text("dnssec/signed-at.txt");
    with_tools(&format!("verify --zone --at {now} {flags}")).stdin(zone)
}

/// Each invalid record, as its id without the zone's name, and its reason.
fn faults(zone: impl Into<Vec<u8>>) -> Vec<String> {
    let report = verify("", zone).json();
    let describe = |fault: &Value| {
        let [id, reason] = ["id", "reason"].map(|field| fault[field].as_str().unwrap());
        format!("{}: {reason}", id.replace(".example.test.", "").replace("example.test.", "@"))
    };
    report["invalid"].as_array().unwrap().iter().map(describe).collect()
}

/// For a zone that has one record a line.
fn without(zone: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    zone.split_inclusive('\n').filter(|line| !is_dropped(line)).collect()
}

#[test]
fn the_zones_of_three_signers_are_valid_under_their_anchors() {
    for signer in ["ldns", "bind", "knot"] {
        let zone = fixture(signer);
        let report = verify(&format!("--format jsonl --key dnssec/{signer}.key"), &*zone).records();
        assert_eq!(report.len(), zone.matches("\tRRSIG\t").count());
        assert!(report.iter().all(|record| record["signer"] == signer));
        assert!(report.iter().any(|record| record["id"] == "*.wild.example.test. A"));
        for form in windows_forms(&zone) {
            assert!(verify("", form).ok().contains("chain was not checked"));
        }
    }
}

#[test]
fn order_case_ttls_duplicates_and_spelling_make_no_difference() {
    let zone = fixture("ldns");
    let reversed: String = zone.split_inclusive('\n').rev().collect();
    let relative = zone.replace(".example.test.", "").replace("example.test.", "@");
    for changed in [
        reversed,
        format!("$ORIGIN example.test.\n$TTL 1h\n{relative}"),
        zone.replace("\t3600\tIN\t", " in 1d ")
            .replace("ns1.example.test.\t", "NS1.Example.test.\t"),
        zone.replace(
            "MX\t20 Mail.example.test.",
            r"TYPE15 \# 21 0014 044d41494c076578616d706c65047465737400",
        ),
        zone.clone() + "mail.example.test. A ( 192.0.2.25 ; again\n )",
    ] {
        assert_ne!(changed, zone);
        verify("", changed).ok();
    }
    let (before, after) = zone.split_once("\\200").unwrap();
    for byte in [&b"\xc8"[..], b"\\\xc8"] {
        verify("", [before.as_bytes(), byte, after.as_bytes()].concat()).ok();
    }
}

#[test]
fn changed_added_and_unsigned_records_are_found() {
    let zone = fixture("ldns");
    assert_eq!(faults(zone.replace("192.0.2.25", "192.0.2.26")), ["mail A: equation"]);
    assert_eq!(faults(without(&zone, |line| line.contains("192.0.2.1\n"))), ["ns1 A: equation"]);
    let is_on_ds = |line: &str| line.contains("RRSIG\tDS");
    assert_eq!(faults(without(&zone, is_on_ds)), ["secure DS: missing-signature"]);
    for (line, fault) in [
        ("ns1.example.test. A 192.0.2.66", "ns1 A: equation"),
        ("ns1.example.test. AAAA ::1", "ns1 AAAA: missing-signature"),
        ("new.example.test. A 192.0.2.66", "new A: missing-signature"),
        ("example.net. A 192.0.2.66", "example.net. A: missing-signature"),
    ] {
        assert_eq!(faults(format!("{zone}{line}\n")), [fault]);
    }
    let copied = without(&zone, |line| !line.starts_with("*.") || line.contains("NSEC"));
    assert_eq!(faults(zone.clone() + &copied.replace('*', "bank")), ["bank.wild A: equation"]);

    let added = "new.example.test. A (\n 192.0.2.66 )\n";
    assert_eq!(verify("--print invalid", zone + added).exits(1).stdout, added);
}

#[test]
fn a_delegation_needs_proof() {
    let delegated =
        |signer, name| format!("{}{name}.example.test. NS evil.test.\n", fixture(signer));
    for signer in ["ldns", "bind", "knot"] {
        // These exist, with records of their own or only with names under them.
        for name in ["ns1", "wild"] {
            assert_eq!(faults(delegated(signer, name)), [format!("{name} NS: missing-signature")]);
        }
        // Only BIND's zone opts out.
        let expected = (signer != "bind").then_some("new NS: missing-signature");
        assert_eq!(faults(delegated(signer, "new")), Vec::from_iter(expected));
    }
    let unproven =
        without(&fixture("ldns"), |line| line.starts_with("plain") && line.contains("NSEC"));
    assert_eq!(faults(unproven), ["plain NS: missing-signature"]);

    // Opting out ends at a delegation that has a record, even if its NS records are taken away.
    let hidden = delegated("bind", "a.secure").replacen(
        "IN NS\tns.secure.example.test.",
        "TYPE1234 \\# 0",
        1,
    );
    assert!(faults(hidden).contains(&"a.secure NS: missing-signature".into()));
}

#[test]
fn a_name_may_start_with_a_dollar_or_a_byte_order_mark() {
    let zone = fixture("ldns");
    assert_eq!(faults(format!("{zone}$d.example.test. A 192.0.2.66\n")).len(), 1);
    let marked = zone.replacen("\nns1.example.test.", "\n\u{feff}ns1.example.test.", 1);
    assert!(faults(marked).contains(&"ns1 A: equation".into()));
}

#[test]
fn a_dname_at_the_apex_does_not_excuse_unsigned_nsec3_records() {
    let unsigned =
        format!("example.test. DNAME a.\n{:032}.example.test. NSEC3 1 0 0 - {0:032}\n", 0);
    let found = faults(fixture("ldns") + &unsigned);
    assert!(found.contains(&format!("{:032} NSEC3: missing-signature", 0)), "{found:?}");
}

#[test]
fn the_hashing_of_delegations_is_limited() {
    let owner = format!("{:032}.example.test.", 0);
    let chain = format!(
        "{owner} NSEC3 1 1 2500 - {:032}\n{owner} RRSIG NSEC3 13 3 0 9 1 1 example.test. AAAA\n",
        0
    );
    let deep: String =
        (0..5).map(|i| format!("{i}.{}example.test. NS a.\n", "a.".repeat(110))).collect();
    verify("", fixture("ldns") + &chain + &deep)
        .fails("stdin: proving its delegations", "RFC 9276");
}

#[test]
fn signatures_are_valid_only_in_their_time() {
    let zone = fixture("ldns");
    let words: Vec<_> = zone.lines().nth(1).unwrap().split_whitespace().collect();
    let (expiration, inception) = (words[8], words[9]);
    for (time, expected) in [
        (inception, VALID),
        (expiration, VALID),
        ("2020-01-31", "not-yet-valid"),
        ("1580000000", "not-yet-valid"),
        ("2070-01-31T12:00:00+01:00", "expired"),
    ] {
        let verify =
            with_tools("verify --zone dnssec/ldns.zone --key dnssec/ldns.ds --at").arg(time);
        assert!(verify.verdicts().iter().all(|verdict| verdict == expected), "{time}");
    }
}

#[test]
fn only_an_anchors_signature_on_the_keys_makes_a_zone_trusted() {
    let (zone, scratch) = (fixture("ldns"), Scratch::new());
    let verdicts = |anchor: &str, zone: &str| {
        scratch.write("anchor", anchor);
        let mut verdicts = verify("--key", zone).arg(scratch.path("anchor")).verdicts();
        verdicts.dedup();
        verdicts
    };
    for ds in tool_text("dnssec/ldns.ds").lines() {
        assert_eq!(verdicts(ds, &zone), [VALID]);
    }
    let [own, other] = ["ldns", "knot"].map(|signer| tool_text(&format!("dnssec/{signer}.key")));
    let zone_signing_key = without(&zone, |line| !line.contains("DNSKEY\t256"));
    for (anchor, zone) in [
        (&other, &zone),
        (&zone_signing_key, &zone),
        (&own.replace("example.test.", "example.net."), &zone),
        (&own, &(zone.clone() + &other)),
        (&other, &(zone.clone() + &other)),
    ] {
        assert_eq!(verdicts(anchor, zone), ["untrusted-key"]);
    }
    verify("--key openssl/pub.pem", zone).fails("openssl/pub.pem:1: ", "DNSKEY or DS records");
}

/// A key's tag is a sum of pairs of bytes, so it stays when the pairs change places.
fn colliding_keys(zone: &str, count: usize) -> String {
    let key = zone.split_once("DNSKEY\t256 3 13 ").unwrap().1.split(' ').next().unwrap();
    let mut key = Base64::decode_vec(key).unwrap();
    let next = |_| {
        key.rotate_left(2);
        format!("example.test. DNSKEY 256 3 13 {}\n", Base64::encode_string(&key))
    };
    (0..count).map(next).collect()
}

#[test]
fn tags_may_collide_within_limits() {
    let zone = fixture("ldns");
    assert_eq!(faults(colliding_keys(&zone, 7) + &zone), ["@ DNSKEY: equation"]);
    let error = verify("", colliding_keys(&zone, 8) + &zone).exits(2).stderr;
    assert!(error.contains("more than 8 keys have the tag"), "{error}");
    let rrsig = zone.split_inclusive('\n').nth(1).unwrap();
    verify("", rrsig.repeat(31) + &zone).ok();
    verify("", rrsig.repeat(32) + &zone).fails("stdin:34: example.test. SOA has more than 32", "");
}

/// The root zone with only an SOA and one key, and a signature on the SOA.
fn signed_by_key_with(flags: u16) -> String {
    let scratch = Scratch::with_keys("Ed25519");
    let record = &scratch.ecbv("sign --key key.pem").records()[0];
    let key = const_hex::decode(record["pub"].as_str().unwrap()).unwrap();
    let dnskey = [&flags.to_be_bytes()[..], &[3, 15], &key].concat();
    let sum: u32 = dnskey.chunks(2).map(|pair| u32::from(pair[0]) * 256 + u32::from(pair[1])).sum();
    let tag = (sum + (sum >> 16)) % 65536;
    let head = format!("0006 0f 00 00000000 00000009 00000001 {tag:04x} 00");
    let soa = format!("00 0006 0001 00000000 0016 {}", "00".repeat(22));
    let message = const_hex::decode(format!("{head}{soa}").replace(' ', "")).unwrap();
    let signature = scratch.ecbv("sign --key key.pem --detached").stdin(message).bytes();
    let [key, signature] = [key, signature].map(|bytes| Base64::encode_string(&bytes));
    format!(
        ". SOA . . 0 0 0 0 0\n. RRSIG SOA 15 0 0 9 1 {tag} . {signature}\n. DNSKEY {flags} 3 15 {key}"
    )
}

#[test]
fn only_the_apexs_zone_keys_sign() {
    let verdict =
        |zone: String| with_tools("verify --zone --at 5").stdin(zone).verdicts().remove(0);
    assert_eq!(verdict(signed_by_key_with(256)), VALID);
    assert_eq!(verdict(signed_by_key_with(0)), "untrusted-key");
    assert_eq!(verdict(signed_by_key_with(256 + 128)), "untrusted-key");
    assert_eq!(verdict(signed_by_key_with(256).replace(". DNSKEY", "a. DNSKEY")), "untrusted-key");
}

#[test]
fn other_algorithms_and_unreadable_types_are_not_judged() {
    let zone = fixture("ldns");
    let run =
        verify("", zone.replacen("SOA 13", "SOA 8", 1)).fails("-:2: not judged", "13, 14 and 15");
    assert!(run.stdout.contains("its algorithm is 8"));
    let run = verify("", zone.replace("\tCAA", "\tLOC")).exits(2);
    assert!(run.stdout.contains("ldns-read-zone -u LOC"), "{}", run.stdout);
}

#[test]
fn what_is_no_zone_is_an_error_at_its_line() {
    let zone = fixture("ldns");
    let before = |line: &str| format!("; a comment\n{line}\n{zone}");
    for (line, cause) in [
        ("a. A 1.2.3", "bad A record"),
        ("a. A 1.2.3.4 )", "bad A record: its parentheses do not match"),
        ("a. TXT \"open", "bad TXT record: a line ends inside quotes"),
        ("a. TXT x\rb. A 1.2.3.4", "bad TXT record: it has a carriage return"),
        ("a. TXT x\x0cb. A 1.2.3.4", "bad TXT record: it has a form feed"),
        ("a. TXT x\x0bb. A 1.2.3.4", "bad TXT record: it has a form feed"),
        ("a. 1junk! A 1.2.3.4", "unknown type or class \"1junk!\""),
        ("a. RRSIG \\# 1 00", "bad RRSIG record"),
        ("a. CH TXT x", "unknown type or class \"CH\""),
        ("a..b. A 1.2.3.4", "bad name"),
        ("a A 1.2.3.4", "a name is relative"),
        (" A 1.2.3.4", "the record has no owner"),
    ] {
        verify("", before(line)).fails(&format!("stdin:2: {cause}"), "");
        let verdicts = verify("--keep-going", before(line)).verdicts();
        assert!(
            verdicts[0] == "malformed" && verdicts[1..].iter().all(|own| own == VALID),
            "{line}"
        );
    }
    verify("--keep-going", before("$INCLUDE other"))
        .fails("stdin:2: $INCLUDE is not read", "one file");
    verify("", before("a. SOA . . 0 0 0 0 0")).fails("stdin:3: an SOA record of a second zone", "");
    verify("", "a. A 1.2.3.4").fails("stdin: no SOA record", "whole zone");
}

#[test]
fn damaged_records_and_keys_get_verdicts_or_errors() {
    let (zone, key, mut mutator) = (fixture("knot"), tool_text("dnssec/knot.key"), Mutator::new());
    for _ in 0..20 {
        let damage = |line: &str| [mutator.mutate(line.as_bytes()), b"\n".into()].concat();
        let damaged: Vec<_> = zone.lines().skip(2).flat_map(damage).collect();
        let run = verify("--keep-going", [zone.as_bytes(), &damaged].concat()).run();
        assert!(matches!(run.code, 1 | 2), "{}", run.stderr);
        assert!(!run.stdout.contains(|c: char| c.is_control() && c != '\n'), "{}", run.stdout);

        let verify = with_tools("verify --key - --sig java/P-256.sig message.txt");
        let run = verify.stdin(mutator.mutate(key.as_bytes())).run();
        assert!(matches!(run.code, 1 | 2), "{}", run.stderr);
    }
}

#[test]
fn a_dnskey_line_is_a_key_like_any_other() {
    for (curve, algorithm, start) in [("P-256", 13, 1), ("Ed25519", 15, 0)] {
        let scratch = Scratch::with_keys(curve);
        let records = scratch.ecbv("sign --key key.pem").records();
        let point = const_hex::decode(records[0]["pub"].as_str().unwrap()).unwrap();
        let key = Base64::encode_string(&point[start..]);
        let (head, tail) = key.split_at(20);
        let rsa = "a. DNSKEY 256 3 8 AwEAAQ==";
        scratch.write(
            "k",
            format!("; keys\n{rsa}\nb. 60 IN DNSKEY 257 3 {algorithm} ( {head}\n {tail} )"),
        );
        let report = scratch.ecbv("verify --key k --format jsonl").batch(&records).records();
        assert_eq!(report[0]["signer"], "b.");
    }
    with_tools("verify --key dnssec/ldns.ds").fails("dnssec/ldns.ds: a DS record holds", "--zone");
}
