//! The usual mistakes in writing down a key or a signature. Each list starts with no repair.

use super::Repair;
use crate::engine::curve::CurveId;
use crate::engine::field::Uint;
use crate::engine::scheme::ethereum::FIRST_V;
use crate::engine::scheme::{Scheme, SignatureFormat, decode_ecdsa, encode_ecdsa};

pub fn keys(curve: CurveId, key: &[u8]) -> Vec<Repair> {
    let len = 2 * curve.bits.div_ceil(8);
    let uncompressed = |xy: &[u8], change| Repair::new([&[4], xy].concat(), change);
    let repair = match (Scheme::of(curve), key) {
        (Scheme::Ecdsa | Scheme::Ethereum, [6 | 7, xy @ ..]) if xy.len() == len => {
            Some(uncompressed(xy, "if `pub` started with 04, and were not in hybrid form"))
        }
        (Scheme::Ecdsa | Scheme::Ethereum, xy) if xy.len() == len => {
            Some(uncompressed(xy, "with 04 before the coordinates in `pub`"))
        }
        (Scheme::Ecdsa | Scheme::Eddsa | Scheme::Bip340 | Scheme::Ethereum, _) => None,
    };
    [Repair::none(key)].into_iter().chain(repair).collect()
}

/// `only` is the one ECDSA format that is accepted, if not both.
pub fn signatures(curve: CurveId, signature: &[u8], only: Option<SignatureFormat>) -> Vec<Repair> {
    /// One honest signature in 2^32 has more.
    const MOST_ZEROS: usize = 4;

    let len = curve.n.bits().div_ceil(8);
    let extra = |count: usize, form: &str| {
        format!(
            "without the {count} trailing byte{} after the {form}",
            ["s", ""][usize::from(count == 1)]
        )
    };
    let mut repairs = vec![Repair::none(signature)];
    if Scheme::of(curve).has_addresses() {
        repairs.extend(with_other_v(signature, len));
        return repairs;
    }
    if !Scheme::of(curve).has_der_form() {
        let cut = signature.split_at_checked(2 * len).filter(|(_, rest)| !rest.is_empty());
        repairs.extend(cut.map(|(rs, rest)| Repair::new(rs, extra(rest.len(), "signature"))));
        return repairs;
    }
    // A signature that is read as DER has nothing to repair.
    if decode_ecdsa(signature, len, only).is_ok() && lax_der(signature).is_some() {
        return repairs;
    }
    let mut add = |halves: [&[u8]; 2], change: String| {
        let halves = halves.map(|half| &half[half.iter().take_while(|&&byte| byte == 0).count()..]);
        if halves.iter().all(|half| half.len() <= len) {
            let bytes =
                encode_ecdsa(halves.map(Uint::from_be_bytes), len, only.unwrap_or_default());
            repairs.push(Repair::new(bytes, change));
        }
    };

    if let Some((halves, rest)) = lax_der(signature) {
        let has = |fault: fn(&[u8]) -> bool| halves.into_iter().any(fault);
        if !rest.is_empty() {
            add(halves, extra(rest.len(), "DER signature"));
        } else if has(|half| matches!(half, [0x80..=0xff, ..])) {
            add(halves, "with the leading zero that keeps r or s positive in DER".into());
        } else if only == Some(SignatureFormat::Raw) {
            add(halves, "as raw r‖s, which is required here, and not as DER".into());
        } else {
            add(halves, "as strict DER, with no padding in its numbers and lengths".into());
        }
    }
    let total = signature.len();
    if total == 2 * len && only == Some(SignatureFormat::Der) {
        add(signature.split_at(len).into(), "as DER, which is required here, and not raw".into());
    } else if (2 * len - MOST_ZEROS..2 * len).contains(&total) {
        for r_len in total - len..=len {
            let change =
                format!("with the leading zero that r or s has lost: each has {len} bytes");
            add(signature.split_at(r_len).into(), change);
        }
    } else if total > 2 * len {
        add([&signature[..len], &signature[len..2 * len]], extra(total - 2 * len, "raw signature"));
        for r_len in [total / 2, total.div_ceil(2)] {
            add(signature.split_at(r_len).into(), format!("with r and s cut to {len} bytes each"));
        }
    }
    repairs
}

/// Ethereum's r‖s‖v with each v, and with a first byte moved to its end.
fn with_other_v(signature: &[u8], len: usize) -> Vec<Repair> {
    if signature.len() != 2 * len && signature.len() != 2 * len + 1 {
        return Vec::new();
    }
    let with_v =
        |v: u8| Repair::new([&signature[..2 * len], &[v]].concat(), format!("with v = {v}"));
    let rotated = [&signature[1..], &signature[..1]].concat();
    vec![with_v(FIRST_V), with_v(FIRST_V + 1), Repair::new(rotated, "with v after r and s")]
}

/// The contents of a sequence's two integers, whatever their form, and what follows the sequence.
/// The `der` crate would refuse the very faults that are looked for.
fn lax_der(bytes: &[u8]) -> Option<([&[u8]; 2], &[u8])> {
    fn element(bytes: &[u8], tag: u8) -> Option<(&[u8], &[u8])> {
        match bytes.strip_prefix(&[tag])? {
            [len @ 0..=0x7f, rest @ ..] | [0x81, len, rest @ ..] | [0x82, 0, len, rest @ ..] => {
                rest.split_at_checked(usize::from(*len))
            }
            _ => None,
        }
    }
    let (sequence, rest) = element(bytes, 0x30)?;
    let (r, after_r) = element(sequence, 2)?;
    let (s, after_s) = element(after_r, 2)?;
    after_s.is_empty().then_some(([r, s], rest))
}
