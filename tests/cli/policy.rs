//! Names, times and key limits mean the same for every kind of input.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use serde_json::{Value, json};

use crate::support::{Ecbv, Scratch, VALID, from_lines, tool_file, with};

/// Ed25519 keys for these people: `NAME.key`, and its public part in `keys/NAME.pem`.
fn signers(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("keys")).unwrap();
    for name in names {
        scratch
            .ecbv(&format!("keygen --curve Ed25519 --out {name}.key --pub-out keys/{name}.pem"))
            .ok();
    }
    scratch
}

fn record(scratch: &Scratch, signer: &str, flags: &str) -> Value {
    scratch.ecbv(&format!("sign --key {signer}.key {flags}")).stdin("reading").records().remove(0)
}

fn token(scratch: &Scratch, signer: &str, kid: Option<&str>, payload: &str) -> String {
    let header = json!({"alg": "EdDSA", "kid": kid}).to_string();
    let signed =
        [&header, payload].map(|part| Base64UrlUnpadded::encode_string(part.as_bytes())).join(".");
    let signature =
        scratch.ecbv(&format!("sign --key {signer}.key --detached")).stdin(&*signed).bytes();
    format!("{signed}.{}\n", Base64UrlUnpadded::encode_string(&signature))
}

fn ssh_line(options: &str, key: &[u8]) -> String {
    let blob = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20", key].concat();
    format!("ann {options} ssh-ed25519 {}\n", Base64::encode_string(&blob))
}

fn key_of(record: &Value) -> Vec<u8> {
    const_hex::decode(record["pub"].as_str().unwrap()).unwrap()
}

/// `verify` on a record, a token and a detached signature, all by ann.
fn every_form(scratch: &Scratch, flags: &str) -> [Ecbv; 3] {
    scratch.write("message", "text");
    scratch.ecbv("sign --key ann.key --detached message").ok();
    [
        scratch.ecbv(&format!("verify {flags}")).batch(&[record(scratch, "ann", "")]),
        scratch.ecbv(&format!("verify --jwt {flags}")).stdin(token(scratch, "ann", None, "{}")),
        scratch.ecbv(&format!("verify --detached message {flags}")),
    ]
}

#[test]
fn a_kid_that_names_a_trusted_key_binds() {
    let scratch = signers(&["ann", "bob"]);
    let (by_bob, named) = (record(&scratch, "bob", ""), record(&scratch, "bob", "--kid bob"));
    let (records, verdicts): (Vec<_>, Vec<_>) = [
        (with(&by_bob, "kid", "bob"), VALID),
        (with(&by_bob, "kid", "ann"), "untrusted-key"),
        (with(&by_bob, "kid", "nobody"), VALID),
        (with(&by_bob, "kid", json!({"any": "thing"})), VALID),
        (with(&named, "kid", "ann"), "equation"),
        (named, VALID),
    ]
    .into_iter()
    .unzip();
    assert_eq!(scratch.ecbv("verify --key keys").batch(&records).verdicts(), verdicts);

    let tokens = [Some("bob"), Some("ann"), Some("nobody"), None]
        .map(|kid| token(&scratch, "bob", kid, "{}"));
    let verify =
        |flags| scratch.ecbv(&format!("verify --jwt --key keys {flags}")).stdin(tokens.concat());
    assert_eq!(verify("").verdicts(), [VALID, "equation", VALID, VALID]);
    assert_eq!(
        verify("--require-kid").verdicts(),
        [VALID, "equation", "untrusted-key", "untrusted-key"]
    );
}

#[test]
fn a_kid_binds_even_if_its_key_may_not_verify() {
    let scratch = signers(&["ann", "bob"]);
    let jwk = |name| {
        let x = Base64UrlUnpadded::encode_string(&key_of(&record(&scratch, name, "")));
        json!({"kty": "OKP", "crv": "Ed25519", "kid": name, "x": x})
    };
    scratch.write("jwks", json!([with(&jwk("ann"), "use", "enc"), jwk("bob")]).to_string());
    let forged = token(&scratch, "bob", Some("ann"), "{}");
    assert_eq!(scratch.ecbv("verify --jwt --key jwks").stdin(forged).verdicts(), ["untrusted-key"]);
}

#[test]
fn a_token_is_valid_from_its_nbf_until_just_before_its_exp() {
    let scratch = signers(&["ann"]);
    let (tokens, verdicts): (String, Vec<_>) = [
        (r#"{"exp":1001}"#, VALID),
        (r#"{"exp":1000.5}"#, VALID),
        (r#"{"exp":1000}"#, "expired"),
        (r#"{"exp":-1e400}"#, "expired"),
        (r#"{"exp":1e400}"#, VALID),
        (r#" {"e\u0078p":5}"#, "expired"),
        (r#"{"nbf":1000}"#, VALID),
        (r#"{"nbf":1001,"exp":2000}"#, "not-yet-valid"),
        (r#"{"exp":"2000"}"#, "malformed"),
        (r#"{"nbf":null}"#, "malformed"),
        (r#"{"exp":5,"exp":2000}"#, "malformed"),
        (r#"{"exp":2000,"EXP":5}"#, "malformed"),
        (r#"{"exp":5,"x":NaN}"#, "malformed"),
        (r#"{"inner":{"exp":5}}"#, VALID),
        (r#"[{"exp":5}]"#, VALID),
        ("no JSON", VALID),
    ]
    .into_iter()
    .map(|(payload, verdict)| (token(&scratch, "ann", None, payload), verdict))
    .unzip();
    let verify = |at| scratch.ecbv(&format!("verify --jwt --key keys --at {at}")).stdin(&*tokens);
    assert_eq!(verify("1000").verdicts(), verdicts);
    assert_eq!(verify("any").verdicts(), vec![VALID; verdicts.len()]);
    assert!(verify("1000").exits(1).stdout.ends_with("\naudience and issuer were not checked\n"));
}

#[test]
fn a_margin_needs_validity_now_and_then() {
    let scratch = signers(&["ann", "bob"]);
    let in_days = |days: i64| jiff::Timestamp::now().as_second() + days * 86_400;
    let payloads =
        [json!({"exp": in_days(8)}), json!({"exp": in_days(6)}), json!({"nbf": in_days(1)})];
    let tokens =
        payloads.map(|payload| token(&scratch, "bob", None, &payload.to_string())).concat();
    let verify = |flags| scratch.ecbv(&format!("verify --jwt --key keys {flags}")).stdin(&*tokens);
    assert_eq!(verify("").verdicts(), [VALID, VALID, "not-yet-valid"]);
    for margin in ["--at +7d", "--at +1w", "--at +167h60m"] {
        assert_eq!(verify(margin).verdicts(), [VALID, "expired", "not-yet-valid"]);
    }
    for unclear in ["--at +7", "--at +-7d", "--at +1mo", "--at soon"] {
        assert!(verify(unclear).exits(2).stderr.contains("+7d"));
    }
}

#[test]
fn an_openssh_line_limits_every_use_of_its_key() {
    let scratch = signers(&["ann", "bob"]);
    let [ann, bob] = ["ann", "bob"].map(|name| key_of(&record(&scratch, name, "")));
    for (options, flags, verdict) in [
        ("valid-before=20200101Z", "", "expired"),
        ("valid-before=20200101Z", "--at 2019-12-31", VALID),
        ("valid-before=20200101Z", "--at any", VALID),
        ("valid-after=29990101Z", "", "not-yet-valid"),
        ("valid-after=20200101Z", "", VALID),
        ("namespaces=\"*\"", "--at any", "namespace"),
    ] {
        scratch.write("signers", ssh_line("", &bob) + &ssh_line(options, &ann));
        for verify in every_form(&scratch, &format!("--key signers {flags}")) {
            assert_eq!(verify.verdicts(), [verdict], "{options} {flags}");
        }
    }
    let renewed =
        ["valid-before=20200101Z", "valid-after=20200101Z"].map(|dates| ssh_line(dates, &ann));
    scratch.write("signers", renewed.concat());
    assert_eq!(every_form(&scratch, "--key signers").map(Ecbv::verdicts), [[VALID]; 3]);

    scratch.write("signers", &renewed[0]);
    let hint = scratch.ecbv("hint --as recid --key signers").batch(&[record(&scratch, "ann", "")]);
    assert!(hint.exits(1).stderr.contains("(expired)"));
}

/// Every encoding of a point of small order, canonical or not.
fn small_keys() -> Vec<Vec<u8>> {
    let order_8 = [
        "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
        "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    ];
    let near_0 = [0, 1].map(|low| [&[low][..], &[0; 31]].concat());
    let near_p = [0xec, 0xed, 0xee].map(|low| [&[low][..], &[0xff; 30], &[0x7f]].concat());
    let all =
        order_8.map(|hex| const_hex::decode(hex).unwrap()).into_iter().chain(near_0).chain(near_p);
    all.flat_map(|key| [0, 0x80].map(|sign| [&key[..31], &[key[31] | sign]].concat())).collect()
}

#[test]
fn a_key_that_anyone_can_sign_for_is_never_trusted() {
    let scratch = signers(&["ann"]);
    let ann = key_of(&record(&scratch, "ann", ""));
    let jwk = |key: &[u8]| json!({"kty": "OKP", "crv": "Ed25519", "x": Base64UrlUnpadded::encode_string(key)});
    for (place, key) in small_keys().iter().enumerate() {
        // R = O and S = 0 fit any message under such a key, and under no other.
        let hex = const_hex::encode(key);
        let forged =
            json!({"curve": "Ed25519", "pub": hex, "text": "any", "sig": format!("01{:0126}", 0)});
        assert_eq!(scratch.ecbv("verify --rules zip215").batch(&[forged]).verdicts(), [VALID]);

        let spki = [&const_hex::decode("302a300506032b6570032100").unwrap()[..], key].concat();
        let pem = format!(
            "-----BEGIN PUBLIC KEY-----\n{}\n-----END PUBLIC KEY-----\n",
            Base64::encode_string(&spki)
        );
        let signify = Base64::encode_string(&[&b"Ed12345678"[..], key].concat());
        let files: [Vec<u8>; 8] = [
            spki,
            pem.into(),
            json!({"keys": [jwk(&ann), jwk(key)]}).to_string().into(),
            (ssh_line("", &ann) + &ssh_line("", key)).into(),
            format!("kid,curve,pub\nann,Ed25519,{hex}\n").into(),
            format!("untrusted comment: signify public key\n{signify}\n").into(),
            format!("example. IN DNSKEY 257 3 15 {}\n", Base64::encode_string(key)).into(),
            key.clone(),
        ];
        for file in files {
            scratch.write("weak", &file);
            let run = scratch
                .ecbv("verify --key keys --key weak --allow-empty")
                .fails("weak", "remove it");
            assert!(run.stderr.contains("small order"), "{place}: {}", file.escape_ascii());
        }
    }
}

#[test]
fn a_required_context_leaves_no_room_for_a_scheme_without_one() {
    let scratch = signers(&["ann"]);
    let records = ["--scheme ed25519ctx --context 6162", "--scheme ed25519ctx --context 63", ""]
        .map(|flags| record(&scratch, "ann", flags));
    let disguised = with(&records[2], "context", "6162");
    let ecdsa = crate::support::generate("--curve P-256 --count 1").remove(0);
    let verify =
        scratch.ecbv("verify --context 6162").batch(&[&records[..], &[disguised, ecdsa]].concat());
    assert_eq!(verify.verdicts(), [VALID, "context", "context", "context", "context"]);
}

#[test]
fn the_order_of_unnamed_signatures_changes_no_verdict_and_no_signer() {
    let names = ["ann", "bob", "cy"];
    let scratch = signers(&names);
    scratch.ecbv("keygen --curve Ed25519 --out stranger.key").ok();
    let tokens = ["ann", "bob", "cy", "stranger"].map(|name| token(&scratch, name, None, "{}"));
    // Long runs, and then a change at every line.
    let order: Vec<_> =
        (0..6000).map(|line| if line < 4000 { line / 700 % 4 } else { line % 4 }).collect();
    let text: String = order.iter().map(|&signer| &tokens[signer][..]).collect();
    for flags in ["", "--algorithm n-prime --randomizer none --unsafe"] {
        let verify = scratch.ecbv(&format!("verify --jwt --key keys --format jsonl {flags}"));
        let lines = from_lines(&verify.stdin(&*text).exits(1).stdout);
        assert_eq!(lines.len(), order.len());
        for (line, &signer) in lines.iter().zip(&order) {
            assert_eq!(line["signer"], json!(names.get(signer)));
            assert_eq!(line["reason"], json!((signer == 3).then_some("equation")));
        }
    }
}

#[test]
fn the_key_that_last_succeeded_is_tried_first() {
    let scratch = signers(&["ann"]);
    let others = crate::support::generate("--curve Ed25519 --count 200 --signers all");
    scratch.write(
        "others",
        others.iter().map(|record| ssh_line("", &key_of(record))).collect::<String>(),
    );
    let tokens = token(&scratch, "ann", None, "{}").repeat(500);
    let notes = scratch
        .ecbv("verify --jwt --key others --key keys --algorithm single -v")
        .stdin(tokens)
        .exits(0)
        .stderr;
    // One token meets all 201 keys, and each of the others only one.
    assert!(notes.contains("single: 700 records"), "{notes}");
}

#[test]
fn a_name_with_too_many_keys_costs_only_its_own_record() {
    let scratch = signers(&["bob"]);
    let keys = crate::support::generate("--curve Ed25519 --count 17 --signers all");
    scratch
        .write("many", keys.iter().map(|record| ssh_line("", &key_of(record))).collect::<String>());
    let records = ["--kid ann", "--kid bob"].map(|flags| record(&scratch, "bob", flags));
    let verify = scratch.ecbv("verify --key many --key keys --keep-going --print valid");
    assert_eq!(from_lines(&verify.batch(&records).exits(2).stdout), records[1..]);
}

#[test]
fn equal_listings_are_one() {
    let scratch = signers(&["ann"]);
    let record = record(&scratch, "ann", "");
    let row = format!("ann,Ed25519,{}\n", record["pub"].as_str().unwrap());
    scratch.write("keys.csv", format!("kid,curve,pub\n{}", row.repeat(1000)));
    let named = crate::support::without(&[with(&record, "kid", "ann")], &["pub"]);
    let notes = scratch
        .ecbv("verify --key keys.csv --key keys --algorithm single -v")
        .batch(&named)
        .exits(0)
        .stderr;
    assert!(notes.contains("single: 1 records"), "{notes}");
}

#[test]
fn a_flag_that_does_nothing_in_a_mode_is_refused() {
    let scratch = Scratch::new();
    scratch.write("key", tool_file("node/P-256.jwk"));
    for (mode, flags) in [
        (
            "--nostr",
            "--explain|--rules strict|--low-s|--assume-even|--allow-digest|--encoding hex|--at any|--root .|--hash SHA-1",
        ),
        (
            "--zone",
            "--explain|--allow-digest|--encoding hex|--max-delay 1|--curve P-256|--require-kid",
        ),
        (
            "--jwt",
            "--allow-digest|--root .|--scheme bip340|--context 00|--sig-format der|--namespace a|--delimiter ,",
        ),
        (
            "--detached",
            "--max-delay 1|--allow-digest|--strict-hints|--digest 00|--root .|--input-format json|--jwt",
        ),
        ("--detached --namespace a", "--hash SHA-1|--field sig=a|--scheme bip340"),
        ("--sig a", "--allow-empty|--detached|--require-kid"),
        ("", "--namespace a|--digest 00|--require-kid|--origin a"),
    ] {
        for flag in flags.split('|') {
            let name = flag.split(' ').next().unwrap();
            let run = scratch.ecbv(&format!("verify --key key {mode} {flag}")).exits(2);
            assert!(
                run.stderr.starts_with(&format!("ecbv: {name} cannot be used with")),
                "{}",
                run.stderr
            );
        }
    }
    let hint = "it goes only with --detached --namespace, --sig --namespace";
    scratch.ecbv("verify --namespace a").fails("--namespace cannot be used with batches", hint);
    for (line, cause) in [
        ("verify --at any", "--at limits the trusted keys"),
        ("hint --as recid --at any", "--at limits the trusted keys"),
        ("verify --null --print valid", "--null does nothing"),
        ("verify --null --key key --detached", "--null does nothing"),
        ("hint --as recid --null", "--files-from"),
        ("verify --allow-digest --message {a}", "cannot be used with"),
    ] {
        assert!(scratch.ecbv(line).exits(2).stderr.contains(cause), "{line}");
    }
}
