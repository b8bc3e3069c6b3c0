//! What can be wrong with a key file, and the command that mends it.

use der::asn1::ObjectIdentifier;

use crate::engine::curve::CurveId;
use crate::engine::features::LeftOut;
use crate::engine::format::names::NameError;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::suite::Suite;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(
        "an Ed25519 key has small order, so anyone can sign for it\n\
         hint: remove it, and ask its owner for a real key"
    )]
    SmallOrder,
    #[error(
        "no key found\nhint: ecbv reads PKCS#8, SEC 1, SPKI and X.509 in PEM or DER, OpenSSH keys, \
         JWK, minisign, signify and Nostr keys, DNSKEY records, points in hex, Ethereum's addresses \
         one a line, and tables with the columns `kid` and `pub`"
    )]
    NoKey,
    #[error("not one public key\nhint: `openssl pkey -in KEY -pubout` prints a key's public part")]
    NotOnePublicKey,
    #[error(
        "the PEM block is damaged: {0}\nhint: copy the key again, with its BEGIN and END lines"
    )]
    Pem(&'static str),
    #[error("the key is damaged: {0}\nhint: `openssl asn1parse` shows what the file holds")]
    Der(#[from] der::Error),
    #[error(
        "the OpenSSH key is damaged: {0}\nhint: copy the key again, or check it with `ssh-keygen -l -f KEY`"
    )]
    OpenSsh(String),
    #[error(
        "the JWK is damaged: {0}\nhint: it needs `kty`, `crv`, `x`, and for ECDSA `y`, as strings"
    )]
    Jwk(String),
    #[error("{what}\nhint: {remedy}")]
    Foreign { what: &'static str, remedy: &'static str },
    #[error(
        "a PEM block of type {0:?} is not a key that ecbv reads\nhint: convert it to PKCS#8 or SPKI"
    )]
    Label(String),
    #[error("the key is for an unsupported curve or algorithm: {0}\nhint: {hint}", hint = remedy(.0))]
    Unsupported(String),
    #[error(
        "the key does not name its curve, and its parameters are those of no supported curve\n\
         hint: `openssl ec -in KEY -param_enc named_curve -text` names it; add -pubin for a public key"
    )]
    Unnamed,
    #[error(
        "the point is in hybrid form, which RFC 5480 forbids\n\
         hint: convert it with `openssl ec {}-in KEY -conv_form uncompressed -out NEW`",
        if *is_public { "-pubin " } else { "" }
    )]
    Hybrid { is_public: bool },
    #[error(
        "a point in hex does not say which curve it is on\nhint: name it with --curve or --scheme, or use PEM"
    )]
    NoCurve,
    #[error("not a point in hex on {0}\nhint: check --curve, and write one SEC 1 point a line")]
    NotAPoint(CurveId),
    #[error("not a valid {0} key\nhint: `openssl pkey -check` or `-pubcheck` says what is wrong")]
    Invalid(CurveId),
    #[error("not a valid {0} key\nhint: {form}", form = .0.key_form())]
    InvalidIn(OtherScheme),
    #[error(
        "the key is for {0}, which ecbv only verifies\nhint: `ecbv keygen --curve P-256` makes a \
         key on a curve"
    )]
    OnlyVerified(Suite),
    #[error(
        "a key with a `scheme` is damaged: {0}\nhint: write {{\"scheme\":\"bls\",\"pub\":\"HEX\"}}"
    )]
    Scheme(&'static str),
    #[error(
        "the public key in the file does not belong to its private key\nhint: restore it from a backup"
    )]
    Mismatch,
    #[error(
        "the line marks its key as revoked or as a certificate authority, not as a signer\n\
         hint: leave the line out"
    )]
    NotASigner,
    #[error("more than {} keys\nhint: split the batch by signer", super::MAX_KEYS)]
    TooMany,
    #[error(
        "bad table of keys: {0}\nhint: it has the columns `kid` and `pub`, and one key in each row; the \
         former may be the column of --field kid=NAME, and the latter `pubkey`, `public_key` or `key`"
    )]
    Table(String),
    #[error("{0}")]
    AmbiguousTable(String),
    #[error(transparent)]
    LeftOut(#[from] LeftOut),
}

/// What to do about an unsupported key of this kind.
fn remedy(kind: &str) -> &'static str {
    match kind {
        "ssh-rsa" => "to verify with it, convert it with `ssh-keygen -e -m PKCS8 -f KEY`",
        _ if kind.ends_with("-cert-v01@openssh.com") => {
            "this is a certificate; use the key that it certifies, which is KEY.pub beside \
             KEY-cert.pub, and which `ssh-keygen -y -f KEY` prints"
        }
        _ => {
            "no command converts a key to another curve; `ecbv list curves` shows the supported \
             ones, and `ecbv keygen --curve P-256` makes a new key"
        }
    }
}

const fn foreign(what: &'static str, remedy: &'static str) -> KeyError {
    KeyError::Foreign { what, remedy }
}

pub const ENCRYPTED: KeyError =
    foreign("the key is encrypted", "decrypt it with `openssl pkey -in KEY -out PLAIN`");
pub const ENCRYPTED_OPENSSH: KeyError = foreign(
    "the key is encrypted",
    "decrypt a copy with `cp KEY PLAIN && ssh-keygen -p -N '' -f PLAIN`, or verify with KEY.pub",
);
pub const PKCS12: KeyError = foreign(
    "the file is a PKCS#12 key store",
    "take the key out with `openssl pkcs12 -in FILE -nocerts -nodes -out KEY`",
);
pub const JAVA_KEY_STORE: KeyError = foreign(
    "the file is a Java key store",
    "take a certificate out with `keytool -exportcert -keystore FILE -alias NAME -file CERT`",
);
pub const REQUEST: KeyError = foreign(
    "this is a certificate request or a revocation list",
    "take a request's key out with `openssl req -in FILE -noout -pubkey`",
);
pub const PKCS7: KeyError = foreign(
    "this is a PKCS#7 bundle",
    "take its certificates out with `openssl pkcs7 -print_certs -in FILE`",
);
pub const UNCLEAR_SIGNER: KeyError = foreign(
    "the certificates' names do not tell a signer from its authority",
    "give each signer's certificate in a file of its own",
);
pub const NESTED_PEM: KeyError = foreign(
    "the certificate has a PEM block in one of its fields",
    "take its key out of the original with `openssl x509 -in FILE -noout -pubkey`",
);
pub const PUTTY: KeyError = foreign(
    "the key is in PuTTY's format",
    "convert it with `puttygen KEY -O private-openssh -o NEW`",
);
pub const RFC_4716: KeyError =
    foreign("the key is in the SSH2 format of RFC 4716", "convert it with `ssh-keygen -i -f KEY`");
pub const NOT_A_KEY: KeyError =
    foreign("the line is not a key, as the first one is", "write one key a line, in base64");
pub const NOT_MINISIGN_PUBLIC: KeyError = foreign(
    "the line is no public key of minisign or signify",
    "give the .pub file; ecbv does not read their secret keys",
);
pub const NOT_NPUB: KeyError = foreign(
    "the line is no Nostr public key, or its checksum is wrong",
    "copy the `npub` again, and write one key a line",
);
pub const NOT_AN_ADDRESS: KeyError = foreign(
    "the line is no Ethereum address",
    "write one a line, as 0x and 40 hex digits; a comment has a line of its own, after #; to name \
     them, use a table with the columns `kid` and `pub`",
);
pub const ADDRESS_CHECKSUM: KeyError = foreign(
    "the address is in mixed case, but fails its checksum (EIP-55)",
    "it may have a typing error, so copy it again",
);
pub const NSEC: KeyError = foreign("this is a private key of Nostr", "give its `npub`");
pub const BAD_DNSKEY: KeyError = foreign(
    "the DNSKEY record is damaged",
    "after DNSKEY come three numbers, and then the key in base64",
);
pub const DS: KeyError = foreign(
    "a DS record holds only the hash of a key",
    "give the DNSKEY record; a DS serves only as the trust anchor of --zone",
);
pub const BARE_IN_FOLDER: KeyError = foreign(
    "32 bare bytes are not taken for a key in a directory",
    "if this is an Ed25519 public key, name the file itself with --key",
);
pub const BARE_NOT_A_KEY: KeyError = foreign(
    "the 32 bytes are no Ed25519 public key: not a canonical point of prime order",
    "if they are a private seed, give its public key",
);
pub const BARE_ONLY_VERIFIES: KeyError = foreign(
    "32 bare bytes are read only as an Ed25519 public key to verify under, never as a seed",
    "give the key in PKCS#8, SPKI, OpenSSH or JWK form",
);

/// Names that OpenSSL would show, for keys that ecbv cannot use. A list names the arcs from 1 up.
const ARCS: [(&str, &str); 8] = [
    (
        "1.3.132.0",
        "sect163k1 sect163r1 sect239k1 sect113r1 sect113r2 secp112r1 secp112r2 secp160r1 secp160k1 \
         secp256k1 - - - - sect163r2 sect283k1 sect283r1 - - - - sect131r1 sect131r2 sect193r1 \
         sect193r2 sect233k1 sect233r1 secp128r1 secp128r2 secp160r2 secp192k1 secp224k1",
    ),
    (
        "1.3.36.3.3.2.8.1.1",
        "brainpoolP160r1 brainpoolP160t1 brainpoolP192r1 brainpoolP192t1 brainpoolP224r1 \
         brainpoolP224t1 brainpoolP256r1 brainpoolP256t1 brainpoolP320r1 brainpoolP320t1 \
         brainpoolP384r1 brainpoolP384t1 brainpoolP512r1 brainpoolP512t1",
    ),
    ("1.2.840.10045.3.1", "prime192v1 prime192v2 prime192v3 prime239v1 prime239v2 prime239v3"),
    (
        "1.2.840.10045.3.0",
        "c2pnb163v1 c2pnb163v2 c2pnb163v3 c2pnb176v1 c2tnb191v1 c2tnb191v2 c2tnb191v3 - - \
         c2pnb208w1 c2tnb239v1 c2tnb239v2 c2tnb239v3 - - c2pnb272w1 c2pnb304w1 c2tnb359v1 \
         c2pnb368w1 c2tnb431r1",
    ),
    ("1.2.840.113549.1.1", "RSA - - - - - - - - RSA-PSS"),
    ("1.2.840.113549.1.3", "DH"),
    ("1.2.840.10040.4", "DSA"),
    ("2.16.840.1.101.3.4.3", "- - - - - - - - - - - - - - - - ML-DSA-44 ML-DSA-65 ML-DSA-87"),
];
const OTHERS: [(&str, &str); 4] = [
    ("1.3.101.110", "X25519"),
    ("1.3.101.111", "X448"),
    ("1.3.101.113", "Ed448"),
    ("1.2.156.10197.1.301", "SM2"),
];

fn name_of(oid: &str) -> Option<&'static str> {
    let look_up = |table: &[(&str, &'static str)], wanted: &str| {
        table.iter().find(|(known, _)| *known == wanted).map(|&(_, names)| names)
    };
    look_up(&OTHERS, oid).or_else(|| {
        let (parent, arc) = oid.rsplit_once('.')?;
        let index = arc.parse::<usize>().ok()?.checked_sub(1)?;
        look_up(&ARCS, parent)?.split(' ').nth(index).filter(|&name| name != "-")
    })
}

pub(super) fn damaged_ssh(cause: impl ToString) -> KeyError {
    KeyError::OpenSsh(format!("{:.100}", cause.to_string()).escape_debug().to_string())
}

impl KeyError {
    /// The error for a curve's name that comes from the file, and so may be anything.
    pub(super) fn of_curve(name: &str, error: NameError) -> Self {
        match error {
            NameError::LeftOut(error) => error.into(),
            _ => Self::unsupported(name),
        }
    }

    pub(super) fn unsupported_oid(oid: ObjectIdentifier) -> Self {
        Self::Unsupported(match name_of(&oid.to_string()) {
            Some(name) => format!("{name} (OID {oid})"),
            None => format!("OID {oid}"),
        })
    }

    /// The error for a kind of key that the file names. The name is cut short and escaped.
    pub(super) fn unsupported(name: &str) -> Self {
        Self::Unsupported(format!("{name:.60}").escape_debug().to_string())
    }
}
