//! Teaches clap the engine's choices, so that the engine need not know clap.

use clap::builder::{
    MapValueParser, PossibleValue, PossibleValuesParser, TypedValueParser, ValueParserFactory,
};

use crate::engine::choice::Choice;
use crate::engine::{agree, audit, bench, format, mul, scheme};

fn possible_value(name: &'static str, summary: &'static str) -> PossibleValue {
    PossibleValue::new(name).help((!summary.is_empty()).then_some(summary))
}

/// clap's `ValueEnum` would compile a whole parser for each type.
type Parser<T> = MapValueParser<PossibleValuesParser, fn(String) -> T>;

fn parser<T: Choice + Send + Sync>() -> Parser<T> {
    let values = T::ALL.iter().map(|choice| possible_value(choice.name(), choice.summary()));
    PossibleValuesParser::new(values).map(|name| T::named(&name).expect("it is a possible value"))
}

macro_rules! flag_values {
    ($($type:ty,)*) => {$(
        impl ValueParserFactory for $type {
            type Parser = Parser<Self>;

            fn value_parser() -> Parser<Self> {
                parser()
            }
        }
    )*};
}

flag_values! {
    agree::Method,
    audit::ReportFormat,
    bench::Clock,
    bench::Metric,
    bench::render::Format,
    format::encoding::Encoding,
    format::filter::Wanted,
    format::record::InputFormat,
    format::report::ReportFormat,
    mul::Msm,
    scheme::EddsaRules,
    scheme::HintForm,
    scheme::Rehinting,
    scheme::SignatureFormat,
}
