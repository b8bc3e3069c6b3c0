//! `verify --zone` against the signers and the verifiers of ldns, BIND and Knot.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use crate::mutation::Mutator;
use crate::support::{Scratch, VALID};
use crate::zones::without;

/// How many damaged copies are made of each zone.
const CASES: usize = 20;

fn run(scratch: &Scratch, command: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env("ROOT", env!("CARGO_MANIFEST_DIR"));
    shell.current_dir(scratch.path("")).output().unwrap()
}

#[track_caller]
fn output(scratch: &Scratch, command: &str) -> String {
    let done = run(scratch, command);
    assert!(done.status.success(), "{command}\n{}", done.stderr.escape_ascii());
    String::from_utf8(done.stdout).unwrap()
}

/// With `-z`, BIND asks for no separate key-signing key. ldns does not end on some zones.
const VERIFIERS: [&str; 3] = [
    "dnssec-verify -z -o example.test zone",
    "timeout 5 ldns-verify-zone zone",
    "kzonecheck --dnssec on -o example.test zone",
];

/// A record's owner, TTL, class, type and data.
type Record = Vec<String>;

fn rrset_of(record: &Record) -> (String, &str) {
    let rtype =
        if record[3] == "RRSIG" { record[4].split(' ').next().unwrap() } else { &record[3] };
    (record[0].to_lowercase(), rtype)
}

/// Drops, adds or changes a record, an RRset with its RRSIGs, a name or a tail. The SOA stays.
fn damage(zone: &[Record], random: &mut Mutator) -> Vec<Record> {
    const NEW: [&str; 4] =
        ["A\t192.0.2.66", "TXT\tx", "NS\tns.example.net.", "MX\t1 ns.example.net."];

    let (place, scope) = (1 + random.below(zone.len() - 1), random.below(4));
    let is_picked = |&(index, record): &(usize, &Record)| match scope {
        _ if index == 0 => false,
        0 => index == place,
        1 => rrset_of(record) == rrset_of(&zone[place]),
        2 => record[0].eq_ignore_ascii_case(&zone[place][0]),
        _ => index >= place,
    };
    let (picked, kept): (Vec<_>, Vec<_>) = zone.iter().enumerate().partition(is_picked);
    let [mut picked, kept] =
        [picked, kept].map(|own| Vec::from_iter(own.into_iter().map(|(_, record)| record.clone())));
    let prefix = ["", "new.", "a.new."][random.below(3)];
    let is_added = random.below(2) == 0;
    match random.below(5) {
        0 => return kept,
        1 => {
            let new = format!("{prefix}{}\t3600\tIN\t{}", zone[place][0], NEW[random.below(4)]);
            return [zone, &[new.split('\t').map(String::from).collect()]].concat();
        }
        2 => picked.iter_mut().for_each(|record| record[0].insert_str(0, prefix)),
        3 => picked.iter_mut().for_each(|record| record[1] = "77".into()),
        _ => {
            // A name in the data changes, or else an address, a list of types or a number.
            for record in &mut picked {
                let mut words: Vec<_> = record[4].split(' ').map(String::from).collect();
                if let Some(name) = words.iter_mut().rfind(|word| word.ends_with("example.test.")) {
                    name.insert_str(0, "x.");
                } else if let Some(word) = words.iter_mut().rfind(|word| word.starts_with("192.0."))
                {
                    *word = "192.0.2.66".into();
                } else if record[3] == "NSEC3" {
                    words.push("SPF".into());
                } else if words[0].parse::<u8>().is_ok() {
                    words[0] = "7".into();
                }
                record[4] = words.join(" ");
            }
        }
    }
    [if is_added { zone } else { &kept }, &picked].concat()
}

/// What the first verifier that finds a fault of DNSSEC says. Missing glue is none.
fn complaint(scratch: &Scratch, verifiers: &[&str]) -> Option<String> {
    const TIMED_OUT: i32 = 124;

    verifiers.iter().find_map(|verifier| {
        let done = run(scratch, &format!("{verifier} 2>&1"));
        let said = String::from_utf8_lossy(&done.stdout).into_owned();
        let mut faults = said.lines().filter(|line| line.starts_with('[')).peekable();
        let is_of_glue = faults.peek().is_some() && faults.all(|line| line.contains("glue"));
        (!matches!(done.status.code(), Some(0 | TIMED_OUT)) && !is_of_glue).then_some(said)
    })
}

/// The other verifiers may pass over such an RRSIG, and ecbv never does.
fn has_rrsig_without_rrset(zone: &[Record]) -> bool {
    let sets = BTreeSet::from_iter(zone.iter().filter(|own| own[3] != "RRSIG").map(rrset_of));
    zone.iter().any(|record| !sets.contains(&rrset_of(record)))
}

/// The lines of the records in `one` that are not in `other`.
fn only_in(one: &[Record], other: &[Record]) -> String {
    let mut seen = BTreeSet::from_iter(other);
    one.iter().filter(|own| seen.insert(own)).map(|own| own.join("\t") + "\n").collect()
}

fn agrees(signer: &str, all_settings: &[&str]) {
    let mut random = Mutator::new();
    for settings in all_settings {
        let scratch = Scratch::new();
        let (settings, digest) =
            settings.strip_suffix(" zonemd").map_or((*settings, ""), |own| (own, "1"));
        let unsigned = r#""$ROOT/fixtures/zones/unsigned.zone""#;
        let sign = format!(r#""$ROOT/scripts/sign_zone.sh" {signer} {settings} {unsigned} anchor"#);
        let flat =
            output(&scratch, &format!("ZONEMD={digest} {sign} > zone && ldns-read-zone zone"));
        let split =
            |line: &str| line.split(" ;{").next().unwrap().split('\t').map(String::from).collect();
        let good: Vec<Record> = flat.lines().map(split).collect();
        // kzonecheck 3.2 refuses good zones with two algorithms. Without it, some faults go unseen.
        let has_all = !settings.contains(',');
        let verifiers = &VERIFIERS[..if has_all { 3 } else { 2 }];

        scratch.ecbv("verify --zone --key anchor zone").ok();
        assert_eq!(complaint(&scratch, verifiers), None, "{signer} {settings}");
        for _ in 0..CASES {
            let zone = damage(&good, &mut random);
            // ldns cannot read a zone that repeats an NSEC3 record.
            scratch.write("zone", only_in(&zone, &[]));
            let (said, own) =
                (complaint(&scratch, verifiers), scratch.ecbv("verify --zone zone").run());
            let may_differ = !has_all || has_rrsig_without_rrset(&zone);
            assert!(
                own.code == i32::from(said.is_some()) || (own.code == 1 && may_differ),
                "{signer} {settings}\nlost:\n{}gained:\n{}{said:?}\n{}{}",
                only_in(&good, &zone),
                only_in(&zone, &good),
                own.stdout,
                own.stderr
            );
        }
    }
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn ldns() {
    agrees("ldns", &["13 opt-out", "15 nsec", "14 nsec3", "8 nsec zonemd", "5,13 nsec"]);
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn bind() {
    agrees("bind", &["7,13 nsec3", "15 opt-out", "14 nsec", "8 opt-out"]);
}

#[test]
#[ignore = "needs Debian's ldnsutils, bind9-utils and knot-dnssecutils"]
fn knot() {
    agrees("knot", &["13 nsec", "15 nsec3", "14 opt-out", "10 nsec"]);
}

#[test]
#[ignore = "needs Debian's ldnsutils and bind9-utils"]
fn both_chains_must_be_whole_while_their_parameters_change() {
    let scratch = Scratch::new();
    // Ed25519 signs the same RRset alike each time, so the two files differ only in their chains.
    output(
        &scratch,
        r#"cat "$ROOT/fixtures/zones/unsigned.zone" > unsigned
        printf '@ NSEC3PARAM 1 0 1 %s\n' aa bb >> unsigned
        key=$(ldns-keygen -a ED25519 -k example.test)
        for salt in aa bb; do
            ldns-signzone -n -t 1 -s $salt -i 20200101 -e 20600101 -f $salt unsigned $key
        done
        cat aa bb > zone"#,
    );
    output(&scratch, VERIFIERS[0]);
    scratch.ecbv("verify --zone zone").ok();
    for salt in ["aa", "bb"] {
        let lose_a_link =
            format!("grep -v \"^$(grep -m1 '1 0 1 {salt}  *[0-9a-v]' zone | cut -f1)\" zone");
        for zone in [output(&scratch, &lose_a_link), output(&scratch, &format!("cat {salt}"))] {
            let faults = scratch.ecbv("verify --zone").stdin(zone).json()["invalid"].take();
            assert_eq!(faults[0]["reason"], "chain");
        }
    }
}

#[test]
#[ignore = "needs Debian's ldnsutils"]
fn only_a_live_key_signing_key_leads_into_a_zone() {
    let scratch = Scratch::new();
    let keys = output(
        &scratch,
        r#"for flag in -k '' -k; do ldns-keygen -a ED25519 $flag example.test; done | tee keys"#,
    );
    let [ksk, zsk, revoked] = Vec::from_iter(keys.lines()).try_into().unwrap();
    let sign = r#"ldns-signzone -A -f zone "$ROOT/fixtures/zones/unsigned.zone""#;
    let zone =
        output(&scratch, &format!("ldns-revoke {revoked}.key >&2; {sign} $(cat keys); cat zone"));
    let reasons = |flags: &str, lost: &[&str]| {
        let tag = |key: &str| {
            format!(" {} example", key.rsplit('+').next().unwrap().parse::<u16>().unwrap())
        };
        let is_lost = |line: &str| {
            line.contains("\tDNSKEY ") && lost.iter().any(|key| line.contains(&tag(key)))
        };
        let mut verdicts = scratch
            .ecbv(&format!("verify --zone {flags}"))
            .stdin(without(&zone, is_lost))
            .verdicts();
        verdicts.retain(|verdict| verdict != VALID);
        verdicts
    };
    assert!(reasons("", &[]).is_empty() && reasons("", &[zsk]).is_empty());
    assert_eq!(reasons("", &[ksk]), ["missing-signature"]);
    assert!(reasons(&format!("--key {zsk}.key"), &[ksk]).is_empty());
    assert_eq!(reasons("", &[ksk, zsk]), ["missing-algorithm"]);
    output(&scratch, &format!("{sign} {zsk}"));
    scratch.ecbv("verify --zone zone").ok();
}

#[test]
#[ignore = "needs Debian's bind9-utils"]
fn the_advice_on_a_raw_zone_converts_it() {
    let scratch = Scratch::new();
    let sign = r#""$ROOT/scripts/sign_zone.sh" bind 13 nsec "$ROOT/fixtures/zones/unsigned.zone""#;
    output(
        &scratch,
        &format!(
            "{sign} > text; named-compilezone -i none -k ignore -F raw -o raw example.test text"
        ),
    );
    let error = scratch.ecbv("verify --zone raw").exits(2).stderr;
    let (_, advice) = error.split_once("pipe that in: ").unwrap();
    let (advice, _) = advice.split_once(" | ecbv").unwrap();
    let command = advice.replace("ZONE", "example.test").replace("FILE", "raw");
    scratch.ecbv("verify --zone").stdin(output(&scratch, &command)).ok();
}
