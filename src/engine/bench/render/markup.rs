//! The little that differs between a terminal and Markdown.

use tabled::builder::Builder;
use tabled::settings::Style;

use crate::engine::bench::limits::brief;
use crate::engine::format::printable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Terminal,
    Markdown,
}

impl Markup {
    /// Text that may come from a user's file, and must stay text.
    pub fn text(self, text: &str) -> String {
        let text = printable(text);
        if self == Self::Terminal {
            return text.into();
        }
        let escape = |c: char| match c {
            '<' => "&lt;".into(),
            '>' => "&gt;".into(),
            '&' => "&amp;".into(),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
            // A zero-width space keeps GitHub from linking to a user or a pull request.
            '@' | '#' => format!("{c}&#8203;"),
            _ => c.to_string(),
        };
        let escaped: String = text.chars().map(escape).collect();
        escaped.replace("://", ":&#8203;//").replace("www.", "www&#8203;.")
    }

    /// The same, for a table.
    pub fn label(self, text: &str) -> String {
        self.text(&brief(text))
    }

    /// The same, where it starts a line and so could start a list, a rule or a block of code.
    pub fn paragraph(self, text: &str) -> String {
        let mut text = self.text(text.trim_start());
        let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        if self == Self::Markdown && after_number.starts_with(['-', '+', '.', ')']) {
            text.insert(text.len() - after_number.len(), '\\');
        }
        text
    }

    pub fn heading(self, text: &str) -> String {
        let prefix = if self == Self::Markdown { "### " } else { "" };
        format!("{prefix}{}", self.text(text))
    }

    /// The first record is the header. The cells must be escaped already.
    pub fn table(self, records: impl IntoIterator<Item = Vec<String>>) -> String {
        let mut table = Builder::from_iter(records).build();
        let text = match self {
            Self::Terminal => table.with(Style::psql()).to_string(),
            Self::Markdown => table.with(Style::markdown()).to_string(),
        };
        text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
    }
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}
