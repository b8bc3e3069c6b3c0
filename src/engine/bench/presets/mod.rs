//! Ready-made benchmarks: a quick survey, and the tables of four papers.

mod cheon_lee;
mod ed25519;
mod struik;
mod thesis;

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use super::case::{Case, Method, ONE_SIGNER, Task};
use super::grid::{Grid, Plan};
use super::table::{Cell, Quantity, Table};
use crate::engine::curve::CurveId;
use crate::engine::forge::Signers;

const BOTH_SIGNERS: [Signers; 2] = [ONE_SIGNER, Signers::All];
const NS_PER_MS: f64 = 1e6;

#[derive(Clone, Debug, Default)]
pub enum Preset {
    #[default]
    Quick,
    /// One table, by its number, or all.
    Thesis(Option<String>),
    CheonLee,
    Ed25519,
    Struik,
}

impl Preset {
    /// On these curves only, unless none is given.
    pub fn plan(&self, curves: &[CurveId], threads: NonZeroUsize) -> Plan {
        let (milliseconds, sheets) = match self {
            Self::Quick => return quick(curves, threads),
            Self::Thesis(number) => (50, thesis::sheets(number.as_deref())),
            Self::CheonLee => (500, cheon_lee::sheets()),
            Self::Ed25519 => (500, ed25519::sheets()),
            Self::Struik => (1000, struik::sheets()),
        };
        let mut plan = Plan::new(Duration::from_millis(milliseconds));
        for Sheet { mut table, mut entries } in sheets {
            entries.retain(|(case, _)| curves.is_empty() || curves.contains(&case.curve));
            let place =
                |(case, cell)| Some(Cell { result: plan.add(Case { threads, ..case })?, ..cell });
            table.cells = entries.into_iter().filter_map(place).collect();
            plan.tables.extend((!table.cells.is_empty()).then_some(table));
        }
        plan
    }
}

fn quick(curves: &[CurveId], threads: NonZeroUsize) -> Plan {
    let usual = ["P-256", "K-233", "Ed25519"].map(curve);
    let mut plan = Plan::new(Duration::from_millis(200));
    for &curve in if curves.is_empty() { &usual } else { curves } {
        let symbolic = if curve.is_edwards() { "s2-prime" } else { "sp-gcd" };
        for (algorithm, counts) in
            [("auto", &[8, 512][..]), ("n-prime", &[8, 512]), (symbolic, &[8])]
        {
            let grid = Grid::new(&[curve], &[verify(algorithm, "auto", "single")])
                .across(&BOTH_SIGNERS, |case, signers| case.signers = signers)
                .across(counts, |case, count| case.count = count)
                .across(&[threads], |case, threads| case.threads = threads);
            plan.add_grid(grid);
        }
    }
    plan
}

impl FromStr for Preset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("thesis:")) {
            ("quick", _) => Ok(Self::Quick),
            ("thesis", _) => Ok(Self::Thesis(None)),
            ("cheon-lee", _) => Ok(Self::CheonLee),
            ("ed25519", _) => Ok(Self::Ed25519),
            ("struik", _) => Ok(Self::Struik),
            (_, Some(number)) if thesis::sheets(Some(number)).is_empty() => {
                Err(format!("the thesis's tables of measurements are {}", thesis::NUMBERS))
            }
            (_, Some(number)) => Ok(Self::Thesis(Some(number.into()))),
            _ => Err("expected quick, thesis, thesis:TABLE, cheon-lee, ed25519 or struik".into()),
        }
    }
}

/// A paper's table, with the case that fills each cell.
struct Sheet {
    table: Table,
    entries: Vec<(Case, Cell)>,
}

impl Sheet {
    fn new(title: impl Into<String>, heads: &[&str], note: &str) -> Self {
        let heads = heads.iter().map(|&head| head.into()).collect();
        let table = Table { title: title.into(), note: note.into(), heads, ..Table::default() };
        Self { table, entries: Vec::new() }
    }

    fn put(
        &mut self,
        line: &[&dyn ToString],
        column: &str,
        quantity: Quantity,
        case: Case,
    ) -> &mut Cell {
        let line = line.iter().map(|label| label.to_string()).collect();
        let cell = Cell {
            line,
            column: column.into(),
            result: String::new(),
            quantity,
            versus: None,
            paper: None,
        };
        self.entries.push((case, cell));
        &mut self.entries.last_mut().expect("just pushed").1
    }
}

fn curve(name: &str) -> CurveId {
    CurveId::from_name(name).expect("a built-in name")
}

fn verify(algorithm: &str, randomizer: &str, baseline: &str) -> Task {
    let (method, baseline) =
        (Method::known(algorithm, randomizer), Method::known(baseline, "none"));
    Task::Verify { method, baseline }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_of_every_preset_can_run() {
        for name in ["quick", "thesis", "cheon-lee", "ed25519", "struik"] {
            let plan = name.parse::<Preset>().unwrap().plan(&[], NonZeroUsize::MIN);
            assert!(!plan.cases.is_empty());
            assert_eq!(plan.skipped, [""; 0], "{name}");
        }
    }
}
