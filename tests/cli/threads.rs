//! Several chunks in flight: what comes out does not depend on the number of threads.

use std::io::{Read, Write};

use crate::support::{Run, Scratch, ecbv, from_lines, read_text};

const THREADS: [usize; 3] = [1, 3, 32];

/// More chunks than can be in flight. Every third has much work, so that later ones end before it.
/// Blank lines count towards a chunk, and cost nothing to verify.
fn uneven_chunks() -> Vec<String> {
    let (slow, quick) = (read_text("fixtures/mixed.jsonl"), read_text("fixtures/one-bad.jsonl"));
    let gap = "\n".repeat(70_000);
    (0..20).map(|chunk| if chunk % 3 == 0 { &slow } else { &quick }.clone() + &gap).collect()
}

/// Requires the same exit status and output on any number of threads.
#[track_caller]
fn on_any_threads(scratch: &Scratch, arguments: &str, code: i32) -> Run {
    let [alone, others @ ..] = THREADS
        .map(|threads| scratch.ecbv(&format!("{arguments} --threads {threads}")).exits(code));
    for run in others {
        assert!(run.stdout == alone.stdout, "{arguments}");
    }
    alone
}

#[test]
fn verdicts_and_records_keep_their_order() {
    let (scratch, input) = (Scratch::new(), uneven_chunks().concat());
    scratch.write("batch", &input);
    let records: Vec<_> = (1..).zip(input.lines()).filter(|(_, line)| !line.is_empty()).collect();

    let report = from_lines(&on_any_threads(&scratch, "verify batch --format jsonl", 1).stdout);
    let lines = report.iter().map(|verdict| verdict["line"].as_u64().unwrap());
    assert!(lines.eq(records.iter().map(|&(number, _)| number)));
    assert_eq!(report.iter().filter(|verdict| verdict["valid"] == false).count(), 13);

    let valid = records.iter().zip(&report).filter(|(_, verdict)| verdict["valid"] == true);
    let printed = on_any_threads(&scratch, "verify batch --print valid", 1).stdout;
    assert!(printed.lines().eq(valid.map(|(&(_, line), _)| line)));

    let hinted = from_lines(&on_any_threads(&scratch, "hint --as recid batch", 1).stdout);
    let signature = |record: serde_json::Value| record["sig"].clone();
    let originals = records.iter().flat_map(|(_, line)| from_lines(line));
    assert!(hinted.into_iter().map(signature).eq(originals.map(signature)));
}

#[test]
fn nothing_follows_the_first_error() {
    let (scratch, mut chunks) = (Scratch::new(), uneven_chunks());
    chunks[7].insert_str(0, "oops\n");
    chunks[8].insert_str(0, "{\n");
    scratch.write("batch", chunks.concat());
    let before = chunks[..7].concat();

    let run = on_any_threads(&scratch, "verify batch --format jsonl", 2);
    assert_eq!(run.stdout.lines().count(), before.lines().filter(|line| !line.is_empty()).count());
    let place = format!("ecbv: batch:{}: ", before.lines().count() + 1);
    assert!(run.stderr.starts_with(&place), "{}", run.stderr);
}

#[test]
fn signed_lines_and_files_keep_their_order() {
    let scratch = Scratch::with_keys("Ed25519");
    let texts: Vec<_> = (0..40_000).map(|number| number.to_string()).collect();
    scratch.write("lines", texts.join("\n"));
    let signed = on_any_threads(&scratch, "sign --key key.pem --text --lines lines", 0).stdout;
    assert!(from_lines(&signed).iter().map(|record| record["text"].as_str().unwrap()).eq(&texts));

    let names = &texts[..3000];
    names.iter().for_each(|name| scratch.write(name, name));
    let arguments = format!("sign --key key.pem {}", names.join(" "));
    let signed = on_any_threads(&scratch, &arguments, 0).stdout;
    assert!(from_lines(&signed).iter().map(|record| record["file"].as_str().unwrap()).eq(names));
}

#[test]
fn a_missing_file_ends_the_signing_before_a_later_chunk_waits_for_stdin() {
    let scratch = Scratch::with_keys("Ed25519");
    let files = "pub.pem ".repeat(1100);
    for threads in THREADS {
        let arguments = format!("sign --key key.pem --threads {threads} missing {files} -");
        let mut child = scratch.ecbv(&arguments).spawn();
        let _open = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(2));
    }
}

#[test]
fn a_closed_output_ends_an_endless_input() {
    let chunk = read_text("fixtures/one-signer.jsonl") + &"\n".repeat(40_000);
    for threads in THREADS {
        let mut child = ecbv(&format!("verify --format jsonl --threads {threads}")).spawn();
        let (mut stdin, mut stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        std::thread::scope(|scope| {
            scope.spawn(|| while stdin.write_all(chunk.as_bytes()).is_ok() {});
            stdout.read_exact(&mut [0; 10_000]).unwrap();
            drop(stdout);
            assert_eq!(child.wait().unwrap().code(), Some(2));
        });
    }
}
