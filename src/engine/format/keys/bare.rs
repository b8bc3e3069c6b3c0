//! Keys with no wrapper that says what they are: points in hex, and DER in hex or base64.

use der::Decode;
use der::asn1::AnyRef;

use super::{Found, KeyError, Material, asn1, lines, place};
use crate::engine::curve::CurveId;
use crate::engine::format::armor;
use crate::engine::suite::Suite;

/// Shorter than a point on any curve.
const TOO_SHORT: usize = 20;

pub fn read(text: &str, suite: Option<Suite>) -> Found {
    let whole = armor::hex(text);
    let decoded = whole.clone().or_else(|| armor::base64(text));
    let is_der = |bytes: &[u8]| asn1::is_der(bytes) && AnyRef::from_der(bytes).is_ok();
    if let Some(der) = decoded.filter(|bytes| is_der(bytes)) {
        return place(None, asn1::read(&der));
    }
    let first = lines(text).next().and_then(|(_, line)| armor::hex(line));
    if whole.as_ref().or(first.as_ref()).is_none_or(|bytes| bytes.len() <= TOO_SHORT) {
        return Err((None, KeyError::NoKey));
    }
    let curve = match suite.ok_or((None, KeyError::NoCurve))? {
        Suite::Curve(curve) => curve,
        Suite::Other(scheme) => {
            let key = |(number, line)| {
                let key = armor::hex(line).ok_or((Some(number), KeyError::InvalidIn(scheme)))?;
                Ok((Some(number), Material::public(scheme, &key)))
            };
            return lines(text).map(key).collect();
        }
    };
    // `xxd -p` and `openssl ec -text` wrap one point over several lines.
    if let Some(point) = whole.filter(|bytes| is_point_shaped(curve, bytes)) {
        return place(None, Ok(Material::public(curve, &point)));
    }
    let point = |(number, line)| match armor::hex(line) {
        Some(point) if is_point_shaped(curve, &point) => {
            Ok((Some(number), Material::public(curve, &point)))
        }
        _ => Err((Some(number), KeyError::NotAPoint(curve))),
    };
    lines(text).map(point).collect()
}

fn is_point_shaped(curve: CurveId, bytes: &[u8]) -> bool {
    let len = curve.bits.div_ceil(8);
    match bytes {
        _ if curve.is_edwards() => bytes.len() == len,
        [2 | 3, x @ ..] => x.len() == len,
        [4 | 6 | 7, xy @ ..] => xy.len() == 2 * len,
        _ => false,
    }
}
