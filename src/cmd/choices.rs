//! Teaches clap the engine's choices, so that the engine need not know clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::engine::choice::Choice;
use crate::engine::{agree, audit, bench, format, mul, scheme};

fn possible_value(choice: impl Choice) -> PossibleValue {
    match choice.summary() {
        "" => PossibleValue::new(choice.name()),
        summary => PossibleValue::new(choice.name()).help(summary),
    }
}

macro_rules! flag_values {
    ($($type:ty,)*) => {$(
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                Self::ALL
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(possible_value(*self))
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
