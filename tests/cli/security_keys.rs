//! OpenSSH's security keys. A key in a file stands in for the authenticator, by PROTOCOL.u2f.

use std::process::Command;

use base64ct::{Base64, Encoding};
use sha2::{Digest, Sha256, Sha512};

use crate::support::{Scratch, VALID};

const CURVES: [&str; 2] = ["Ed25519", "P-256"];
const SIGNED: &str = "--namespace file --detached message";
const TOUCHED: u8 = 1;
const USER_VERIFIED: u8 = 4;

/// Each part after its length.
fn strings(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().flat_map(|part| [&(part.len() as u32).to_be_bytes(), *part].concat()).collect()
}

fn mpint(number: &[u8]) -> Vec<u8> {
    let digits = &number[number.iter().position(|&byte| byte != 0).unwrap()..];
    [&[0][..usize::from(digits[0] >= 0x80)], digits].concat()
}

struct Authenticator {
    scratch: Scratch,
    is_ecdsa: bool,
}

impl Authenticator {
    fn new(curve: &str) -> Self {
        Self::with_flags(curve, TOUCHED)
    }

    /// Writes `message`, and its signature in `message.sig`.
    fn with_flags(curve: &str, flags: u8) -> Self {
        let key = Self { scratch: Scratch::with_keys(curve), is_ecdsa: curve == "P-256" };
        let (flags_and_counter, digest) = ([flags, 0, 0, 0, 7], Sha512::digest("release"));
        let wrapper = [&b"SSHSIG"[..], &strings(&[b"file", b"", b"sha512", &digest])].concat();
        let signed =
            [&Sha256::digest("ssh:")[..], &flags_and_counter, &Sha256::digest(wrapper)].concat();
        let flags = if key.is_ecdsa { "--sig-format raw" } else { "" };
        let sign = key.scratch.ecbv(&format!("sign --key key.pem --detached {flags}"));
        let raw = sign.stdin(&*signed).bytes();
        key.scratch.write("inner", signed);
        key.scratch.write("inner.sig", &raw);
        let blob =
            if key.is_ecdsa { strings(&[&mpint(&raw[..32]), &mpint(&raw[32..])]) } else { raw };
        let (kind, public) = key.public(Some("ssh:"));
        let signature = [&strings(&[kind.as_bytes(), &blob])[..], &flags_and_counter].concat();
        let fields = strings(&[&public, b"file", b"", b"sha512", &signature]);
        let body = Base64::encode_string(&[b"SSHSIG\0\0\0\x01", &fields[..]].concat());
        let file = format!("-----BEGIN SSH SIGNATURE-----\n{body}\n-----END SSH SIGNATURE-----\n");
        key.scratch.write("message", "release");
        key.scratch.write("message.sig", file);
        key
    }

    /// The key's type and bytes: those of an ordinary key, if it has no application.
    fn public(&self, application: Option<&str>) -> (&'static str, Vec<u8>) {
        let record = self.scratch.ecbv("sign --key key.pem").records().remove(0);
        let point = const_hex::decode(record["pub"].as_str().unwrap()).unwrap();
        let kind = match (self.is_ecdsa, application) {
            (true, Some(_)) => "sk-ecdsa-sha2-nistp256@openssh.com",
            (true, None) => "ecdsa-sha2-nistp256",
            (false, Some(_)) => "sk-ssh-ed25519@openssh.com",
            (false, None) => "ssh-ed25519",
        };
        let parts = [
            Some(kind.as_bytes()),
            self.is_ecdsa.then_some(b"nistp256"),
            Some(&point),
            application.map(str::as_bytes),
        ];
        (kind, strings(&parts.into_iter().flatten().collect::<Vec<_>>()))
    }

    fn list(&self, options: &str, application: Option<&str>) {
        let (kind, bytes) = self.public(application);
        self.scratch.write(
            "signers",
            format!("alice {options} {kind} {}\n", Base64::encode_string(&bytes)),
        );
    }

    fn verdict(&self, flags: &str) -> String {
        self.scratch.ecbv(&format!("verify --key signers {flags}")).verdicts().remove(0)
    }
}

#[test]
fn a_security_key_signs_only_as_itself() {
    for key in CURVES.map(Authenticator::new) {
        for (options, application, verdict, of_inner) in [
            ("", None, "untrusted-key", VALID),
            ("", Some("ssh:other"), "untrusted-key", "untrusted-key"),
            ("valid-before=\"20010101\"", Some("ssh:"), "expired", "untrusted-key"),
            ("", Some("ssh:"), VALID, "untrusted-key"),
        ] {
            key.list(options, application);
            assert_eq!(key.verdict(SIGNED), verdict);
            assert_eq!(key.verdict("--detached inner"), of_inner);
        }
        key.scratch.write("message", "another");
        assert_eq!(key.verdict(SIGNED), "equation");
    }
}

#[test]
fn a_line_may_require_that_the_user_was_verified() {
    for (flags, verdict) in [(TOUCHED, "untrusted-key"), (TOUCHED | USER_VERIFIED, VALID)] {
        let key = Authenticator::with_flags("Ed25519", flags);
        let (kind, bytes) = key.public(Some("ssh:"));
        let line = format!("verify-required {kind} {}\n", Base64::encode_string(&bytes));
        key.scratch.write("signers", line);
        assert_eq!(key.verdict(SIGNED), verdict);
    }
}

#[test]
#[ignore = "needs the command `ssh-keygen`"]
fn openssh_accepts_what_the_stand_in_signs() {
    let untouched = Authenticator::with_flags("Ed25519", 0);
    for key in CURVES.map(Authenticator::new).into_iter().chain([untouched]) {
        key.list("", Some("ssh:"));
        assert_eq!(key.verdict(SIGNED), VALID);
        let mut verify = Command::new("ssh-keygen");
        verify.args("-Y verify -f signers -I alice -n file -s message.sig".split(' '));
        verify
            .current_dir(key.scratch.path(""))
            .stdin(std::fs::File::open(key.scratch.path("message")).unwrap());
        let run = verify.output().unwrap();
        assert!(run.status.success(), "{}", run.stderr.escape_ascii());
    }
}
