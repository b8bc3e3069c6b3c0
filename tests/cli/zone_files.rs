//! How `verify --zone` reads files: record types, line ends, origins, `$INCLUDE`, and errors.

use crate::support::{Ecbv, Scratch, VALID, read_text, tool_text, utf16};
use crate::zones::{faults, fixture, verify, without};

#[test]
fn every_type_is_read_as_bind_writes_it_and_as_people_do() {
    let zone = fixture("types");
    verify("", &*zone).ok();
    // A record that was read in any other way would no longer repeat one of its signed RRset.
    verify("", zone + &read_text("fixtures/zones/types.zone")).ok();
}

#[test]
fn mnemonics_units_line_ends_and_transfers_make_no_difference() {
    let zone = fixture("ldns");
    let soa = zone.split_inclusive('\n').next().unwrap();
    let tsig = "key. 0 ANY TSIG hmac-sha256. 1790000000 300 3 AAEC 20200 NOERROR 0\n";
    for changed in [
        zone.replace(" 3 13 ", " 3 ECDSAP256SHA256 ").replace("SOA 13", "SOA ecdsap256sha256"),
        zone.replace(" 7200 3600 1209600 3600", " 2h 60M 1w7d 59m60s"),
        zone.replace('\n', "\r"),
        zone.replace('\n', "\r\r\n"),
        format!("; a comment\n{zone}").replace('\n', "\r") + "\n",
        format!("; dig\n{soa}{tsig}{zone}{tsig};; XFR size: 59 records\n"),
    ] {
        assert_ne!(changed, zone);
        assert_eq!(verify("", changed).json()["valid"], zone.matches("\tRRSIG\t").count());
    }
    // Read as bytes, the comment is a line end and the start of a record.
    let commented =
        utf16(&format!(";\u{610a}\u{202e}\r{}", zone.replace('\n', "\r")), u16::to_le_bytes);
    verify("", commented).fails("stdin: cannot read: it is in UTF-16", "UTF-8");
    // A server that ends lines at LF would see a record here.
    let hidden = zone.replace('\n', "\r") + &";\r".repeat(1 << 20) + ";\nevil. A 192.0.2.66\r";
    verify("", hidden).fails("stdin: cannot read: it mixes lone CRs and LFs", "with LF");
    // Such a server would take all before the first LF for a comment.
    let commented = format!(";\r{}{}", zone.replace('\n', "\r"), ";\r".repeat(1 << 20));
    for tail in [
        "k. 0 ANY TSIG \"\nevil. A 192.0.2.66\n;\"\r",
        ";\n\rns.plain.example.test. A 192.0.2.66\r",
    ] {
        verify("", commented.clone() + tail).fails("stdin: cannot read: it mixes", "with LF");
    }
}

#[test]
fn pieces_of_a_long_file_inherit_the_origin_the_owner_and_the_ttl() {
    let glue = |i| format!("$ORIGIN {i}.plain.example.test.\nns A 192.0.2.1\n AAAA ::1\n");
    let repeats =
        format!("ns1.example.test. 3600 A 192.0.2.1\n{}", " A 192.0.2.1\n".repeat(90_000));
    let zone = fixture("ldns") + &(0..30_000).map(glue).collect::<String>() + &repeats;
    for threads in ["--threads 1", "--threads 3"] {
        verify(threads, &*zone).ok();
    }
    let line = zone.lines().count() + 1;
    verify("", zone + " A 1\n").fails(&format!("stdin:{line}: bad A record"), "");
}

#[test]
fn the_origin_flag_completes_names_and_must_be_the_apex() {
    let relative = fixture("ldns").replace(".example.test.", "").replace("example.test.", "@");
    verify("", &*relative).fails("stdin:1: a name is relative", "--origin");
    for origin in ["example.test", "example.test."] {
        verify(&format!("--origin {origin}"), &*relative).ok();
    }
    verify("--origin Example.TEST", fixture("ldns")).ok();
    verify("--origin example.net", &*relative).exits(1);
    verify("--origin test", fixture("ldns"))
        .fails("stdin:1: the zone is example.test., not test.", "--origin");
    assert!(verify("--origin a..b", relative).exits(2).stderr.contains("a domain name"));
}

fn verify_in(scratch: &Scratch, flags: &str) -> Ecbv {
    scratch.ecbv(&format!("verify --zone --at {} {flags}", tool_text("dnssec/signed-at.txt")))
}

#[test]
fn files_are_included_only_from_beneath_the_root() {
    let (zone, scratch) = (fixture("ldns"), Scratch::new());
    let is_mail = |line: &str| line.to_lowercase().starts_with("mail.");
    let mail = without(&zone, |line| !is_mail(line)).replace("Mail.example.test.\t", "@ ");
    scratch.write("zones/parts/mail db", format!("{mail}$ORIGIN elsewhere.\n"));
    scratch.write("secret", &mail);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret", scratch.path("zones/link")).unwrap();
    let including = |path: &str| {
        let rest = without(&zone, is_mail).replace(".example.test.", "");
        scratch.write(
            "zones/zone",
            format!("$ORIGIN example.test.\n$INCLUDE \"{path}\" mail\n{rest}"),
        );
        verify_in(&scratch, "--root zones zones/zone")
    };
    let absolute = scratch.path("zones/parts/mail db");
    for path in [
        "zones/parts/mail db",
        "parts/mail db",
        "../zones/parts/mail db",
        absolute.to_str().unwrap(),
    ] {
        including(path).ok();
    }
    verify_in(&scratch, "--keep-going zones/zone").fails("zones/zone:2: $INCLUDE", "--root");
    for path in ["secret", "../secret", "link", "absent", "../absent", "parts"] {
        let cause = format!("zones/zone:2: $INCLUDE {path}: there is no such file beneath --root");
        including(path).fails(&cause, "");
    }

    scratch.write("zones/parts/mail db", mail.replace("192.0.2.25", "192.0.2.26"));
    let fault = &including("zones/parts/mail db").json()["invalid"][0];
    assert!(fault["file"].as_str().unwrap().ends_with("zones/parts/mail db") && fault["line"] == 3);
    scratch.write("zones/secret", "");
    drop(including("secret"));
    verify_in(&scratch, "--root . zones/zone").fails("zones/zone:2: $INCLUDE secret may mean", "");
}

#[test]
fn no_directive_passes_for_glue() {
    let below_a_cut = fixture("ldns") + "$ORIGIN plain.example.test.\n";
    verify("", below_a_cut.clone() + "(a TXT example.test.)\n").ok();
    for start in ["($INCLUDE", "( $INCLUDE", "(\n$INCLUDE", "\"$INCLUDE\" (", "$INCLUDE\"a.b\" ("] {
        verify("", format!("{below_a_cut}{start} TXT example.test.)\n")).exits(2);
    }
}

#[test]
fn inclusion_has_limits() {
    let scratch = Scratch::new();
    scratch.write("part", "; nothing\n");
    let including = |lines: String| {
        scratch.write("zone", lines + &fixture("ldns"));
        verify_in(&scratch, "--root . zone")
    };
    including("$INCLUDE part\n".repeat(16)).ok();
    including("$INCLUDE part\n".repeat(16) + "$INCLUDE ./part\n").fails("zone:17: $INCLUDE", "");
    assert!(including("$INCLUDE zone\n".into()).exits(2).stderr.contains("includes itself"));
}

#[test]
fn a_zone_past_the_limit_is_refused_unread() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("zone")).unwrap().set_len(4_000_000_001).unwrap();
    verify_in(&scratch, "zone").fails("zone: the zone has more than 4 GB", "");
}

#[test]
fn an_rrset_must_fit_a_message() {
    let with = |count| {
        let glue = (0..count).map(|i| format!(" A 10.{}.{}.{}\n", i >> 16, i >> 8 & 255, i & 255));
        verify("", fixture("ldns") + "a.plain.example.test. AAAA ::1\n" + &glue.collect::<String>())
    };
    with(65_535).ok();
    assert!(with(65_536).exits(2).stderr.contains("A has more than 65535 records"));
}

#[test]
fn only_a_file_of_comments_is_empty() {
    let scratch = Scratch::new();
    scratch.write("good", fixture("ldns"));
    scratch.write("empty", "; Transfer failed.\n\n");
    verify_in(&scratch, "good empty").fails("empty: no records", "--allow-empty");
    verify_in(&scratch, "--allow-empty good empty").ok();
    for text in [
        &b"$TTL 1h\n"[..],
        b"key. 0 ANY TSIG a. 1 1 0 1 NOERROR 0\n",
        b"\n; a comment\ra. A 192.0.2.1\r",
        b"; a comment\ra. 1 IN A 192.0.2.1\r",
        b";\0a. A 192.0.2.1",
        b"\x1f\x8b\x08\0",
        b"{}",
    ] {
        verify("--allow-empty --keep-going", text).exits(2);
    }
    verify("--allow-empty --keep-going", b"\0\0\0\x02\0\0\0\x01k9")
        .fails("stdin: cannot read: it is a BIND raw zone file", "named-compilezone -q -j");
}

#[test]
fn what_is_no_zone_is_an_error_at_its_line() {
    let zone = fixture("ldns");
    let before = |line: &str| format!("; a comment\n{line}\n{zone}");
    let (long_name, long_text) =
        ("a.".repeat(128) + " A 1.2.3.4", "a. TXT ".to_owned() + &"a".repeat(256));
    let long_data = "a. TXT".to_owned() + &" abc".repeat(16_384);
    for (line, cause) in [
        ("a. A 1.2.3", "bad A record: expected an IPv4 address, not \"1.2.3\""),
        ("a. A 1.2.3.4 5", "bad A record: expected no more data"),
        ("a. MX 1", "bad MX record: it ends before a name"),
        ("a. MX 65536 a.", "bad MX record: expected a number up to 65535"),
        ("a. A 1.2.3.4 )", "bad A record: its parentheses do not match"),
        ("a. TXT \"open", "bad TXT record: a line ends inside quotes"),
        ("a. TXT x\rb. A 1.2.3.4", "bad TXT record: it has a carriage return"),
        ("a. TXT \"x\rb. A 1.2.3.4\"", "bad TXT record: it has a carriage return"),
        ("a. TXT x\\\rb", "bad TXT record: it has a carriage return"),
        ("a. TXT \\# 2 0500", "bad TXT record: its hex does not hold the fields"),
        ("a. TYPE255 \\# 0", "bad TYPE255 record: no zone can hold this type"),
        ("a. TXT x\x0cb. A 1.2.3.4", "bad TXT record: it has a form feed"),
        ("a. TXT x\x0bb. A 1.2.3.4", "bad TXT record: it has a form feed"),
        ("a. TXT \\256", "bad TXT record: expected a string"),
        (&long_text, "bad TXT record: expected a string of up to 255 bytes"),
        (&long_data, "bad TXT record: its data has more than 65,535 bytes"),
        ("a. 1junk! A 1.2.3.4", "unknown type or class \"1junk!\""),
        ("a. 4294967296 A 1.2.3.4", "bad TTL"),
        ("a. 60 IN", "bad record: it ends before its type"),
        ("a. RRSIG \\# 1 00", "bad RRSIG record"),
        ("a. A \\# 4 0102", "bad A record: its hex does not have the length"),
        ("a. TYPE999 1", "bad TYPE999 record: expected `\\#`"),
        ("a. RRSIG A 13 1 1 20270230000000 1 1 a. AAAA", "bad RRSIG record: expected a time"),
        ("a. DNSKEY 256 3 13 AA== AA==", "bad DNSKEY record: expected base 64"),
        ("a. SVCB 1 . port=1 key3=ab", "bad SVCB record: a parameter is given twice"),
        ("a. LOC 90 1 N 0 E 0", "bad LOC record: an angle is out of range"),
        ("a. CH TXT x", "unknown type or class \"CH\""),
        ("a. 0 ANY A 1.2.3.4", "unknown type or class \"ANY\""),
        ("a..b. A 1.2.3.4", "bad name"),
        (&long_name, "bad name"),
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
    for (line, cause) in [
        ("$TTL banana", "bad $TTL: expected seconds"),
        ("$TTL 1 2", "bad $TTL: expected no more words"),
        ("$ORIGIN a..b.", "bad $ORIGIN"),
        ("$GENERATE 1-2 a$ A 192.0.2.$", "$GENERATE is not read"),
    ] {
        verify("--keep-going", before(line)).fails(&format!("stdin:2: {cause}"), "");
    }
    verify("", before("a. SOA . . 0 0 0 0 0")).fails("stdin:3: an SOA record of a second zone", "");
    verify("", "a. A 1.2.3.4").fails("stdin: no SOA record", "whole zone");
    assert!(faults(before("; (")).is_empty());
}
