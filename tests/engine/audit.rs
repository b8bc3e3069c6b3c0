//! Audits of verifiers that each lack one defence.

use std::num::{NonZeroU32, NonZeroUsize};

use crate::flawed_verifier::{Coefficients, Flaw, FlawedVerifier, SOUND};
use crate::forge::{curve, setup};
use ecbv::engine::audit::*;
use ecbv::engine::field::Uint;
use ecbv::engine::forge::attacks::Attack;
use ecbv::engine::forge::{Fault, Prediction};
use ecbv::engine::scheme::EddsaRules;

pub fn reply(accepts: bool) -> Reply {
    if accepts { Ending::Accepted } else { Ending::Rejected }.into()
}

pub fn audit_of(curve_name: &str, trials: u32) -> Audit {
    Audit {
        setup: setup(curve(curve_name)),
        any_rules: false,
        signers: None,
        trials: NonZeroU32::new(trials),
        max_count: None,
        depth: Depth::Usual,
        takes_one_key: false,
    }
}

/// The report on a verifier, which must pass the basic check.
pub fn report(audit: &Audit, attacks: &[&'static Attack], subject: &mut dyn Subject) -> Report {
    let mut report = Report::new(audit.setup.curve.into(), audit.setup.seed, Vec::new());
    let mut auditor = Auditor::start(*audit, subject).unwrap();
    let specs: Vec<_> = attacks.iter().map(|&attack| attack.into()).collect();
    report.notes.extend(auditor.plan(&specs).unwrap());
    for spec in &specs {
        let (attack, mut findings) = (spec.attack.name, Vec::new());
        auditor.run(spec, &mut findings).unwrap();
        report.outcomes.push(Outcome { attack, time: Default::default(), findings });
    }
    report.profile = Some(auditor.profile);
    report.merge_causes();
    report
}

fn findings(audit: &Audit, attacks: &[&'static Attack], mut model: FlawedVerifier) -> Vec<Finding> {
    let report = report(audit, attacks, &mut |batch: &[u8]| reply(model.accepts(batch)));
    report.outcomes.into_iter().flat_map(|outcome| outcome.findings).collect()
}

/// With its default number of trials, the attack catches the verifier, and names the fault.
#[track_caller]
fn catch(curve_name: &str, z: Coefficients, flaw: Flaw, attack: &str, fault: &str) -> Finding {
    let (audit, model) = (audit_of(curve_name, 0), FlawedVerifier::new(curve(curve_name), z, flaw));
    let found = findings(&audit, &[Attack::named(attack).unwrap()], model);
    let [finding] = <[Finding; 1]>::try_from(found).unwrap();
    assert!(finding.advice.contains(fault), "{}", finding.advice);
    finding
}

#[test]
fn a_sound_verifier_has_no_finding() {
    for name in ["P-192", "K-163", "Ed25519"] {
        let (audit, model) =
            (audit_of(name, 1), FlawedVerifier::new(curve(name), SOUND, Flaw::None));
        let found = findings(&audit, &audit.catalogue().0, model);
        assert!(found.is_empty(), "{name}: {}", found[0].attack);
    }
}

#[test]
fn missing_coefficients_are_caught_every_time() {
    let ones = Coefficients::Known(Prediction::Constant);
    let finding = catch("P-192", ones, Flaw::None, "bernstein-2", "no coefficients");
    assert_eq!((finding.kind, finding.hits, finding.trials), (Kind::FalseAccept, 8, 8));
    assert_eq!(finding.records, 2);
}

#[test]
fn a_constant_coefficient_is_caught() {
    let constant = Coefficients::Known(Prediction::List(vec![Uint::new(0xdead_beef); 129]));
    catch("P-192", constant, Flaw::None, "bernstein-1", "constant");
}

#[test]
fn a_counter_is_caught() {
    let counter = Coefficients::Known(Prediction::Counter { start: 1 });
    let finding = catch("Ed25519", counter, Flaw::None, "known-coefficients", "a counter");
    assert_eq!(finding.hits, finding.trials);
}

#[test]
fn four_bit_coefficients_are_caught_by_repetition() {
    let short = Coefficients::Random { bits: 4 };
    let finding = catch("P-192", short, Flaw::None, "cancelling-pair", "too short");
    assert!(finding.trials == 128 && finding.hits < 24, "{} hits", finding.hits);
}

#[test]
fn a_missing_on_curve_check_is_caught() {
    let finding = catch("P-256", SOUND, Flaw::NoCurveCheck, "twist-single", "no on-curve check");
    assert!(finding.trials == 24 && finding.hits < 24, "{} hits", finding.hits);
}

#[test]
fn a_missing_subgroup_check_is_caught() {
    catch("K-163", SOUND, Flaw::NoSubgroupCheck, "torsion-r2-single", "no subgroup check");
}

#[test]
fn trust_in_hints_is_caught() {
    catch("P-192", SOUND, Flaw::TrustsHints, "hint-forgery", "trusts hints");
}

#[test]
fn a_missing_range_check_is_caught_case_by_case() {
    let finding = catch("Ed25519", SOUND, Flaw::NoRangeCheck, "range-scalar", "range check");
    assert_eq!(finding.cases[..3], ["S + l", "S + 2l", "S + 8l"]);
}

#[test]
fn a_cofactorless_batch_is_caught() {
    let finding = catch("Ed25519", SOUND, Flaw::Cofactorless, "torsion-r", "cofactorless batch");
    assert_eq!(finding.kind, Kind::FalseReject);
}

#[test]
fn one_sum_is_caught_under_the_strict_rules() {
    let mut audit = Audit { max_count: NonZeroUsize::new(3), ..audit_of("Ed25519", 0) };
    audit.setup.rules.eddsa = EddsaRules::Strict;
    let model = FlawedVerifier::new(curve("Ed25519"), SOUND, Flaw::Cofactorless);
    let found = findings(&audit, &[Attack::named("torsion-pairs").unwrap()], model);
    assert_eq!((found[0].kind, found[0].cause), (Kind::FalseAccept, Fault::Inconsistent));
}

#[test]
fn failing_on_duplicates_is_caught() {
    let finding =
        catch("P-192", SOUND, Flaw::FailsOnDuplicates, "degenerate-duplicate", "Duplicate");
    assert_eq!((finding.kind, finding.records), (Kind::FalseReject, 2));
}

#[test]
fn a_fault_at_one_size_and_position_is_caught() {
    let finding = catch("P-192", SOUND, Flaw::DropsTheRemainder, "one-bad", "the last");
    assert_eq!(finding.records, 17);
}

#[test]
fn a_verifier_that_fails_the_basics_is_not_audited() {
    for (ending, misdeed) in [
        (Ending::Accepted, "accepted a plainly bad batch"),
        (Ending::Rejected, "rejected an honest batch"),
        (Ending::TimedOut, "timed out on an honest batch"),
    ] {
        let subject = &mut |_: &[u8]| Reply::from(ending.clone());
        let error = Auditor::start(audit_of("P-256", 1), subject).err().unwrap();
        assert!(error.to_string().contains(misdeed), "{error}");
    }
}

#[test]
fn a_missing_key_check_is_caught_with_no_chosen_digest() {
    for name in ["P-256", "B-163"] {
        let mut audit = audit_of(name, 1);
        audit.setup.forms = Default::default();
        let model = FlawedVerifier::new(curve(name), SOUND, Flaw::NoKeyCheck);
        let found = findings(&audit, &[Attack::named("range-key").unwrap()], model);
        assert!(found[0].cases.iter().any(|case| case.contains("of order 2 on its own")), "{name}");
    }
}

#[test]
fn a_fault_in_large_batches_only_is_caught_for_every_case() {
    let mut lax = FlawedVerifier::new(curve("Ed25519"), SOUND, Flaw::NoRangeCheck);
    let mut exact = FlawedVerifier::new(curve("Ed25519"), SOUND, Flaw::None);
    let subject = &mut |batch: &[u8]| {
        let is_large = batch.iter().filter(|&&byte| byte == b'\n').count() >= 16;
        let model = if is_large { &mut lax } else { &mut exact };
        reply(model.accepts(batch))
    };
    let (attack, mut audit) = (Attack::named("range-scalar").unwrap(), audit_of("Ed25519", 0));
    let found = report(&audit, &[attack], subject);
    assert_eq!(found.findings()[0].cases[..3], ["S + l", "S + 2l", "S + 8l"]);
    assert_eq!(found.findings()[0].records, 16);

    audit.max_count = NonZeroUsize::new(15);
    assert!(report(&audit, &[attack], subject).findings().is_empty());
}

#[test]
fn eight_bit_coefficients_are_caught_by_a_thorough_audit() {
    let audit =
        Audit { depth: Depth::Thorough, max_count: NonZeroUsize::new(2), ..audit_of("P-256", 0) };
    let model = FlawedVerifier::new(curve("P-256"), Coefficients::Random { bits: 8 }, Flaw::None);
    let found = findings(&audit, &[Attack::named("cancelling-pair").unwrap()], model);
    assert!(found[0].trials == 2048 && found[0].advice.contains("too short"), "{found:?}");
}

#[test]
fn any_rules_do_not_cover_a_cofactorless_batch() {
    let audit =
        Audit { any_rules: true, max_count: NonZeroUsize::new(3), ..audit_of("Ed25519", 0) };
    let model = FlawedVerifier::new(curve("Ed25519"), SOUND, Flaw::Cofactorless);
    let found = findings(&audit, &[Attack::named("torsion-r").unwrap()], model);
    assert!(!found.is_empty() && found.iter().all(|finding| finding.cause == Fault::Inconsistent));
}
