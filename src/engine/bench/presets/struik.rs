//! Figures 1 to 3 of Struik (2011): what a certificate adds to a key agreement on P-384.

use super::{Sheet, curve};
use crate::engine::agree::Method::{self, Antipa, Combined, CombinedNaf, Separate};
use crate::engine::bench::case::{Case, Operation, Task};
use crate::engine::bench::table::Quantity;
use crate::engine::choice::Choice;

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

impl Section {
    fn case(&self, method: Method) -> Case {
        let operation = Operation::Agree { method, is_mqv: self.is_mqv };
        Case::new(curve("P-384"), Task::Operation(operation))
    }
}

pub fn sheets() -> Vec<Sheet> {
    let figures = (1..).zip(&SECTIONS).flat_map(|(number, scheme)| increments(number, scheme));
    figures.chain(totals()).chain([speedups()]).collect()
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
