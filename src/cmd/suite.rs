//! `--curve` and `--scheme`, of which a command that makes records needs one.

use crate::engine::curve::CurveId;
use crate::engine::format::names;
use crate::engine::suite::Suite;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct SuiteFlags {
    /// The curve; see `ecbv list curves`
    #[arg(long, value_parser = names::curve)]
    curve: Option<CurveId>,
    /// A scheme other than ECDSA and Ed25519; see `ecbv list schemes`
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
}

impl SuiteFlags {
    pub fn suite(&self) -> Suite {
        Suite::either(self.curve, self.scheme).expect("one of the flags is required")
    }
}
