//! One row of a benchmark, before it is measured: a workload, and what runs on it.

use std::fmt::{self, Display};
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::engine::agree;
use crate::engine::batch::{Algorithm, AlgorithmSpec, Randomizer, RandomizerSpec, Settings};
use crate::engine::choice::Choice;
use crate::engine::forge::Signers;
use crate::engine::mul::Msm;
use crate::engine::scheme::{EddsaRules, HintForm, Rules, SignatureFormat};
use crate::engine::suite::Suite;

/// The value of a flag that takes none, in a row's name.
const SWITCH_ON: &str = "yes";

#[derive(Clone, Debug)]
pub struct Case {
    pub suite: Suite,
    pub task: Task,
    pub count: u64,
    pub signers: Signers,
    pub hint: HintForm,
    pub invalid: Invalid,
    pub threads: NonZeroUsize,
    pub tuning: Tuning,
}

#[derive(Clone, Debug)]
pub enum Task {
    Verify {
        method: Method,
        baseline: Method,
    },
    /// Claims Y = x·G, tested together as `n-prime` tests signatures.
    Exponentiations(Method),
    Peer(Peer),
    Operation(Operation),
}

/// What the papers time besides verification.
#[derive(Clone, Debug)]
pub enum Operation {
    /// Draws a coefficient z, and computes z·P.
    Multiply(Spelled<RandomizerSpec>),
    /// Draws two coefficients, and computes z₁·P₁ + z₂·P₂.
    MultiplyTwo(Spelled<RandomizerSpec>),
    /// u·G + v·P.
    DoubleMultiply,
    /// Finds a point from its known coordinate.
    Root,
    Keygen,
    Sign,
    /// RSA's public operation, with a modulus of this many bits.
    #[cfg(feature = "other-schemes")]
    Rsa(Spelled<usize>),
    /// A key agreement with one certificate. Its baseline has none.
    Agree {
        method: agree::Method,
        is_mqv: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Method {
    pub algorithm: Spelled<AlgorithmSpec>,
    pub randomizer: Spelled<RandomizerSpec>,
}

/// An outside verifier, written `NAME=COMMAND`.
#[derive(Clone, Debug)]
pub struct Peer {
    pub name: String,
    pub command: Vec<String>,
}

/// The flags of `verify` that were given. Each enters the row's name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub bits: Option<usize>,
    pub batch_size: Option<NonZeroUsize>,
    pub msm: Option<Msm>,
    pub rules: Option<EddsaRules>,
    pub sig_format: Option<SignatureFormat>,
    pub strict_hints: bool,
    pub no_sanity_check: bool,
}

/// How many of a batch's records are invalid.
#[derive(Clone, Copy, Debug)]
pub enum Invalid {
    Records(u64),
    Percent(f64),
}

/// A value, with the text that it was read from.
#[derive(Clone, Debug)]
pub struct Spelled<T> {
    pub value: T,
    pub text: String,
}

impl Case {
    /// One valid, plain signature on one thread.
    pub fn new(suite: impl Into<Suite>, task: Task) -> Self {
        Self {
            suite: suite.into(),
            task,
            count: 1,
            signers: Signers::ONE,
            hint: HintForm::None,
            invalid: Invalid::Records(0),
            threads: NonZeroUsize::MIN,
            tuning: Tuning::default(),
        }
    }

    /// The case as it runs: with the hint that it needs, and none that it cannot have.
    pub(super) fn settled(mut self) -> Self {
        let mut needs_hint = self.tuning.strict_hints;
        if let Task::Verify { method, baseline } = &mut self.task {
            for Method { algorithm, randomizer } in [method, baseline] {
                needs_hint |= matches!(algorithm.value.kind, Algorithm::NPrime | Algorithm::Antipa);
                if algorithm.value.kind.is_exact() && randomizer.value.kind == Randomizer::Auto {
                    *randomizer = Spelled::known("none");
                }
            }
        }
        self.hint = match self.hint {
            _ if !self.suite.takes_hints() => HintForm::None,
            HintForm::None if needs_hint => HintForm::Recid,
            hint => hint,
        };
        self
    }

    /// The row's `algorithm` and `randomizer`.
    pub(super) fn labels(&self) -> [&str; 2] {
        match &self.task {
            Task::Verify { method, .. } => [&method.algorithm.text, &method.randomizer.text],
            Task::Exponentiations(method) => ["exponentiations", &method.randomizer.text],
            Task::Peer(peer) => [&peer.name, "peer"],
            Task::Operation(Operation::Multiply(randomizer)) => ["multiply", &randomizer.text],
            Task::Operation(Operation::MultiplyTwo(spec)) => ["double-multiply", &spec.text],
            #[cfg(feature = "other-schemes")]
            Task::Operation(Operation::Rsa(bits)) => ["public-operation", &bits.text],
            Task::Operation(Operation::DoubleMultiply) => ["double-multiply", "none"],
            Task::Operation(Operation::Root) => ["root", "none"],
            Task::Operation(Operation::Keygen) => ["keygen", "none"],
            Task::Operation(Operation::Sign) => ["sign", "none"],
            Task::Operation(Operation::Agree { method, is_mqv }) => {
                [if *is_mqv { "ecmqv" } else { "ecdh" }, method.name()]
            }
        }
    }

    pub(super) fn baseline_label(&self) -> Option<String> {
        match &self.task {
            Task::Verify { baseline: Method { algorithm, randomizer }, .. } => {
                let is_implied = algorithm.value.kind.is_exact() || randomizer.text == "auto";
                Some(if is_implied {
                    algorithm.text.clone()
                } else {
                    format!("{algorithm}+{randomizer}")
                })
            }
            Task::Exponentiations(_) => Some("one by one".into()),
            Task::Peer(_) => Some("ecbv verify".into()),
            Task::Operation(Operation::Agree { .. }) => Some("no certificate".into()),
            Task::Operation(_) => None,
        }
    }

    /// What `compare` matches rows by. It holds all that was asked for, and nothing that was chosen.
    pub fn name(&self) -> String {
        let Self { suite, count, invalid, threads, .. } = self;
        let [algorithm, randomizer] = self.labels();
        let mut name = format!("{suite}/{algorithm}/{randomizer}");
        if matches!(self.task, Task::Operation(_)) {
            return name;
        }
        let (signers, hint) = (spell_signers(self.signers), spell(self.hint));
        name += &format!(
            "/n={count}/signers={signers}/hint={hint}/invalid={invalid}/threads={threads}"
        );
        let baseline = self.baseline_label().filter(|label| label != "single");
        let baseline = baseline.filter(|_| matches!(self.task, Task::Verify { .. }));
        for (key, value) in self.tuning.flags().into_iter().chain([("baseline", baseline)]) {
            name.extend(value.map(|value| format!("/{key}={value}")));
        }
        name
    }

    pub(super) fn signer_count(&self) -> u64 {
        match self.signers {
            Signers::Count(signers) => self.count.min(signers.get()),
            Signers::All => self.count,
        }
    }

    /// How this build of ecbv verifies the file `{}` as the row says. A peer's row has no method,
    /// and leaves that to ecbv. Only flags that the row needs are given, for the sake of old builds.
    pub(super) fn verify_command(&self, program: String) -> Vec<String> {
        let mut command = vec![program, "verify".into(), "--quiet".into()];
        command.push(format!("--threads={}", self.threads));
        let Tuning { rules, strict_hints, .. } = self.tuning;
        let mut tuning = Tuning { rules, strict_hints, ..Tuning::default() };
        if let Task::Verify { method, .. } = &self.task {
            let batch_size = method.settings(self.count, self.tuning).batch_size;
            tuning = Tuning { batch_size, ..self.tuning };
            command.push(format!("--algorithm={}", method.algorithm));
            command.extend([format!("--randomizer={}", method.randomizer), "--unsafe".into()]);
        }
        for (flag, value) in tuning.flags() {
            command.extend(value.map(|value| match &*value {
                SWITCH_ON => format!("--{flag}"),
                _ => format!("--{flag}={value}"),
            }));
        }
        command.push("{}".into());
        command
    }

    /// Whether `verify` would cut a longer input into batches like this one.
    pub(super) fn is_one_test(&self) -> bool {
        let Task::Verify { method, .. } = &self.task else { return false };
        let Settings { algorithm, batch_size, .. } = method.settings(self.count, self.tuning);
        let is_whole = batch_size.is_some_and(|size| size.get() as u64 == self.count);
        is_whole && algorithm != Algorithm::Auto && !algorithm.is_exact()
    }

    /// The settings of the method and of the baseline, which shares only the rules.
    pub(super) fn settings(&self, method: &Method, baseline: &Method) -> [Settings; 2] {
        let tuned = self.tuning;
        let untuned =
            Tuning { bits: None, batch_size: None, msm: None, no_sanity_check: false, ..tuned };
        [method.settings(self.count, tuned), baseline.settings(self.count, untuned)]
    }
}

impl Task {
    pub fn exponentiations(randomizer: Spelled<RandomizerSpec>) -> Self {
        Self::Exponentiations(Method { algorithm: Spelled::known("n-prime"), randomizer })
    }
}

impl Method {
    /// Needs names that are known to be right.
    pub fn known(algorithm: &str, randomizer: &str) -> Self {
        Self { algorithm: Spelled::known(algorithm), randomizer: Spelled::known(randomizer) }
    }

    pub(super) fn settings(&self, count: u64, tuning: Tuning) -> Settings {
        let AlgorithmSpec { kind: algorithm, reconstruct } = self.algorithm.value;
        let is_one_batch = algorithm != Algorithm::Auto
            && algorithm.max_batch_size().is_none_or(|limit| count <= limit as u64);
        let whole = NonZeroUsize::new(count as usize).filter(|_| is_one_batch);
        Settings {
            algorithm,
            reconstruct,
            randomizer: self.randomizer.value,
            bits: tuning.bits,
            batch_size: tuning.batch_size.or(whole),
            msm: tuning.msm.unwrap_or_default(),
            rules: Rules {
                eddsa: tuning.rules.unwrap_or_default(),
                signature_format: tuning.sig_format,
                strict_hints: tuning.strict_hints,
                skip_sanity_check: tuning.no_sanity_check,
                ..Rules::default()
            },
            allow_unsafe: true,
            ..Settings::default()
        }
    }
}

impl Tuning {
    fn flags(&self) -> [(&'static str, Option<String>); 7] {
        let switch = |is_on: bool| is_on.then(|| SWITCH_ON.into());
        [
            ("bits", self.bits.map(|bits| bits.to_string())),
            ("batch-size", self.batch_size.map(|size| size.to_string())),
            ("msm", self.msm.map(spell)),
            ("rules", self.rules.map(spell)),
            ("sig-format", self.sig_format.map(spell)),
            ("strict-hints", switch(self.strict_hints)),
            ("no-sanity-check", switch(self.no_sanity_check)),
        ]
    }
}

/// A value as its flag takes it.
pub fn spell(value: impl Choice) -> String {
    value.name().into()
}

pub fn spell_signers(signers: Signers) -> String {
    match signers {
        Signers::Count(count) => count.to_string(),
        Signers::All => "all".into(),
    }
}

impl Invalid {
    /// A share is rounded up, so that any share gives at least one.
    pub fn among(self, count: u64) -> u64 {
        match self {
            Self::Records(records) => records,
            Self::Percent(percent) => {
                (count * (percent * 1e6).round() as u64).div_ceil(100_000_000)
            }
        }
    }
}

impl FromStr for Invalid {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let invalid = match text.strip_suffix('%') {
            Some(share) => {
                share.parse().ok().filter(|p| (0.0..=100.0).contains(p)).map(Self::Percent)
            }
            None => text.parse().ok().map(Self::Records),
        };
        invalid.ok_or("expected a number of records, or a share from 0% to 100%")
    }
}

impl Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Records(records) => write!(f, "{records}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl FromStr for Peer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, command) = text.split_once('=').ok_or("expected NAME=COMMAND")?;
        if name.is_empty() || name.contains('/') {
            return Err("expected a name with no `/` before the `=`");
        }
        match shlex::split(command) {
            None => Err("the command has a quote that is never closed"),
            Some(command) if command.is_empty() => Err("expected a command after the `=`"),
            Some(command) => Ok(Self { name: name.into(), command }),
        }
    }
}

impl<T: FromStr<Err: fmt::Debug>> Spelled<T> {
    pub fn known(text: &str) -> Self {
        text.parse().expect("a built-in name")
    }
}

impl<T: FromStr> FromStr for Spelled<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self { value: text.parse()?, text: text.to_lowercase() })
    }
}

impl<T> Display for Spelled<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
