//! Verifies the signatures of JWTs, one a line. Their claims are never read.

use rayon::prelude::*;

use super::anonymous::CHUNK;
use super::explain::{self, Source, Suspect};
use super::{Input, Policy, Sink, TokenKeys, VerifyError};
use crate::engine::batch::Verifier;
use crate::engine::format::lines::{Block, Blocks, LineError, MAX_LINE};
use crate::engine::format::report::Outcome;
use crate::engine::format::token::{self, Token};
use crate::engine::format::unicode::AsUtf8;

/// Gives `sink` a verdict on every token. If a line is in error, those before it still get theirs.
pub fn verify_tokens(
    inputs: &[Input],
    keys: TokenKeys,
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
            // An explanation holds a token's records under all the keys at once.
            let keys_held = if policy.explain { keys.trust.keys().len().max(1) } else { 1 };
            for lines in lines.chunks(CHUNK.div_ceil(keys_held)) {
                verify_lines(input, lines, keys, policy, verifier, sink)?;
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

fn verify_lines(
    input: &Input,
    lines: &[(u64, &[u8])],
    keys: TokenKeys,
    policy: &Policy,
    verifier: &mut Verifier,
    sink: &mut Sink,
) -> Result<(), VerifyError> {
    let results: Vec<_> = lines.par_iter().map(|(_, line)| Token::parse(line)).collect();
    let tokens: Vec<_> = results.iter().map_while(|result| result.as_ref().ok()).collect();
    let judgements = keys.judge(&tokens, verifier)?;
    let verdicts: Vec<_> = judgements.iter().map(|judgement| judgement.map(drop)).collect();
    let attempt =
        |i: usize| (policy.explain && verdicts[i].is_err()).then(|| keys.under_all(tokens[i]));
    let attempts: Vec<_> = (0..tokens.len()).map(attempt).collect();
    let suspect = |i: usize| {
        let records = attempts[i].as_ref()?.records().collect();
        Some(Suspect { records, hash: None, message: Source::Bytes(tokens[i].signed.into()) })
    };
    let explanations = explain::each(&verdicts, policy, verifier, &suspect);

    let file = &input.name();
    let mut outcomes = judgements.iter().enumerate().map(|(i, judgement)| Outcome {
        file,
        line: Some(lines[i].0),
        id: None,
        verdict: judgement.map(drop),
        explanation: explanations.get(i),
    });
    sink(&mut outcomes).map_err(VerifyError::Output)?;
    match results.get(verdicts.len()) {
        Some(Err(error)) => Err(input.error(Some(lines[verdicts.len()].0), error).into()),
        _ => Ok(()),
    }
}
