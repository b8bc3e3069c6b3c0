//! Inputs that are packed by gzip, zstd or xz, and other binary files.

use std::io::{Read, Write};
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::mutation::Mutator;
use crate::support::{
    Scratch, VALID, ecbv, from_lines, read_text, tool_file, windows_forms, with_tools,
};

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).and_then(|()| encoder.finish()).unwrap()
}

/// What the command makes of the bytes.
fn packed_by(command: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.write("plain", bytes);
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    let run = tool
        .args(words)
        .stdin(std::fs::File::open(scratch.path("plain")).unwrap())
        .output()
        .unwrap();
    assert!(run.status.success(), "{command}");
    run.stdout
}

#[test]
#[ignore = "needs the commands `gzip`, `pzstd`, `xz` and `zstd`"]
fn every_member_is_read_and_damage_is_never_a_verdict() {
    let (batch, scratch) = (read_text("fixtures/one-bad.jsonl"), Scratch::new());
    let expected = ecbv("verify").stdin(&*batch).verdicts();
    let (first, second) = batch.split_at(1000);
    for command in ["gzip", "zstd -q", "zstd -q -19", "pzstd -q", "xz", "xz --check=sha256 -9"] {
        let packed = [first, "", second].map(|part| packed_by(command, part)).concat();
        scratch.write("batch", &packed);
        assert_eq!(scratch.ecbv("verify batch").verdicts(), expected, "{command}");
        assert_eq!(ecbv("verify").stdin(&*packed).verdicts(), expected, "{command}");

        let (mut mutator, whole) = (Mutator::new(), packed_by(command, &batch));
        let mut damaged = vec![[&whole[..], batch.as_bytes()].concat()];
        for _ in 0..6 {
            damaged.push(whole[..whole.len() - 1 - mutator.below(whole.len() - 32)].into());
            let mut changed = whole.clone();
            changed[whole.len() / 2 + mutator.below(whole.len() / 4)] ^= 0x55;
            damaged.push(changed);
        }
        // The stream still decodes, and only its last check can show this.
        let mut last_changed = whole.clone();
        *last_changed.last_mut().unwrap() ^= 1;
        damaged.push(last_changed);
        for bytes in damaged {
            scratch.write("batch", bytes);
            let run = scratch.ecbv("verify --keep-going --input-format json batch");
            assert!(
                run.fails("batch: cannot read: the ", "-t").stderr.contains("damaged or cut short")
            );
        }
    }
}

#[test]
#[ignore = "needs the commands `xz` and `zstd`"]
fn the_window_has_a_limit() {
    let batch = read_text("fixtures/one-signer.jsonl");
    for (at_limit, past) in [
        ("zstd -q --long=27", "zstd -q --long=28"),
        ("xz --lzma2=preset=0,dict=128MiB", "xz --lzma2=preset=0,dict=192MiB"),
    ] {
        ecbv("verify").stdin(packed_by(at_limit, &batch)).ok();
        let run = ecbv("verify").stdin(packed_by(past, &batch)).fails("stdin: cannot read", "-dc");
        assert!(run.stderr.contains("window of more than 128 MiB"), "{}", run.stderr);
    }
}

#[test]
fn every_kind_of_input_is_unpacked() {
    let batch = read_text("fixtures/one-signer.jsonl");
    for form in windows_forms(&batch) {
        assert_eq!(ecbv("verify").stdin(gzip(form)).verdicts(), [VALID; 32]);
    }
    let events = with_tools("verify --nostr").stdin(gzip(tool_file("nostr/events.jsonl")));
    assert_eq!(events.verdicts(), [VALID; 6]);
    let token = tool_file("node/tokens.txt").split(|&byte| byte == b'\n').next().map(gzip).unwrap();
    assert_eq!(
        with_tools("verify --jwt --at any --key node/P-256.jwk").stdin(token).verdicts(),
        [VALID]
    );
    let keys = format!("kid,pub\na,{}\n", from_lines(&batch)[0]["pub"]);
    let verify = ecbv("verify --curve P-256 --key - fixtures/one-signer.jsonl");
    assert_eq!(verify.stdin(gzip(keys)).verdicts(), [VALID; 32]);
}

#[cfg(feature = "zone")]
#[test]
fn a_zone_is_unpacked() {
    let verify = || with_tools("verify --zone --at any --key dnssec/ldns.ds");
    let zone = tool_file("dnssec/ldns.zone");
    assert_eq!(verify().stdin(gzip(&zone)).ok(), verify().stdin(zone).ok());
}

#[test]
fn a_message_is_never_unpacked() {
    let (scratch, packed) = (Scratch::with_keys("P-256"), gzip("one line"));
    let line = packed.split(|&byte| byte == b'\n').next().unwrap();
    let signed = scratch.ecbv("sign --key key.pem --lines").stdin(&*packed).records();
    assert_eq!(signed[0]["msg"], const_hex::encode(line));
    scratch.write("m.gz", &packed);
    scratch.write("m.sig", scratch.ecbv("sign --key key.pem --detached").stdin("one line").bytes());
    assert_eq!(scratch.ecbv("verify --key pub.pem --sig m.sig m.gz").verdicts(), ["equation"]);
}

#[test]
fn a_bomb_meets_the_limit_on_lines() {
    let bomb = gzip(vec![b'a'; 1 << 20]).repeat(4096);
    ecbv("verify").stdin(bomb).fails("stdin:1: the line is longer than 64 MiB", "");
}

#[test]
fn a_table_may_not_hide_behind_the_name_of_packed_json() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl.gz", gzip("text,sig\n"));
    scratch.ecbv("verify a.jsonl.gz").fails("a.jsonl.gz:1: the file is named as JSON", "");
}

#[test]
fn another_binary_file_is_never_so_many_invalid_lines() {
    let mut noise = vec![0; 5000];
    ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut noise);
    let after = |magic: &[u8]| [magic, &noise].concat();
    let mut tar = Vec::new();
    (&b"a.jsonl"[..])
        .chain(std::io::repeat(0))
        .take(257)
        .chain(&b"ustar\0"[..])
        .read_to_end(&mut tar)
        .unwrap();
    for (bytes, cause, hint) in [
        (after(b"PAR1"), "a Parquet file", "duckdb"),
        (after(b"BZh91AY&SY"), "a bzip2 file", "bzip2 -dc"),
        (after(b"PK\x03\x04"), "a zip file", "unzip -p"),
        (gzip(tar), "a tar file", "tar -xOf"),
        (gzip(gzip("{}")), "packed twice", ""),
        (after(b"\x89PNG\r\n"), "a binary file", "gzip"),
        (after(b"a\0"), "a binary file", "gzip"),
        (gzip([0; 9000]), "a binary file", "gzip"),
    ] {
        for mode in ["", "--nostr"] {
            let verify = ecbv(&format!("verify --keep-going {mode}")).stdin(&*bytes);
            assert_eq!(
                verify.fails(&format!("stdin: cannot read: it is {cause}"), hint).stdout,
                ""
            );
        }
    }
}

#[test]
fn a_text_with_a_damaged_line_is_still_text() {
    let batch = read_text("fixtures/one-signer.jsonl");
    let torn = [&[0, 0, 0xff, 1, b'\n'], batch.as_bytes()].concat();
    let verdicts = ecbv("verify --keep-going").stdin(torn).verdicts();
    assert_eq!(verdicts, [&["malformed"][..], &[VALID; 32]].concat());
    ecbv("verify --allow-empty").stdin("PAR1,text,sig\n").ok();
}

#[test]
fn a_word_where_tar_has_its_magic_is_no_archive() {
    // The bytes that are looked at end within a character.
    let title = format!("{}mustard{}\n", "x".repeat(256), "é".repeat(3000));
    ecbv("verify --allow-empty").stdin(title + "text,sig\n").ok();
}
