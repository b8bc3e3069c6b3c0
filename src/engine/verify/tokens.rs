//! Verifies the signatures of JWTs, one a line. Their claims are never read.
//!
//! A key has one algorithm, which its curve decides. A token is tried only under the keys whose
//! algorithm is the one that it names, and no key that it carries or points to is ever used.

use std::convert::Infallible;

use rayon::prelude::*;

use super::anonymous::{self, Anonymous, CHUNK};
use super::explain::{self, Source, Suspect};
use super::{Input, Policy, Sink, Trust, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::format::lines::{Block, Blocks, LineError, MAX_LINE};
use crate::engine::format::report::Outcome;
use crate::engine::format::token::{self, Token, TokenError};
use crate::engine::format::unicode::AsUtf8;
use crate::engine::scheme::Hasher;
use crate::engine::suite::Suite;

/// Gives `sink` a verdict on every token. If a line is in error, those before it still get theirs.
pub fn verify_tokens(
    inputs: &[Input],
    trust: &Trust,
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    for input in inputs {
        let mut blocks = Blocks::new(AsUtf8::new(input.open()?));
        loop {
            let (chunk, has_more) = read_chunk(&mut blocks);
            let lines = chunk.iter().flat_map(Block::lines).map(|(n, line)| (n, token::trim(line)));
            let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty()).collect();
            for lines in lines.chunks(CHUNK.div_ceil(trust.keys().len())) {
                verify_lines(input, lines, trust, policy, verifier, sink)?;
            }
            if !has_more.map_err(|error| input.line_error(blocks.next_line(), error))? {
                break;
            }
        }
    }
    Ok(())
}

fn read_chunk(blocks: &mut Blocks<impl std::io::Read>) -> (Vec<Block>, Result<bool, LineError>) {
    let (mut chunk, mut lines, mut bytes) = (Vec::new(), 0, 0);
    while lines < CHUNK && bytes < MAX_LINE {
        match blocks.read() {
            Ok(Some(block)) => {
                (lines, bytes) = (lines + block.line_count, bytes + block.text.len());
                chunk.push(block);
            }
            ending => return (chunk, ending.map(|_| false)),
        }
    }
    (chunk, Ok(true))
}

fn hash<'a>(line: &'a [u8], trust: &'a Trust) -> Result<(&'a [u8], Anonymous<'a>), TokenError> {
    let token = Token::parse(line)?;
    let suite = token.curve().map(Suite::from);
    let keys = trust.keys().iter().filter(|(own, _)| Some(*own) == suite);
    let feed = |hashers: &mut [Hasher]| {
        hashers.iter_mut().for_each(|hasher| hasher.update(token.signed));
        Ok::<_, Infallible>(())
    };
    let Ok(signature) = Anonymous::new(token.signature, keys, None, feed);
    Ok((token.signed, signature))
}

fn verify_lines(
    input: &Input,
    lines: &[(u64, &[u8])],
    trust: &Trust,
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    let results: Vec<_> = lines.par_iter().map(|(_, line)| hash(line, trust)).collect();
    let (messages, signatures): (Vec<_>, Vec<_>) =
        results.iter().map_while(|result| result.as_ref().ok()).map(|(m, s)| (*m, s)).unzip();
    let verdicts = anonymous::judge(&signatures, verifier)?;
    let suspect = |i: usize| {
        let (records, message) = (signatures[i].records().collect(), messages[i].into());
        Some(Suspect { records, hash: None, message: Source::Bytes(message) })
    };
    let explanations = explain::each(&verdicts, policy, verifier, &suspect);

    let file = &input.name();
    let mut outcomes =
        lines.iter().zip(&verdicts).enumerate().map(|(i, (&(line, _), &verdict))| Outcome {
            file,
            line: Some(line),
            id: None,
            verdict,
            explanation: explanations.get(i),
        });
    sink(&mut outcomes).map_err(VerifyError::Output)?;
    match results.get(verdicts.len()) {
        Some(Err(error)) => Err(input.error(Some(lines[verdicts.len()].0), error).into()),
        _ => Ok(()),
    }
}
