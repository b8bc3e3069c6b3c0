//! `ecbv keygen`

use std::path::{Path, PathBuf};

use super::changes::{Access, Changes};
use super::{Error, output, suite};
use crate::engine::curve::CurveId;
use crate::engine::format::{keys, names};
use crate::engine::scheme::SecretKey;
use crate::engine::suite::Suite;

/// Generate a key pair, as PKCS#8 and SPKI PEM
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ecbv keygen --curve P-256 --out key.pem --pub-out pub.pem")]
pub struct Args {
    /// The curve; see `ecbv list curves`
    #[arg(long, value_parser = names::curve, required_unless_present = "scheme")]
    curve: Option<CurveId>,
    /// In place of a curve, a scheme on one: bip340, ethereum, eip191, ed25519ph or ed25519ctx
    #[arg(long, value_parser = names::scheme)]
    scheme: Option<Suite>,
    /// Where to save the private key, readable by you alone [default: stdout]
    #[arg(long, value_name = "KEY")]
    out: Option<PathBuf>,
    /// Where to save the public key; `-` for stdout
    #[arg(long, value_name = "PUB")]
    pub_out: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<(), Error> {
        let suite = suite::named(self.curve, self.scheme)?.expect("one of the flags is required");
        let curve = suite.curve().ok_or_else(|| {
            let cause = format!("ecbv makes no lasting keys for {suite}");
            Error::usage(cause, "`ecbv gen` makes such records for tests")
        })?;
        let key = SecretKey::generate(curve.usual())?;
        let (secret, public) = (keys::secret_pem(&key), keys::public_pem(key.public()));
        let mut outputs =
            vec![(self.out.as_deref().unwrap_or(STDOUT.as_ref()), &*secret, Access::OwnerOnly)];
        outputs.extend(self.pub_out.as_deref().map(|path| (path, &public, Access::Usual)));
        let (printed, saved): (Vec<_>, Vec<_>) =
            outputs.into_iter().partition(|(path, ..)| *path == STDOUT);

        if let [(first, ..), (second, ..)] = saved[..]
            && resolve(first) == resolve(second)
        {
            return Err(Error::usage("--out and --pub-out are the same file", "name two files"));
        }
        let mut changes = Changes::of_keys(self.force);
        for (path, pem, access) in saved {
            changes.stage(path, pem.as_bytes(), access)?;
        }
        printed.into_iter().try_for_each(|(_, pem, _)| output::print(pem.as_bytes()))?;
        changes.commit()
    }
}

const STDOUT: &str = "-";

/// The real directory and the name of a file that may not exist yet.
fn resolve(path: &Path) -> (Option<PathBuf>, Option<&std::ffi::OsStr>) {
    let directory =
        path.parent().and_then(|parent| Path::new(".").join(parent).canonicalize().ok());
    (directory, path.file_name())
}
