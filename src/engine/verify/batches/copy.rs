//! Copies batches, and adds to each record what its signature shows: its R once it is verified, or its key.

use std::io::{self, Write};

use super::Batches;
use crate::engine::admission::{Policy, Signer, Tries, judge_by, recover_signers};
use crate::engine::batch::{Rigor, Settings, Verifier, VerifierError};
use crate::engine::format::record::{Field, Rewriter};
use crate::engine::parallel;
use crate::engine::scheme::{Coordinates, Encoded, Reason, Rehinting, Rules, Signed};
use crate::engine::suite::Suite;
use crate::engine::verify::pipeline::{Chunk, Flow, Piece, Pipeline};
use crate::engine::verify::{Input, InputError, VerifyError};

/// What the copies gain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Revision {
    Hint(Rehinting),
    /// The key that the signature gives. The policy must be one that recovers keys.
    Signer,
}

impl Revision {
    /// The field that a table needs a column for.
    pub fn added_field(self) -> Option<Field> {
        match self {
            Self::Hint(Rehinting::Recid) => Some(Field::Recid),
            Self::Hint(Rehinting::Point) => Some(Field::Point),
            Self::Hint(Rehinting::Even) => None,
            Self::Signer => Some(Field::Key),
        }
    }

    /// Why a record stays as it is.
    fn obstacle(self, reason: Reason) -> String {
        let code = reason.code();
        match (self, reason) {
            (Self::Hint(_), _) => format!("invalid ({code})"),
            (Self::Signer, Reason::Hint) => "no key without a `recid`".into(),
            (Self::Signer, Reason::Algorithm) => "no key follows from its scheme".into(),
            (Self::Signer, _) => format!("no key ({code})"),
        }
    }
}

/// What changes in one record.
enum Edit {
    Signature(Encoded),
    Signer(Signer),
}

/// R and −R of a valid try that takes hints.
type HintPoints = Result<Option<[Coordinates; 2]>, Reason>;

/// Copies the records to `out`, revised, and counts them. One that is invalid or gives no key is copied as
/// it is, and given to `on_invalid`.
pub fn copy_batches(
    (batches, inputs, flow): (&Batches, &[Input], &Flow),
    policy: &Policy,
    rules: Rules,
    revision: Revision,
    out: &mut (dyn Write + Send),
    on_invalid: &mut (dyn FnMut(InputError) + Send),
) -> Result<u64, VerifyError> {
    let settings = Settings { rules, ..Settings::default() };
    let verifier = Verifier::new(settings).map_err(VerifierError::from)?;
    let mapping = &batches.layout.mapping;
    let copy_chunk = |mut chunk: Chunk| {
        if chunk.is_last {
            verifier.expect_end();
        }
        let edits = edits(&mut chunk.pieces, revision, &verifier)?;
        let (mut rewriter, mut header) =
            (Rewriter::new(mapping, revision.added_field()), Copied::default());
        if let Some(container) = &chunk.container {
            header.error = rewriter.start(container, &mut header.bytes).err();
        }
        let pieces: Vec<_> = chunk.pieces.iter().zip(edits).collect();
        let mut copies = parallel::map(&pieces, |(piece, edits)| {
            Copied::of(piece, &inputs[piece.input], rewriter.clone(), revision, edits)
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
        revision: Revision,
        edits: &[Option<Edit>],
    ) -> Self {
        let room = piece.block.text.len() * 5 / 4;
        let mut copied = Self { bytes: Vec::with_capacity(room), ..Self::default() };
        for (record, frame) in piece.frames() {
            let verdict = piece.intake.finding(record).verdict;
            if let Err(reason) = verdict {
                let fate =
                    if frame.is_too_long { "too long to copy" } else { "so copied unchanged" };
                let cause = format!("{}, {fate}", revision.obstacle(reason));
                copied.invalid.push(input.error(Some(frame.line), cause));
            }
            let out = &mut copied.bytes;
            let written = match edits[record].as_ref().filter(|_| verdict.is_ok()) {
                None => rewriter.write(frame, None, out),
                Some(Edit::Signature(encoded)) => rewriter.write(frame, Some(encoded), out),
                Some(Edit::Signer(signer)) => match signer.address() {
                    Some(address) => rewriter.write_key(frame, &address, out),
                    None => rewriter.write_key(frame, &signer.point, out),
                },
            };
            copied.error = written.err();
            if copied.error.is_some() {
                break;
            }
            copied.records += 1;
        }
        copied
    }
}

/// Judges the chunk, and gives its edits by block and record.
fn edits(
    chunk: &mut [Piece],
    revision: Revision,
    verifier: &Verifier,
) -> Result<Vec<Vec<Option<Edit>>>, VerifierError> {
    let blocks: &mut [_] =
        &mut chunk.iter_mut().map(|piece| &mut piece.intake.tries).collect::<Vec<_>>();
    match revision {
        Revision::Hint(rehinting) => rehint(blocks, rehinting, verifier),
        Revision::Signer => {
            let edits =
                |block: Vec<Option<_>>| block.into_iter().map(|s| s.map(Edit::Signer)).collect();
            Ok(recover_signers(blocks, verifier)?.into_iter().map(edits).collect())
        }
    }
}

/// The new form of each true signature that takes hints.
fn rehint(
    blocks: &mut [&mut Tries],
    rehinting: Rehinting,
    verifier: &Verifier,
) -> Result<Vec<Vec<Option<Edit>>>, VerifierError> {
    let mut edits: Vec<_> = blocks.iter().map(|tries| tries.blanks()).collect();
    judge_by(
        blocks,
        Rigor::AsSettingsSay,
        |suite, rigor, tries| hint_points(verifier, suite, rigor, tries),
        |[block, record], suite, signed, points| {
            let apply = |(curve, points)| Edit::Signature(rehinting.apply(curve, signed, &points));
            edits[block][record] = suite.curve().zip(points).map(apply);
        },
    )?;
    Ok(edits)
}

fn hint_points(
    verifier: &Verifier,
    suite: Suite,
    rigor: Rigor,
    tries: Vec<Signed>,
) -> Result<Vec<HintPoints>, VerifierError> {
    Ok(match suite.curve().filter(|_| suite.takes_hints()) {
        Some(curve) => {
            verifier.recover(curve, &tries)?.into_iter().map(|both| both.map(Some)).collect()
        }
        None => {
            let verdicts = verifier.verify_with(suite, rigor, tries.into())?;
            verdicts.iter().map(|verdict| verdict.map(|()| None)).collect()
        }
    })
}
