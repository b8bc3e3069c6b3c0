//! The source for JWTs, one a line. Their claims are never read.

mod keys;

pub use keys::TokenKeys;

use super::anonymous::CHUNK;
use super::explain::{self, Message, Suspect};
use super::pipeline::{Fault, Faults, Finding, Piece, Source};
use crate::engine::batch::{Verifier, VerifierError};
use crate::engine::format::blocks::{Block, Framing, Lines};
use crate::engine::format::token::{self, Token};

pub struct Tokens<'p> {
    pub keys: TokenKeys<'p>,
    /// Whether to try the usual mistakes on invalid tokens.
    pub explain: bool,
}

impl Source for Tokens<'_> {
    type Parsed = Vec<Token>;

    fn framing(&self) -> Box<dyn Framing> {
        Box::new(Lines::NotBlank)
    }

    fn parse(&self, block: &Block, faults: &mut Faults) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(block.frames().len());
        faults.each_frame(block, |_, frame| {
            tokens.push(Token::parse(token::trim(frame.text)).map_err(Fault::new)?);
            Ok(())
        });
        tokens
    }

    fn judge<'a>(
        &'a self,
        chunk: &'a [Piece<Vec<Token>>],
        verifier: &mut Verifier,
    ) -> Result<Vec<Finding<'a>>, VerifierError> {
        let tokens: Vec<_> = chunk.iter().flat_map(|piece| &piece.parsed).collect();
        let judgements = self.keys.judge(&tokens, verifier)?;
        let mut findings: Vec<_> = judgements.into_iter().map(Finding::from).collect();
        if self.explain {
            // An explanation holds a token's records under all the keys at once.
            let together = CHUNK.div_ceil(self.keys.trust.keys().len().max(1));
            for (findings, tokens) in findings.chunks_mut(together).zip(tokens.chunks(together)) {
                self.explain(findings, tokens, verifier);
            }
        }
        Ok(findings)
    }
}

impl Tokens<'_> {
    fn explain(&self, findings: &mut [Finding], tokens: &[&Token], verifier: &Verifier) {
        let attempt = |(finding, token): (&Finding, _)| {
            finding.verdict.is_err().then(|| self.keys.under_all(token))
        };
        let attempts: Vec<_> = findings.iter().zip(tokens.iter().copied()).map(attempt).collect();
        explain::findings(findings, verifier, &|i| {
            let records = attempts[i].as_ref()?.records().collect();
            Some(Suspect {
                records,
                hash: None,
                context: Vec::new(),
                message: Message::Bytes((&tokens[i].signed).into()),
            })
        });
    }
}
