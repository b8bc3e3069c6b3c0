//! What an audit found, and its four renderings. Whatever came from the verifier stays plain text.

mod causes;
mod junit;
mod prose;

use std::time::Duration;

use causes::Cause;
use serde::Serialize;

use super::{Allowance, Finding, Profile};
use crate::engine::choice::{Choice, choices};
use crate::engine::format::{printable, printable_json};
use crate::engine::suite::Suite;

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum ReportFormat {
        Text = "text" as default,
        Markdown = "markdown",
        Json = "json",
        Junit = "junit",
    }
}

#[derive(Serialize)]
pub struct Skipped {
    pub attack: &'static str,
    pub reason: String,
    /// Whether it exists on the curve, so that a flag would run it.
    #[serde(skip)]
    pub exists: bool,
}

/// One attack that was run.
pub struct Outcome {
    pub attack: &'static str,
    pub time: Duration,
    pub findings: Vec<Finding>,
}

pub struct Report {
    pub suite: Suite,
    pub seed: u64,
    pub is_quick: bool,
    pub profile: Option<Profile>,
    pub notes: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub skipped: Vec<Skipped>,
    pub allowances: Vec<Allowance>,
    /// Why the audit ended early, if it did.
    pub error: Option<String>,
}

impl Report {
    pub fn new(suite: Suite, seed: u64, allowances: Vec<Allowance>) -> Self {
        let (notes, outcomes, skipped) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            suite,
            seed,
            is_quick: false,
            profile: None,
            notes,
            outcomes,
            skipped,
            allowances,
            error: None,
        }
    }

    pub fn all_findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        self.outcomes.iter_mut().flat_map(|outcome| &mut outcome.findings)
    }

    fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.iter().flat_map(|outcome| &outcome.findings)
    }

    fn allows(&self, finding: &Finding) -> bool {
        self.allowances.iter().any(|allowance| allowance.covers(finding))
    }

    /// Those that fail the audit.
    pub fn findings(&self) -> Vec<&Finding> {
        self.all_findings().filter(|finding| !self.allows(finding)).collect()
    }

    fn allowed(&self) -> Vec<&Finding> {
        self.all_findings().filter(|finding| self.allows(finding)).collect()
    }

    fn passed(&self) -> Vec<&'static str> {
        let passed = self.outcomes.iter().filter(|outcome| outcome.findings.is_empty());
        passed.map(|outcome| outcome.attack).collect()
    }

    pub fn render(&self, format: ReportFormat) -> String {
        let lines = match format {
            ReportFormat::Text => self.text(),
            ReportFormat::Markdown => self.markdown(),
            ReportFormat::Json => vec![self.json()],
            ReportFormat::Junit => self.junit(),
        };
        lines.join("\n") + "\n"
    }

    fn json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            format: u8,
            curve: Option<&'static str>,
            #[serde(skip_serializing_if = "Option::is_none")]
            scheme: Option<&'static str>,
            seed: u64,
            quick: bool,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a str>,
            profile: Option<&'a Profile>,
            notes: &'a [String],
            causes: Vec<Cause<'a>>,
            passed: Vec<&'static str>,
            skipped: &'a [Skipped],
            findings: Vec<&'a Finding>,
            allowed: Vec<&'a Finding>,
        }
        let curve = self.suite.curve();
        let document = Document {
            format: 1,
            curve: curve.map(|curve| curve.name),
            scheme: curve.and_then(|curve| curve.variant()).map(Choice::name),
            seed: self.seed,
            quick: self.is_quick,
            error: self.error.as_deref(),
            profile: self.profile.as_ref(),
            notes: &self.notes,
            causes: self.causes(),
            passed: self.passed(),
            skipped: &self.skipped,
            findings: self.findings(),
            allowed: self.allowed(),
        };
        printable_json(&serde_json::to_string(&document).expect("plain data")).into()
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Finding {
    fn headline(&self) -> String {
        let Self { attack, kind, hits, trials, .. } = self;
        format!("{attack}: {kind} in {hits} of {trials} batches")
    }

    /// Everything but the headline and the advice.
    fn evidence(&self) -> Vec<String> {
        /// The JSON report has them all.
        const CASES_SHOWN: usize = 4;

        let mut lines: Vec<_> =
            self.cases.iter().take(CASES_SHOWN).map(|case| format!("case:   {case}")).collect();
        if self.cases.len() > CASES_SHOWN {
            lines.push(format!("case:   and {} more", self.cases.len() - CASES_SHOWN));
        }
        lines.extend(self.controls.iter().map(|control| format!("tried:  {control}")));
        lines.push(format!("batch:  {} ({})", self.file, counted(self.records, "record")));
        lines.push(format!("replay: {}", self.replay));
        lines.extend(self.status.iter().map(|status| format!("ended:  {status}")));
        lines.extend(self.stderr.lines().map(|line| format!("stderr: {line}")));
        lines.iter().map(|line| printable(line).into()).collect()
    }
}
