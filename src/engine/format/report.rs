//! Verdicts as text, JSON or JSON Lines, written as they arrive.

use std::io::{self, BufWriter, Seek, Write};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;
use tempfile::SpooledTempFile;

use super::blocks::PassedOver;
use super::{TemporaryError, printable, printable_json};
use crate::engine::arch::ops::Counts;
use crate::engine::batch::Summary;
use crate::engine::choice::{Choice, choices};
use crate::engine::scheme::{Reason, Rules, Verdict};

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum ReportFormat {
        /// Each invalid record, then a summary
        Text = "text" as default,
        /// One document: the totals and the invalid records
        Json = "json",
        /// One line for every record, in input order
        Jsonl = "jsonl",
    }
}

/// A verdict, and the record that it is on.
pub struct Outcome<'a> {
    pub file: &'a str,
    /// The line on which the record starts; `None` for a detached signature.
    pub line: Option<u64>,
    /// The record's id, as JSON.
    pub id: Option<&'a str>,
    /// The name that the record gives its key.
    pub key_id: Option<&'a str>,
    /// The record as it stands in its input, if that was asked for. Of a detached signature, the
    /// name of its file.
    pub bytes: &'a [u8],
    pub verdict: Verdict,
    /// The name of the trusted key under which it is valid.
    pub signer: Option<&'a str>,
    /// Which of the usual mistakes fits, if they were tried; or why it is malformed.
    pub explanation: Option<&'a str>,
}

/// What only the end of the input tells.
pub struct Ending<'a> {
    pub summary: &'a Summary,
    pub rules: Rules,
    pub signers_checked: bool,
    /// What valid signatures do not show about this kind of input.
    pub caveat: Option<&'static str>,
    pub ops: Option<Counts>,
    /// Whether a signal stopped the reading.
    pub is_interrupted: bool,
}

/// What zones add to a report, besides their records.
#[derive(Clone, Copy, Default)]
pub struct ZoneTotals {
    /// When the first RRset loses its last good RRSIG.
    expires: Option<Timestamp>,
    /// The RRSIGs by keys that are not published, on RRsets that do not need them.
    pub passed_over: u64,
}

impl ZoneTotals {
    pub fn note_expiry(&mut self, time: Timestamp) {
        self.expires = Some(self.expires.map_or(time, |first| first.min(time)));
    }

    pub fn add(&mut self, more: Self) {
        self.passed_over += more.passed_over;
        more.expires.into_iter().for_each(|time| self.note_expiry(time));
    }

    /// In the form of RFC 3339.
    fn expires(&self) -> Option<String> {
        Some(self.expires?.to_string())
    }
}

pub struct Report<W: Write> {
    format: ReportFormat,
    out: W,
    /// The JSON document's invalid records. They follow the totals, and may not fit in memory.
    held: BufWriter<SpooledTempFile>,
    total: u64,
    invalid: u64,
    passed_over: PassedOver,
    /// How many records are neither valid nor invalid.
    unjudged: u64,
    first_unjudged: Option<String>,
    /// The last record's file and line, and how many records that line has had.
    place: (String, Option<u64>, u64),
    zones: Option<ZoneTotals>,
}

impl<W: Write> Report<W> {
    pub fn new(format: ReportFormat, out: W) -> Self {
        let held = BufWriter::new(SpooledTempFile::new(8 << 20));
        Self {
            format,
            out,
            held,
            total: 0,
            invalid: 0,
            passed_over: PassedOver::default(),
            unjudged: 0,
            first_unjudged: None,
            place: Default::default(),
            zones: None,
        }
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    fn valid(&self) -> u64 {
        self.total - self.invalid - self.unjudged
    }

    pub fn has_invalid(&self) -> bool {
        self.invalid > 0
    }

    pub fn all_valid(&self) -> bool {
        self.valid() == self.total
    }

    /// The place of the first record that could not be judged, and how many more there are.
    pub fn unjudged(&self) -> Option<(&str, u64)> {
        self.first_unjudged.as_deref().map(|place| (place, self.unjudged - 1))
    }

    pub fn add(&mut self, outcome: &Outcome) -> io::Result<()> {
        let (file, line, count) = &mut self.place;
        if *line != outcome.line || file != outcome.file {
            outcome.file.clone_into(file);
            (*line, *count) = (outcome.line, 0);
        }
        *count += 1;
        match (self.format, outcome.verdict) {
            (ReportFormat::Jsonl, _) => self.write_line(outcome)?,
            (ReportFormat::Text, Err(reason)) => self.write_text(outcome, reason)?,
            (ReportFormat::Json, Err(Reason::Unsupported)) => {}
            (ReportFormat::Json, Err(reason)) => self.hold(outcome, reason).map_err(temporary)?,
            (_, Ok(())) => {}
        }
        self.total += 1;
        match outcome.verdict {
            Ok(()) => {}
            Err(Reason::Unsupported) => {
                self.unjudged += 1;
                let line = outcome.line.map(|line| format!(":{line}")).unwrap_or_default();
                self.first_unjudged
                    .get_or_insert_with(|| format!("{}{line}", printable(outcome.file)));
            }
            Err(_) => self.invalid += 1,
        }
        Ok(())
    }

    pub fn count_passed_over(&mut self, lines: PassedOver) {
        self.passed_over.title_lines += lines.title_lines;
        self.passed_over.filler_rows += lines.filler_rows;
    }

    pub fn count_zone(&mut self, zone: ZoneTotals) {
        self.zones.get_or_insert_default().add(zone);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn finish(&mut self, ending: &Ending) -> io::Result<()> {
        match self.format {
            ReportFormat::Text => self.write_summary(ending)?,
            ReportFormat::Json => self.write_document(ending)?,
            ReportFormat::Jsonl => {}
        }
        self.flush()
    }

    fn write_line(&mut self, outcome: &Outcome) -> io::Result<()> {
        let (index, id) = (self.total, printable_json(outcome.id.unwrap_or("null")));
        write!(self.out, r#"{{"index":{index},"id":{id},"#)?;
        match outcome.verdict {
            Ok(()) => write!(self.out, r#""valid":true,"reason":null,"signer":"#)?,
            Err(reason) => {
                write!(self.out, r#""valid":false,"reason":"{}","signer":"#, reason.code())?
            }
        }
        write_string(&mut self.out, outcome.signer)?;
        self.out.write_all(br#","file":"#)?;
        write_string(&mut self.out, Some(outcome.file))?;
        self.out.write_all(br#","line":"#)?;
        serde_json::to_writer(&mut self.out, &outcome.line)?;
        if outcome.explanation.is_some() {
            write!(self.out, r#","explanation":"#)?;
            write_string(&mut self.out, outcome.explanation)?;
        }
        writeln!(self.out, "}}")
    }

    fn write_text(&mut self, outcome: &Outcome, reason: Reason) -> io::Result<()> {
        write!(self.out, "{}", printable(outcome.file))?;
        if let Some(line) = outcome.line {
            write!(self.out, ":{line}")?;
            // A whole array may be on one line.
            if let (.., count @ 2..) = self.place {
                write!(self.out, " (record {count})")?;
            }
        }
        if let (Some(id), Some(_)) = (outcome.id, outcome.line) {
            let text = serde_json::from_str::<String>(id);
            write!(self.out, ": {}", printable(text.as_deref().unwrap_or(id)))?;
        }
        if let Some(key_id) = outcome.key_id {
            write!(self.out, ": kid {}", printable(key_id))?;
        }
        let verdict = if reason == Reason::Unsupported { "not judged" } else { "invalid" };
        writeln!(self.out, ": {verdict} ({}): {}", reason.code(), reason.meaning())?;
        outcome
            .explanation
            .map_or(Ok(()), |explanation| writeln!(self.out, "  why: {}", printable(explanation)))
    }

    fn hold(&mut self, outcome: &Outcome, reason: Reason) -> io::Result<()> {
        #[derive(Serialize)]
        struct Invalid<'a> {
            index: u64,
            file: &'a str,
            line: Option<u64>,
            id: Option<&'a RawValue>,
            #[serde(skip_serializing_if = "Option::is_none")]
            kid: Option<&'a str>,
            reason: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            explanation: Option<&'a str>,
        }
        if self.invalid > 0 {
            self.held.write_all(b",")?;
        }
        let Outcome { file, line, key_id: kid, explanation, .. } = *outcome;
        let id = outcome.id.map(serde_json::from_str).transpose()?;
        let entry =
            Invalid { index: self.total, file, line, id, kid, reason: reason.code(), explanation };
        self.held.write_all(printable_json(&serde_json::to_string(&entry)?).as_bytes())
    }

    fn write_summary(&mut self, ending: &Ending) -> io::Result<()> {
        let (total, invalid, summary) = (self.total, self.invalid, ending.summary);
        let plural = if total == 1 { "" } else { "s" };
        let valid = self.valid();
        write!(self.out, "{total} signature{plural}: {valid} valid, {invalid} invalid")?;
        if self.unjudged > 0 {
            write!(self.out, ", {} not judged", self.unjudged)?;
        }
        if !summary.algorithms.is_empty() {
            write!(self.out, " ({}; ", algorithm_names(summary).join(", "))?;
            match summary.soundness_bits {
                Some(bits) => write!(self.out, "{bits}-bit soundness")?,
                None => write!(self.out, "exact")?,
            }
            if summary.fallbacks > 0 {
                write!(self.out, "; {} fell back", summary.fallbacks)?;
            }
            write!(self.out, ")")?;
        }
        writeln!(self.out)?;
        if let lines @ 1.. = self.passed_over.title_lines {
            let plural = if lines == 1 { "" } else { "s" };
            writeln!(self.out, "{lines} title line{plural} above a header passed over")?;
        }
        if let rows @ 1.. = self.passed_over.filler_rows {
            writeln!(self.out, "empty rows and repeated headers passed over: {rows}")?;
        }
        if let Some(count @ 1..) = self.zones.map(|zones| zones.passed_over) {
            writeln!(self.out, "RRSIGs passed over, since their keys are not published: {count}")?;
        }
        if let Some(time) = self.zones.and_then(|zones| zones.expires()) {
            writeln!(self.out, "the first RRset expires at {time}")?;
        }
        if ending.is_interrupted {
            writeln!(self.out, "interrupted: the rest of the input was not read")?;
        }
        if !ending.signers_checked && total > 0 {
            writeln!(
                self.out,
                "signers were not checked: name the keys that you trust with --key"
            )?;
        }
        if let Some(caveat) = ending.caveat {
            writeln!(self.out, "{caveat}")?;
        }
        if let Some(ops) = ending.ops {
            writeln!(self.out, "operations: {}", serde_json::to_string(&ops)?)?;
        }
        Ok(())
    }

    fn write_document(&mut self, ending: &Ending) -> io::Result<()> {
        #[derive(Serialize)]
        struct Totals {
            format: u32,
            total: u64,
            valid: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            unjudged: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            title_lines: Option<usize>,
            #[serde(skip_serializing_if = "Option::is_none")]
            filler_rows: Option<usize>,
            algorithms: Vec<String>,
            soundness_bits: Option<usize>,
            fallbacks: u64,
            signers_checked: bool,
            rules: &'static str,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            low_s: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            expires: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            passed_over: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            caveat: Option<&'static str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            ops: Option<Counts>,
            #[serde(skip_serializing_if = "std::ops::Not::not")]
            interrupted: bool,
        }
        let totals = serde_json::to_string(&Totals {
            format: 1,
            total: self.total,
            valid: self.valid(),
            unjudged: Some(self.unjudged).filter(|&count| count > 0),
            title_lines: Some(self.passed_over.title_lines).filter(|&count| count > 0),
            filler_rows: Some(self.passed_over.filler_rows).filter(|&count| count > 0),
            algorithms: algorithm_names(ending.summary),
            soundness_bits: ending.summary.soundness_bits,
            fallbacks: ending.summary.fallbacks,
            signers_checked: ending.signers_checked,
            rules: ending.rules.eddsa.name(),
            low_s: ending.rules.low_s,
            expires: self.zones.and_then(|zones| zones.expires()),
            passed_over: self.zones.map(|zones| zones.passed_over),
            caveat: ending.caveat,
            ops: ending.ops,
            interrupted: ending.is_interrupted,
        })?;
        self.held.rewind().map_err(temporary)?;
        write!(self.out, r#"{},"invalid":["#, &totals[..totals.len() - 1])?;
        io::copy(self.held.get_mut(), &mut self.out)?;
        writeln!(self.out, "]}}")
    }
}

/// The held records go to a temporary file once they are many.
fn temporary(error: io::Error) -> io::Error {
    io::Error::other(TemporaryError(error))
}

fn write_string(out: &mut impl Write, text: Option<&str>) -> io::Result<()> {
    let is_plain = |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    match text {
        Some(text) if text.bytes().all(is_plain) => {
            [b"\"", text.as_bytes(), b"\""].iter().try_for_each(|part| out.write_all(part))
        }
        Some(text) => out.write_all(printable_json(&serde_json::to_string(text)?).as_bytes()),
        None => out.write_all(b"null"),
    }
}

fn algorithm_names(summary: &Summary) -> Vec<String> {
    summary.algorithms.keys().map(ToString::to_string).collect()
}
