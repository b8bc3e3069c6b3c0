//! `--curve` and `--scheme`, which together say what records are signed in.

use super::Error;
use crate::engine::curve::CurveId;
use crate::engine::format::names;
use crate::engine::suite::Suite;

/// What the two flags name. Both may be given, if the scheme is on that curve.
pub fn named(curve: Option<CurveId>, scheme: Option<Suite>) -> Result<Option<Suite>, Error> {
    match (curve, scheme) {
        (Some(curve), Some(scheme)) if scheme.usual() != curve.into() => {
            Err(Error::usage(format!("{scheme} is no scheme on {curve}"), "drop --curve"))
        }
        _ => Ok(Suite::either(curve, scheme)),
    }
}

/// For a command that makes records, and so needs one of the flags.
#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct SuiteFlags {
    /// The curve; see `ecbv list curves`
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// A scheme other than ECDSA and Ed25519; see `ecbv list schemes`
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
}

impl SuiteFlags {
    pub fn suite(&self) -> Result<Suite, Error> {
        Ok(named(self.curve, self.scheme)?.expect("one of the flags is required"))
    }
}
