//! `--field` and `--encoding` on JSON.

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use serde_json::json;

use crate::devices::Fleet;
use crate::support::{VALID, from_lines, read_text, with};

#[test]
fn members_and_pointers_reach_any_field() {
    let fleet = Fleet::new();
    let (text, sig) = (" padded\n", fleet.base64("a", " padded\n"));
    let record = json!({"msg": "the log's own", "body": text, "auth": {"a/b": [0, sig]}, "n": 7});
    let records = [record.clone(), with(&record, "body", text.trim())];
    let flags =
        "verify --key keys/a.pem --field text=body --field sig=/auth/a~1b/1:base64 --field id=/n";
    assert_eq!(fleet.0.ecbv(flags).batch(&records).verdicts(), [VALID, "equation"]);
    assert_eq!(fleet.0.ecbv(flags).batch(&records).json()["invalid"][0]["id"], 7);
}

#[test]
fn bytes_may_be_in_each_encoding() {
    let fleet = Fleet::new();
    let (message, sig) = ("???>>>?", fleet.signature("b", "???>>>?"));
    let key = const_hex::decode(fleet.record("b", "")["pub"].as_str().unwrap()).unwrap();
    type Encode = fn(&[u8]) -> String;
    let spellings: [(&str, Encode); 5] = [
        ("hex", |bytes| format!("0x{}", const_hex::encode(bytes))),
        ("hex", |bytes| format!("\\x{}", const_hex::encode_upper(bytes))),
        ("base64", Base64::encode_string),
        ("base64", Base64UrlUnpadded::encode_string),
        ("base58", |bytes| bs58::encode(bytes).into_string()),
    ];
    for (encoding, encode) in spellings {
        let record =
            json!({"pub": encode(&key), "msg": encode(message.as_bytes()), "sig": encode(&sig)});
        let verify = fleet.0.ecbv(&format!("verify --curve Ed25519 --encoding {encoding}"));
        assert_eq!(verify.batch(&[record]).verdicts(), [VALID], "{encoding}");
    }
}

#[test]
fn spki_in_pub_gives_the_curve() {
    let fleet = Fleet::new();
    let pem = read_text("fixtures/keys/P-256.pub.pem");
    let spki: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    let record = json!({"pub": spki, "text": "m", "sig": fleet.base64("a", "m")});
    let records = [record.clone(), with(&record, "curve", "secp256k1")];
    assert_eq!(fleet.0.ecbv("verify --encoding base64").batch(&records).verdicts(), [VALID, "key"]);
}

#[test]
fn an_error_shows_what_is_there_and_the_flag_that_fits() {
    let fleet = Fleet::new();
    let record = [json!({"payload": "m", "auth": {"signature": fleet.base64("a", "m")}})];
    let verify = |flags| fleet.0.ecbv(&format!("verify --key keys/a.pem {flags}")).batch(&record);
    verify("").fails(
        "stdin:1: ",
        "the members are `/auth/signature`, `payload`; try --field text=payload",
    );
    verify("--field text=payload").fails("stdin:1: ", "try --field sig=/auth/signature");
    verify("--field text=payload --field sig=/auth/signature")
        .fails("stdin:1: `sig` is not hex", "try --field sig=/auth/signature:base64");
}

#[test]
fn a_member_that_is_read_may_not_repeat() {
    let fleet = Fleet::new();
    let sig = fleet.base64("a", "m");
    let verify = |text: String| {
        fleet.0.ecbv("verify --key keys/a.pem --field text=/b/t --field sig=s:base64").stdin(text)
    };
    for members in [r#""b":{"t":"x","t":"m"}"#, r#""b":{"t":"x"},"\u0062":{"t":"m"}"#] {
        let run = verify(format!(r#"{{{members},"s":"{sig}"}}"#)).exits(2);
        assert!(run.stderr.contains("duplicate field"), "{}", run.stderr);
    }
    assert_eq!(
        verify(format!(r#"{{"x":1,"x":2,"b":{{"t":"m"}},"s":"{sig}"}}"#)).verdicts(),
        [VALID]
    );
}

#[test]
fn mistakes_in_the_flags_are_named() {
    let fleet = Fleet::new();
    for (flags, cause, hint) in [
        ("--field signature=s", "--field: a record has no field `signature`", "one of id, curve"),
        ("--field sig=a --field sig=b", "--field: `sig` is mapped twice", "one source"),
        ("--field text=a:base64", "--field: `text` holds text", "goes in `msg`"),
        ("--field text=a --field msg=b", "--field: both `text` and `msg`", "one message"),
        ("--field kid=device", "`kid` names a trusted key", "--key"),
    ] {
        fleet.0.ecbv(&format!("verify {flags}")).fails(cause, hint);
    }
}

#[test]
fn hint_keeps_the_users_shape() {
    let fleet = Fleet::new();
    let record = json!({"auth": {"sig": fleet.base64("a", "m")}, "body": "m"});
    let flags = "--key keys/a.pem --field text=body --field sig=/auth/sig:base64 --field recid=v";
    let hinted =
        fleet.0.ecbv(&format!("hint --as recid {flags}")).batch(std::slice::from_ref(&record)).ok();
    let hinted = from_lines(&hinted);
    assert_eq!(hinted, [with(&record, "v", hinted[0]["v"].as_u64().unwrap())]);
    assert_eq!(
        fleet.0.ecbv(&format!("verify --strict-hints {flags}")).batch(&hinted).verdicts(),
        [VALID]
    );
}

#[test]
fn a_signed_log_can_be_read() {
    let fleet = Fleet::new();
    let sign = fleet.0.ecbv("sign --key a.key --lines --text --kid a");
    let records = sign.stdin(b"temp=21 \"ok\"\r\n\xff\n\n").records();
    assert_eq!(
        (&records[0]["text"], &records[1]["msg"]),
        (&json!("temp=21 \"ok\"\r"), &json!("ff"))
    );
    assert!(records.iter().all(|record| record["kid"] == "a" && record.get("pub").is_none()));
    assert_eq!(
        fleet.0.ecbv("verify --key keys --field kid=kid").batch(&records).verdicts(),
        [VALID; 3]
    );
}
