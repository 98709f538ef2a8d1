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
            // Counts are spared a division, which a step would have to wait for.
            Self::Integer { divisor: 1.0 } => whole(key),
            Self::Integer { divisor } => key as f64 / divisor,
            Self::Float { minimize } => float(if minimize { -key } else { key }),
        }
    }

    pub fn minimizes(self) -> bool {
        matches!(self, Self::Float { minimize: true })
    }

    /// The value, negated when minimising, so that greater is fitter.
    #[inline(always)]
    pub fn merit(self, key: Key) -> f64 {
        match self {
            Self::Integer { divisor } => key as f64 / divisor,
            Self::Float { .. } => float(key),
        }
    }

    /// Whether `key` is as fit as `goal`. A fraction may fall short by its rounding: a relative
    /// 10^-12, and less than 10^-3. A whole number must reach a whole goal exactly.
    pub fn reaches(self, key: Key, goal: f64) -> bool {
        let (merit, goal) = (self.merit(key), if self.minimizes() { -goal } else { goal });
        let whole = merit.fract() == 0.0 && goal.fract() == 0.0;
        merit >= goal - if whole { 0.0 } else { (1e-12 * goal.abs()).min(1e-3) }
    }

    /// The mean value, summed in an order that no instruction set changes.
    #[inline(always)]
    pub(crate) fn mean(self, keys: &[Key]) -> f64 {
        // Telling the scales apart here leaves plain loops.
        let sum = match self {
            // Such a division rounds nothing, so it can wait until the end.
            Self::Integer { divisor } if (divisor as u64).is_power_of_two() => {
                exact_sum(keys).unwrap_or_else(|| sum(keys, whole)) / divisor
            }
            Self::Integer { divisor } => sum(keys, |key| whole(key) / divisor),
            Self::Float { minimize: false } => sum(keys, float),
            Self::Float { minimize: true } => sum(keys, |key| float(-key)),
        };
        let count = keys.len() as f64;
        let mean = sum / count;
        // Penalties near the largest float overflow a plain sum.
        if mean.is_finite() { mean } else { keys.iter().map(|&key| self.value(key) / count).sum() }
    }

    /// The values' standard deviation, dividing by their count. NaN if one is infinite.
    #[inline(always)]
    pub(crate) fn standard_deviation(self, keys: &[Key]) -> f64 {
        let mean = self.mean(keys);
        let least = keys.iter().copied().fold(Key::MAX, Key::min);
        // In units of the range, no square overflows or vanishes.
        let half_range = (0.5 * self.value(fittest(keys)) - 0.5 * self.value(least)).abs();
        if half_range == 0.0 {
            return 0.0;
        }
        let square = |value: f64| {
            let deviation = (0.5 * value - 0.5 * mean) / half_range;
            deviation * deviation
        };
        let squares = match self {
            Self::Integer { divisor } => sum(keys, |key| square(whole(key) / divisor)),
            Self::Float { .. } => sum(keys, |key| square(self.value(key))),
        };
        2.0 * (squares / keys.len() as f64).sqrt() * half_range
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

/// The sum of keys from 0 up, if no float would round it. Integers add up faster.
#[inline(always)]
fn exact_sum(keys: &[Key]) -> Option<f64> {
    let (total, bits) =
        keys.iter().fold((0, 0), |(total, bits), &key| (key.wrapping_add(total), bits | key));
    (bits.saturating_mul(keys.len() as Key) < 1 << 53).then_some(total as f64)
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
    fn whole_numbers_reach_a_goal_exactly_and_fractions_to_rounding() {
        for (sign, minimize) in [(1.0, false), (-1.0, true)] {
            let reaches = |value: f64, goal: f64| {
                Scale::Float { minimize }.reaches(float_key(sign * value, minimize), sign * goal)
            };
            let large = 2f64.powi(50);
            assert!(reaches(large, large) && !reaches(large - 1.0, large));
            assert!(!reaches(large - 0.5, large));
            assert!(reaches(0.3, 0.1 + 0.2) && !reaches(0.3 - 1e-9, 0.3));
        }
    }

    #[test]
    fn huge_penalties_have_a_finite_mean() {
        let keys = [float_key(-1e308, false); 4];
        assert_eq!(Scale::Float { minimize: false }.mean(&keys), -1e308);
    }
}
