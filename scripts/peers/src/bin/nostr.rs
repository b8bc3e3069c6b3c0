//! The loop that a relay's operator would write, over serde_json, sha2 and libsecp256k1.
//!
//! `nostr filter FILE` prints the valid events, and exits with 1 if there are others.
//! `nostr make COUNT AUTHORS` prints events of about 600 bytes.

use std::borrow::Cow;
use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use secp256k1::{Keypair, XOnlyPublicKey, schnorr};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Deserialize, Serialize)]
struct Event<'a> {
    id: &'a str,
    pubkey: &'a str,
    created_at: u64,
    kind: u64,
    tags: Vec<Vec<String>>,
    #[serde(borrow)]
    content: Cow<'a, str>,
    sig: &'a str,
}

impl Event<'_> {
    fn hash(&self) -> Result<[u8; 32]> {
        let fields = (0, self.pubkey, self.created_at, self.kind, &self.tags, &self.content);
        Ok(Sha256::digest(serde_json::to_vec(&fields)?).into())
    }
}

fn is_valid(line: &str) -> Result<bool> {
    let event: Event = serde_json::from_str(line)?;
    let id = event.hash()?;
    let key = XOnlyPublicKey::from_byte_array(const_hex::decode_to_array(event.pubkey)?)?;
    let signature = schnorr::Signature::from_byte_array(const_hex::decode_to_array(event.sig)?);
    Ok(const_hex::encode(id) == event.id && signature.verify(&id, &key).is_ok())
}

fn filter(path: &str, out: &mut impl Write) -> Result<bool> {
    let mut all_valid = true;
    for line in BufReader::with_capacity(1 << 16, File::open(path)?).lines() {
        let line = line?;
        match is_valid(&line) {
            Ok(true) => writeln!(out, "{line}")?,
            Ok(false) | Err(_) => all_valid = false,
        }
    }
    Ok(all_valid)
}

fn make(count: u64, authors: u64, out: &mut impl Write) -> Result<()> {
    let scramble = |number: u64| <[u8; 32]>::from(Sha256::digest(number.to_le_bytes()));
    let keys = (0..authors).map(|author| Keypair::from_secret_bytes(scramble(author)));
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    for number in 0..count {
        let noise = scramble(authors + number);
        let key = &keys[u32::from_le_bytes(noise[..4].try_into()?) as usize % keys.len()];
        let pubkey = const_hex::encode(key.x_only_public_key().0.to_byte_array());
        let words = "and so on, ".repeat(usize::from(noise[4] % 25));
        let draft = Event {
            id: "",
            pubkey: &pubkey,
            created_at: 1_700_000_000 + number,
            kind: 1,
            tags: vec![vec!["e".into(), const_hex::encode(noise)], vec!["t".into(), "note".into()]],
            content: format!("Note {number} says \"hello\" 📦\n{words}").into(),
            sig: "",
        };
        let id = draft.hash()?;
        let sig = const_hex::encode(schnorr::sign_no_aux_rand(&id, key).to_byte_array());
        serde_json::to_writer(
            &mut *out,
            &Event { id: &const_hex::encode(id), sig: &sig, ..draft },
        )?;
        writeln!(out)?;
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let is_good = match &args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["filter", path] => filter(path, &mut out)?,
        ["make", count, authors] => {
            make(count.parse()?, authors.parse()?, &mut out).map(|()| true)?
        }
        _ => bail!("usage: nostr filter FILE, or nostr make COUNT AUTHORS"),
    };
    out.flush()?;
    Ok(ExitCode::from(u8::from(!is_good)))
}
