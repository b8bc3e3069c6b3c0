//! The mistake of verifying in the wrong one of the schemes that share a curve, or in the wrong
//! context.

use super::Suspect;
use crate::engine::curve::{CurveId, Variant};
use crate::engine::scheme::{Context, Hash, Hasher, Preimage, Signed, ethereum};
use crate::engine::suite::Suite;

/// A record as another scheme on its curve would take it.
pub struct Reading<'a> {
    pub curve: CurveId,
    pub key: &'a [u8],
    pub digest: Vec<u8>,
    /// The end of "it would be valid …".
    pub change: String,
}

fn scheme_change(used: CurveId, other: CurveId, key: &[u8]) -> String {
    let difference = match (used.variant(), other.variant()) {
        (_, None) => return format!("as plain {other}, with no scheme named"),
        (None, _) if ethereum::is_address(key) => ", where `pub` may be an address",
        (_, Some(Variant::Eip191)) => ", which puts the prefix of personal_sign before the message",
        (Some(Variant::Eip191), _) => ", since the signer left out the prefix of personal_sign",
        _ => "",
    };
    format!("in the scheme {other} (--scheme {other}){difference}")
}

/// Reads the message once, if there is another scheme to try.
pub(super) fn readings<'a>(
    used: CurveId,
    record: &Signed<'a>,
    suspect: &Suspect,
) -> Vec<Reading<'a>> {
    let siblings = CurveId::all_variants().filter(|variant| variant.usual() == used.usual());
    // An x alone is no ECDSA key, so only Ed25519's keys serve in both directions.
    let usual = used.is_edwards().then_some(used.usual());
    let key_kind = Suite::from(usual.unwrap_or(used));
    let (mut readings, mut hashers) = (Vec::new(), Vec::new());
    let extra_bytes = record.signature.len().checked_sub(2 * used.n.bits().div_ceil(8));
    let has_length = |curve: &CurveId| {
        extra_bytes.is_some_and(|extra| extra <= usize::from(Suite::from(*curve).has_addresses()))
    };
    for curve in usual.into_iter().chain(siblings).filter(has_length) {
        let Some(part) = key_kind.key_part(curve.into(), record.key.len()) else { continue };
        let (key, given) = (&record.key[part], suspect.context());
        let can_drop_context = Context::applies_to(curve) && given != Context::default();
        for context in [Some(given), can_drop_context.then(Context::default)].into_iter().flatten()
        {
            let scheme = (curve != used).then(|| scheme_change(used, curve, key));
            let context_change = (context != given).then(|| "with no context".to_owned());
            let changes: Vec<_> = scheme.into_iter().chain(context_change).collect();
            if !changes.is_empty() {
                let preimage =
                    Preimage::new(curve, Hash::default_for(curve), key, record.signature);
                hashers.push(preimage.in_context(context).hasher());
                let change = changes.join(", and ");
                readings.push(Reading { curve, key, digest: Vec::new(), change });
            }
        }
    }
    let message = suspect.statement.message.reopen().filter(|_| !hashers.is_empty());
    if message.is_none_or(|message| Hasher::drain(&mut hashers, message).is_err()) {
        return Vec::new();
    }
    let finish = |(reading, hasher): (_, Hasher)| Reading { digest: hasher.finish(), ..reading };
    readings.into_iter().zip(hashers).map(finish).collect()
}
