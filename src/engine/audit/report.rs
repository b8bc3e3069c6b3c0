//! What an audit found, and its four renderings. Whatever came from the verifier stays plain text.

use serde::Serialize;

use super::{Ending, Reply};
use crate::engine::choice::choices;
use crate::engine::forge::ForgedBatch;
use crate::engine::forge::attacks::{Attack, Shape};
use crate::engine::format::{printable, printable_json};

choices! {
    #[derive(Clone, Copy, Debug, Default)]
    pub enum ReportFormat {
        Text = "text" as default,
        Markdown = "markdown",
        Json = "json",
        Junit = "junit",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum Kind {
    FalseAccept,
    FalseReject,
    Crash,
    Timeout,
}

impl From<Kind> for &str {
    fn from(kind: Kind) -> Self {
        ["false-accept", "false-reject", "crash", "timeout"][kind as usize]
    }
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub attack: &'static str,
    pub kind: Kind,
    pub hits: u32,
    pub trials: u32,
    /// The cases that were hit, if the attack is a list of them.
    pub cases: Vec<String>,
    pub advice: String,
    /// The smallest batch that was hit, its size, and how the verifier ended on it.
    #[serde(skip)]
    pub batch: Vec<u8>,
    pub records: usize,
    pub status: Option<String>,
    pub stderr: String,
    /// Where that batch was saved, and the shell command that runs the verifier on it.
    pub file: String,
    pub replay: String,
}

impl Finding {
    pub(super) fn new(attack: &Attack, kind: Kind) -> Self {
        Self {
            attack: attack.name,
            kind,
            hits: 0,
            trials: 0,
            cases: Vec::new(),
            advice: String::new(),
            batch: Vec::new(),
            records: usize::MAX,
            status: None,
            stderr: String::new(),
            file: String::new(),
            replay: String::new(),
        }
    }

    pub(super) fn add(&mut self, batch: &ForgedBatch, reply: Reply) {
        self.hits += 1;
        if !self.cases.iter().any(|case| case == batch.case()) {
            self.cases.push(batch.case().into());
        }
        if batch.count() < self.records {
            (self.batch, self.records, self.stderr) = (batch.lines(), batch.count(), reply.stderr);
            self.status =
                if let Ending::Crashed(status) = reply.ending { Some(status) } else { None };
        }
    }

    pub(super) fn conclude(mut self, attack: &Attack, trials: u32) -> Self {
        let advice = match (self.kind, attack.advice_if_rare) {
            (Kind::FalseAccept, Some(rare)) if self.hits < trials => rare,
            _ => attack.advice,
        };
        let preface = match self.kind {
            Kind::FalseAccept | Kind::FalseReject => "",
            Kind::Crash => "The verifier must give a verdict here, and not crash. ",
            Kind::Timeout => "The verifier must give a verdict here, and not hang. ",
        };
        if attack.shape != Shape::Cases {
            self.cases.clear();
        }
        Self { trials, advice: [preface, advice].concat(), ..self }
    }

    fn headline(&self) -> String {
        let Self { attack, hits, trials, .. } = self;
        format!("{attack}: {} in {hits} of {trials} batches", <&str>::from(self.kind))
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
        lines.push(format!("batch:  {} ({})", self.file, counted(self.records, "record")));
        lines.push(format!("replay: {}", self.replay));
        lines.extend(self.status.iter().map(|status| format!("ended:  {status}")));
        lines.extend(self.stderr.lines().map(|line| format!("stderr: {line}")));
        lines.iter().map(|line| printable(line).into()).collect()
    }
}

#[derive(Serialize)]
pub struct Skipped {
    pub attack: &'static str,
    pub reason: String,
}

#[derive(Serialize)]
pub struct Report {
    pub curve: &'static str,
    pub seed: u64,
    pub passed: Vec<&'static str>,
    pub skipped: Vec<Skipped>,
    pub findings: Vec<Finding>,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Report {
    pub fn render(&self, format: ReportFormat) -> String {
        let lines = match format {
            ReportFormat::Text => self.text(),
            ReportFormat::Markdown => self.markdown(),
            ReportFormat::Json => vec![self.json()],
            ReportFormat::Junit => self.junit(),
        };
        lines.join("\n") + "\n"
    }

    fn summary(&self) -> String {
        let Self { curve, seed, passed, skipped, findings } = self;
        let (findings, passed) =
            (counted(findings.len(), "finding"), counted(passed.len(), "attack"));
        format!("{curve}: {findings}; {passed} passed, {} skipped (--seed {seed})", skipped.len())
    }

    fn text(&self) -> Vec<String> {
        let skipped = self.skipped.iter().map(|s| format!("skipped {}: {}", s.attack, s.reason));
        let mut lines: Vec<_> = skipped.collect();
        lines.extend(self.passed.iter().map(|attack| format!("passed  {attack}")));
        for finding in &self.findings {
            lines.push(format!("\nFOUND   {}\n  {}", finding.headline(), finding.advice));
            lines.extend(finding.evidence().iter().map(|line| format!("  {line}")));
        }
        lines.push(format!("\n{}", self.summary()));
        lines
    }

    fn markdown(&self) -> Vec<String> {
        let mut lines = vec![format!("# Audit\n\n{}", self.summary())];
        for finding in &self.findings {
            // Only a run of backticks as long as the fence could close it.
            let evidence = finding.evidence().join("\n");
            let longest = evidence.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            lines.push(format!("\n## {}\n\n{}", finding.headline(), finding.advice));
            lines.push(format!("\n{fence}text\n{evidence}\n{fence}"));
        }
        if !self.passed.is_empty() {
            lines.push(format!("\n## Passed\n\n`{}`", self.passed.join("`, `")));
        }
        if !self.skipped.is_empty() {
            lines.push("\n## Skipped\n\n| Attack | Reason |\n| --- | --- |".into());
            lines.extend(self.skipped.iter().map(|s| format!("| `{}` | {} |", s.attack, s.reason)));
        }
        lines
    }

    fn json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            format: u8,
            #[serde(flatten)]
            report: &'a Report,
        }
        let json = serde_json::to_string(&Document { format: 1, report: self });
        printable_json(&json.expect("plain data")).into()
    }

    fn junit(&self) -> Vec<String> {
        let (curve, failures, skipped) = (self.curve, self.findings.len(), self.skipped.len());
        let tests = self.passed.len() + failures + skipped;
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
        let case = |name: &str, body: String| {
            format!(
                r#"    <testcase classname="ecbv.audit.{curve}" name="{name}">{body}</testcase>"#
            )
        };
        let mut lines = vec![
            r#"<?xml version="1.0" encoding="UTF-8"?>"#.into(),
            format!("<testsuites {counts}>"),
            format!(r#"  <testsuite name="ecbv audit {curve}" {counts} skipped="{skipped}">"#),
        ];
        lines.extend(self.passed.iter().map(|attack| case(attack, String::new())));
        for finding in &self.findings {
            let (kind, message) = (<&str>::from(finding.kind), xml(&finding.headline()));
            let text = xml(&format!("{}\n{}", finding.advice, finding.evidence().join("\n")));
            let failure = format!(r#"<failure type="{kind}" message="{message}">{text}</failure>"#);
            lines.push(case(finding.attack, failure));
        }
        for Skipped { attack, reason } in &self.skipped {
            lines.push(case(attack, format!(r#"<skipped message="{}"/>"#, xml(reason))));
        }
        lines.push("  </testsuite>\n</testsuites>".into());
        lines
    }
}

/// For an attribute or an element. Needs lines that are [`printable`].
fn xml(text: &str) -> String {
    let escape = |c: char| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
