//! `verify --jwt`

use base64ct::{Base64UrlUnpadded, Encoding};
use serde_json::{Value, json};

use crate::support::{Ecbv, VALID, tool_text, windows_forms, with_tools};

/// Node's tokens for ES256, ES384, ES512, EdDSA and ES256K. They expired in 1970.
fn tokens() -> Vec<String> {
    tool_text("node/tokens.txt").lines().map(String::from).collect()
}

fn verify(key: &str, tokens: impl Into<Vec<u8>>) -> Ecbv {
    with_tools(&format!("verify --jwt --key node/{key}")).stdin(tokens)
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
    assert!(with_tools("verify --jwt").exits(2).stderr.contains("--key <PUB>"));
}
