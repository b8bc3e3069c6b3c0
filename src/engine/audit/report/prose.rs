//! The report for people: as text, and as Markdown.

use std::collections::BTreeMap;

use super::{Finding, Report, counted};
use crate::engine::audit::Kind;
use crate::engine::format::printable;

impl Report {
    fn summary(&self) -> String {
        let Self { suite, seed, skipped, .. } = self;
        let mut found = counted(self.findings().len(), "finding");
        match self.causes().len() {
            0 => {}
            causes => found += &format!(" with {}", counted(causes, "cause")),
        }
        match self.allowed().len() {
            0 => {}
            allowed => found += &format!(", {allowed} allowed"),
        }
        let passed = counted(self.passed().len(), "attack");
        let unfinished = if self.error.is_some() { "unfinished; " } else { "" };
        let quick = if self.is_quick { "--quick " } else { "" };
        let skipped = skipped.iter().filter(|skipped| skipped.exists).count();
        format!(
            "{suite}: {unfinished}{found}; {passed} passed, {skipped} skipped ({quick}--seed {seed})"
        )
    }

    /// The profile, and the notes.
    pub(super) fn remarks(&self) -> Vec<String> {
        let profile = self.profile.as_ref().and_then(|profile| profile.describe());
        let profile = profile.map(|profile| format!("profile {profile}"));
        let notes = self.notes.iter().map(|note| format!("note    {}", printable(note)));
        profile.into_iter().chain(notes).collect()
    }

    /// The skipped attacks that a flag would run. Those that do not exist on the curve are left out.
    fn skipped_by_reason(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for skipped in self.skipped.iter().filter(|skipped| skipped.exists) {
            groups.entry(skipped.reason.as_str()).or_default().push(skipped.attack);
        }
        groups
    }

    pub(super) fn text(&self) -> Vec<String> {
        let mut lines = self.remarks();
        for cause in self.causes() {
            lines.push(format!("\nCAUSE   {}\n  {}", cause.cause, cause.advice));
            for (index, finding) in cause.findings.iter().enumerate() {
                lines.push(format!("FOUND   {}", finding.headline()));
                if finding.advice != cause.advice {
                    lines.push(format!("  {}", finding.advice));
                }
                // One example of a cause is enough, but each crash has its own story.
                let is_crash = finding.kind == Kind::Crash;
                if index == 0 || finding.advice != cause.advice || is_crash {
                    lines.extend(finding.evidence().iter().map(|line| format!("  {line}")));
                }
            }
        }
        lines.push(String::new());
        lines
            .extend(self.allowed().iter().map(|finding| format!("allowed {}", finding.headline())));
        for row in self.passed().chunks(4) {
            lines.push(format!("passed  {}", row.join(", ")));
        }
        for (reason, attacks) in self.skipped_by_reason() {
            lines.push(format!("skipped {}: {reason}", attacks.join(", ")));
        }
        lines.push(format!("\n{}", self.summary()));
        lines
    }

    pub(super) fn markdown(&self) -> Vec<String> {
        let mut lines = vec![format!("# Audit\n\n{}", self.summary())];
        let remarks = self.remarks();
        if !remarks.is_empty() {
            lines.push(fenced(&remarks));
        }
        let section = |finding: &&Finding| {
            format!("\n### {}\n{}", finding.headline(), fenced(&finding.evidence()))
        };
        for cause in self.causes() {
            lines.push(format!("\n## Cause: {}\n\n{}", cause.cause, cause.advice));
            lines.extend(cause.findings.iter().map(section));
        }
        let (allowed, passed) = (self.allowed(), self.passed());
        if !allowed.is_empty() {
            lines.push("\n## Allowed".into());
            lines.extend(allowed.iter().map(section));
        }
        if !passed.is_empty() {
            lines.push(format!("\n## Passed\n\n`{}`", passed.join("`, `")));
        }
        let skipped = self.skipped_by_reason();
        if !skipped.is_empty() {
            lines.push("\n## Skipped\n".into());
        }
        for (reason, attacks) in skipped {
            lines.push(format!("- `{}`: {reason}", attacks.join("`, `")));
        }
        lines
    }
}

/// Only a run of backticks as long as the fence could close it.
fn fenced(lines: &[String]) -> String {
    let text = lines.join("\n");
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}text\n{text}\n{fence}")
}
