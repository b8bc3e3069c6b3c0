//! `ecbv pubkey`

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Error, flags, output};
use crate::engine::format::keys;
use crate::engine::verify::{Input, read_keys};

/// Print the public key of a private key or a certificate, as SPKI PEM
#[derive(clap::Args)]
#[command(after_help = "A file of several keys gives each once, in order. Of a chain of \
    certificates, only the signer's key is printed.\n\n\
    Examples:\n  \
    ecbv pubkey key.pem > pub.pem\n  \
    ecbv pubkey ~/.ssh/id_ed25519")]
pub struct Args {
    /// A private key, a certificate, or a public key in another format; `-` is stdin
    key: PathBuf,
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<(), Error> {
        let file = Input::from(&self.key);
        flags::check_inputs([&file])?;
        let (mut seen, mut text) = (HashSet::new(), String::new());
        for key in read_keys(&file)? {
            let pem = keys::public_pem(&key.public());
            if seen.insert(pem.clone()) {
                text += &pem;
            }
        }
        output::print(text.as_bytes())
    }
}
