//! The engines compare fitness as integer keys, and turn keys into values only to record them.

/// Orders and ties exactly as the fitness does; greater is fitter. No fitness has the key
/// `Key::MIN` or `Key::MAX`, and `!key` reverses the order.
pub type Key = i64;

#[derive(Clone, Copy, Debug)]
pub enum Scale {
    /// The value is `key / divisor`, for a key under 2^52.
    Integer { divisor: f64 },
    /// The key is the bits of the value, reordered by [`float_key`].
    Float { minimize: bool },
}

/// The key of any value but NaN.
#[inline(always)]
pub fn float_key(value: f64, minimize: bool) -> Key {
    // Adding zero makes -0.0 tie with 0.0.
    let gain = if minimize { -value } else { value } + 0.0;
    reorder(gain.to_bits() as i64)
}

/// Negative floats sort backwards as integers. This is its own inverse.
#[inline(always)]
fn reorder(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

impl Scale {
    pub const COUNT: Self = Self::Integer { divisor: 1.0 };

    #[inline(always)]
    pub fn value(self, key: Key) -> f64 {
        match self {
            Self::Integer { divisor } => key as f64 / divisor,
            Self::Float { minimize } => {
                let gain = f64::from_bits(reorder(key) as u64);
                if minimize { 0.0 - gain } else { gain }
            }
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
        let mut sums = [0.0; 16];
        let (rows, rest) = keys.as_chunks::<16>();
        for row in rows {
            for (sum, &key) in sums.iter_mut().zip(row) {
                *sum += self.value(key);
            }
        }
        for (sum, &key) in sums.iter_mut().zip(rest) {
            *sum += self.value(key);
        }
        let count = keys.len() as f64;
        let mean = sums.iter().sum::<f64>() / count;
        // Penalties near the largest float overflow a plain sum.
        if mean.is_finite() { mean } else { keys.iter().map(|&key| self.value(key) / count).sum() }
    }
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
