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

/// Runs `$kernel` on `$a`, which has `$len` limbs. Up to four of them fit in registers.
macro_rules! for_length {
    ($len:expr, $($call:ident),*) => {
        match const { $len } {
            1 => from_registers!($($call)*;),
            2 => from_registers!($($call)*; 1 a1),
            3 => from_registers!($($call)*; 1 a1 2 a2),
            4 => from_registers!($($call)*; 1 a1 2 a2 3 a3),
            5 => from_memory!($($call)*; 1 2 3 4),
            6 => from_memory!($($call)*; 1 2 3 4 5),
            7 => from_memory!($($call)*; 1 2 3 4 5 6),
            8 => from_memory!($($call)*; 1 2 3 4 5 6 7),
            9 => from_memory!($($call)*; 1 2 3 4 5 6 7 8),
            _ => unreachable!("a row has one to nine limbs"),
        }
    };
}

macro_rules! from_registers {
    ($kernel:ident $sum:ident $a:ident $b:ident; $($j:literal $name:ident)*) => {
        $kernel!(
            $sum, $b, "{a0}" $(, $j => concat!("{", stringify!($name), "}"))*;
            a0 = in(reg) $a[0], $($name = in(reg) $a[$j],)* options(nomem),
        )
    };
}

macro_rules! from_memory {
    ($kernel:ident $sum:ident $a:ident $b:ident; $($j:literal)*) => {
        $kernel!(
            $sum, $b, "[{a}]" $(, $j => concat!("[{a} + 8*", $j, "]"))*;
            a = in(reg) $a.as_ptr(), options(readonly),
        )
    };
}

/// sum = a·b. Each high half waits in `high` and joins the next low half.
macro_rules! first_row {
    ($sum:ident, $b:ident, $a0:expr $(, $j:literal => $aj:expr)*; $($operands:tt)*) => {{
        let high;
        // SAFETY: an `Adx` is in hand, so the CPU has these instructions. They read at most one
        // word of a for each limb of the row, and `for_length` has matched that count to a.
        unsafe {
            asm!(
                "xor {next:e}, {next:e}",
                concat!("mulx {high}, {0}, ", $a0),
                $(
                    concat!("mulx {next}, {", $j, "}, ", $aj),
                    concat!("adc {", $j, "}, {high}"),
                    "mov {high}, {next}",
                )*
                "adc {high}, 0",
                out(reg) $sum[0],
                $(out(reg) $sum[$j],)*
                next = out(reg) _,
                high = out(reg) high,
                in("rdx") $b,
                $($operands)*
                options(pure, nostack),
            );
        }
        high
    }};
}

/// sum += a·b. Low halves ride the carry flag, and high halves the overflow flag.
macro_rules! row {
    ($sum:ident, $b:ident, $a0:expr $(, $j:literal => $aj:expr)*; $($operands:tt)*) => {{
        let high;
        // SAFETY: as in `first_row`.
        unsafe {
            asm!(
                "xor {low:e}, {low:e}",
                concat!("mulx {high}, {low}, ", $a0),
                "adcx {0}, {low}",
                $(
                    concat!("adox {", $j, "}, {high}"),
                    concat!("mulx {high}, {low}, ", $aj),
                    concat!("adcx {", $j, "}, {low}"),
                )*
                "mov {low:e}, 0",
                "adox {high}, {low}",
                "adcx {high}, {low}",
                inout(reg) $sum[0],
                $(inout(reg) $sum[$j],)*
                low = out(reg) _,
                high = out(reg) high,
                in("rdx") $b,
                $($operands)*
                options(pure, nostack),
            );
        }
        high
    }};
}

impl Multiplier for Adx {
    #[inline(always)]
    fn word(self, a: u64, b: u64) -> [u64; 2] {
        let (low, high);
        // SAFETY: `self` shows that the CPU has the instruction, which touches only its operands.
        unsafe {
            asm!(
                "mulx {}, {}, {}",
                lateout(reg) high,
                lateout(reg) low,
                in(reg) a,
                in("rdx") b,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        [low, high]
    }

    #[inline]
    fn row<const N: usize, const FROM: usize>(self, sum: &mut [u64], a: &[u64; N], b: u64) -> u64 {
        let a = &a[FROM..];
        for_length!(N.saturating_sub(FROM), row, sum, a, b)
    }

    #[inline]
    fn first_row<const N: usize, const FROM: usize>(
        self,
        sum: &mut [u64],
        a: &[u64; N],
        b: u64,
    ) -> u64 {
        let a = &a[FROM..];
        for_length!(N.saturating_sub(FROM), first_row, sum, a, b)
    }
}
