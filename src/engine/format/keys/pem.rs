//! PEM, read by the lax grammar of RFC 7468: any white space may stand anywhere in a block, and
//! any text between blocks.

use super::asn1::{self, Certificate};
use super::{Found, KeyError, LineCounter, Material, error, openssh, place};
use crate::engine::format::armor;

pub const BEGIN: &str = "-----BEGIN ";

pub fn read(text: &str) -> Found {
    let (mut found, mut counter, mut issuer) = (Vec::new(), LineCounter::new(text), None);
    let mut rest = text;
    loop {
        let (between, block) = rest.split_at(rest.find(BEGIN).unwrap_or(rest.len()));
        for line in between.lines().filter(|line| openssh::has_key(line)) {
            found.extend(place(Some(counter.line_of(line)), openssh::public_key(line))?);
        }
        if block.is_empty() {
            return Ok(found);
        }
        if between.rsplit('\n').next().is_some_and(|start| start.trim_start().starts_with('#')) {
            rest = block.split_once('\n').map_or("", |(_, after)| after);
            continue;
        }
        let line = Some(counter.line_of(block));
        let (label, body, after) = split(block).map_err(|error| (line, error))?;
        let material = read_block(label, body, &mut issuer).map_err(|error| (line, error))?;
        found.extend(material.map(|material| (line, material)));
        rest = after;
    }
}

/// The label and the body of the block that starts the text, and what follows it.
fn split(text: &str) -> Result<(&str, &str, &str), KeyError> {
    let unended = || KeyError::Pem("it has no END line to match its BEGIN line");
    let (label, rest) = text[BEGIN.len()..].split_once("-----").ok_or_else(unended)?;
    let (body, rest) = rest.split_once("-----END ").ok_or_else(unended)?;
    let after = rest.strip_prefix(label).and_then(|rest| rest.strip_prefix("-----"));
    Ok((label, body, after.ok_or_else(unended)?))
}

/// `issuer` is that of the certificate just before. In a chain, only the first is a signer's.
fn read_block(
    label: &str,
    body: &str,
    issuer: &mut Option<Vec<u8>>,
) -> Result<Option<Material>, KeyError> {
    let der = || armor::base64(body).ok_or(KeyError::Pem("its body is not base64"));
    let awaited = issuer.take();
    match label {
        _ if body.contains("4,ENCRYPTED") => Err(error::ENCRYPTED),
        "ENCRYPTED PRIVATE KEY" => Err(error::ENCRYPTED),
        "EC PARAMETERS" => Ok(None),
        "PUBLIC KEY" | "PRIVATE KEY" | "EC PUBLIC KEY" | "EC PRIVATE KEY" | "RSA PUBLIC KEY"
        | "RSA PRIVATE KEY" => asn1::read(&der()?).map(Some),
        "OPENSSH PRIVATE KEY" => openssh::private_key(&der()?).map(Some),
        "CERTIFICATE" | "X509 CERTIFICATE" | "TRUSTED CERTIFICATE" => {
            let der = der()?;
            let certificate =
                Certificate::new(&der).ok_or(KeyError::Pem("it is no certificate"))?;
            *issuer =
                (certificate.issuer != certificate.subject).then(|| certificate.issuer.into());
            let is_authority = awaited.as_deref() == Some(certificate.subject);
            (!is_authority).then(|| certificate.key()).transpose()
        }
        "CERTIFICATE REQUEST" | "NEW CERTIFICATE REQUEST" => Err(error::REQUEST),
        "DSA PRIVATE KEY" | "SM2 PRIVATE KEY" => Err(KeyError::unsupported(&label[..3])),
        _ => Err(KeyError::Label(format!("{label:.60}"))),
    }
}
