//! Adds hints to signatures. Verifying one finds its R, so no private key is needed.

use std::io::{self, Write};

use super::Batches;
use crate::engine::admission::{Policy, judge_by};
use crate::engine::batch::{Rigor, Settings, Verifier, VerifierError};
use crate::engine::format::record::{Field, Rewriter};
use crate::engine::parallel;
use crate::engine::scheme::{Coordinates, Encoded, Reason, Rehinting, Rules, Signed};
use crate::engine::suite::Suite;
use crate::engine::verify::pipeline::{Chunk, Flow, Piece, Pipeline};
use crate::engine::verify::{Input, InputError, VerifyError};

/// R and −R of a valid try that takes hints.
type HintPoints = Result<Option<[Coordinates; 2]>, Reason>;

/// Copies the records to `out`, with every valid ECDSA signature rewritten, and counts them. An
/// invalid record has no R: it is copied as it is, and given to `on_invalid`.
pub fn rehint_batches(
    (batches, inputs, flow): (&Batches, &[Input], &Flow),
    policy: &Policy,
    rules: Rules,
    rehinting: Rehinting,
    out: &mut (dyn Write + Send),
    on_invalid: &mut (dyn FnMut(InputError) + Send),
) -> Result<u64, VerifyError> {
    let settings = Settings { rules, ..Settings::default() };
    let verifier = Verifier::new(settings).map_err(VerifierError::from)?;
    let added = match rehinting {
        Rehinting::Recid => Some(Field::Recid),
        Rehinting::Point => Some(Field::Point),
        Rehinting::Even => None,
    };
    let copy_chunk = |mut chunk: Chunk| {
        if chunk.is_last {
            verifier.expect_end();
        }
        let rewritten = rewrite(&mut chunk.pieces, rehinting, &verifier)?;
        let (mut rewriter, mut header) =
            (Rewriter::new(&batches.layout.mapping, added), Copied::default());
        if let Some(container) = &chunk.container {
            header.error = rewriter.start(container, &mut header.bytes).err();
        }
        let pieces: Vec<_> = chunk.pieces.iter().zip(rewritten).collect();
        let mut copies = parallel::map(&pieces, |(piece, rewritten)| {
            Copied::of(piece, &inputs[piece.input], rewriter.clone(), rewritten)
        });
        if chunk.opens_container {
            copies.insert(0, header);
        }
        Ok(copies)
    };
    let mut total = 0;
    Pipeline { source: batches, inputs, flow }.for_each_chunk(
        policy,
        0,
        &copy_chunk,
        &mut |copies| {
            for Copied { bytes, records, invalid, error } in copies {
                invalid.into_iter().for_each(&mut *on_invalid);
                out.write_all(&bytes)
                    .and(error.map_or(Ok(()), Err))
                    .map_err(VerifyError::Output)?;
                total += records;
            }
            out.flush().map_err(VerifyError::Output)
        },
    )?;
    Ok(total)
}

/// A block's records as they are to be written.
#[derive(Default)]
struct Copied {
    bytes: Vec<u8>,
    records: u64,
    invalid: Vec<InputError>,
    /// Why the next record cannot be written.
    error: Option<io::Error>,
}

impl Copied {
    fn of(
        piece: &Piece,
        input: &Input,
        mut rewriter: Rewriter,
        rewritten: &[Option<Encoded>],
    ) -> Self {
        let room = piece.block.text.len() * 5 / 4;
        let mut copied = Self { bytes: Vec::with_capacity(room), ..Self::default() };
        for (record, frame) in piece.frames() {
            let verdict = piece.intake.finding(record).verdict;
            if let Err(reason) = verdict {
                let fate =
                    if frame.is_too_long { "too long to copy" } else { "so copied unchanged" };
                let cause = format!("invalid ({}), {fate}", reason.code());
                copied.invalid.push(input.error(Some(frame.line), cause));
            }
            let encoded = rewritten[record].as_ref().filter(|_| verdict.is_ok());
            copied.error = rewriter.write(frame, encoded, &mut copied.bytes).err();
            if copied.error.is_some() {
                break;
            }
            copied.records += 1;
        }
        copied
    }
}

/// Judges the chunk. Gives, by block and record, the new form of each true signature that takes hints.
fn rewrite(
    chunk: &mut [Piece],
    rehinting: Rehinting,
    verifier: &Verifier,
) -> Result<Vec<Vec<Option<Encoded>>>, VerifierError> {
    let mut blocks: Vec<_> = chunk.iter_mut().map(|piece| &mut piece.intake.tries).collect();
    let blanks = |count| std::iter::repeat_with(|| None).take(count).collect::<Vec<_>>();
    let mut rewritten: Vec<_> = blocks.iter().map(|tries| blanks(tries.record_count())).collect();
    judge_by(
        &mut blocks,
        Rigor::AsSettingsSay,
        |suite, rigor, tries| recover(verifier, suite, rigor, tries),
        |[block, record], suite, signed, points| {
            let apply = |(curve, points)| rehinting.apply(curve, signed, &points);
            rewritten[block][record] = suite.curve().zip(points).map(apply);
        },
    )?;
    Ok(rewritten)
}

fn recover(
    verifier: &Verifier,
    suite: Suite,
    rigor: Rigor,
    tries: Vec<Signed>,
) -> Result<Vec<HintPoints>, VerifierError> {
    Ok(match suite.curve() {
        Some(curve) => {
            let found = verifier.recover(curve, &tries)?.into_iter();
            found.map(|both| both.map(|both| suite.takes_hints().then_some(both))).collect()
        }
        None => {
            let verdicts = verifier.verify_with(suite, rigor, tries.into())?;
            verdicts.iter().map(|verdict| verdict.map(|()| None)).collect()
        }
    })
}
