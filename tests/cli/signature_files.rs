//! The forms that a detached signature is saved in.

use base64ct::{Base64, Base64Url, Encoding};

use crate::support::{Ecbv, VALID, tool_file, tool_text, windows_forms, with_tools};

fn verify(signature: impl Into<Vec<u8>>) -> Ecbv {
    with_tools("verify --key openssl/pub.pem --sig - message.txt").stdin(signature)
}

#[test]
fn every_output_of_openssl_dgst_is_read() {
    for form in ["der", "hex", "colons.hex", "reversed.hex", "b64"] {
        assert_eq!(verify(tool_file(&format!("openssl/sig.{form}"))).verdicts(), [VALID], "{form}");
    }
}

#[test]
fn der_and_raw_may_be_hex_or_base64_from_any_editor() {
    let sign = with_tools("sign --key openssl/key.pkcs8.der --detached --sig-format raw");
    for bytes in [tool_file("openssl/sig.der"), sign.stdin(tool_file("message.txt")).bytes()] {
        assert_eq!(verify(&*bytes).verdicts(), [VALID]);
        let hex = const_hex::encode(&bytes);
        for text in [
            format!("0x{}\n", hex.to_uppercase()),
            format!("{}\n{}", &hex[..60], &hex[60..]),
            format!("SHA256(a *b)= c)= {hex}"),
            Base64::encode_string(&bytes),
            Base64Url::encode_string(&bytes).replace('=', ""),
        ] {
            for form in windows_forms(&text).into_iter().chain([text.clone().into()]) {
                assert_eq!(verify(form).verdicts(), [VALID], "{text}");
            }
        }
    }
}

#[test]
fn a_file_with_more_or_less_than_one_signature_is_invalid() {
    let line = tool_text("openssl/sig.hex");
    let padded = line.clone() + &" ".repeat(16 << 10) + "more";
    for text in ["", "\n", &line.repeat(2), &line[..line.len() - 3], &padded] {
        assert_eq!(verify(text).verdicts(), ["signature"], "{text}");
    }
}

#[test]
fn a_signature_in_another_tools_wrapper_is_named() {
    verify("-----BEGIN PGP SIGNATURE-----").fails("stdin: this is an OpenPGP signature", "gpg");
    verify("-----BEGIN CMS-----").fails("stdin: this is a CMS signature", "openssl cms");
}
