//! What must hold of the readers of benchmark files.

use super::check_message;
use crate::engine::bench::render::{self, Format, Markup};
use crate::engine::bench::{Comparison, Criteria, Metric, Results, Verdict};
use crate::engine::choice::Choice;
use crate::engine::verify::Input;

/// A file that is read shows as text in every form, reads back once saved, and is no worse than
/// itself.
pub fn results(file: &[u8]) {
    let Ok(text) = str::from_utf8(file) else { return };
    let Ok(results) = Results::from_text(&Input::Stdin, text).map_err(check_message) else {
        return;
    };
    for &format in Format::ALL {
        check_message(render::results(&results, format));
    }
    check_message(render::plot(&results).unwrap_or_else(|error| error.to_string()));

    let saved = Results::from_text(&Input::Stdin, &render::json(&results)).unwrap();
    assert!(saved.rows.iter().map(|row| &row.name).eq(results.rows.iter().map(|row| &row.name)));

    for &metric in Metric::ALL {
        let criteria = Criteria { metric, ..Criteria::default() };
        let Ok(comparison) = Comparison::new([&results; 2], criteria) else { continue };
        let differs = [Verdict::Worse, Verdict::Better, Verdict::Missing, Verdict::New];
        assert_eq!(differs.map(|verdict| comparison.count(verdict)), [0; 4]);
        for markup in [Markup::Terminal, Markup::Markdown] {
            check_message(render::comparison(&comparison, comparison.outcome(false), markup));
        }
        check_message(render::json(&comparison));
    }
}
