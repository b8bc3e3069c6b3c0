//! What a benchmark found, as it is saved and read back.
//!
//! A file outlives the release that wrote it. So unknown fields are ignored, a row needs only its
//! name, and `format` changes if a field ever changes its meaning.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::limits::{MAX_LABELS, MAX_MEBIBYTES, MAX_ROWS, MAX_TABLES, at_most, brief};
use super::row::Row;
use super::statistics::Interval;
use super::table::Table;
use crate::engine::arch::cpu;
use crate::engine::format::printable;
use crate::engine::verify::{Input, InputError};

const FORMAT: u64 = 1;
const HINT: &str = "hint: save results with `ecbv bench --format json`";

#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    format: u64,
    #[serde(default)]
    pub host: Host,
    pub seed: Option<u64>,
    /// Whether rows or rounds are missing because the run was cut short.
    #[serde(default)]
    pub interrupted: bool,
    #[serde(rename = "results", deserialize_with = "at_most::<MAX_ROWS, _, _>")]
    pub rows: Vec<Row>,
    /// A preset's layout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "at_most::<MAX_TABLES, _, _>")]
    pub tables: Vec<Table>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Host {
    pub cpu: String,
    #[serde(deserialize_with = "at_most::<MAX_LABELS, _, _>")]
    pub kernels: Vec<String>,
    pub ecbv: String,
    pub rustc: String,
}

impl Host {
    pub fn here() -> Self {
        let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let kernels = cpu::describe();
        Self {
            cpu: model.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).into(),
            kernels: kernels.split(' ').filter(|&k| k != cpu::PORTABLE).map(Into::into).collect(),
            ecbv: env!("CARGO_PKG_VERSION").into(),
            rustc: env!("ECBV_RUSTC").into(),
        }
    }

    /// The CPU and the kernels in use: what times depend on, besides the code.
    pub fn machine(&self) -> String {
        let kernels =
            if self.kernels.is_empty() { cpu::PORTABLE.into() } else { self.kernels.join(" ") };
        format!("{} ({kernels})", self.cpu)
    }
}

impl Results {
    pub fn new(host: Host, seed: u64, tables: Vec<Table>) -> Self {
        Self {
            format: FORMAT,
            host,
            seed: Some(seed),
            interrupted: false,
            rows: Vec::new(),
            tables,
        }
    }

    pub fn read(input: &Input) -> Result<Self, InputError> {
        Self::from_text(input, &input.read_text(MAX_MEBIBYTES)?)
    }

    /// `input` is where the text came from.
    pub fn from_text(input: &Input, text: &str) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        struct Header<'a> {
            #[serde(borrow)]
            format: Option<&'a RawValue>,
        }

        let fault = |cause: &str| input.error(None, format!("{cause}\n{HINT}"));
        if !text.trim_start().starts_with('{') {
            return Err(fault("not a JSON object"));
        }
        match parse::<Header>(input, text)?.format {
            None => return Err(fault("no `format`")),
            Some(format) if format.get().parse() != Ok(FORMAT) => {
                let format = brief(format.get());
                let format = printable(&format);
                let cause = format!(
                    "`format` is {format:.40}, and this release reads {FORMAT}\n\
                     hint: use the release that wrote the file, or a later one"
                );
                return Err(input.error(None, cause));
            }
            Some(_) => {}
        }
        let results: Self = parse(input, text)?;
        results.check().map_err(|cause| fault(&cause)).map(|()| results)
    }

    fn check(&self) -> Result<(), String> {
        let mut names = BTreeSet::new();
        for (number, row) in (1..).zip(&self.rows) {
            let name = brief(&row.name);
            if name.is_empty() {
                return Err(format!("result {number} has no `name`"));
            }
            if !names.insert(&row.name) {
                return Err(format!("two results are named {name:?}"));
            }
            let intervals = [row.ns_per_signature, row.baseline_ns_per_signature, row.speedup];
            if !intervals.into_iter().flatten().all(Interval::is_positive_and_ordered) {
                return Err(format!("{name:?} has an interval without 0 < low ≤ median ≤ high"));
            }
        }
        Ok(())
    }
}

fn parse<'a, T: Deserialize<'a>>(input: &Input, text: &'a str) -> Result<T, InputError> {
    serde_json::from_str(text).map_err(|error| {
        let (message, column) = (error.to_string(), error.column());
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = printable(cause);
        input.error(Some(error.line() as u64), format!("{cause:.200}, at column {column}\n{HINT}"))
    })
}
