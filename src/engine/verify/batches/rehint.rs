//! Adds hints to signatures. Verifying one finds its R, so no private key is needed.

use std::io::Write;

use super::{Batches, Parsed};
use crate::engine::batch::{Settings, Verifier, VerifierError};
use crate::engine::format::record::{Field, Rewriter};
use crate::engine::scheme::{Coordinates, Reason, Rehinting, Rules};
use crate::engine::verify::pipeline::{Flow, Piece, for_each_chunk};
use crate::engine::verify::{Input, InputError, Policy, VerifyError, by_kind};

/// R and −R of a valid record that takes hints.
type HintPoints = Result<Option<[Coordinates; 2]>, Reason>;

/// Copies the records to `out`, with every valid ECDSA signature rewritten, and counts them. An
/// invalid record has no R: it is copied as it is, and given to `on_invalid`.
pub fn rehint_batches(
    inputs: &[Input],
    policy: &Policy,
    flow: &Flow,
    rules: Rules,
    rehinting: Rehinting,
    out: &mut dyn Write,
    on_invalid: &mut dyn FnMut(InputError),
) -> Result<u64, VerifyError> {
    let settings = Settings { rules, ..Settings::default() };
    let mut verifier = Verifier::new(settings).map_err(VerifierError::from)?;
    let added = match rehinting {
        Rehinting::Recid => Some(Field::Recid),
        Rehinting::Point => Some(Field::Point),
        Rehinting::Even => None,
    };
    let (mut rewriter, mut total) = (Rewriter::new(&policy.layout.mapping, added), 0);
    for_each_chunk(&Batches(policy), inputs, flow, 0, &mut |chunk, position| {
        if position.is_last {
            verifier.expect_end();
        }
        let recovered = recover(chunk, &mut verifier)?;
        let mut rest = &recovered[..];
        if let Some(container) = position.opens {
            rewriter.start(container, out).map_err(VerifyError::Output)?;
        }
        for piece in chunk {
            let (parsed, mut entries) = (&piece.parsed, piece.parsed.entries.iter());
            for (frame, fault) in piece.frames() {
                let found = match fault {
                    Some(_) => Err(Reason::Malformed),
                    None => {
                        parsed.conclude(entries.next().expect("one for each record"), &mut rest)
                    }
                };
                if let Err(reason) = found {
                    let fate =
                        if frame.is_too_long { "too long to copy" } else { "so copied unchanged" };
                    let cause = format!("invalid ({}), {fate}", reason.code());
                    on_invalid(inputs[piece.input].error(Some(frame.line), cause));
                }
                let encoded = found.ok().and_then(|(own, both)| {
                    Some(rehinting.apply(own.suite.curve()?, &parsed.signed(own), &both?))
                });
                rewriter.write(frame, encoded.as_ref(), out).map_err(VerifyError::Output)?;
                total += 1;
            }
        }
        out.flush().map_err(VerifyError::Output)
    })?;
    Ok(total)
}

/// For every try of every record.
fn recover(
    chunk: &[Piece<Parsed>],
    verifier: &mut Verifier,
) -> Result<Vec<HintPoints>, VerifierError> {
    let records = chunk.iter().flat_map(|piece| piece.parsed.records());
    let records = records.map(|(suite, rigor, signed)| ((suite, rigor), signed));
    by_kind(records, |(suite, rigor), records| match suite.curve() {
        Some(curve) => {
            let found = verifier.recover(curve, &records)?.into_iter();
            Ok(found.map(|both| both.map(|both| suite.takes_hints().then_some(both))).collect())
        }
        None => {
            let verdicts = verifier.verify_with(suite, rigor, records.into())?;
            Ok(verdicts.iter().map(|verdict| verdict.map(|()| None)).collect())
        }
    })
}
