//! The engines compare fitness as integer keys, and turn keys into values only to record them.

use std::hint::select_unpredictable as select;

/// Orders and ties exactly as the fitness does; greater is fitter. No fitness has the key
/// `Key::MIN` or `Key::MAX`, and `!key` reverses the order.
pub type Key = i64;

#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// The value is `key / divisor`, for a key from 0 to 2^52.
    Integer { divisor: f64 },
    /// The key is that of [`float_key`].
    Float { minimize: bool },
}

/// The key of any value but NaN: its bits, from sign and magnitude to two's complement. That
/// makes -0.0 tie with 0.0, and keeps the trailing zeros of round values for `WorstTree` to use.
#[inline(always)]
pub fn float_key(value: f64, minimize: bool) -> Key {
    let magnitude = value.abs().to_bits() as Key;
    select(value.is_sign_negative() != minimize, -magnitude, magnitude)
}

impl Scale {
    pub const COUNT: Self = Self::Integer { divisor: 1.0 };

    #[inline(always)]
    pub fn value(self, key: Key) -> f64 {
        match self {
            Self::Integer { divisor } => key as f64 / divisor,
            Self::Float { minimize } => float(if minimize { -key } else { key }),
        }
    }

    /// Whether `key` is as fit as `goal`, within a relative 10^-12.
    pub fn reaches(self, key: Key, goal: f64) -> bool {
        let (value, slack) = (self.value(key), 1e-12 * goal.abs());
        match self {
            Self::Float { minimize: true } => value <= goal + slack,
            _ => value >= goal - slack,
        }
    }

    /// The mean value, summed in an order that no instruction set changes.
    #[inline(always)]
    pub(crate) fn mean(self, keys: &[Key]) -> f64 {
        // Telling the scales apart here leaves plain loops, and spares counts a division.
        let sum = match self {
            Self::Integer { divisor: 1.0 } => sum(keys, whole),
            Self::Integer { divisor } => sum(keys, |key| whole(key) / divisor),
            Self::Float { minimize: false } => sum(keys, float),
            Self::Float { minimize: true } => sum(keys, |key| float(-key)),
        };
        let count = keys.len() as f64;
        let mean = sum / count;
        // Penalties near the largest float overflow a plain sum.
        if mean.is_finite() { mean } else { keys.iter().map(|&key| self.value(key) / count).sum() }
    }
}

/// Undoes [`float_key`] for a fitness that is maximised.
#[inline(always)]
fn float(key: Key) -> f64 {
    f64::from_bits(key.unsigned_abs() | (key & Key::MIN) as u64)
}

/// A key from 0 to 2^52 as a float. Before AVX-512, a cast does not vectorise.
#[inline(always)]
fn whole(key: Key) -> f64 {
    const TWO_52: f64 = (1u64 << 52) as f64;
    f64::from_bits(TWO_52.to_bits() | key as u64) - TWO_52
}

#[inline(always)]
fn sum(keys: &[Key], value: impl Fn(Key) -> f64) -> f64 {
    const LANES: usize = 16;
    let (mut sums, (rows, rest)) = ([0.0; LANES], keys.as_chunks::<LANES>());
    for row in rows {
        for lane in 0..LANES {
            sums[lane] += value(row[lane]);
        }
    }
    let halves: [f64; LANES / 2] = std::array::from_fn(|lane| sums[lane] + sums[lane + LANES / 2]);
    halves.into_iter().chain(rest.iter().map(|&key| value(key))).sum()
}

/// The greatest key.
#[inline(always)]
pub(crate) fn fittest(keys: &[Key]) -> Key {
    keys.iter().copied().fold(Key::MIN, Key::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{num::f64 as float, prelude::*};

    fn any_but_nan() -> impl Strategy<Value = f64> {
        float::POSITIVE | float::NEGATIVE | float::NORMAL | float::ZERO | float::INFINITE
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn keys_order_as_values_do(a in any_but_nan(), b in any_but_nan(), minimize: bool) {
            let order = if minimize { b.partial_cmp(&a) } else { a.partial_cmp(&b) };
            prop_assert_eq!(Some(float_key(a, minimize).cmp(&float_key(b, minimize))), order);
            prop_assert_eq!(Scale::Float { minimize }.value(float_key(a, minimize)), a);
        }
    }

    #[test]
    fn huge_penalties_have_a_finite_mean() {
        let keys = [float_key(-1e308, false); 4];
        assert_eq!(Scale::Float { minimize: false }.mean(&keys), -1e308);
    }
}
