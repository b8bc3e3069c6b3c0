//! The keys that ECDSA signatures give.

use std::fmt;

use super::{Error, Reason, Record, Verifier};
use crate::engine::admission::{self, Message, Policy, Signer};

/// The key under which a signature is valid.
///
/// <div class="warning">
///
/// Nearly any signature gives some key, on any message. So this proves nothing until you have compared it
/// with the signer whom you expect.
///
/// </div>
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RecoveredKey(Signer);

impl RecoveredKey {
    /// The key as an uncompressed SEC 1 point.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.point
    }

    /// The key's address, if the record's scheme was Ethereum or EIP-191. Each call hashes the key.
    pub fn address(&self) -> Option<[u8; 20]> {
        self.0.address()
    }
}

impl fmt::Debug for RecoveredKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("RecoveredKey").field(&const_hex::encode(self.as_bytes())).finish()
    }
}

impl Verifier {
    /// The key that each record's signature gives, in order (SEC 1, §4.1.6). The result is exact.
    ///
    /// **A recovered key proves nothing until it is compared with a claimed signer.** A record's own key
    /// is not looked at, and neither are the trusted keys. If you know who should have signed,
    /// use [`verify_each`](Self::verify_each), which is faster where signers repeat.
    ///
    /// Plain ECDSA needs a [recovery id](Record::with_recovery_id), and without one the reason is
    /// [`Reason::Hint`]. Where no key fits it is [`Reason::Equation`], and in a scheme other than ECDSA,
    /// Ethereum or EIP-191 it is [`Reason::Malformed`].
    ///
    /// ```
    /// # use ecbv::{PublicKey, Record, Scheme, Verifier};
    /// # let expected = PublicKey::parse(include_bytes!("../../fixtures/keys/P-256.pub.pem"))?;
    /// # let message = include_bytes!("../../fixtures/keys/message.txt");
    /// # let signature = include_bytes!("../../fixtures/keys/P-256.sig");
    /// let record = Record::without_key(Scheme::P256, message, signature);
    /// let keys = Verifier::new().recover_each(&[0, 1].map(|id| record.with_recovery_id(id)))?;
    ///
    /// // Each id gives a key, but only one of them is the signer's.
    /// assert!(keys.iter().all(Result::is_ok));
    /// assert_eq!(keys.iter().flatten().filter(|key| key.as_bytes() == expected.as_bytes()).count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] or [`Error::Unfinished`].
    pub fn recover_each(
        &self,
        records: &[Record<'_>],
    ) -> Result<Vec<Result<RecoveredKey, Reason>>, Error> {
        self.recover(records, |bytes| Message::Bytes(bytes))
    }

    /// Like [`recover_each`](Self::recover_each), for records that have a digest in place of the message,
    /// such as a transaction's signing hash.
    ///
    /// Compute each digest yourself. On a digest of their own making, anyone can forge a signature that
    /// gives a key of their choice.
    ///
    /// # Errors
    ///
    /// [`Error::Empty`] or [`Error::Unfinished`].
    pub fn recover_each_digest(
        &self,
        records: &[Record<'_>],
    ) -> Result<Vec<Result<RecoveredKey, Reason>>, Error> {
        self.recover(records, |bytes| Message::Digest(bytes))
    }

    fn recover(
        &self,
        records: &[Record],
        content: fn(&[u8]) -> Message,
    ) -> Result<Vec<Result<RecoveredKey, Reason>>, Error> {
        let policy = Policy { recovers_keys: true, allow_digest: true, ..Policy::default() };
        let mut keys = Vec::with_capacity(records.len());
        self.for_each_chunk(&policy, records, content, &mut |blocks| {
            let signers = admission::recover_signers(blocks, &self.engine)?;
            for (tries, signers) in blocks.iter().zip(signers) {
                for (record, signer) in signers.into_iter().enumerate() {
                    let reason =
                        || Reason::of(tries.verdict(record).expect_err("it has no signer"));
                    keys.push(signer.map(RecoveredKey).ok_or_else(reason));
                }
            }
            Ok(())
        })?;
        Ok(keys)
    }
}
