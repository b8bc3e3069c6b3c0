//! `ecbv recover`

use super::copy::{CopyFlags, Verification};
use super::{Answer, Error};
use crate::engine::verify::Revision;

/// Add the key or the address that each ECDSA signature gives; by itself that proves nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv recover --curve secp256k1 batch.jsonl\n  \
    ecbv recover --scheme ethereum --field pub=from --field digest=signed \\\n      \
    --field r=r --field s=s --field v=v --field id=hash sent.csv\n\n\
    Each record is printed again, with the `pub` that its signature and its `recid` or v give. Nearly \
    any signature gives some key, so a recovered key proves nothing until you compare it with the signer \
    whom you expect. `ecbv verify` makes that comparison.\n\n\
    A record that gives no key is copied unchanged and named on stderr, and the exit status is then 1.")]
pub struct Args {
    #[command(flatten)]
    copying: CopyFlags,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<Answer, Error> {
        if let Some(suite) = self.copying.suite()?.filter(|suite| !suite.has_recovery()) {
            let cause = format!("no key follows from a signature of {suite}");
            return Err(Error::usage(cause, "only ECDSA, ethereum and eip191 have recovery"));
        }
        self.copying.copy(Revision::Signer, Verification::default())
    }
}
