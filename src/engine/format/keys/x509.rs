//! The layout of an X.509 certificate.

use der::asn1::{AnyRef, BitStringRef};
use der::{Reader, Sequence, SliceReader};

/// RFC 5280 §4.1. A certificate is only a wrapper here, so its fields stay undecoded: a date before
/// 1970 or an odd string in a name, which stricter readers refuse, does not cost it its key.
#[derive(Sequence)]
struct SignedCertificate<'a> {
    fields: Fields<'a>,
    algorithm: AnyRef<'a>,
    signature: AnyRef<'a>,
}

#[derive(Sequence)]
pub struct Fields<'a> {
    #[asn1(context_specific = "0", optional = "true")]
    version: Option<AnyRef<'a>>,
    serial_number: AnyRef<'a>,
    algorithm: AnyRef<'a>,
    pub issuer: AnyRef<'a>,
    validity: AnyRef<'a>,
    pub subject: AnyRef<'a>,
    pub key: AnyRef<'a>,
    #[asn1(context_specific = "1", tag_mode = "IMPLICIT", optional = "true")]
    issuer_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "2", tag_mode = "IMPLICIT", optional = "true")]
    subject_id: Option<BitStringRef<'a>>,
    #[asn1(context_specific = "3", optional = "true")]
    extensions: Option<AnyRef<'a>>,
}

/// OpenSSL's trusted certificates have more after the certificate.
pub fn fields(der: &[u8]) -> Option<Fields<'_>> {
    let SignedCertificate { fields, .. } = SliceReader::new(der).ok()?.decode().ok()?;
    Some(fields)
}
