//! `ecbv hint`

use std::path::PathBuf;

use super::copy::{CopyFlags, Verification};
use super::flags::ContextFlag;
use super::{Answer, Error};
use crate::engine::scheme::{EddsaRules, Rehinting};
use crate::engine::verify::{Input, Revision};

/// Add hints to plain signatures, so that they verify faster; needs no private key
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ecbv hint plain.jsonl --as recid > hinted.jsonl\n\n\
    Invalid records are copied unchanged and named on stderr, and the exit status is then 1.")]
pub struct Args {
    /// What to add
    #[arg(long = "as", value_name = "FORM")]
    rehinting: Rehinting,
    /// The signers, as for `verify`; one key serves records that have no `pub`
    #[arg(long, value_name = "PUB")]
    key: Vec<PathBuf>,
    /// The context of Ed25519ph and Ed25519ctx records; one in another, or in none, is invalid
    #[arg(long, value_name = "HEX")]
    context: Option<ContextFlag>,
    /// Which Ed25519 signatures are valid
    #[arg(long, default_value_t)]
    rules: EddsaRules,
    #[command(flatten)]
    copying: CopyFlags,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<Answer, Error> {
        if self.copying.low_s && self.rehinting == Rehinting::Even {
            let cause = "--as even negates half of all s, which makes them high";
            return Err(Error::usage(cause, "use --as recid, or drop --low-s"));
        }
        let verification = Verification {
            keys: self.key.iter().map(Input::from).collect(),
            context: self.context.as_ref().map(ContextFlag::to_vec),
            rules: self.rules,
        };
        self.copying.copy(Revision::Hint(self.rehinting), verification)
    }
}
