//! The macros that declare a field.

/// Declares a prime field. The root of unity may be left out where it is −1, as for p ≡ 3 mod 4.
macro_rules! prime_field {
    ($(#[$doc:meta])* $name:ident($modulus:ident) {
        limbs: $n:literal, $(avx2_limbs: $k:literal,)? $(ifma_limbs: $l:literal,)?
        reduction: $reduction:ty, generator: $generator:literal,
        p: $p:literal $(, root_of_unity: $root:literal)? $(,)?
    }) => {
        $(#[$doc])*
        pub type $name = prime::Gf<$modulus, $n>;
        pub struct $modulus;

        impl Modulus<$n> for $modulus {
            const P: Uint = Uint::from_hex($p);
            const GENERATOR: u64 = $generator;
            const ROOT_OF_UNITY: Uint = [$(Uint::from_hex($root),)? backend::less_one(Self::P)][0];
            type Reduction = $reduction;
        }

        impl prime::GfConfig<$n> for $modulus {
            fn roots() -> &'static roots::Roots<$name> {
                static ROOTS: std::sync::OnceLock<roots::Roots<$name>> = std::sync::OnceLock::new();
                ROOTS.get_or_init(|| roots::Roots::new(&Self::ROOT_OF_UNITY))
            }

            fn with_packer<J: pack::Job<$name>>(job: J) -> J::Output {
                $(#[cfg(target_arch = "x86_64")]
                if let Some(ifma) = crate::engine::arch::ifma::Ifma::active() {
                    return job.run(super::ifma::IfmaPacker::<Self, $n, $l>(ifma, std::marker::PhantomData));
                })?
                $(#[cfg(target_arch = "x86_64")]
                if let Some(avx2) = crate::engine::arch::avx2::Avx2::active() {
                    return job.run(super::avx2::Avx2Packer::<Self, $n, $k>(avx2, std::marker::PhantomData));
                })?
                job.run(pack::Alone)
            }
        }
    };
}
pub(super) use prime_field;

/// Declares a binary field by the exponents of its polynomial.
macro_rules! binary_field {
    ($(#[$doc:meta])* $name:ident($polynomial:ident): $m:literal, $($exponent:literal),+) => {
        $(#[$doc])*
        pub type $name = binary::Gf2<$polynomial, { $m / 128 + 1 }>;
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub struct $polynomial;

        impl Polynomial<{ $m / 128 + 1 }> for $polynomial {
            const M: usize = $m;
            const TAIL: u128 = $(1 << $exponent)|+;
        }

        impl binary::Gf2Config<{ $m / 128 + 1 }> for $polynomial {
            fn half_trace_table() -> &'static std::sync::OnceLock<binary::HalfTraceTable<$name>> {
                static TABLE: std::sync::OnceLock<binary::HalfTraceTable<$name>> =
                    std::sync::OnceLock::new();
                &TABLE
            }
        }
    };
}
pub(super) use binary_field;
