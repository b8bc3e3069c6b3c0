//! Enums whose values have names, for flags, records and reports to spell them by.

pub trait Choice: Copy + 'static {
    const ALL: &'static [Self];

    fn name(self) -> &'static str;

    /// The value's doc comment, or nothing.
    fn summary(self) -> &'static str;

    /// The value with this name, in any letter case.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name().eq_ignore_ascii_case(name))
    }
}

/// Declares an enum with a name for each value, and implements [`Choice`] and `Display` for it.
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        pub enum $type:ident {
            $($(#[doc = $summary:literal])* $value:ident = $name:literal $(as $default:meta)?,)*
        }
    ) => {
        $(#[$attribute])*
        pub enum $type {
            $($(#[doc = $summary])* $(#[$default])? $value,)*
        }

        impl $crate::engine::choice::Choice for $type {
            const ALL: &'static [Self] = &[$(Self::$value),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $name,)*
                }
            }

            fn summary(self) -> &'static str {
                match self {
                    $(Self::$value => concat!($($summary),*).trim_ascii_start(),)*
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str($crate::engine::choice::Choice::name(*self))
            }
        }
    };
}
pub(crate) use choices;
