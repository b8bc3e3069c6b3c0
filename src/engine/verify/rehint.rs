//! Adds hints to signatures. Verifying one finds its R, so no private key is needed.

use std::io::Write;

use super::stream::for_each_chunk;
use super::{Input, InputError, Policy, VerifyError, by_suite};
use crate::engine::batch::{Settings, Verifier, VerifierError};
use crate::engine::format::rewrite::write_rehinted;
use crate::engine::scheme::{EddsaRules, Rehinting, Rules, Scheme};
use crate::engine::suite::Suite;

/// Copies the records to `out`, with every valid ECDSA signature rewritten. An invalid record has no
/// R: it is copied as it is, and given to `on_invalid`.
pub fn rehint_batches(
    inputs: &[Input],
    policy: &Policy,
    eddsa: EddsaRules,
    rehinting: Rehinting,
    out: &mut dyn Write,
    on_invalid: &mut dyn FnMut(InputError),
) -> Result<u64, VerifyError> {
    let settings = Settings { rules: Rules { eddsa, ..Rules::default() }, ..Settings::default() };
    let mut verifier = Verifier::new(settings).map_err(VerifierError::from)?;
    let mut total = 0;
    for_each_chunk(inputs, policy, 0, true, &mut |chunk| {
        let records = || chunk.iter().flat_map(|piece| piece.parsed.records());
        let recovered = by_suite(records(), |suite, records| match suite.curve() {
            Some(curve) => {
                Ok(verifier.recover(curve, records)?.into_iter().map(|r| r.map(Some)).collect())
            }
            None => Ok(verifier.verify(suite, records)?.iter().map(|v| v.map(|()| None)).collect()),
        })?;
        let mut results = records().zip(recovered);
        for piece in chunk {
            let lines = piece.block.iter().flat_map(|block| block.lines());
            let lines = lines.take(piece.parsed.labels().count());
            for ((number, line), (record, recovered)) in lines.zip(results.by_ref()) {
                let encoded = match record.and_then(|record| Ok((record, recovered?))) {
                    Ok(((Suite::Curve(curve), signed), Some(both)))
                        if Scheme::of(curve).takes_hints() =>
                    {
                        Some(rehinting.apply(curve, &signed, &both))
                    }
                    Ok(_) => None,
                    Err(reason) => {
                        let cause = format!("invalid ({}), so copied unchanged", reason.code());
                        on_invalid(inputs[piece.input].error(Some(number), cause));
                        None
                    }
                };
                write_rehinted(line, encoded.as_ref(), out).map_err(VerifyError::Output)?;
                total += 1;
            }
        }
        out.flush().map_err(VerifyError::Output)
    })?;
    Ok(total)
}
