//! Signatures of OpenSSH, minisign and signify, and those inside JSON.

use base64ct::{Base64, Encoding};
use serde_json::json;
use sha2::{Digest, Sha256, Sha512};

use crate::support::{Ecbv, Scratch, VALID, tool_file, tool_text, windows_forms, with_tools};

const UNTRUSTED: &str = "untrusted-key";

fn verify(key: &str, signature: &str) -> Ecbv {
    with_tools(&format!("verify --key {key} --sig {signature}"))
}

/// Verifies an OpenSSH signature of the message, under the list on stdin.
fn ssh(list: impl Into<Vec<u8>>, signer: &str, namespace: &str) -> Ecbv {
    let signature = format!("sshsig/{signer}.sig --namespace {namespace} message.txt");
    verify("-", &signature).stdin(list)
}

fn ssh_key(name: &str) -> String {
    tool_text(&format!("sshsig/{name}.pub"))
}

#[track_caller]
fn check_openssh(key: &str, signer: &str) {
    assert_eq!(ssh(ssh_key(key), signer, "file").verdicts(), [VALID]);
    assert_eq!(ssh(ssh_key(key), signer, "git").verdicts(), ["namespace"]);
    assert_eq!(ssh(tool_text("ssh-keygen/Ed25519.pub"), signer, "file").verdicts(), [UNTRUSTED]);
    let other =
        verify(&format!("sshsig/{key}.pub"), &format!("sshsig/{signer}.sig --namespace file"));
    assert_eq!(other.stdin("another").verdicts(), ["equation"]);
}

#[test]
fn openssh_signs_one_message_in_one_namespace() {
    check_openssh("Ed25519", "Ed25519");
    check_openssh("P-256", "P-256");
    check_openssh("P-256", "P-256.sha256");
}

#[test]
fn openssh_signs_on_p521() {
    check_openssh("P-521", "P-521");
}

#[test]
fn the_namespace_is_signed_and_must_be_named() {
    let text = tool_text("sshsig/Ed25519.sig");
    let from_stdin = |flags: &str| verify("sshsig/Ed25519.pub", &format!("- message.txt {flags}"));
    for form in windows_forms(&text) {
        from_stdin("--namespace file").stdin(form).ok();
    }
    from_stdin("").stdin(&*text).fails("stdin: an OpenSSH signature is valid only", "--namespace");
    from_stdin("--namespace file")
        .stdin(&text[..200])
        .fails("stdin: the OpenSSH signature is damaged", "END");
    for other in ["node/Ed25519.sig.b64url", "signify/message.sig"] {
        from_stdin("--namespace file")
            .stdin(tool_file(other))
            .fails("stdin: this is no OpenSSH", "drop");
    }

    let lines: Vec<_> = text.lines().collect();
    let mut bytes = Base64::decode_vec(&lines[1..lines.len() - 1].concat()).unwrap();
    let place = bytes.windows(4).position(|word| word == b"file").unwrap();
    bytes[place..place + 4].copy_from_slice(b"mail");
    let renamed = [lines[0], &Base64::encode_string(&bytes), lines[lines.len() - 1]].join("\n");
    assert_eq!(from_stdin("--namespace mail").stdin(renamed).verdicts(), ["equation"]);
}

#[test]
fn allowed_signers_limit_namespaces_and_dates() {
    let line = |options: &str| format!("a@example.com {options} {}", ssh_key("Ed25519"));
    for (options, expected) in [
        (r#"namespaces="git,file""#, VALID),
        (r#"namespaces="f?l*""#, VALID),
        (r#"namespaces="*e""#, VALID),
        (r#"namespaces="git,fil,files,*l""#, "namespace"),
        (r#"namespaces="*,!f*""#, "namespace"),
        (r#"namespaces="""#, "namespace"),
        (r#"valid-after="19990101",valid-before="99991231Z""#, VALID),
        (r#"valid-after="900001011200Z""#, "not-yet-valid"),
        (r#"valid-before="19990101120000""#, "expired"),
    ] {
        assert_eq!(ssh(line(options), "Ed25519", "file").verdicts(), [expected], "{options}");
    }
    // One line must allow all of it.
    let [old, git, good] = [r#"valid-before="19990101""#, r#"namespaces="git""#, ""].map(line);
    assert_eq!(ssh(format!("{old}{git}"), "Ed25519", "file").verdicts(), ["expired"]);
    assert_eq!(ssh(format!("{old}{git}{good}"), "Ed25519", "file").verdicts(), [VALID]);
}

#[test]
fn a_time_without_z_is_local() {
    let now = jiff::Timestamp::now().strftime("%Y%m%d%H%M%S");
    let line = format!("a valid-before=\"{now}\" {}", ssh_key("Ed25519"));
    for (zone, expected) in [("WEST+10", VALID), ("EAST-10", "expired")] {
        assert_eq!(ssh(&*line, "Ed25519", "file").env("TZ", zone).verdicts(), [expected]);
    }
}

#[test]
fn a_listed_rsa_keys_signature_is_not_judged() {
    ssh(ssh_key("rsa") + &ssh_key("P-256"), "rsa", "file")
        .fails("message.txt: not judged", "another tool");
    assert_eq!(ssh(ssh_key("P-256"), "rsa", "file").verdicts(), [UNTRUSTED]);
}

#[test]
fn minisign_and_signify_sign_one_message() {
    for (key, other, signature) in [
        ("minisign", "signify", "prehashed.minisig"),
        ("minisign", "signify", "legacy.minisig"),
        ("minisign", "signify", "latin1.minisig"),
        ("signify", "minisign", "message.sig"),
    ] {
        let (signature, own) = (format!("{key}/{signature}"), format!("{key}/key.pub"));
        assert_eq!(verify(&own, &signature).arg("message.txt").verdicts(), [VALID]);
        assert_eq!(verify(&own, &signature).stdin("another").verdicts(), ["equation"]);
        let stranger = verify(&format!("{other}/key.pub"), &signature).arg("message.txt");
        assert_eq!(stranger.verdicts(), [UNTRUSTED]);

        let line = tool_text(&own).lines().nth(1).unwrap().to_owned();
        for form in [Base64::decode_vec(&line).unwrap().split_off(10), line.into()] {
            verify("-", &signature).arg("message.txt").stdin(form).ok();
        }
    }
    verify("signify/key.pub", "signify/embedded.sig")
        .fails("signify/embedded.sig: more follows", "-e");
    verify("signify/key.pub", "signify/key.pub").fails("signify/key.pub: the second line", "key's");
    verify("signify/message.sig", "signify/key.pub")
        .fails("signify/message.sig:2: the line is no", ".pub");
}

#[test]
fn a_minisign_key_may_stand_for_its_file() {
    let key = tool_text("minisign/key.pub").lines().nth(1).unwrap().to_owned();
    let report = verify(&key, "minisign/prehashed.minisig message.txt --format jsonl").records();
    assert_eq!(report[0]["signer"], key);
    let stripped =
        tool_text("minisign/legacy.minisig").lines().take(2).collect::<Vec<_>>().join("\n");
    assert_eq!(verify(&key, "- message.txt").stdin(stripped).verdicts(), [UNTRUSTED]);
}

#[test]
fn a_minisign_signature_needs_its_trusted_comment() {
    let judge = |file: Vec<u8>| verify("minisign/key.pub", "- message.txt").stdin(file).verdicts();
    for (name, stripped) in [("prehashed", "signature"), ("legacy", UNTRUSTED)] {
        let text = tool_text(&format!("minisign/{name}.minisig"));
        let lines: Vec<_> = text.lines().collect();
        for form in windows_forms(&text.replacen("comment: ", "comment: edited ", 1)) {
            assert_eq!(judge(form), [VALID]);
        }
        assert_eq!(judge(text.replace("release 1", "release 2").into()), ["equation"]);
        assert_eq!(judge(lines[..3].join("\n").into()), ["signature"]);
        assert_eq!(judge(lines[..2].join("\n").into()), [stripped]);
        assert_eq!(judge(Base64::decode_vec(lines[1]).unwrap().split_off(10)), [UNTRUSTED]);
    }
}

#[test]
fn many_files_under_many_keys_share_a_batch_test() {
    let two_minisign_keys = tool_text("minisign/key.pub")
        + &tool_text("signify/key.pub").replace("signify", "minisign");
    for (keys, signature, extension, flags) in [
        (ssh_key("P-256") + &ssh_key("Ed25519"), "sshsig/Ed25519.sig", "sig", "--namespace file"),
        (two_minisign_keys, "minisign/prehashed.minisig", "minisig", ""),
    ] {
        let scratch = Scratch::new();
        scratch.write("keys", keys);
        let names: Vec<_> = (0..12).map(|i| i.to_string()).collect();
        for name in &names {
            scratch.write(name, tool_file("message.txt"));
            scratch.write(&format!("{name}.{extension}"), tool_file(signature));
        }
        scratch.write("7", "another");
        let command =
            format!("verify --key keys --algorithm n-prime {flags} --detached {}", names.join(" "));
        let report = scratch.ecbv(&command).json();
        assert_eq!(
            [&report["valid"], &report["invalid"][0]["index"], &report["soundness_bits"]],
            [11, 7, 128]
        );
    }
}

fn by_java(flags: &str, signature: impl Into<Vec<u8>>) -> Ecbv {
    verify("java/P-256.pub.b64", &format!("- {flags}")).stdin(signature)
}

#[test]
fn a_signature_in_json_is_read_where_the_flag_says() {
    let bytes = tool_file("java/P-256.sig");
    let (base64, hex) = (Base64::encode_string(&bytes), const_hex::encode(&bytes));
    let base58 = bs58::encode(&bytes).into_string();
    for (document, field) in [
        (json!({"Key": "00".repeat(64), "Signature": base64}), "/Signature:base64"),
        (json!([{"a/b": hex, "log": "x".repeat(20_000)}]), "/0/a~1b:hex"),
        (json!(base64), ":base64"),
    ] {
        let (text, flag) = (format!("{document:#}"), format!("--field sig={field}"));
        by_java("message.txt", &*text).fails("stdin: this is JSON", &flag);
        by_java("message.txt --field sig=/no", &*text).fails("stdin: `/no` is missing", &flag);
        by_java(&format!("message.txt {flag}"), &*text).ok();
        assert_eq!(by_java(&format!("x509/dh.pem {flag}"), text).verdicts(), ["equation"]);
    }
    for members in
        [r#""a":{"s":"00","s":"@"}"#, r#""a":{"s":"@","ſ":"00"}"#, r#""A":1,"a":{"s":"@"}"#]
    {
        let text = format!("{{{}}}", members.replace('@', &hex));
        by_java("message.txt --field sig=/a/s", text).fails("stdin: duplicate field", "disagree");
    }
    let text = json!({"s": base58}).to_string();
    by_java("message.txt --field sig=s --encoding base58", &*text).ok();
    by_java("message.txt --field sig=s", &*text).fails("stdin: `s` is not hex", "--field");
    by_java("message.txt --field msg=s", &*text).fails("a signature's file has no field", "sig=");
    by_java("message.txt --field sig=s", bytes).fails("stdin: --field needs JSON", "drop --field");
}

#[test]
fn a_signature_among_other_text_is_not_called_invalid() {
    let bytes = tool_file("java/P-256.sig");
    for encoded in [Base64::encode_string(&bytes), const_hex::encode(&bytes)] {
        for form in [
            "vault:v1:@",
            "v1,@",
            "sig=@",
            "signature @",
            "Signature @\n",
            "'@'",
            "{\"sig\":\"@\"",
            "name: a\nsig: @\n",
        ] {
            by_java("message.txt", form.replace('@', &encoded))
                .fails("stdin: there is other text", "sed");
        }
        by_java("message.txt", Base64::encode_string(encoded.as_bytes()))
            .fails("stdin: the signature decodes to text", "twice");
    }
}

#[test]
fn a_digest_stands_for_the_message() {
    let (message, signature) = (tool_file("message.txt"), tool_file("java/P-256.sig"));
    let (short, long) =
        (const_hex::encode(Sha256::digest(&message)), const_hex::encode(Sha512::digest(&message)));
    let with = |digest: &str| by_java(&format!("--digest {digest}"), &*signature);
    assert_eq!(with(&short).verdicts(), [VALID]);
    assert_eq!(with(&"0".repeat(64)).verdicts(), ["equation"]);
    with(&long).fails("stdin: --digest has 64 bytes, but a SHA-256 digest has 32", "--hash");
    assert_eq!(with(&long).arg("--hash=SHA-512").verdicts(), ["equation"]);
    with(&short).arg("message.txt").exits(2);

    let (short, long) = (format!("--digest={short}"), format!("--digest={long}"));
    let eddsa = || verify("java/Ed25519.pub.b64", "java/Ed25519.sig").arg(&short);
    eddsa().fails("java/Ed25519.sig: Ed25519 signs whole messages", "give the message");
    assert!(eddsa().arg("--key=java/P-256.pub.b64").exits(2).stderr.contains("not judged"));
    let minisign = verify("minisign/key.pub", "minisign/prehashed.minisig").arg(&long);
    minisign.fails("minisign/prehashed.minisig: a signature of minisign", "in place of --digest");
    let openssh = || verify("sshsig/Ed25519.pub", "sshsig/Ed25519.sig --namespace file");
    openssh().arg(&long).ok();
    openssh().arg(&short).fails("sshsig/Ed25519.sig: --digest has 32 bytes", "names that hash");
}
