//! The settings of a verifier.

use std::ops::RangeInclusive;

use super::{Ed25519Rules, Error, PublicKey, SignatureFormat, Verifier};
use crate::engine::admission::{Policy, Trust};
use crate::engine::batch::{self, Rigor, Settings};
use crate::engine::scheme::Rules;

/// From the least that the engine calls safe, to what it reaches on every curve.
const SOUNDNESS: RangeInclusive<u32> = 80..=128;

/// The settings of a [`Verifier`]. None of them lets an invalid record pass with a probability above
/// 2⁻⁸⁰.
///
/// ```
/// # use ecbv::{Ed25519Rules, PublicKey, Reason, Record, Scheme, Verifier};
/// # let pem = include_bytes!("../../fixtures/keys/P-256.pub.pem");
/// # let stranger = PublicKey::parse(include_bytes!("../../fixtures/one-signer.pub.pem"))?;
/// # let message = include_bytes!("../../fixtures/keys/message.txt");
/// # let signature = include_bytes!("../../fixtures/keys/P-256.sig");
/// let verifier = Verifier::builder()
///     .trusted_keys(PublicKey::parse_all(pem)?)
///     .ed25519_rules(Ed25519Rules::Zip215)
///     .max_table_bytes(8 << 20)
///     .parallel(false)
///     .build()?;
///
/// let record = Record::new(Scheme::P256, stranger.as_bytes(), message, signature);
/// assert_eq!(verifier.verify_each(&[record])?[0], Err(Reason::UntrustedKey));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct VerifierBuilder {
    trusted_keys: Option<Vec<PublicKey>>,
    rules: Rules,
    soundness: u32,
    is_exact: bool,
    allow_empty: bool,
    allow_digests: bool,
    is_parallel: bool,
    max_table_bytes: usize,
}

impl Default for VerifierBuilder {
    fn default() -> Self {
        Self {
            trusted_keys: None,
            rules: Rules::default(),
            soundness: *SOUNDNESS.end(),
            is_exact: false,
            allow_empty: false,
            allow_digests: false,
            is_parallel: true,
            max_table_bytes: 64 << 20,
        }
    }
}

impl VerifierBuilder {
    /// Trusts these keys, with those of earlier calls, and no others. Each is trusted for its own
    /// [scheme](PublicKey::scheme) alone. If there are none, no record is valid.
    ///
    /// Without this call any key will do, and a valid record shows only that its own key signed it.
    pub fn trusted_keys(mut self, keys: impl IntoIterator<Item = PublicKey>) -> Self {
        self.trusted_keys.get_or_insert_default().extend(keys);
        self
    }

    /// Sets the rules of Ed25519 and its variants. The default is [`Ed25519Rules::Rfc8032`].
    pub fn ed25519_rules(mut self, rules: Ed25519Rules) -> Self {
        self.rules.eddsa = rules.in_engine();
        self
    }

    /// Accepts ECDSA signatures in this format only. By default one is read as DER, and failing that
    /// as r‖s.
    pub fn signature_format(mut self, format: SignatureFormat) -> Self {
        self.rules.signature_format = Some(format.in_engine());
        self
    }

    /// Makes an ECDSA signature invalid if its s is above n/2, as Bitcoin and Ethereum do. Off by
    /// default.
    pub fn low_s(mut self, on: bool) -> Self {
        self.rules.low_s = on;
        self
    }

    /// Makes an ECDSA record invalid if it has no [hint](crate::Record::with_recovery_id), or a false
    /// one. Off by default.
    pub fn strict_hints(mut self, on: bool) -> Self {
        self.rules.strict_hints = on;
        self
    }

    /// Lets an invalid record pass with probability at most 2^−`bits`, even if a forger chose the
    /// whole batch. It is from 80 to 128, which is the default. A valid record never fails.
    pub fn soundness(self, bits: u32) -> Self {
        Self { soundness: bits, ..self }
    }

    /// Checks each record's own equation, which takes no chance and needs no random numbers. It is
    /// slower where there are many signers. Off by default.
    pub fn exact(self, on: bool) -> Self {
        Self { is_exact: on, ..self }
    }

    /// Accepts a batch with no records. Off by default, since "all are valid" would be true of it.
    pub fn allow_empty(self, on: bool) -> Self {
        Self { allow_empty: on, ..self }
    }

    /// Lets a verifier with trusted keys take [digests](Verifier::verify_each_digest), and any verifier
    /// take them in Ethereum's schemes. Turn it on only if you compute every digest yourself. Off by default.
    pub fn allow_digests(self, on: bool) -> Self {
        Self { allow_digests: on, ..self }
    }

    /// On by default: a call runs on the rayon pool that it is made in, or else on the global one.
    /// When off, it runs on the calling thread alone, and no thread is ever started.
    pub fn parallel(self, on: bool) -> Self {
        Self { is_parallel: on, ..self }
    }

    /// Limits the tables that are kept from call to call. The default is 64 MiB, and the schemes in
    /// use share it equally. A lower limit costs speed where signers repeat, and changes no verdict.
    ///
    /// Besides the tables, a verifier counts the records of up to 65,536 keys for each scheme, and
    /// keeps up to 1,024 decoded. It also keeps the keys of up to 200,000 of Ethereum's addresses, in
    /// 23 MB. Each call needs room to work on up to 32,768 records, and holds on to the tables that it
    /// uses until it ends.
    pub fn max_table_bytes(self, bytes: usize) -> Self {
        Self { max_table_bytes: bytes, ..self }
    }

    /// The verifier with these settings.
    ///
    /// # Errors
    ///
    /// [`Error::Soundness`], if that is out of range.
    pub fn build(self) -> Result<Verifier, Error> {
        let Self { rules, soundness: bits, is_parallel, allow_empty, allow_digests, .. } = self;
        if !SOUNDNESS.contains(&bits) {
            return Err(Error::Soundness { bits });
        }
        let settings = Settings { rules, bits: Some(bits as usize), ..Settings::default() };
        let engine = batch::Verifier::new(settings).map_err(Error::unfinished)?;
        let trust = self.trusted_keys.map(|keys| {
            let mut trust = Trust::with_schemes_apart();
            // A record has no name, so all the keys can share one.
            keys.iter().for_each(|key| trust.add(&key.signer, &[String::new()]));
            trust
        });
        Ok(Verifier {
            engine: engine.with_table_limit(self.max_table_bytes),
            policy: Policy { trust, allow_digest: allow_digests, ..Policy::default() },
            rigor: if self.is_exact { Rigor::Exact } else { Rigor::AsSettingsSay },
            is_parallel,
            allow_empty,
        })
    }
}
