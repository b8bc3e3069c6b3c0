//! Takes records to the engine, a chunk at a time.

use std::fmt;

use super::{Error, Reason, Record, Verdicts, VerifierBuilder};
use crate::engine::admission::{self, CHUNK, Message, Policy, Tries};
use crate::engine::batch::{self, Rigor, VerifierError};
use crate::engine::parallel::{self, Alone};

/// The records that one thread hashes together.
const PIECE: usize = 256;

/// Succeeds only if there are records, and all are valid.
///
/// Each call sets up a new [`Verifier`] with the default settings. Keep one of your own if you verify
/// often, or want every verdict.
///
/// ```
/// # use ecbv::{Error, PublicKey, Record, Scheme};
/// # let key = PublicKey::parse(include_bytes!("../../fixtures/keys/Ed25519.pub.pem"))?;
/// # let key = key.as_bytes();
/// # let message = include_bytes!("../../fixtures/keys/message.txt");
/// # let signature = include_bytes!("../../fixtures/keys/Ed25519.sig");
/// let good = Record::new(Scheme::Ed25519, key, message, signature);
/// ecbv::verify_batch(&[good])?;
///
/// let bad = Record::new(Scheme::Ed25519, key, b"another message", signature);
/// assert!(matches!(ecbv::verify_batch(&[good, bad]), Err(Error::Invalid { index: 1, .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// [`Error::Invalid`] for the first invalid record, [`Error::Empty`] or [`Error::Unfinished`].
pub fn verify_batch(records: &[Record<'_>]) -> Result<(), Error> {
    Verifier::new().verify_each(records)?.into_result()
}

/// Verifies batch after batch, and keeps tables for the keys that sign often.
///
/// Many threads may call one verifier at once, and then share its tables. It needs no lock around it.
/// The larger a batch, the less each record costs, so queue the records where you can.
///
/// By default a call runs on the current rayon pool, and starts the global one if there is none. So set
/// up your own first, or keep each call on its own thread with [`VerifierBuilder::parallel`].
///
/// The environment variable `ECBV_CPU` can hold it to `avx2` or `portable` code.
///
/// ```
/// # use ecbv::{PublicKey, Reason, Record, Scheme, Verifier};
/// # let pump = PublicKey::parse(include_bytes!("../../fixtures/keys/P-256.pub.pem"))?;
/// # let valve = PublicKey::parse(include_bytes!("../../fixtures/keys/Ed25519.pub.pem"))?;
/// # let message = include_bytes!("../../fixtures/keys/message.txt");
/// # let by_pump = include_bytes!("../../fixtures/keys/P-256.sig");
/// # let by_valve = include_bytes!("../../fixtures/keys/Ed25519.sig");
/// let verifier = Verifier::new();
/// let verdicts = verifier.verify_each(&[
///     Record::new(Scheme::P256, pump.as_bytes(), message, by_pump),
///     Record::new(Scheme::Ed25519, valve.as_bytes(), message, by_valve),
///     Record::new(Scheme::P256, pump.as_bytes(), b"another message", by_pump),
/// ])?;
/// assert_eq!(*verdicts, [Ok(()), Ok(()), Err(Reason::Equation)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Verifier {
    pub(super) engine: batch::Verifier,
    pub(super) policy: Policy,
    pub(super) rigor: Rigor,
    pub(super) is_parallel: bool,
    pub(super) allow_empty: bool,
}

impl Verifier {
    /// With the default settings: any key, the standards' rules, and 128 bits of soundness.
    pub fn new() -> Self {
        Self::builder().build().expect("the default settings are valid")
    }

    /// A builder for a verifier with other settings.
    pub fn builder() -> VerifierBuilder {
        VerifierBuilder::default()
    }

    /// A verdict for each record, in order. The records may mix schemes and signers.
    ///
    /// **`Ok` means that the records were judged, not that they are valid.** Look at the [`Verdicts`].
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] or [`Error::Unfinished`].
    pub fn verify_each(&self, records: &[Record<'_>]) -> Result<Verdicts, Error> {
        self.judge(records, |bytes| Message::Bytes(bytes))
    }

    /// Like [`verify_each`](Self::verify_each), for ECDSA records that have a digest in place of the
    /// message.
    ///
    /// <div class="warning">
    ///
    /// Compute each digest yourself, from the message. Anyone can forge a valid signature on a digest
    /// of their own making, under any key.
    ///
    /// </div>
    ///
    /// A digest must be as long as those of the record's [hash function](Record::with_hash). If it is
    /// not, or if the scheme is not ECDSA, the record is [`Reason::Malformed`]. So is one of Ethereum's
    /// schemes without [`allow_digests`](VerifierBuilder::allow_digests), since an address is a claimed signer.
    ///
    /// ```
    /// # use ecbv::{PublicKey, Record, Scheme, Verifier};
    /// # use sha2::{Digest, Sha256};
    /// # let key = PublicKey::parse(include_bytes!("../../fixtures/keys/P-256.pub.pem"))?;
    /// # let message = include_bytes!("../../fixtures/keys/message.txt");
    /// # let signature = include_bytes!("../../fixtures/keys/P-256.sig");
    /// let digest = Sha256::digest(message);
    /// let record = Record::new(Scheme::P256, key.as_bytes(), &digest, signature);
    /// assert!(Verifier::new().verify_each_digest(&[record])?.all_valid());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::UntrustedDigests`], [`Error::Empty`] or [`Error::Unfinished`].
    pub fn verify_each_digest(&self, records: &[Record<'_>]) -> Result<Verdicts, Error> {
        if !self.policy.takes_digests() {
            return Err(Error::UntrustedDigests);
        }
        self.judge(records, |bytes| Message::Digest(bytes))
    }

    /// The size of its tables now: at most [`max_table_bytes`](VerifierBuilder::max_table_bytes).
    pub fn table_bytes(&self) -> usize {
        self.engine.table_bytes()
    }

    fn judge(&self, records: &[Record], content: fn(&[u8]) -> Message) -> Result<Verdicts, Error> {
        let mut verdicts = Vec::with_capacity(records.len());
        self.for_each_chunk(&self.policy, records, content, &mut |blocks| {
            admission::judge(blocks, &self.engine, self.rigor)?;
            for tries in blocks {
                let verdict = |record| tries.verdict(record).map(drop).map_err(Reason::of);
                verdicts.extend((0..tries.record_count()).map(verdict));
            }
            Ok(())
        })?;
        Ok(Verdicts(verdicts))
    }

    /// Admits the records, and gives `work` the blocks of each chunk in turn.
    pub(super) fn for_each_chunk(
        &self,
        policy: &Policy,
        records: &[Record],
        content: fn(&[u8]) -> Message,
        work: &mut dyn FnMut(&mut [&mut Tries]) -> Result<(), VerifierError>,
    ) -> Result<(), Error> {
        if !admission::has_enough_records(records.len() as u64, self.allow_empty) {
            return Err(Error::Empty);
        }
        let _alone = (!self.is_parallel).then(Alone::begin);
        for chunk in records.chunks(CHUNK) {
            let mut pieces = parallel::map_pieces(chunk, PIECE, |records| {
                let mut tries = Tries::with_capacity(records.len());
                // A record that is unfit is malformed, which is all that the library says of it.
                records
                    .iter()
                    .for_each(|record| _ = policy.admit(&mut record.claim(content), &mut tries));
                tries
            });
            work(&mut pieces.iter_mut().collect::<Vec<_>>()).map_err(Error::unfinished)?;
        }
        Ok(())
    }
}

impl Default for Verifier {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Verifier").field("table_bytes", &self.table_bytes()).finish_non_exhaustive()
    }
}
