//! The figures of Struik (2011): what a certificate adds to a key agreement, on P-384 and against RSA.

use super::{NS_PER_MS, Sheet, curve};
use crate::engine::agree::Method::{self, Antipa, Combined, CombinedNaf, Separate};
use crate::engine::bench::case::{Case, Operation, Task};
use crate::engine::bench::table::Quantity;
use crate::engine::choice::Choice;
#[cfg(feature = "other-schemes")]
use crate::engine::{bench::Spelled, other_schemes::OtherScheme};

const NOTE: &str = "A method's column is what one certificate adds to that method's own key \
                    computation. separate is the paper's ordinary, and antipa its fast. The paper \
                    has NAFs and joint sparse forms; ecbv has wider windows, and only combined-naf \
                    computes the key in variable time.";

/// The paper's additions, doublings and their weighted total.
type Estimate = [f64; 3];

struct Section {
    name: &'static str,
    is_mqv: bool,
    key: Estimate,
    /// What a certificate adds, where the paper says.
    methods: &'static [(Method, Option<Estimate>)],
}

const ORDINARY: Estimate = [194.0, 384.0, 459.0];
const FAST: Estimate = [196.0, 192.0, 328.0];
const FOLDED: Estimate = [196.0, 0.0, 196.0];

/// The paper's ECDH figures are for equation 5. It gives no such equation for ECMQV.
const SECTIONS: [Section; 2] = [
    Section {
        name: "ECDH",
        is_mqv: false,
        key: [128.0, 384.0, 393.0],
        methods: &[
            (Separate, Some(ORDINARY)),
            (Antipa, Some(FAST)),
            (Combined, None),
            (CombinedNaf, Some(FOLDED)),
        ],
    },
    Section {
        name: "ECMQV",
        is_mqv: true,
        key: ORDINARY,
        methods: &[(Separate, Some(ORDINARY)), (Antipa, Some(FAST)), (Combined, Some(FOLDED))],
    },
];

/// A strength, its curve and its length of RSA, the bytes of a certificate in ECDSA* and in RSA,
/// and the milliseconds of RSA, of the ordinary method and of the combined one.
type Strength = (u16, &'static str, usize, [usize; 2], [f64; 3]);

/// Figure 4.
const STRENGTHS: [Strength; 5] = [
    (80, "P-192", 1024, [72, 256], [1.4, 4.0, 1.7]),
    (112, "P-224", 2048, [84, 512], [5.2, 7.7, 3.2]),
    (128, "P-256", 3072, [96, 768], [11.0, 11.8, 4.9]),
    (192, "P-384", 7680, [144, 1920], [65.8, 32.9, 13.7]),
    (256, "P-521", 15360, [198, 3840], [285.0, 73.2, 30.5]),
];

impl Section {
    fn case(&self, method: Method) -> Case {
        let operation = Operation::Agree { method, is_mqv: self.is_mqv };
        Case::new(curve("P-384"), Task::Operation(operation))
    }
}

pub fn sheets() -> Vec<Sheet> {
    let figures = (1..).zip(&SECTIONS).flat_map(|(number, scheme)| increments(number, scheme));
    figures.chain(totals()).chain([speedups()]).chain(against_rsa()).collect()
}

fn increments(number: u8, scheme: &Section) -> [Sheet; 2] {
    let title = format!("Struik 2011, Figure {number}: a certificate's cost in {}", scheme.name);
    let mut counts = Sheet::new(&title, &["operation"], NOTE);
    let lines = [
        ("additions", Quantity::BaselineAdditions, Quantity::ExtraAdditions),
        ("doublings", Quantity::BaselineDoublings, Quantity::ExtraDoublings),
        ("additions + 0.69 doublings", Quantity::BaselineCost, Quantity::ExtraCost),
    ];
    for (i, (label, of_key, extra)) in lines.into_iter().enumerate() {
        counts.put(&[&label], "key", of_key, scheme.case(Separate)).paper = Some(scheme.key[i]);
        for &(method, estimate) in scheme.methods {
            counts.put(&[&label], method.name(), extra, scheme.case(method)).paper =
                estimate.map(|estimate| estimate[i]);
        }
    }
    let mut times = Sheet::new(title + ", in time", &["part"], "");
    for (label, quantity) in [("key", Quantity::BaselineTime), ("certificate", Quantity::Overhead)]
    {
        for &(method, _) in scheme.methods {
            times.put(&[&label], method.name(), quantity, scheme.case(method));
        }
    }
    [counts, times]
}

fn totals() -> [Sheet; 2] {
    let title = "Struik 2011, Figure 3: key and certificate together";
    let mut counts = Sheet::new(title, &["scheme"], "A doubling counts as 0.69 additions.");
    let mut times = Sheet::new(format!("{title}, in time"), &["scheme"], "");
    for scheme in &SECTIONS {
        for &(method, estimate) in scheme.methods {
            let (column, case) = (method.name(), scheme.case(method));
            counts.put(&[&scheme.name], column, Quantity::Cost, case.clone()).paper =
                estimate.map(|[.., total]| scheme.key[2] + total);
            times.put(&[&scheme.name], column, Quantity::Time, case);
        }
    }
    [counts, times]
}

fn speedups() -> Sheet {
    let title = "Struik 2011, §3.1: speed-up of a certificate's incremental cost";
    let mut sheet = Sheet::new(title, &["scheme", "over", "measure"], "");
    for scheme in &SECTIONS {
        let (separate, combined) = scheme.methods.split_at(2);
        for &(rival, theirs) in separate {
            for (measure, quantity) in
                [("count", Quantity::ExtraCost), ("time", Quantity::Overhead)]
            {
                for &(method, ours) in combined {
                    let line: [&dyn ToString; 3] = [&scheme.name, &rival.name(), &measure];
                    let cell = sheet.put(&line, method.name(), quantity, scheme.case(method));
                    cell.versus = Some(scheme.case(rival).name());
                    cell.paper = theirs.zip(ours).map(|(theirs, ours)| theirs[2] / ours[2]);
                }
            }
        }
    }
    sheet
}

fn against_rsa() -> [Sheet; 3] {
    let title = |subject| format!("Struik 2011, Figure 4: {subject}");
    let note = "A certificate is a key and a signature, with each point as its x alone.";
    let heads = ["strength", "ECDSA*", "ECDSA* (paper)", "RSA", "RSA (paper)"];
    let mut sizes = Sheet::new(title("bytes of a certificate"), &heads, note);
    let heads = ["strength", "curve", "RSA bits"];
    let note = "RSA is its public operation with e = 65537. The others are what a certificate adds \
                to ECDH. The paper's combined times are estimates.";
    let mut times = Sheet::new(title("time to verify a certificate"), &heads, note);
    let mut ratios = Sheet::new(title("speed-up of ECDSA* over RSA"), &heads, "");
    for (strength, name, rsa_bits, bytes, [of_rsa, ordinary, combined]) in STRENGTHS {
        let (curve, rsa) = (curve(name), rsa_case(rsa_bits));
        let ours = [3 * curve.bits.div_ceil(8), 2 * rsa_bits / 8];
        sizes.write(&[&strength, &ours[0], &bytes[0], &ours[1], &bytes[1]]);

        let line: [&dyn ToString; 3] = [&strength, &name, &rsa_bits];
        if let Some(rsa) = rsa.clone() {
            times.put(&line, "RSA", Quantity::Overhead, rsa).paper = Some(of_rsa * NS_PER_MS);
        }
        for (method, figure) in [(Separate, ordinary), (Combined, combined)] {
            let case = Case { suite: curve.into(), ..SECTIONS[0].case(method) };
            times.put(&line, method.name(), Quantity::Overhead, case.clone()).paper =
                Some(figure * NS_PER_MS);
            if let Some(rsa) = &rsa {
                let cell = ratios.put(&line, method.name(), Quantity::Overhead, case);
                (cell.versus, cell.paper) = (Some(rsa.name()), Some(of_rsa / figure));
            }
        }
    }
    [sizes, times, ratios]
}

#[cfg(feature = "other-schemes")]
fn rsa_case(bits: usize) -> Option<Case> {
    let operation = Operation::Rsa(Spelled::known(&bits.to_string()));
    Some(Case::new(OtherScheme::Rsa, Task::Operation(operation)))
}

/// This build has no RSA.
#[cfg(not(feature = "other-schemes"))]
fn rsa_case(_: usize) -> Option<Case> {
    None
}
