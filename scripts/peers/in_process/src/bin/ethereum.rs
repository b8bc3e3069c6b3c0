//! The loop that a node's author would write, over libsecp256k1's recovery and Keccak-256. It reads the
//! records of `ecbv gen --scheme ethereum`.
//!
//! `ethereum recover FILE` prints each record's sender.
//! `ethereum verify FILE` exits with 1 unless each sender is the record's `pub`.
//! `ethereum blocks FILE` has the loop and ecbv's library take turns on 200 records at a time. For each such
//! block it prints the microseconds for a record: of the loop, of `recover_each` and of `verify_each`.

use std::env;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use ecbv::{Record, Scheme, Verifier};
use secp256k1::Message;
use secp256k1::ecdsa::{RecoverableSignature, RecoveryId};
use serde::Deserialize;
use sha3::{Digest, Keccak256};

const BLOCK: usize = 200;

type Address = [u8; 20];

#[derive(Deserialize)]
struct Signed {
    #[serde(rename = "pub", with = "const_hex::serde")]
    address: Address,
    #[serde(with = "const_hex::serde")]
    msg: Vec<u8>,
    #[serde(with = "const_hex::serde")]
    sig: [u8; 65],
}

impl Signed {
    fn sender(&self) -> Option<Address> {
        let id = RecoveryId::from_u8_masked(self.sig[64].checked_sub(27)?);
        let signature = RecoverableSignature::from_compact(&self.sig[..64], id).ok()?;
        let digest = Message::from_digest(Keccak256::digest(&self.msg).into());
        let key = signature.recover(digest).ok()?.serialize_uncompressed();
        Keccak256::digest(&key[1..]).last_chunk().copied()
    }

    fn is_valid(&self) -> bool {
        self.sender() == Some(self.address)
    }

    fn record(&self) -> Record<'_> {
        Record::new(Scheme::Ethereum, &self.address, &self.msg, &self.sig)
    }
}

/// Each verifier lasts from block to block, as a node's would.
fn race_blocks(all: &[Signed]) -> Result<()> {
    let verifier = || Verifier::builder().parallel(false).build();
    let (recoverer, verifier) = (verifier()?, verifier()?);
    let by_loop = |block: &[Signed]| Ok(block.iter().all(Signed::is_valid));
    let by_recovery = |block: &[Signed]| {
        let keys = recoverer.recover_each(&block.iter().map(Signed::record).collect::<Vec<_>>())?;
        let senders = keys.into_iter().map(|key| key.ok()?.address());
        Ok(senders.eq(block.iter().map(|signed| Some(signed.address))))
    };
    let by_verifying = |block: &[Signed]| {
        Ok(verifier.verify_each(&block.iter().map(Signed::record).collect::<Vec<_>>())?.all_valid())
    };
    let contenders: [Contender; 3] = [&by_loop, &by_recovery, &by_verifying];
    for (round, block) in all.chunks_exact(BLOCK).enumerate() {
        let mut micros = [0.0; 3];
        for place in (round..round + 3).map(|turn| turn % 3) {
            let start = Instant::now();
            ensure!(contenders[place](block)?, "a contender has the wrong sender");
            micros[place] = 1e6 * start.elapsed().as_secs_f64() / BLOCK as f64;
        }
        println!("{} {} {}", micros[0], micros[1], micros[2]);
    }
    Ok(())
}

/// Says whether each record of a block has its sender's address.
type Contender<'a> = &'a dyn Fn(&[Signed]) -> Result<bool>;

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [task, file] = &arguments[..] else { bail!("usage: ethereum recover|verify|blocks FILE") };
    let text = fs::read_to_string(file)?;
    let records = text.lines().map(serde_json::from_str::<Signed>);
    let mut failures = 0;
    match task.as_str() {
        "recover" => {
            let mut out = BufWriter::new(io::stdout().lock());
            for signed in records {
                let sender = signed?.sender();
                failures += usize::from(sender.is_none());
                writeln!(out, "{}", sender.map(const_hex::encode_prefixed).unwrap_or_default())?;
            }
            out.flush()?;
        }
        "verify" => {
            for signed in records {
                failures += usize::from(!signed?.is_valid());
            }
        }
        "blocks" => race_blocks(&records.collect::<Result<Vec<_>, _>>()?)?,
        _ => bail!("unknown task {task:?}"),
    }
    Ok(ExitCode::from(u8::from(failures > 0)))
}
