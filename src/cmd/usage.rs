//! Prints what clap has to say: help, the version, or a mistake in the flags.

use std::io::{self, IsTerminal};

use clap::error::{ContextKind, ContextValue};

use super::{Error, output, streams};
use crate::engine::format::printable;

/// For `--help` and `--version`, which are output like any other.
pub fn print_help(help: &clap::Error) -> Result<(), Error> {
    if io::stdout().is_terminal() {
        return streams::check_stdout().and_then(|()| help.print()).map_err(Error::Output);
    }
    output::print(help.render().to_string().as_bytes())
}

/// clap quotes arguments as they are, among its own colours. If one needs escapes, the colours go.
pub fn report_mistake(mut mistake: clap::Error) {
    let is_plain = |text: &str| printable(text) == text;
    if std::env::args_os().all(|argument| is_plain(&argument.to_string_lossy())) {
        let _ = mistake.print();
        return;
    }
    // A tip would tell the user to type the escapes.
    mistake.remove(ContextKind::Suggested);
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(text)) = mistake.get(kind) {
            mistake.insert(kind, ContextValue::String(printable(text).into()));
        }
    }
    output::note(format_args!("{}", mistake.render().to_string().trim_end()));
}
