//! `ecbv man`

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Error, output};

/// Print the manual page, in roff
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ecbv man | man -l -\n  \
    ecbv man > ~/.local/share/man/man1/ecbv.1")]
pub struct Args {}

impl Args {
    pub fn run(self, cli: Command) -> Result<(), Error> {
        output::print(&page(cli).map_err(Error::Output)?)
    }
}

/// One page, with a section for each subcommand.
fn page(cli: Command) -> io::Result<Vec<u8>> {
    let (mut cli, mut page) = (cli.disable_help_subcommand(true), Vec::new());
    cli.build();
    let man = Man::new(cli.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    page.write_all(sections(&cli)?.as_bytes())?;
    for command in cli.get_subcommands() {
        let about = command.get_about().unwrap_or_default().to_string();
        let title = format!("ECBV {}", command.get_name().to_uppercase());
        Roff::new().control("SH", [&*title]).text([roman(about)]).to_writer(&mut page)?;
        page.write_all(sections(command)?.replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    Ok(page)
}

/// A command's synopsis, options, notes and examples.
fn sections(command: &Command) -> io::Result<String> {
    let (man, mut text) = (Man::new(command.clone()), Vec::new());
    man.render_synopsis_section(&mut text)?;
    man.render_options_section(&mut text)?;
    let mut notes = Roff::new();
    for line in command.get_after_help().unwrap_or_default().to_string().lines() {
        match line.starts_with(' ') {
            true => notes.control("nf", []).text([roman(line)]).control("fi", []),
            false if line.is_empty() => continue,
            false => notes.control("PP", []).text([roman(line)]),
        };
    }
    notes.to_writer(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into())
}
