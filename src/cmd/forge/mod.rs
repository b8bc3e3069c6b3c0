//! `ecbv forge`, the flags that it shares with `audit`, and `ecbv list attacks`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::changes::{Access, Changes};
use super::flags::StyleFlags;
use super::suite::SuiteFlags;
use super::{Error, output};
use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::forge::attacks::{self, Attack, Need};
use crate::engine::forge::other::{self, Keyring};
use crate::engine::forge::spec::{self, Spec};
use crate::engine::forge::{Forger, Forms, MAX_COUNT, Outline, Placement, Setup, Signers, corpus};
use crate::engine::format::printable;
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{EddsaRules, HintForm, Rules, Scheme};
use crate::engine::suite::Suite;

/// Print a batch that is aimed at one fault of batch verifiers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv forge --curve P-256 --attack bernstein-2:at=1+3 --hint recid\n  \
    ecbv forge --curve Ed25519 --attack known-coefficients:file=z.txt --count 64\n  \
    ecbv forge --curve Ed25519 --attack all --seed 1 --out-dir tests/corpus\n  \
    ecbv forge --scheme dsa-star --attack naccache")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    setup: SetupFlags,
    /// The attack; see `ecbv list attacks`. With --out-dir, a list of them or `all`
    #[arg(long, value_name = "NAME[:K=V]")]
    attack: String,
    /// How many records, honest padding included [default: 8, or as many as the attack has]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT as i64))]
    count: Option<u32>,
    /// How many keys take turns to sign, or `all` for a key a record
    #[arg(long, value_name = "K|all", default_value = "all")]
    signers: Signers,
    /// Which Ed25519 signatures are expected to be valid
    #[arg(long, default_value_t)]
    rules: EddsaRules,
    /// Write a corpus here: one case a file, and manifest.json
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct SetupFlags {
    #[command(flatten)]
    style: StyleFlags,
    /// Other forms of ECDSA record that the verifier reads
    #[arg(long, value_name = "FORM,...", value_enum, value_delimiter = ',')]
    reads: Vec<Form>,
    /// Expect an ECDSA signature with s > n/2 to be invalid, and sign with low s
    #[arg(long)]
    low_s: bool,
    /// Expect a false hint to make its record invalid; sends `recid` unless --hint is `point`
    #[arg(long)]
    strict_hints: bool,
    /// Make the same batches every time [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// `digest` in place of `msg`, with any hash
    Digest,
    /// Compressed keys
    Compressed,
}

impl SetupFlags {
    /// `usual` is the forms to send if `--reads` names none.
    pub fn resolve(&self, curve: CurveId, eddsa: EddsaRules, usual: Forms, seed: u64) -> Setup {
        let Self { low_s, strict_hints, .. } = *self;
        let mut style = self.style.style();
        if strict_hints && style.hint == HintForm::None {
            style.hint = HintForm::Recid;
        }
        let [digest, compressed] =
            [Form::Digest, Form::Compressed].map(|f| self.reads.contains(&f));
        let forms = if self.reads.is_empty() { usual } else { Forms { digest, compressed } };
        let rules = Rules { eddsa, low_s, strict_hints, ..Rules::default() };
        Setup { curve, style, forms, rules, seed }
    }

    /// A random one is short enough to type, and for any JSON reader to keep exactly.
    pub fn seed(&self) -> Result<u64, getrandom::Error> {
        self.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)
    }
}

/// Refuses an `--out-dir` that is a file, or under one.
pub fn check_directory(directory: &Path) -> Result<(), Error> {
    if directory.ancestors().any(|path| path.exists() && !path.is_dir()) {
        let cause = format!("--out-dir {} is not a directory", directory.display());
        return Err(Error::usage(printable(&cause), "name a directory, or one to be made"));
    }
    Ok(())
}

impl Args {
    #[inline(never)]
    pub fn run(self) -> Result<(), Error> {
        let count = self.count.map(|count| count as usize);
        let outline = Outline { count, placement: Placement::Random, signers: self.signers };
        let seed = self.setup.seed()?;
        let first_name = self.attack.split(':').next().unwrap_or_default();
        match (self.suite.suite()?, &self.out_dir) {
            (Suite::Curve(curve), Some(directory)) => {
                let setup = self.setup.resolve(curve, self.rules, Forms::default(), seed);
                self.write_corpus(setup, outline, directory)
            }
            (Suite::Other(scheme), Some(_)) => Err(Error::usage(
                format!("there is no corpus for {scheme}"),
                "drop --out-dir, and name one attack",
            )),
            (Suite::Curve(_), None) if first_name == "all" || first_name.contains(',') => {
                Err(Error::usage("several attacks do not go in one batch", "give --out-dir DIR"))
            }
            (Suite::Curve(curve), None) => {
                let setup = self.setup.resolve(curve, self.rules, Forms::ALL, seed);
                let Spec { attack, parameters } = Spec::parse(&self.attack, curve)?;
                let outline = parameters.fit(outline);
                output::print(&Forger::new(attack, parameters, setup)?.batch(outline)?.lines())
            }
            (Suite::Other(scheme), None) => {
                let (attack, places) = spec::in_scheme(&self.attack, scheme)?;
                output::print(&attack.lines(
                    &Keyring::new(scheme, seed),
                    outline,
                    places.as_deref(),
                )?)
            }
        }
    }

    #[inline(never)]
    fn write_corpus(&self, setup: Setup, outline: Outline, directory: &Path) -> Result<(), Error> {
        let specs = if self.attack == "all" {
            let suitable = attacks::ALL.iter().filter(|attack| setup.obstacle(attack).is_none());
            suitable.map(Spec::from).collect()
        } else {
            let parse = |text| Spec::parse(text, setup.curve);
            self.attack.split(',').map(parse).collect::<Result<_, _>>()?
        };
        check_directory(directory)?;
        let mut changes = Changes::new([]);
        changes.make_directory(directory)?;
        corpus::write(specs, setup, outline, |name, contents| {
            changes.stage(&directory.join(name), contents, Access::Usual)
        })?;
        changes.commit()
    }
}

/// The items of `ecbv list attacks`.
pub fn catalogue(only: Option<Suite>) -> Vec<Value> {
    if let Some(Suite::Other(scheme)) = only {
        return other::Attack::on(scheme).map(|attack| describe_in(scheme, attack)).collect();
    }
    let only = only.and_then(Suite::curve);
    let exists = |attack: &&Attack| only.is_none_or(|curve| attack.exists_on(curve).is_ok());
    attacks::ALL.iter().filter(exists).map(describe).collect()
}

fn describe(attack: &Attack) -> Value {
    let curves: Vec<_> = CurveId::all().filter(|&curve| attack.exists_on(curve).is_ok()).collect();
    let schemes: Vec<_> =
        CurveId::all_variants().filter(|&id| attack.exists_on(id).is_ok()).collect();
    // Ed25519's variants have just its attacks, so they go without saying.
    let on = match schemes.iter().find(|&&id| Scheme::of(id) == Scheme::Bip340) {
        Some(bip340) => format!("{}, {bip340}", in_brief(&curves)),
        None => in_brief(&curves),
    };
    let parameters = attack.parameters().map(|(name, meaning)| (name.into(), meaning.into()));
    json!({
        "name": attack.name,
        "summary": attack.summary,
        "curves": curves.iter().map(|curve| curve.name).collect::<Vec<_>>(),
        "schemes": schemes.iter().map(|id| id.label()).collect::<Vec<_>>(),
        "on": on,
        "needs": attack.needs.map(Need::field),
        "parameters": Value::Object(parameters.collect()),
        "takes": attack.parameters().map(|(name, _)| name).collect::<Vec<_>>(),
        "advice": attack.advice,
    })
}

fn describe_in(scheme: OtherScheme, attack: &other::Attack) -> Value {
    let (name, meaning) = attacks::AT;
    json!({
        "name": attack.name,
        "summary": attack.summary,
        "scheme": scheme.name(),
        "on": scheme.name(),
        "needs": null,
        "parameters": { name: meaning },
        "takes": [name],
        "advice": attack.advice,
    })
}

/// The shortest description of these curves: as a list, or as a group and its exceptions.
fn in_brief(curves: &[CurveId]) -> String {
    let list = |curves: &[CurveId]| curves.iter().map(|id| id.name).collect::<Vec<_>>().join(" ");
    let as_group = |name: &str, has: fn(&CurveId) -> bool| {
        let missing: Vec<_> = CurveId::all().filter(|id| has(id) && !curves.contains(id)).collect();
        let others: Vec<_> = curves.iter().copied().filter(|id| !has(id)).collect();
        let clause = |word, curves: &[CurveId]| match curves {
            [] => String::new(),
            _ => format!(" {word} {}", list(curves)),
        };
        format!("{name}{}{}", clause("but", &missing), clause("and", &others))
    };
    let descriptions = [
        list(curves),
        as_group("all", |_| true),
        as_group("ECDSA", |&id| Scheme::of(id) == Scheme::Ecdsa),
        as_group("binary", |id| id.is_binary()),
    ];
    descriptions.into_iter().min_by_key(String::len).expect("four of them")
}
