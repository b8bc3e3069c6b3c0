//! Where each result goes in a table. A preset has the layouts of its paper, and any other results
//! are laid out by their names.

use serde::{Deserialize, Serialize};

use super::groups::{distinct, grouped};
use super::limits::{MAX_LABELS, MAX_ROWS, at_most, brief};
use super::row::Row;
use super::statistics::Interval;
use crate::engine::arch::ops::Counts;

/// The head of the batch size.
pub const COUNT: &str = "n";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    pub title: String,
    pub note: String,
    /// What the labels of a line stand for.
    #[serde(deserialize_with = "at_most::<MAX_LABELS, _, _>")]
    pub heads: Vec<String>,
    /// Whether a cell's rivals are in its column, and not on its line.
    pub ranks_columns: bool,
    #[serde(deserialize_with = "at_most::<MAX_ROWS, _, _>")]
    pub cells: Vec<Cell>,
    /// The text under the heads, in a table that is computed and not measured.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "at_most::<MAX_ROWS, _, _>")]
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Line(#[serde(deserialize_with = "at_most::<MAX_LABELS, _, _>")] pub Vec<String>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    #[serde(deserialize_with = "at_most::<MAX_LABELS, _, _>")]
    pub line: Vec<String>,
    pub column: String,
    /// The name of a row.
    pub result: String,
    pub quantity: Quantity,
    /// Another row. The cell then shows how many times as large the quantity is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versus: Option<String>,
    /// The paper's figure for the same quantity. A time is in nanoseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paper: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantity {
    Speedup,
    /// Of one signature or operation.
    Time,
    BaselineTime,
    BatchTime,
    /// How much longer a batch takes than with the baseline, or all its time if it has none.
    Overhead,
    Additions,
    Doublings,
    /// Additions and doublings, in additions.
    Cost,
    BaselineAdditions,
    BaselineDoublings,
    BaselineCost,
    /// How many more than the baseline's.
    ExtraAdditions,
    ExtraDoublings,
    ExtraCost,
    /// From a later release.
    #[serde(other)]
    Unknown,
}

impl Cell {
    pub fn is_speedup(&self) -> bool {
        self.quantity == Quantity::Speedup || self.versus.is_some()
    }
}

impl Quantity {
    pub fn of(self, row: &Row) -> Option<Interval> {
        let (count, time) = (row.count as f64, row.ns_per_signature);
        let counted = |counts: Option<Counts>| {
            let [additions, doublings] = self.weights()?;
            Some(additions * counts?.point_add as f64 + doublings * counts?.point_double as f64)
        };
        match self {
            Self::Speedup => row.speedup,
            Self::Time => time,
            Self::BaselineTime => row.baseline_ns_per_signature,
            Self::BatchTime => Some(time?.map(|ns| ns * count)),
            Self::Overhead if row.baseline.is_none() => Self::BatchTime.of(row),
            Self::Overhead => {
                let batch = time?.median * count;
                Some(row.speedup?.map(|speedup| batch * (1.0 - speedup)))
            }
            Self::Additions | Self::Doublings | Self::Cost => {
                counted(row.ops).map(Interval::exactly)
            }
            Self::BaselineAdditions | Self::BaselineDoublings | Self::BaselineCost => {
                counted(row.baseline_ops).map(Interval::exactly)
            }
            Self::ExtraAdditions | Self::ExtraDoublings | Self::ExtraCost => {
                Some(Interval::exactly(counted(row.ops)? - counted(row.baseline_ops)?))
            }
            Self::Unknown => None,
        }
    }

    /// Whether the timing that this rests on is noisy. An overhead is a difference that may well
    /// be near zero, so it goes by the ratio that it comes from.
    pub fn is_noisy_in(self, row: &Row) -> bool {
        let source =
            if self == Self::Overhead && row.baseline.is_some() { Self::Speedup } else { self };
        source.of(row).is_some_and(Interval::is_noisy)
    }

    /// What an addition and a doubling count for, if this is a count. Cost is as in Struik (2011).
    pub fn weights(self) -> Option<[f64; 2]> {
        match self {
            Self::Additions | Self::BaselineAdditions | Self::ExtraAdditions => Some([1.0, 0.0]),
            Self::Doublings | Self::BaselineDoublings | Self::ExtraDoublings => Some([0.0, 1.0]),
            Self::Cost | Self::BaselineCost | Self::ExtraCost => Some([1.0, 0.69]),
            _ => None,
        }
    }
}

/// A row's name, taken apart.
struct Facets<'a> {
    row: &'a Row,
    algorithm: &'a str,
    others: Vec<(&'a str, &'a str)>,
}

impl<'a> Facets<'a> {
    fn of(row: &'a Row) -> Self {
        let parts: Vec<_> = row.name.splitn(MAX_LABELS, '/').collect();
        let [curve, algorithm, randomizer, pairs @ ..] = &parts[..] else {
            return Self::whole(row);
        };
        let pairs = pairs.iter().map(|pair| pair.split_once('=').unwrap_or((pair, "yes")));
        let others = [("curve", *curve), ("randomizer", *randomizer)].into_iter().chain(pairs);
        Self { row, algorithm, others: others.filter(|&(key, _)| key != "baseline").collect() }
    }

    /// For a name that is not made of facets.
    fn whole(row: &'a Row) -> Self {
        Self { row, algorithm: &row.algorithm, others: vec![("name", &row.name)] }
    }

    fn get(&self, key: &str) -> &'a str {
        self.others.iter().find(|(name, _)| *name == key).map_or("-", |(_, value)| value)
    }

    fn describe(&self, keys: &[&str]) -> Vec<String> {
        let describe = |&key: &&str| match key {
            "curve" | "name" => self.get(key).into(),
            _ => format!("{}={}", brief(key), self.get(key)),
        };
        keys.iter().map(describe).collect()
    }
}

/// For each baseline, a table of speed-ups and one of times, with a column for each algorithm.
pub fn by_name(rows: &[Row]) -> Vec<Table> {
    let against_one = |rows: Vec<&Row>| {
        let mut facets: Vec<_> = rows.iter().map(|row| Facets::of(row)).collect();
        if keys(&facets).len() > MAX_LABELS {
            facets = rows.iter().map(|row| Facets::whole(row)).collect();
        }
        pivot(&facets, rows[0].baseline.as_deref().unwrap_or("the baseline"))
    };
    grouped(rows, |row| row.baseline.as_deref()).into_iter().flat_map(against_one).collect()
}

fn keys<'a>(rows: &[Facets<'a>]) -> Vec<&'a str> {
    distinct(rows.iter().flat_map(|row| row.others.iter().map(|&(key, _)| key)))
}

/// What varies for one algorithm on one curve labels the lines. What only follows from those two
/// labels the columns, and the rest goes in the title.
fn pivot(rows: &[Facets], baseline: &str) -> [Table; 2] {
    let is_constant = |key: &&str| rows.iter().all(|row| row.get(key) == rows[0].get(key));
    let kinds =
        |key| distinct(rows.iter().map(|r| (r.algorithm, r.get("curve"), r.get(key)))).len();
    let (mut of_lines, rest): (Vec<_>, Vec<_>) =
        keys(rows).into_iter().partition(|&key| match key {
            COUNT => true,
            "curve" => !is_constant(&key),
            _ => kinds(key) > kinds("curve"),
        });
    of_lines.sort_by_key(|&key| key == COUNT);
    let (of_title, of_columns): (Vec<_>, Vec<_>) = rest.into_iter().partition(is_constant);

    let cell = |row: &Facets, quantity| Cell {
        line: of_lines.iter().map(|key| row.get(key).into()).collect(),
        column: [vec![row.algorithm.into()], row.describe(&of_columns)].concat().join(" "),
        result: row.row.name.clone(),
        quantity,
        versus: None,
        paper: None,
    };
    let cells = |quantity| rows.iter().map(move |row| cell(row, quantity));
    let table = |title: &str, cells| Table {
        title: [vec![title.into()], rows[0].describe(&of_title)].concat().join(", "),
        heads: of_lines.iter().map(|&key| key.into()).collect(),
        cells,
        ..Table::default()
    };
    let has_own_column = rows.iter().any(|row| row.algorithm == baseline);
    let baseline_times = cells(Quantity::BaselineTime).filter(|_| !has_own_column);
    let baseline_times = baseline_times.map(|cell| Cell { column: baseline.into(), ..cell });
    [
        table(&format!("Speed-up over {baseline}"), cells(Quantity::Speedup).collect()),
        table("Time of a signature", baseline_times.chain(cells(Quantity::Time)).collect()),
    ]
}
