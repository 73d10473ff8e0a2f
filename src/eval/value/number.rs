//! Numbers. Terraform's are binary with 512 bits, and `0.1 + 0.2` shows it. These are decimal, so
//! they read, compare and print alike, and arithmetic is known only where both kinds are exact.

use std::fmt;

use super::{Answer, Failure};

const DECIMALS: u32 = 12;
const ONE: i128 = 10_i128.pow(DECIMALS);
/// The smallest step that is exact in binary too.
const BINARY_STEP: i128 = 5_i128.pow(DECIMALS);
/// Some of Terraform's numbers have only 64 bits, of which the fraction may take twelve.
const LARGEST_EXACT: i128 = ONE << 51;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(i128);

fn inexact() -> Failure {
    Failure::unknown("genpeer cannot work out a number exactly as Terraform does")
}

impl Number {
    pub const ZERO: Self = Self(0);

    pub fn parse(text: &str) -> Answer<Self> {
        const LONGEST: usize = 100;
        Some(text)
            .filter(|text| text.len() <= LONGEST)
            .and_then(Self::decimal)
            .ok_or_else(|| {
                // Terraform also reads infinity, and exponents of two.
                let may_be = |c: char| c.is_ascii_digit() || "+-.eEpP".contains(c);
                let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
                let is_infinite = unsigned.eq_ignore_ascii_case("inf");
                if is_infinite || (!text.is_empty() && text.chars().take(LONGEST).all(may_be)) {
                    inexact()
                } else {
                    Failure::error("a string is not a number")
                }
            })
    }

    fn decimal(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let fraction = fraction.trim_end_matches('0');
        let digits: i128 = [whole, fraction].concat().parse().ok()?;
        let shift = i64::from(DECIMALS) + i64::from(exponent.parse::<i16>().ok()?)
            - i64::try_from(fraction.len()).ok()?;
        let scaled = digits.checked_mul(10_i128.checked_pow(shift.try_into().ok()?)?)?;
        // Terraform prints the sign of a negative zero.
        (scaled != 0 || !text.starts_with('-')).then_some(Self(scaled))
    }

    /// The number, if it is whole.
    pub fn whole(self) -> Option<i128> {
        (self.0 % ONE == 0).then_some(self.0 / ONE)
    }

    pub(in crate::eval) fn floor(self) -> Answer<Self> {
        self.0
            .div_euclid(ONE)
            .checked_mul(ONE)
            .map(Self)
            .ok_or_else(inexact)
    }

    pub(in crate::eval) fn negate(self) -> Answer<Self> {
        let negated = self.0.checked_neg().filter(|&negated| negated != 0);
        negated.map(Self).ok_or_else(inexact)
    }

    pub(in crate::eval) fn add(self, other: Self) -> Answer<Self> {
        self.exactly(other, i128::checked_add)
    }

    pub(in crate::eval) fn subtract(self, other: Self) -> Answer<Self> {
        self.exactly(other, i128::checked_sub)
    }

    pub(in crate::eval) fn multiply(self, other: Self) -> Answer<Self> {
        self.exactly(other, |a, b| {
            let product = (a / BINARY_STEP).checked_mul(b)?;
            let steps = ONE / BINARY_STEP;
            (product % steps == 0 && (product != 0 || a.min(b) >= 0)).then(|| product / steps)
        })
    }

    pub(in crate::eval) fn divide(self, other: Self) -> Answer<Self> {
        self.exactly(other, |a, b| {
            let scaled = a.checked_mul(ONE)?;
            (scaled.checked_rem(b)? == 0 && (a != 0 || b > 0)).then(|| scaled / b)
        })
    }

    pub(in crate::eval) fn remainder(self, other: Self) -> Answer<Self> {
        self.exactly(other, i128::checked_rem)
    }

    fn exactly(self, other: Self, work: impl Fn(i128, i128) -> Option<i128>) -> Answer<Self> {
        let is_exact =
            |n: &i128| n % BINARY_STEP == 0 && (-LARGEST_EXACT..LARGEST_EXACT).contains(n);
        (is_exact(&self.0) && is_exact(&other.0))
            .then(|| work(self.0, other.0).filter(is_exact))
            .flatten()
            .map(Self)
            .ok_or_else(inexact)
    }
}

impl From<i64> for Number {
    fn from(whole: i64) -> Self {
        Self(i128::from(whole) * ONE)
    }
}

impl From<usize> for Number {
    fn from(count: usize) -> Self {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(whole) = self.whole() {
            return write!(f, "{whole}");
        }
        let sign = if self.0 < 0 { "-" } else { "" };
        let fraction = format!("{:01$}", (self.0 % ONE).abs(), DECIMALS as usize);
        write!(
            f,
            "{sign}{}.{}",
            (self.0 / ONE).abs(),
            fraction.trim_end_matches('0')
        )
    }
}
