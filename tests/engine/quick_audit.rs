//! What a quick audit finds of the faults that the other tests plant. docs/auditing.md gives the count.

use ecbv::engine::audit::{Audit, Auditor, Depth, Subject};
use ecbv::engine::forge::attacks::STALE_STATE;
use ecbv::engine::forge::spec::Spec;
use ecbv::engine::forge::{Fault, Forms, Prediction, Signers};
use ecbv::engine::scheme::{HintForm, SignatureFormat};
use serde_json::Value;

use crate::audit::{audit_of, reply, report};
use crate::flawed_plumbing::*;
use crate::flawed_verifier::{Coefficients, Flaw, FlawedVerifier, SOUND};

fn quick(curve_name: &str) -> Audit {
    let mut audit = Audit { depth: Depth::Quick, ..audit_of(curve_name, 0) };
    audit.setup.forms = Forms::default();
    audit
}

/// Runs the whole catalogue until its first finding.
fn finds_a_fault(audit: Audit, subject: &mut dyn Subject) -> bool {
    let attacks =
        audit.catalogue().0.into_iter().chain(subject.remembers().then_some(&STALE_STATE));
    let specs: Vec<_> = attacks.map(Spec::from).collect();
    let mut auditor = Auditor::start(audit, subject).unwrap();
    auditor.plan(&specs).unwrap();
    specs.iter().any(|spec| {
        let mut findings = Vec::new();
        auditor.run(spec, &mut findings).unwrap();
        !findings.is_empty()
    })
}

#[test]
fn it_finds_most_missing_defences() {
    let constant = Coefficients::Known(Prediction::Constant);
    let counter = Coefficients::Known(Prediction::Counter { start: 1 });
    for (curve_name, coefficients, flaw, is_found) in [
        ("P-256", constant, Flaw::None, true),
        ("P-256", counter, Flaw::None, true),
        ("P-256", Coefficients::Random { bits: 4 }, Flaw::None, false),
        ("P-256", Coefficients::Random { bits: 8 }, Flaw::None, false),
        ("P-256", SOUND, Flaw::NoCurveCheck, true),
        ("P-256", SOUND, Flaw::NoKeyCheck, true),
        ("P-256", SOUND, Flaw::TrustsHints, true),
        ("P-256", SOUND, Flaw::NoRangeCheck, true),
        ("P-256", SOUND, Flaw::NoLengthCheck, true),
        ("P-256", SOUND, Flaw::AcceptsInfinity, true),
        ("P-256", SOUND, Flaw::SkipsNonPoints, true),
        ("Ed25519", SOUND, Flaw::IgnoresSign, true),
        ("Ed25519", SOUND, Flaw::Cofactorless, true),
        ("P-256", SOUND, Flaw::FailsOnDuplicates, true),
        ("P-256", SOUND, Flaw::DropsTheRemainder, true),
        ("K-163", SOUND, Flaw::NoSubgroupCheck, true),
    ] {
        let mut audit = quick(curve_name);
        if flaw == Flaw::TrustsHints {
            audit.setup.style.hint = HintForm::Point;
        }
        let mut model = FlawedVerifier::new(audit.setup.curve, coefficients.clone(), flaw);
        let subject = &mut |batch: &[u8]| reply(model.accepts(batch));
        assert_eq!(finds_a_fault(audit, subject), is_found, "{coefficients:?}, {flaw:?}");
    }
}

#[test]
fn it_finds_most_faults_of_plumbing() {
    type Verifier = fn(&[Value]) -> bool;

    let usual = quick("P-256");
    let [mut der, mut low_s, mut one_key] = [usual; 3];
    der.setup.style.format = SignatureFormat::Der;
    low_s.setup.rules.low_s = true;
    one_key.signers = Some(Signers::ONE);
    let faults: [(Audit, Verifier, bool); 13] = [
        (usual, checks_only_the_last_piece, true),
        (usual, drops_records_past_512, false),
        (usual, refuses_large_batches, true),
        (usual, |records| tells_duplicates_by(["pub", "sig"], records), true),
        (usual, |records| caches_keys_by(2..66, records), true),
        (usual, checks_only_the_first_of_a_key, true),
        (usual, |records| cuts_messages(up_to_1024_bytes, records), true),
        (usual, |records| cuts_messages(up_to_a_nul, records), true),
        (usual, passes_over_unreadable_records, true),
        (usual, lets_two_failures_cancel, true),
        (der, |records| misses_under_one_key("r + n", records), false),
        (low_s, passes_a_high_s_alone, false),
        (one_key, takes_the_first_key_for_all, true),
    ];
    for (index, (audit, verifier, is_found)) in faults.into_iter().enumerate() {
        let subject = &mut |batch: &[u8]| reply(verifier(&parse(batch)));
        assert_eq!(finds_a_fault(audit, subject), is_found, "fault {index}");
    }
    assert!(finds_a_fault(usual, &mut Remembering::default()));
    assert!(finds_a_fault(usual, &mut Caching::default()));
}

#[test]
fn a_fault_that_fails_every_attack_is_one_cause_within_200_batches() {
    for curve_name in ["P-256", "Ed25519"] {
        let (audit, mut sizes) = (Audit { any_rules: true, ..quick(curve_name) }, Vec::new());
        let found = report(&audit, &audit.catalogue().0, &mut |batch: &[u8]| {
            let records = parse(batch);
            sizes.push(records.len());
            reply(checks_only_the_last_piece(&records))
        });
        assert!(sizes.len() <= 200 && sizes.iter().all(|&size| size <= 17), "{sizes:?}");
        let causes: Vec<_> = found.causes().iter().map(|group| group.cause).collect();
        assert_eq!(causes, [Fault::UncheckedRecords], "{curve_name}");
    }
}
