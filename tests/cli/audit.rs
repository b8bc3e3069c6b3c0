//! `ecbv audit` on real processes. The engine's tests audit verifiers with each known fault.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CURVES, Ecbv, binary, ecbv, read_records};

/// An audit that saves its findings in a directory of its own.
struct Sandbox(TempDir);

impl Sandbox {
    fn new() -> Self {
        Self(TempDir::with_prefix("it's ").unwrap())
    }

    fn audit(&self, flags: &str) -> Ecbv {
        ecbv(&format!("audit {flags}")).arg("--out-dir").arg(self.0.path().join("out")).arg("--")
    }

    /// Audits a shell script, whose $0 is ecbv, $1 the batch and $2 the sandbox.
    fn script(&self, flags: &str, script: &str) -> Ecbv {
        self.audit(flags).arg("sh").arg("-c").arg(script).arg(binary()).arg("{}").arg(self.0.path())
    }

    /// Audits a verifier that is right until it meets duplicates, and then does this.
    fn on_duplicates(&self, flags: &str, misdeed: &str) -> Ecbv {
        let flags = format!("--curve P-256 --attack degenerate-duplicate {flags}");
        self.script(
            &flags,
            &format!(r#"grep -q duplicate "$1" || exec "$0" verify "$1"; {misdeed}"#),
        )
    }
}

#[track_caller]
fn report(audit: Ecbv, code: i32) -> Value {
    let run = audit.exits(code);
    assert_eq!(run.stderr, "", "progress is for terminals");
    run.stdout.parse().unwrap()
}

#[test]
fn ecbv_has_no_finding_on_any_curve() {
    let sandbox = Sandbox::new();
    for curve in CURVES {
        let flags = format!("--curve {curve} --hint recid --reads digest,compressed --trials 1");
        let audit = sandbox.audit(&format!("{flags} --format json")).arg(binary()).arg("verify");
        let report = report(audit, 0);
        assert_eq!((&report["format"], &report["findings"]), (&json!(1), &json!([])), "{curve}");
        assert!(report["passed"].as_array().unwrap().contains(&json!("bernstein-2")));
    }
    assert_eq!(fs::read_dir(&sandbox.0).unwrap().count(), 0);
}

#[test]
fn a_finding_is_saved_and_replays() {
    let sandbox = Sandbox::new();
    let flags =
        "--curve P-256 --hint point --attack bernstein-2,hint-forgery --seed 1 --format json";
    for batch in [&["{}"][..], &[]] {
        let verify = [binary(), "verify", "--algorithm=n-prime", "--randomizer=none", "--unsafe"];
        let audit = || verify.iter().chain(batch).fold(sandbox.audit(flags), Ecbv::arg);
        let found = report(audit(), 1);
        assert_eq!(found["passed"], json!(["hint-forgery"]));
        let [finding] = &found["findings"].as_array().unwrap()[..] else { panic!("{found}") };
        assert_eq!((&finding["kind"], &finding["hits"]), (&json!("false-accept"), &json!(8)));

        let saved = read_records(finding["file"].as_str().unwrap());
        assert_eq!(ecbv("verify").batch(&saved).verdicts(), ["equation", "equation"]);
        let replay = Command::new("sh").args(["-c", finding["replay"].as_str().unwrap()]).output();
        assert!(replay.unwrap().status.success());

        assert_eq!(report(audit(), 1), found);
        assert_eq!(read_records(finding["file"].as_str().unwrap()), saved);
    }
}

#[test]
fn only_the_forms_that_the_verifier_reads_are_sent() {
    let sandbox = Sandbox::new();
    let tee = r#"cat "$1" >> "$2/seen"; exec "$0" verify "$1""#;
    let found = report(sandbox.script("--curve P-192 --trials 1 --format json", tee), 0);
    for record in read_records(sandbox.0.path().join("seen")) {
        assert!(
            ["digest", "recid", "R"].iter().all(|field| record.get(field).is_none()),
            "{record}"
        );
        assert!(!["02", "03"].iter().any(|tag| record["pub"].as_str().unwrap().starts_with(tag)));
        assert_eq!(record["hash"], "SHA-256");
    }
    let skipped = found["skipped"].as_array().unwrap();
    let reason =
        |name: &str| skipped.iter().find(|s| s["attack"] == name).unwrap()["reason"].to_string();
    assert!(reason("hint-forgery").contains("--hint point"));
    assert!(reason("degenerate-digest-zero").contains("--reads digest"));
    assert!(reason("torsion-r2").contains("does not exist on P-192"));

    sandbox.script("--curve P-192 --trials 1 --attack degenerate-digest-zero", tee).ok();
    assert!(fs::read_to_string(sandbox.0.path().join("seen")).unwrap().contains(r#""digest":"#));
}

#[test]
fn an_audit_that_cannot_judge_says_why() {
    let sandbox = Sandbox::new();
    let missing = sandbox.audit("--curve P-256").arg(sandbox.0.path().join("missing"));
    for (audit, cause) in [
        (missing, "cannot run"),
        (sandbox.script("--curve P-256", "exit 0"), "accepted a plainly bad batch"),
        (sandbox.script("--curve P-256", "exit 1"), "rejected an honest batch"),
        (sandbox.script("--curve P-256", "echo no module >&2; exit 3"), "stderr: no module"),
        (sandbox.script("--curve P-384 --attack honest,twist", "exit 0"), "twist does not exist"),
        (sandbox.script("--curve P-256 --attack twist:at=1", "exit 0"), "has 2 records"),
    ] {
        let run = audit.exits(2);
        assert!(run.stderr.contains(cause) && run.stderr.contains("hint:"), "{}", run.stderr);
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_crash_is_a_finding_and_its_output_is_capped() {
    let misdeed = "head -c 3000000 /dev/zero | tr '\\0' x | tee /dev/stderr; kill -KILL $$";
    let found = report(Sandbox::new().on_duplicates("--trials 2 --format json", misdeed), 1);
    let finding = &found["findings"][0];
    assert_eq!((&finding["kind"], &finding["hits"]), (&json!("crash"), &json!(2)));
    assert!(finding["status"].as_str().unwrap().contains("SIGKILL"));
    assert_eq!(finding["stderr"], "x".repeat(2048) + "\n[cut short]");
}

/// The verifier's child holds the only writing end of a FIFO, so reading ends when it has died.
#[test]
fn a_hung_verifier_is_killed_with_its_children() {
    let sandbox = Sandbox::new();
    let fifo = sandbox.0.path().join("fifo");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let reader = std::thread::spawn(|| fs::read_to_string(fifo).unwrap());
    let misdeed = r#"(echo started; sleep 60; echo survived) > "$2/fifo" & wait"#;
    let found = report(sandbox.on_duplicates("--timeout 3 --format json", misdeed), 1);
    let finding = &found["findings"][0];
    assert_eq!((&finding["kind"], &finding["trials"]), (&json!("timeout"), &json!(1)));
    assert_eq!(reader.join().unwrap(), "started\n");
}

#[test]
fn an_interrupt_ends_the_audit_with_the_report_so_far() {
    let sandbox = Sandbox::new();
    let flags =
        "--curve P-256 --trials 1 --format json --attack honest,large-x,degenerate-duplicate";
    let script = r#"grep -q duplicate "$1" && { kill -TERM $PPID; sleep 60; }
        ! grep -q "largest x" "$1" && exec "$0" verify "$1""#;
    let run = sandbox.script(flags, script).exits(2);
    assert_eq!(run.stderr, "ecbv: interrupted\n");
    let found: Value = run.stdout.parse().unwrap();
    assert_eq!((&found["error"], &found["passed"]), (&json!("interrupted"), &json!(["honest"])));
    assert_eq!(read_records(found["causes"][0]["file"].as_str().unwrap()).len(), 1);
}

#[test]
fn another_policy_is_named_and_passes_under_any_rules() {
    let sandbox = Sandbox::new();
    let flags = "--curve Ed25519 --trials 1 --attack torsion-r,noncanonical-r,range-scalar";
    let verify = |rules| format!(r#"exec "$0" verify --rules {rules} "$1""#);
    for rules in ["zip215", "cofactorless", "strict"] {
        let any = format!("{flags} --rules any --format json");
        let found = report(sandbox.script(&any, &verify(rules)), 0);
        assert_eq!(found["profile"]["matches"], json!([rules]));
        assert_eq!(found["profile"]["cofactored"], rules == "zip215");
    }
    let text = sandbox.script(flags, &verify("strict")).exits(1).stdout;
    assert!(text.starts_with("profile behaves as `strict`"), "{text}");
    assert!(text.contains("CAUSE   other-rules") && text.contains("with 1 cause;"), "{text}");
    assert!(!text.contains("missing"), "{text}");
}

#[test]
fn a_verifier_that_wants_low_s_is_recognized() {
    let sandbox = Sandbox::new();
    let flags = "--curve secp256k1 --trials 1 --format json --attack degenerate-negated-s,large-x";
    let [low, any] = ["--low-s", ""].map(|flag| format!(r#"exec "$0" verify {flag} "$1""#));
    sandbox.script(flags, &low).fails(
        "the command rejected an honest batch",
        "it accepts one in which every s is low: give --low-s",
    );
    for flag in ["--low-s", "--rules any"] {
        let found = report(sandbox.script(&format!("{flags} {flag}"), &low), 0);
        assert_eq!(found["profile"], json!({"high_s": false, "hybrid_keys": false}));
    }
    let found = report(sandbox.script(&format!("{flags} --low-s"), &any), 1);
    assert_eq!(found["causes"][0]["cause"], "high-s");

    let only_in_batches = format!(r#"[ "$(wc -l <"$1")" -gt 1 ] && {low}; {any}"#);
    let audit = sandbox.script(&format!("{flags} --rules any"), &only_in_batches);
    audit.fails("the command rejected an honest batch", "a high s alone and not in a batch");
}

#[test]
fn bip340_is_audited() {
    let sandbox = Sandbox::new();
    let flags = "--scheme bip340 --trials 1 --attack sign-flip,range-point --format json";
    let found = report(sandbox.script(flags, r#"exec "$0" verify "$1""#), 0);
    assert_eq!((&found["curve"], &found["scheme"]), (&json!("secp256k1"), &json!("bip340")));
}

#[test]
fn an_allowed_finding_is_listed_and_passes() {
    let sandbox = Sandbox::new();
    let audit = |allowed| {
        sandbox.on_duplicates(&format!("--trials 1 --format json --allow {allowed}"), "exit 1")
    };
    let found = report(audit("honest,degenerate-duplicate:false-reject"), 0);
    assert_eq!((&found["findings"], &found["allowed"][0]["hits"]), (&json!([]), &json!(1)));
    assert_eq!(report(audit("degenerate-duplicate:crash"), 1)["allowed"], json!([]));
    assert!(audit("duplicate").exits(2).stderr.contains("did you mean degenerate-duplicate"));
    assert!(audit("honest:bad").exits(2).stderr.contains("false-accept"));
}

#[test]
fn junit_has_the_seed_and_unique_names_and_outlives_an_error() {
    let sandbox = Sandbox::new();
    let flags = "--attack degenerate-duplicate --trials 1 --seed 9 --format junit";
    let junit = sandbox.on_duplicates(flags, "exit 1").exits(1).stdout;
    for part in ["name=\"seed\" value=\"9\"", "duplicate\" time=", "duplicate (2)\" time="] {
        assert!(junit.contains(part), "{junit}");
    }
    let junit =
        sandbox.script("--curve P-256 --format junit", "echo '<&>' >&2; exit 3").exits(2).stdout;
    assert!(junit.contains(r#"errors="1""#) && junit.contains("stderr: &lt;&amp;&gt;"), "{junit}");
}

/// A shell function that sets $status, and $blame to the indexes of the invalid records.
const JUDGE: &str = r#"judge() {
    blame=$(grep -n '"expect":"invalid"' "$1" | while IFS=: read -r line _; do echo $((line - 1)); done)
    [ -z "$blame" ]; status=$?
}"#;

impl Sandbox {
    /// Audits a persistent verifier that does this before each answer. Its $0 is the sandbox.
    fn persistent(&self, flags: &str, misdeed: &str) -> Ecbv {
        let script = format!(
            r#"{JUDGE}; echo >> "$0/launches"
            while read -r path; do judge "$path"; {misdeed}; echo $status $blame; done"#
        );
        let flags = format!("--curve P-256 --persistent --verdicts --format json {flags}");
        self.audit(&flags).arg("sh").arg("-c").arg(script).arg(self.0.path())
    }
}

#[test]
fn a_persistent_verifier_starts_once_for_each_job() {
    for jobs in [1, 3] {
        let sandbox = Sandbox::new();
        let flags = format!("--jobs {jobs} --trials 1 --attack range-der,stale-state");
        report(sandbox.persistent(&flags, ":"), 0);
        assert_eq!(fs::read(sandbox.0.path().join("launches")).unwrap().len(), jobs);
    }
}

#[test]
fn a_persistent_verifier_starts_again_after_a_crash_or_timeout() {
    for (misdeed, kind) in [("exit 3", "crash"), ("status=2", "crash"), ("sleep 60", "timeout")] {
        let flags = "--timeout 3 --trials 1 --attack degenerate-duplicate,honest";
        let misdeed = format!(r#"grep -q duplicate "$path" && {misdeed}"#);
        let found = report(Sandbox::new().persistent(flags, &misdeed), 1);
        assert_eq!(
            (&found["findings"][0]["kind"], &found["passed"]),
            (&json!(kind), &json!(["honest"]))
        );
    }
}

#[test]
fn left_over_state_is_saved_with_the_batch_before_it() {
    let sandbox = Sandbox::new();
    let misdeed = r#"own=$status; status=$((own | ${last:-0})); last=$own"#;
    let found = report(sandbox.persistent("--trials 1 --attack stale-state", misdeed), 1);
    assert_eq!(found["causes"][0]["cause"], "stale-state");
    let replay = found["findings"][0]["replay"].as_str().unwrap();
    assert_eq!(Command::new("bash").args(["-c", replay]).output().unwrap().stdout, b"1 0\n1\n");
}

#[test]
fn a_process_that_has_gone_wrong_is_not_asked_again() {
    let misdeed = r#"grep -q duplicate "$path" && [ "$seen" ] && broken=1; seen=1
        [ "$broken" ] && status=1"#;
    let flags = "--jobs 2 --max-count 3 --attack degenerate-duplicate,large-x,honest-messages";
    let found = report(Sandbox::new().persistent(flags, misdeed), 1);
    assert_eq!(found["causes"][0]["cause"], "stale-state");
    assert_eq!(found["passed"], json!(["large-x", "honest-messages"]));
}

#[test]
fn a_process_outlives_a_fault_that_a_new_one_repeats() {
    let sandbox = Sandbox::new();
    let misdeed = r#"grep -q duplicate "$path" && status=1
        echo $$ >> "$0/asked"; [ -e "$0/first" ] || echo $$ > "$0/first""#;
    let flags = "--jobs 2 --max-count 3 --attack degenerate-duplicate,large-x";
    assert_eq!(report(sandbox.persistent(flags, misdeed), 1)["passed"], json!(["large-x"]));
    let read = |name| fs::read_to_string(sandbox.0.path().join(name)).unwrap();
    // The last batches are those of the second attack.
    let (asked, first) = (read("asked"), read("first"));
    assert!(asked.lines().rev().take(12).any(|process| process == first.trim()), "{asked}");
}

#[test]
fn a_wrong_list_of_invalid_records_is_a_finding() {
    let sandbox = Sandbox::new();
    let flags =
        "--curve P-256 --verdicts --jobs 2 --attack one-bad,bernstein-2 --trials 4 --format json";
    let script = |filter| format!(r#"{JUDGE}; judge "$1"; echo "$blame" | {filter}; exit $status"#);
    report(sandbox.script(flags, &script("sort -r")), 0);
    let found = report(sandbox.script(flags, &script("head -n 1")), 1);
    assert_eq!(found["passed"], json!(["one-bad"]));
    assert_eq!(found["findings"][0]["kind"], "wrong-record");
    sandbox
        .script(flags, &script("true"))
        .fails("the command gave no list of indexes", "with --verdicts");
}

#[test]
fn the_verifier_s_words_stay_text() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.0.path().join("words"), "````\n# </failure>&\"\x1b[2J\0\u{ffff}").unwrap();
    let render = |format| {
        let flags = format!("--trials 1 --format {format}");
        sandbox.on_duplicates(&flags, r#"cat "$2/words" >&2; exit 2"#).exits(1).stdout
    };
    assert!(render("text").contains(r#"stderr: # </failure>&"\u{1b}[2J\u{0}"#));
    let markdown = render("markdown");
    let block = markdown.split_once("\n`````text\n").unwrap().1.split_once("\n`````\n").unwrap().0;
    assert!(block.contains("stderr: ````\nstderr: # </failure>"), "{markdown}");
    let junit = render("junit");
    assert!(
        junit.contains(r"# &lt;/failure&gt;&amp;&quot;\u{1b}[2J\u{0}\u{ffff}</failure>"),
        "{junit}"
    );
    assert!(junit.contains(r#"tests="1" failures="1""#));
}

#[test]
fn the_json_escapes_the_verifier_s_words_and_keeps_them() {
    let (sandbox, words) = (Sandbox::new(), "\u{9b}2J\u{202e}\u{7f}");
    fs::write(sandbox.0.path().join("words"), words).unwrap();
    let flags = "--curve P-256 --attack degenerate-duplicate --trials 1 --format json";
    let script = r#"grep -q duplicate "$1" || exec "$0" verify "$1"; cat "$2/words" >&2; exit 2"#;
    let json = sandbox.script(flags, script).exits(1).stdout;
    assert!(json.contains(r#""stderr":"\u009b2J\u202e\u007f""#), "{json}");
    assert_eq!(json.parse::<Value>().unwrap()["findings"][0]["stderr"], words);
}

const TRACES: [(&str, &str); 3] = [
    ("Python", r"Traceback (most recent call last):\n  File \042a.py\042, line 1\nKeyError: 0\n"),
    ("Java", r"Exception in thread \042main\042 java.lang.Error\n\tat A.main(A.java:1)\n"),
    ("Node", r"Error: bad\n    at f (a.js:1:1)\n\nNode.js v20.20.2\n"),
];

#[test]
fn an_uncaught_exception_is_a_crash_however_much_was_logged_before_it() {
    for (runtime, trace) in TRACES {
        let script = format!(
            r#"grep -q "r has no point" "$1" || exec "$0" verify "$1"
            seq 5000 >&2; printf '{trace}' >&2; exit 1"#
        );
        let flags = "--curve P-256 --attack no-point --trials 1 --format json";
        let finding = &report(Sandbox::new().script(flags, &script), 1)["findings"][0];
        assert_eq!(finding["kind"], "crash");
        assert_eq!(finding["status"], format!("uncaught {runtime} exception"));
    }
}

#[test]
fn a_command_that_rejects_by_throwing_is_refused() {
    let (sandbox, trace) = (Sandbox::new(), TRACES[0].1);
    let throw = format!("{{ printf '{trace}' >&2; exit 1; }}");
    let crashed = "the command crashed (uncaught Python exception) on";
    sandbox
        .script("--curve P-256", &format!(r#""$0" verify "$1" || {throw}"#))
        .fails(&format!("{crashed} a plainly bad batch"), "catch the exception");
    sandbox.script("--curve P-256", &throw).fails(&format!("{crashed} an honest"), "--persistent");
}

#[test]
fn a_quick_audit_keeps_to_its_limits_and_says_what_it_leaves_out() {
    let sizes = r#"wc -l < "$path" >> "$0/sizes""#;
    let misses_the_first = format!(r#"{sizes}; [ "$blame" = 0 ] && status=0"#);
    for (misdeed, code) in [(sizes, 0), (&misses_the_first, 1)] {
        let sandbox = Sandbox::new();
        let flags = "--quick --hint point --reads digest,compressed --seed 1";
        let found = report(sandbox.persistent(flags, misdeed), code);
        let sizes = fs::read_to_string(sandbox.0.path().join("sizes")).unwrap();
        let sizes: Vec<usize> = sizes.lines().map(|size| size.trim().parse().unwrap()).collect();
        assert!((150..=200).contains(&sizes.len()), "{} batches", sizes.len());
        assert_eq!(sizes.iter().max(), Some(&17));
        assert_eq!(found["quick"], true);
        assert!(found["notes"].to_string().contains("of 24 in message-suffix"), "{found}");
    }
    let far = Sandbox::new().script("--curve P-256 --quick --attack one-bad:at=17", "exit 0");
    far.fails("one-bad:at=17 needs more than 17 records", "drop --quick");
}

#[test]
fn markdown_lists_only_the_skipped_attacks_that_a_flag_would_run() {
    let flags = "--curve P-256 --quick --max-count 3 --format markdown";
    let markdown =
        Sandbox::new().script(flags, &format!(r#"{JUDGE}; judge "$1"; exit $status"#)).ok();
    let skipped = markdown.split_once("## Skipped\n\n").unwrap().1;
    assert_eq!(skipped.lines().count(), 3, "{skipped}");
    let listed = skipped.matches('`').count() / 2;
    assert!(markdown.contains(&format!(" passed, {listed} skipped (")), "{markdown}");
    assert!(skipped.contains("`hint-forgery`") && !skipped.contains("torsion"), "{skipped}");
}

#[test]
fn each_adapter_is_printed_with_no_other_flag() {
    for (language, file) in [
        ("python", "adapter.py"),
        ("go", "adapter.go"),
        ("node", "adapter.mjs"),
        ("java", "Adapter.java"),
        ("rust", "adapter.rs"),
    ] {
        let path = format!("{}/scripts/adapters/{file}", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(ecbv("audit --adapter").arg(language).ok(), fs::read_to_string(path).unwrap());
    }
    assert!(ecbv("audit --adapter go --quick").exits(2).stderr.contains("cannot be used with"));
    assert!(ecbv("audit -- true").exits(2).stderr.contains("--curve"));
}
