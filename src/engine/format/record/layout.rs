//! Tells from the start of an input whether its records are JSON or the rows of a table.

use super::{Field, Mapping, advice, reader};
use crate::engine::choice::{Choice, choices};
use crate::engine::format::blocks::{
    Container, Framing, LineError, Lines, PassedOver, Step, Supply, is_blank,
};
use crate::engine::format::filter::{HasVerdict, VERDICT};
use crate::engine::format::json::Values;
use crate::engine::format::packed::Packing;
use crate::engine::format::printable;
use crate::engine::format::table::{Found, Header, HeaderSearch, MAX_COLUMNS, Rows};
use crate::engine::format::unicode::without_bom;

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum InputFormat {
        /// JSON Lines, JSON objects, or one array of them
        Json = "json",
        /// CSV or TSV, with a header
        Table = "table",
    }
}

/// What the flags say about how records are written.
#[derive(Clone, Default)]
pub struct Layout {
    pub mapping: Mapping,
    pub format: Option<InputFormat>,
    pub delimiter: Option<u8>,
    /// Whether a JSON record must be one line, so that no other line can travel inside it.
    pub is_line_by_line: bool,
    /// Whether the rows after a torn one must be found, even inside its open quotes.
    pub expects_torn_rows: bool,
}

impl Layout {
    /// Finds the records of the input that has this file name.
    pub fn framing(&self, name: &str) -> Box<dyn Framing> {
        let places = Field::ALL.iter().filter_map(|&field| self.mapping.place(field));
        let fields = places.map(|place| place.source.clone());
        let verdict = self.mapping.reserves_verdict.then(|| VERDICT.into());
        let search = HeaderSearch {
            wanted: self.mapping.wanted_columns(),
            read: fields.chain(self.mapping.message_sources().to_vec()).chain(verdict).collect(),
            delimiter: self.delimiter,
            may_be_json: self.format.is_none(),
        };
        let name = name.to_ascii_lowercase();
        let name =
            Packing::EXTENSIONS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
        let is_named_json = [".json", ".jsonl", ".ndjson"].iter().any(|end| name.ends_with(end));
        Box::new(EitherFormat {
            layout: self.clone(),
            search,
            is_named_json,
            is_at_start: true,
            title_lines: 0,
            chosen: None,
        })
    }
}

struct EitherFormat {
    layout: Layout,
    search: HeaderSearch,
    is_named_json: bool,
    /// Whether no blank line has been passed over yet.
    is_at_start: bool,
    title_lines: usize,
    chosen: Option<Box<dyn Framing>>,
}

impl Framing for EitherFormat {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        match &mut self.chosen {
            Some(chosen) => chosen.step(rest, supply),
            None => self.choose(rest, supply),
        }
    }

    fn container(&self) -> Container {
        self.chosen.as_ref().map_or(Container::None, |chosen| chosen.container())
    }

    fn take_passed_over(&mut self) -> PassedOver {
        let below = self.chosen.as_mut().map(|chosen| chosen.take_passed_over());
        PassedOver {
            title_lines: std::mem::take(&mut self.title_lines),
            ..below.unwrap_or_default()
        }
    }
}

impl EitherFormat {
    fn choose(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        if let Some(line) = Step::line(rest, supply).filter(|line| is_blank(&rest[..line.len])) {
            self.is_at_start = false;
            return Ok(Some(Step { record: None, ..line }));
        }
        let must_be_table = self.layout.format == Some(InputFormat::Table);
        let found = match without_bom(rest).trim_ascii_start() {
            [] => return Ok(None),
            // The rest of a byte order mark is still to come.
            [0xef] | [0xef, 0xbb] if supply != Supply::Ended => return Ok(None),
            [b'[', after @ ..] if self.layout.is_line_by_line && !must_be_table => {
                match after.trim_ascii_start().first() {
                    None if supply != Supply::Ended => return Ok(None),
                    Some(b'{') => return Err(LineError::Layout(NO_ARRAY.into())),
                    _ => Found::Json,
                }
            }
            [b'{' | b'[', ..] if !must_be_table => Found::Json,
            _ if self.layout.format == Some(InputFormat::Json) => Found::Json,
            _ => self.search.find(rest, supply),
        };
        match found {
            Found::TooShortToTell => Ok(None),
            Found::TooWide => Err(LineError::Layout(format!(
                "the table has more than {MAX_COLUMNS} columns\nhint: export only those that are needed"
            ))),
            Found::Header(..) if self.is_named_json && !must_be_table => {
                Err(LineError::Layout(NAMED_JSON.into()))
            }
            Found::Header(header, step) => {
                self.check(&header).map_err(LineError::Layout)?;
                let checked = self.search.check(&header, &rest[..step.len], self.is_at_start);
                self.title_lines =
                    checked.map_err(|(lines, cause)| LineError::Below(lines, cause))?;
                let mapping = &self.layout.mapping;
                let signature_column =
                    reader::columns(mapping, &header)[mapping.signature_field() as usize];
                let signature_column = signature_column.filter(|_| self.layout.expects_torn_rows);
                self.chosen = Some(Box::new(Rows::new(header, signature_column, !must_be_table)));
                Ok(Some(step))
            }
            Found::NoHeader(Some(header)) => Err(LineError::Layout(self.lacks_columns(&header))),
            Found::NoHeader(None) if must_be_table => Err(LineError::Layout(NO_HEADER.into())),
            Found::NoHeader(None) | Found::Json => {
                self.chosen = Some(match self.layout.is_line_by_line {
                    true => Box::new(Lines::NotBlank),
                    false => Box::new(Values::default()),
                });
                self.step(rest, supply)
            }
        }
    }

    /// Refuses a header that has two columns for one value, or one that the output will gain.
    fn check(&self, header: &Header) -> Result<(), String> {
        let mapping = &self.layout.mapping;
        if mapping.reserves_verdict && header.has(VERDICT) {
            return Err(HasVerdict.to_string());
        }
        let places = Field::always_read().filter_map(|field| mapping.place(field));
        let mut sources = places.map(|place| &place.source).chain(mapping.message_sources());
        match sources.find(|source| header.columns_named(source).count() > 1) {
            Some(source) => Err(format!(
                "the table has two columns named `{}`\nhint: rename or drop one",
                printable(source)
            )),
            None => Ok(()),
        }
    }

    fn lacks_columns(&self, header: &Header) -> String {
        let mapping = &self.layout.mapping;
        let source = |field: &Field| Some(&mapping.place(*field)?.source);
        let is_there = |field: &Field| source(field).is_some_and(|source| header.has(source));
        let mut missing = mapping.needs();
        missing.retain(|group| !group.iter().any(is_there));
        let describe = |group: &Vec<String>| {
            let names = group.iter().map(|name| format!("`{}`", printable(name)));
            format!("no column {}", names.collect::<Vec<_>>().join(" or "))
        };
        let is_missing = |group: &&Vec<String>| !group.iter().any(|name| header.has(name));
        let causes: Vec<_> = self.search.wanted.iter().filter(is_missing).map(describe).collect();
        let fields: Vec<_> =
            missing.iter().map(|group| advice::likeliest(mapping, group)).collect();
        let mut advice = match fields.is_empty() {
            true => format!("{}; {}", advice::listed("columns", &header.names), advice::steps()),
            false => advice::for_missing("columns", &header.names, &fields),
        };
        if fields.iter().any(|&field| field.is_message() && !mapping.is_mapped(field)) {
            advice +=
                "\nhint: if the message is several columns, join them, as in --message '{a}|{b}'";
        }
        format!(
            "the table has {}\nhint: {advice}\nhint: if this is no table, pass --input-format json",
            causes.join(", and ")
        )
    }
}

const NO_ARRAY: &str = "this is a JSON array, but under --print and --keep-going a record is one line\n\
                        hint: `jq -c '.[]'` puts each record on a line of its own";
const NAMED_JSON: &str = "the file is named as JSON, but it holds a table\n\
                          hint: rename it, or pass --input-format table";
const NO_HEADER: &str = "none of the first five lines is the header of a table\n\
                         hint: a header names the columns, as in `curve,pub,text,sig`; check --delimiter";
