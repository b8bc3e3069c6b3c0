//! `ecbv forge`, the flags that it shares with `audit`, and `ecbv list attacks`.

use serde_json::{Value, json};

use super::flags::StyleFlags;
use super::suite::SuiteFlags;
use super::{Error, output};
use crate::engine::choice::Choice;
use crate::engine::curve::CurveId;
use crate::engine::forge::attacks::{self, Attack, Need};
use crate::engine::forge::other::{self, Keyring};
use crate::engine::forge::spec::{self, Spec};
use crate::engine::forge::{Forger, Forms, MAX_COUNT, Outline, Placement, Setup, Signers};
use crate::engine::other_schemes::OtherScheme;
use crate::engine::scheme::{EddsaRules, HintForm, Rules, Scheme};
use crate::engine::suite::Suite;

/// Print a batch that is aimed at one fault of batch verifiers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv forge --curve P-256 --attack bernstein-2:at=1+3 --hint recid\n  \
    ecbv forge --curve Ed25519 --attack known-coefficients:file=z.txt --count 64\n  \
    ecbv forge --scheme dsa-star --attack naccache")]
pub struct Args {
    #[command(flatten)]
    suite: SuiteFlags,
    #[command(flatten)]
    setup: SetupFlags,
    /// The attack; see `ecbv list attacks`
    #[arg(long, value_name = "NAME[:K=V]")]
    attack: String,
    /// How many records, honest padding included [default: 8, or as many as the attack has]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT as i64))]
    count: Option<u32>,
    /// How many keys take turns to sign, or `all` for a key a record
    #[arg(long, value_name = "K|all", default_value = "all")]
    signers: Signers,
}

#[derive(clap::Args)]
pub struct SetupFlags {
    #[command(flatten)]
    style: StyleFlags,
    /// Which Ed25519 signatures are expected to be valid
    #[arg(long, value_enum, default_value_t)]
    rules: EddsaRules,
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

impl SetupFlags {
    pub fn resolve(&self, curve: CurveId, forms: Forms) -> Result<Setup, Error> {
        let Self { rules: eddsa, low_s, strict_hints, .. } = *self;
        let mut style = self.style.style();
        if strict_hints && style.hint == HintForm::None {
            style.hint = HintForm::Recid;
        }
        let rules = Rules { eddsa, low_s, strict_hints, ..Rules::default() };
        Ok(Setup { curve, style, forms, rules, seed: self.seed()? })
    }

    /// A random one is short enough to type, and for any JSON reader to keep exactly.
    fn seed(&self) -> Result<u64, getrandom::Error> {
        self.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)
    }
}

impl Args {
    pub fn run(self) -> Result<(), Error> {
        let count = self.count.map(|count| count as usize);
        let outline = Outline { count, placement: Placement::Random, signers: self.signers };
        output::print(&match self.suite.suite()? {
            Suite::Curve(curve) => self.on_curve(curve, outline)?,
            Suite::Other(scheme) => {
                let (attack, places) = spec::in_scheme(&self.attack, scheme)?;
                attack.lines(
                    &Keyring::new(scheme, self.setup.seed()?),
                    outline,
                    places.as_deref(),
                )?
            }
        })
    }

    fn on_curve(&self, curve: CurveId, outline: Outline) -> Result<Vec<u8>, Error> {
        /// A list of coefficients that is no longer than this sets the size of the batch.
        const SHORT_LIST: usize = 8;

        let setup = self.setup.resolve(curve, Forms::ALL)?;
        let Spec { attack, parameters } = Spec::parse(&self.attack, setup.curve)?;
        let listed = parameters.prediction.reach().filter(|&length| length <= SHORT_LIST);
        let outline = Outline { count: outline.count.or(listed), ..outline };
        Ok(Forger::new(attack, parameters, setup)?.batch(outline)?.lines())
    }
}

/// The items of `ecbv list attacks`.
pub fn catalogue(only: Option<Suite>) -> Vec<Value> {
    if let Some(Suite::Other(scheme)) = only {
        return other::Attack::on(scheme).map(|attack| describe_in(scheme, attack)).collect();
    }
    let only = only.and_then(Suite::curve);
    let exists = |attack: &&Attack| only.is_none_or(|curve| (attack.curves)(curve).is_ok());
    attacks::ALL.iter().filter(exists).map(describe).collect()
}

fn describe(attack: &Attack) -> Value {
    let curves: Vec<_> = CurveId::all().filter(|&curve| (attack.curves)(curve).is_ok()).collect();
    let schemes: Vec<_> =
        CurveId::all_variants().filter(|&id| (attack.curves)(id).is_ok()).collect();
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
