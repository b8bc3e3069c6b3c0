//! A row of a product on `mulx`, `adcx` and `adox`.
//!
//! `mulx` leaves the flags alone, so the low and high halves of the word products run down two
//! independent carry chains. The compiler allocates the registers and so slides the rows for free.

use std::arch::asm;

use super::cpu::Kernel;
use super::product::Multiplier;

/// Exists only on a CPU with BMI2 and ADX.
#[derive(Clone, Copy)]
pub struct Adx(());

impl Adx {
    #[inline(always)]
    pub fn active() -> Option<Self> {
        Kernel::Adx.is_active().then_some(Self(()))
    }

    #[cfg(test)]
    pub fn supported() -> Option<Self> {
        Kernel::Adx.is_supported().then_some(Self(()))
    }
}

/// Runs `$kernel` for the length of `$a`, with the list of its limbs after the first.
macro_rules! for_length {
    ($len:expr, $kernel:ident($sum:ident, $a:ident, $b:ident)) => {
        match const { $len } {
            1 => $kernel!($sum, $a, $b;),
            2 => $kernel!($sum, $a, $b; 1),
            3 => $kernel!($sum, $a, $b; 1 2),
            4 => $kernel!($sum, $a, $b; 1 2 3),
            5 => $kernel!($sum, $a, $b; 1 2 3 4),
            6 => $kernel!($sum, $a, $b; 1 2 3 4 5),
            7 => $kernel!($sum, $a, $b; 1 2 3 4 5 6),
            8 => $kernel!($sum, $a, $b; 1 2 3 4 5 6 7),
            9 => $kernel!($sum, $a, $b; 1 2 3 4 5 6 7 8),
            _ => unreachable!("a row has one to nine limbs"),
        }
    };
}

/// sum = a·b. Each high half waits in `high` and joins the next low half.
macro_rules! first_row {
    ($sum:ident, $a:ident, $b:ident; $($j:literal)*) => {{
        let high;
        // SAFETY: an `Adx` is in hand, so the CPU has these instructions. They read one word of
        // `$a` for each limb of the row, and `for_length` has matched that count to its length.
        unsafe {
            asm!(
                "xor {next:e}, {next:e}",
                "mulx {high}, {0}, [{a}]",
                $(
                    concat!("mulx {next}, {", $j, "}, [{a} + 8*", $j, "]"),
                    concat!("adc {", $j, "}, {high}"),
                    "mov {high}, {next}",
                )*
                "adc {high}, 0",
                out(reg) $sum[0],
                $(out(reg) $sum[$j],)*
                a = in(reg) $a.as_ptr(),
                next = out(reg) _,
                high = out(reg) high,
                in("rdx") $b,
                options(pure, readonly, nostack),
            );
        }
        high
    }};
}

/// sum += a·b. Low halves ride the carry flag, and high halves the overflow flag.
macro_rules! row {
    ($sum:ident, $a:ident, $b:ident; $($j:literal)*) => {{
        let high;
        // SAFETY: an `Adx` is in hand, so the CPU has these instructions. They read one word of
        // `$a` for each limb of the row, and `for_length` has matched that count to its length.
        unsafe {
            asm!(
                "xor {low:e}, {low:e}",
                "mulx {high}, {low}, [{a}]",
                "adcx {0}, {low}",
                $(
                    concat!("adox {", $j, "}, {high}"),
                    concat!("mulx {high}, {low}, [{a} + 8*", $j, "]"),
                    concat!("adcx {", $j, "}, {low}"),
                )*
                "mov {low:e}, 0",
                "adox {high}, {low}",
                "adcx {high}, {low}",
                inout(reg) $sum[0],
                $(inout(reg) $sum[$j],)*
                a = in(reg) $a.as_ptr(),
                low = out(reg) _,
                high = out(reg) high,
                in("rdx") $b,
                options(pure, readonly, nostack),
            );
        }
        high
    }};
}

impl Multiplier for Adx {
    #[inline(always)]
    fn row<const N: usize, const FROM: usize>(self, sum: &mut [u64], a: &[u64; N], b: u64) -> u64 {
        let a = &a[FROM..];
        for_length!(N.saturating_sub(FROM), row(sum, a, b))
    }

    #[inline(always)]
    fn first_row<const N: usize, const FROM: usize>(self, sum: &mut [u64], a: &[u64; N], b: u64) -> u64 {
        let a = &a[FROM..];
        for_length!(N.saturating_sub(FROM), first_row(sum, a, b))
    }
}
