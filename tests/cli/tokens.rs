//! `verify --jwt`

use base64ct::{Base64Url, Base64UrlUnpadded, Encoding};
use serde_json::{Value, json};

use crate::support::{
    Ecbv, Scratch, VALID, from_lines, generate, tool_text, windows_forms, with, with_tools,
};

/// Node's tokens for ES256, ES384, ES512, EdDSA and ES256K. They expired in 1970.
fn tokens() -> Vec<String> {
    tool_text("node/tokens.txt").lines().map(String::from).collect()
}

fn verify(key: &str, tokens: impl Into<Vec<u8>>) -> Ecbv {
    with_tools(&format!("verify --jwt --at any --key node/{key}")).stdin(tokens)
}

/// A token with a true signature by the P-256 key, whatever its header says.
fn token(header: &Value, flags: &str) -> String {
    let signed = Base64UrlUnpadded::encode_string(header.to_string().as_bytes()) + ".e30";
    let sign = with_tools(&format!("sign --key node/P-256.jwk --detached {flags}"));
    format!("{signed}.{}\n", Base64UrlUnpadded::encode_string(&sign.stdin(&*signed).bytes()))
}

#[test]
fn nodes_tokens_are_valid_under_its_key_set() {
    let text = tokens().join("\n\n").replacen("ey", "Bearer ey", 1);
    for form in windows_forms(&text).into_iter().chain([text.into()]) {
        assert_eq!(verify("jwks.json", form).verdicts(), [VALID; 5]);
    }
}

#[test]
fn nodes_tokens_have_expired() {
    let verify = with_tools("verify --jwt --key node/jwks.json node/tokens.txt");
    assert_eq!(verify.verdicts(), ["expired"; 5]);
}

#[test]
fn a_header_names_one_algorithm_and_one_key() {
    for (header, cause) in [
        (r#"{"alg":"ES256","ALG":"none"}"#, "the token's header is not a JSON object with one"),
        (r#"{"alg":"ES256","kid":"a","kid":"b"}"#, "the token has a duplicate field `kid`"),
        (r#"{"alg":"ES256","\u212aid":"b","kid":"a"}"#, "the token has a duplicate field `kid`"),
        (r#"{"alg":"ES256","Kid":"b"}"#, "the token's header has `kid` in another letter case"),
    ] {
        let token = Base64UrlUnpadded::encode_string(header.as_bytes()) + ".e30.AAAA";
        verify("jwks.json", token).fails(&format!("stdin:1: {cause}"), "");
    }
}

#[test]
fn a_changed_token_is_reported_at_its_line() {
    let mut tokens = tokens()[..4].to_vec();
    tokens[1] = tokens[1].replacen(".ey", ".Ey", 1);
    // The last digit has four spare bits, and a token has only one spelling.
    let last = tokens[3].pop().unwrap();
    tokens[3].push(char::from(last as u8 + 1));
    assert_eq!(
        verify("jwks.json", tokens.join("\n\n")).json()["invalid"],
        json!([
            {"index": 1, "file": "-", "line": 3, "id": null, "reason": "equation"},
            {"index": 3, "file": "-", "line": 7, "id": null, "reason": "signature"},
        ])
    );
}

#[test]
fn the_key_decides_the_algorithm() {
    let expected = [VALID, "algorithm", "algorithm", "algorithm", "algorithm"];
    assert_eq!(verify("P-256.jwk", tokens().join("\n")).verdicts(), expected);
    let raw = "--sig-format raw";
    let (tokens, reasons): (String, Vec<_>) = [
        (token(&json!({"alg": "ES256"}), raw), VALID),
        (token(&json!({"alg": "ES256"}), "--sig-format der"), "signature"),
        (token(&json!({"alg": "ES384"}), "--sig-format raw --hash SHA-384"), "algorithm"),
        (token(&json!({"alg": "HS256"}), raw), "algorithm"),
        (token(&json!({"alg": "es256"}), raw), "algorithm"),
        (token(&json!({"alg": "ES256", "crit": ["b64"], "b64": false}), raw), "algorithm"),
        ("eyJhbGciOiJub25lIn0.e30.".into(), "algorithm"),
    ]
    .into_iter()
    .unzip();
    assert_eq!(verify("P-256.jwk", tokens).verdicts(), reasons);
}

#[test]
fn a_key_in_the_token_is_never_used() {
    let jwk: Value = serde_json::from_str(&tool_text("node/P-256.jwk")).unwrap();
    let token = token(&json!({"alg": "ES256", "jwk": jwk}), "--sig-format raw");
    assert_eq!(verify("../java/P-256.pub.b64", token).verdicts(), ["equation"]);
}

#[test]
fn indices_hold_across_chunks() {
    let [good, other, ..] = &tokens()[..] else { unreachable!() };
    let text = format!("{good}\n{}{other}\n{good}", "\n".repeat(100_000));
    let report = verify("P-256.jwk", text).json();
    assert_eq!([&report["valid"], &report["invalid"][0]["line"]], [2, 100_002]);
}

#[test]
fn a_line_that_is_no_token_is_an_error_after_the_verdicts_before_it() {
    let good = &tokens()[0];
    for (line, cause) in [
        ("a.b", "not a token: it has 2 parts"),
        ("a.b.c.d.e", "not a token: it has 5 parts"),
        (&format!("\"{good}\""), "not a token: byte 1 is not base64url"),
        ("e30.e30.AA", "the token's header is not"),
        ("WyJFUzI1NiJd.e30.AA", "the token's header is not"),
    ] {
        let verify = verify("jwks.json", format!("{good}\n{line}\n{good}")).arg("--format=jsonl");
        let run = verify.fails(&format!("stdin:2: {cause}"), "HEADER.PAYLOAD.SIGNATURE");
        assert_eq!(run.stdout.lines().count(), 1);
    }
    verify("jwks.json", "\n").fails("the input has no records", "--allow-empty");
    with_tools("verify --jwt").fails("--jwt needs --key", "trust");
}

fn jwk(curve: &str) -> Value {
    serde_json::from_str(&tool_text(&format!("node/{curve}.jwk"))).unwrap()
}

/// Verifies the tokens under a set of these keys.
fn under(scratch: &Scratch, keys: &[Value], tokens: &str) -> Ecbv {
    scratch.write("jwks", json!({"keys": keys}).to_string());
    scratch.ecbv("verify --jwt --key jwks").stdin(tokens)
}

fn es256(kid: impl Into<Value>) -> String {
    token(&json!({"alg": "ES256", "kid": kid.into()}), "--sig-format raw")
}

/// P-256 keys that sign no token here.
fn strangers(count: usize) -> Vec<Value> {
    let key = |(i, record): (usize, &Value)| {
        let point = const_hex::decode(record["pub"].as_str().unwrap()).unwrap();
        let [x, y] = [&point[1..33], &point[33..]].map(Base64UrlUnpadded::encode_string);
        json!({"kty": "EC", "crv": "P-256", "x": x, "y": y, "kid": i.to_string()})
    };
    let records = generate(&format!("--curve P-256 --count {count} --signers all"));
    records.iter().enumerate().map(key).collect()
}

#[test]
fn the_kid_picks_the_key_and_may_be_required() {
    let scratch = Scratch::new();
    let keys = [strangers(20), vec![with(&jwk("P-256"), "kid", "99")]].concat();
    let tokens =
        [es256("99"), es256(99), es256("3"), es256("unknown"), es256(Value::Null)].concat();
    assert_eq!(
        under(&scratch, &keys, &tokens).verdicts(),
        [VALID, VALID, "equation", VALID, VALID]
    );
    let required = under(&scratch, &keys, &tokens).arg("--require-kid").verdicts();
    assert_eq!(required, [VALID, VALID, "equation", "untrusted-key", "untrusted-key"]);
    // A token that names no key gives its own, and is tried under that alone.
    for (kid, is_recovered) in [("99", false), ("unknown", true)] {
        let log = under(&scratch, &keys, &es256(kid)).arg("-v").exits(0).stderr;
        assert!(log.contains(": 1 records for single"), "{log}");
        assert_eq!(log.contains(": 1 records whose keys were recovered"), is_recovered, "{log}");
    }
}

#[test]
fn a_token_whose_key_is_ruled_out_is_invalid() {
    let (scratch, barred) = (Scratch::new(), with(&jwk("P-256"), "alg", "ES384"));
    let with_another = [strangers(1), vec![barred.clone()]].concat();
    assert_eq!(under(&scratch, &with_another, &es256("a")).verdicts(), ["equation"]);
    assert_eq!(under(&scratch, &[barred], &es256("a")).verdicts(), ["untrusted-key"]);
}

#[test]
fn a_token_that_may_be_an_unsupported_keys_is_not_judged() {
    let scratch = Scratch::new();
    let unsigned = |alg: &str, len: usize| {
        let header = json!({"alg": alg, "kid": "k"}).to_string();
        let parts = [header.as_bytes(), b"{}", &vec![1; len]];
        parts.map(Base64UrlUnpadded::encode_string).join(".") + "\n"
    };
    let (rsa, ed448) = (json!({"kty": "RSA", "kid": "r"}), json!({"kty": "OKP", "crv": "Ed448"}));
    for (key, token, is_open) in [
        (rsa.clone(), unsigned("RS256", 256), true),
        (rsa.clone(), unsigned("PS512", 256), true),
        (rsa.clone(), unsigned("HS256", 32), false),
        (rsa.clone(), unsigned("XX1", 32), false),
        (with(&rsa, "alg", "RS256"), unsigned("PS256", 256), false),
        (with(&rsa, "use", "enc"), unsigned("RS256", 256), false),
        (json!({"kty": "oct"}), unsigned("HS256", 32), true),
        (ed448.clone(), unsigned("EdDSA", 114), true),
        (with(&ed448, "alg", "EdDSA"), unsigned("EdDSA", 64), false),
        (json!({"kty": "AKP"}), unsigned("ML-DSA-44", 2420), true),
        (json!({"kty": "AKP"}), unsigned("none", 0), false),
    ] {
        let verify = under(&scratch, &[key.clone(), jwk("P-256")], &token);
        assert_eq!(verify.run().code, if is_open { 2 } else { 1 }, "{key} {token}");
    }

    let tokens = [unsigned("RS256", 256), unsigned("ES256", 64), es256("a")].concat();
    let verify = || under(&scratch, &[rsa.clone(), jwk("P-256")], &tokens);
    let report = verify().fails("-:1: not judged", "another tool").stdout;
    assert!(
        report.contains("-:2: invalid (equation)") && report.starts_with("-:1: not judged"),
        "{report}"
    );
    assert!(report.contains("3 signatures: 1 valid, 1 invalid, 1 not judged"), "{report}");
    let document = from_lines(&verify().arg("--format=json").exits(2).stdout).remove(0);
    assert_eq!(
        [&document["valid"], &document["unjudged"], &document["invalid"][0]["index"]],
        [1; 3]
    );
    let lines = from_lines(&verify().arg("--format=jsonl").exits(2).stdout);
    assert_eq!([&lines[0]["reason"], &lines[2]["valid"]], [&json!("unsupported"), &json!(true)]);
    verify().arg("--require-kid").exits(1);
}

#[test]
fn padding_and_the_words_of_a_header_are_read() {
    let signed = Base64Url::encode_string(br#"{"alg":"ES256"} "#) + ".e30=";
    let sign = with_tools("sign --key node/P-256.jwk --detached --sig-format raw");
    let token = format!("{signed}.{}", Base64Url::encode_string(&sign.stdin(&*signed).bytes()));
    let starts = ["", "bearer ", " BEARER\t ", "Authorization: Bearer ", "authorization :bearer  "];
    let lines = starts.map(|start| format!("{start}{token}\n")).concat();
    assert_eq!(verify("P-256.jwk", lines).verdicts(), [VALID; 5]);
    assert_eq!(verify("P-256.jwk", token.replace('=', "")).verdicts(), ["equation"]);
    for line in
        [&token[..token.len() - 1], &token.replace("e30=", "e3=0"), "Authorization:", "Bearer "]
    {
        verify("P-256.jwk", line).fails("stdin:1: not a token", "HEADER.PAYLOAD.SIGNATURE");
    }
}

#[test]
fn nesting_is_limited_as_in_a_record() {
    let part = |depth| {
        let json = format!(r#"{{"alg":"ES256","x":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
        Base64UrlUnpadded::encode_string(json.as_bytes())
    };
    let run =
        |header, payload| verify("P-256.jwk", format!("{}.{}.AA", part(header), part(payload)));
    assert_eq!(run(127, 127).verdicts(), ["signature"]);
    for (header, payload) in [(128, 1), (1, 128)] {
        run(header, payload).fails("stdin:1: the token's JSON is nested more than 128 deep", "");
    }
}
