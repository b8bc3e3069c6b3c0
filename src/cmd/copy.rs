//! What `ecbv hint` and `ecbv recover` share: each prints its batches again, with something added.

use std::io::BufWriter;
use std::path::PathBuf;

use super::inputs::{FileList, RecordFlags};
use super::progress::Progress;
use super::{Answer, Error, flags, output, suite};
use crate::engine::admission::Policy;
use crate::engine::curve::CurveId;
use crate::engine::format::names;
use crate::engine::format::record::{Field, Mapping};
use crate::engine::scheme::{EddsaRules, Hash, Rehinting, Rules};
use crate::engine::suite::Suite;
use crate::engine::verify::{Flow, Input, Revision, copy_batches};

#[derive(clap::Args)]
pub struct CopyFlags {
    /// Batches: JSON, CSV or TSV [default: stdin]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The curve of records that name none, and of keys in hex
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// The scheme of records that name none; see `ecbv list schemes`
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
    /// The hash of ECDSA records; one that names another is invalid
    #[arg(long, value_parser = names::hash)]
    hash: Option<Hash>,
    /// Make an ECDSA signature invalid if its s is above n/2
    #[arg(long)]
    pub low_s: bool,
    /// Accept an input with no records
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten, next_help_heading = "Input")]
    records: RecordFlags,
    #[command(flatten)]
    list: FileList,
}

/// What only a command that verifies its records has to say about them.
#[derive(Default)]
pub struct Verification {
    pub keys: Vec<Input>,
    pub context: Option<Vec<u8>>,
    pub rules: EddsaRules,
}

impl CopyFlags {
    pub fn suite(&self) -> Result<Option<Suite>, Error> {
        suite::named(self.curve, self.scheme)
    }

    pub fn copy(&self, revision: Revision, verification: Verification) -> Result<Answer, Error> {
        let Verification { keys, context, rules: eddsa } = verification;
        let inputs = self.list.inputs(&self.files, &keys)?;
        let mut batches = self.records.batches(&keys, false)?;
        make_room(&mut batches.layout.mapping, revision)?;
        let suite = self.suite()?;
        let policy = Policy {
            suite,
            hash: self.hash,
            context,
            trust: self.records.trust(&keys, suite)?,
            // A copy vouches for nothing, so a digest of anyone's making does no harm here.
            allow_digest: true,
            when: self.records.at.unwrap_or_default(),
            recovers_keys: revision == Revision::Signer,
            ..Policy::default()
        };
        let flow = Flow { is_copied: true, ..self.records.flow(false)? };

        let mut answer = Answer::Yes;
        let on_unchanged = &mut |record| {
            answer = Answer::No;
            output::note(format_args!("ecbv: {record}"));
        };
        let out = &mut BufWriter::with_capacity(64 << 10, output::Stdout);
        let _progress = Progress::start(&inputs);
        let rules = Rules { eddsa, low_s: self.low_s, ..Rules::default() };
        let source = (&batches, &inputs[..], &flow);
        let total = copy_batches(source, &policy, rules, revision, out, on_unchanged)?;
        flags::some_records(total, self.allow_empty || flow.is_interrupted()).map(|()| answer)
    }
}

/// Hints and keys are written as a record's own members or columns, and over no other field.
fn make_room(mapping: &mut Mapping, revision: Revision) -> Result<(), Error> {
    let written: &[_] = match revision {
        Revision::Hint(Rehinting::Even) if mapping.is_mapped(Field::S) => {
            let cause = "--as even changes `sig`, and these signatures are in parts";
            return Err(Error::usage(cause, "use --as recid"));
        }
        Revision::Hint(_) => &[Field::Recid, Field::Point],
        Revision::Signer => &[Field::Key],
    };
    for &field in written {
        let is_added = revision.added_field() == Some(field);
        let hint = format!("name a member or a column for it with --field {field}=NAME");
        if mapping.place(field).map_or(is_added, |place| place.source.starts_with('/')) {
            return Err(Error::usage(format!("there is no place to write `{field}`"), hint));
        }
        if mapping.holds_signed_data(field) {
            let cause =
                format!("`{field}` would be written over a value of the message, or the signature");
            return Err(Error::usage(cause, hint));
        }
        // `R` may be mapped only to keep it off a column `r`.
        if is_added || field == Field::Point {
            mapping.make_optional(field);
        }
    }
    Ok(())
}
