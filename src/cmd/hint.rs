//! `ecbv hint`

use std::io::BufWriter;
use std::path::PathBuf;

use super::progress::Progress;
use super::{Answer, Error, flags, output};
use crate::engine::curve::CurveId;
use crate::engine::format::names;
use crate::engine::scheme::{EddsaRules, Hash, Rehinting};
use crate::engine::verify::{Input, Policy, Trust, rehint_batches};

/// Add hints to plain signatures, so that they verify faster; needs no private key
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ecbv hint plain.jsonl --as recid > hinted.jsonl\n\n\
    Invalid records are copied unchanged and named on stderr, and the exit status is then 1.")]
pub struct Args {
    /// Batches, in JSON Lines or JSON [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to add
    #[arg(long = "as", value_name = "FORM", value_enum)]
    rehinting: Rehinting,
    /// The signers, as for `verify`; one key serves records that have no `pub`
    #[arg(long, value_name = "PUB")]
    key: Vec<PathBuf>,
    /// The curve of records that name none, and of keys in hex
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// The hash of ECDSA records; one that names another is invalid
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    /// Which Ed25519 signatures are valid
    #[arg(long, value_enum, default_value_t)]
    rules: EddsaRules,
    /// Accept an input with no records
    #[arg(long)]
    allow_empty: bool,
}

impl Args {
    pub fn run(self) -> Result<Answer, Error> {
        let (inputs, keys) =
            (flags::inputs(&self.files), self.key.iter().map(Input::from).collect::<Vec<_>>());
        flags::one_stdin(inputs.iter().chain(&keys))?;
        let suite = self.curve.map(Into::into);
        // A hint vouches for nothing, so a digest of anyone's making does no harm here.
        let policy = Policy {
            suite,
            hash: self.hash,
            trust: Trust::load(&keys, suite)?,
            allow_digest: true,
            explain: false,
        };
        let mut answer = Answer::Yes;
        let out = &mut BufWriter::with_capacity(64 << 10, output::Stdout);
        let _progress = Progress::start(&inputs);
        let total =
            rehint_batches(&inputs, &policy, self.rules, self.rehinting, out, &mut |invalid| {
                answer = Answer::No;
                output::note(format_args!("ecbv: {invalid}"));
            })?;
        flags::some_records(total, self.allow_empty).map(|()| answer)
    }
}
