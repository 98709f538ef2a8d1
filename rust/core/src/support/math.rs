//! Functions that vectorise, and that give the same bits on every platform.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

/// A random word as a uniform strictly between 0 and 1.
#[inline(always)]
pub fn open_unit(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - (1.0 - f64::EPSILON / 2.0)
}

/// Rounds down a number from 0 to 2^50, and caps a greater one. A cast would not vectorise.
#[inline(always)]
pub fn floor(x: f64) -> u64 {
    // Adding this rounds to an integer and leaves it in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const CAP: f64 = (1u64 << 50) as f64;
    let x = if x < CAP { x } else { CAP };
    (x - 0.5 + ROUNDER).to_bits() - ROUNDER.to_bits()
}

/// The logarithm of a positive normal number, to a relative 10^-13. Unlike the platform's, it
/// vectorises, and is the same everywhere.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const TWO_52: f64 = (1u64 << 52) as f64;
    // x = m * 2^e with m near 1, where ln m = 2 atanh((m - 1) / (m + 1)) converges fast.
    let shifted = x.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let e = f64::from_bits(TWO_52.to_bits() | shifted >> 52) - (TWO_52 + 1023.0);
    let m = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (m - 1.0) / (m + 1.0);
    let mut series = 2.0 / 15.0;
    for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (s * s) + 2.0 / odd;
    }
    e * LN_2 + s * series
}

/// Two independent standard normals from two random words, by Box and Muller's method. They reach
/// 8.5 standard deviations.
#[inline(always)]
pub fn normal_pair(radius_word: u64, angle_word: u64) -> (f64, f64) {
    let radius = (-2.0 * ln(open_unit(radius_word))).sqrt();
    // Half of an angle in (-pi/2, pi/2), where the sine's series converges fast.
    let half = (open_unit(angle_word) - 0.5) * FRAC_PI_2;
    let mut series = 1.0;
    for even in [12.0, 10.0, 8.0, 6.0, 4.0, 2.0] {
        series = 1.0 - series * (half * half) * (1.0 / (even * (even + 1.0)));
    }
    let sine = half * series;
    let (cos, sin) = (1.0 - 2.0 * sine * sine, 2.0 * sine * (1.0 - sine * sine).sqrt());
    // The word's lowest bit, which the angle does not use, picks the half of the circle.
    (f64::from_bits((radius * cos).to_bits() ^ angle_word << 63), radius * sin)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn ln_agrees_with_libm(fraction in 0.5..1.0f64, halvings in 0..54) {
            let x = fraction / 2f64.powi(halvings);
            prop_assert!((ln(x) / libm::log(x) - 1.0).abs() < 1e-13);
        }

        #[test]
        fn normals_agree_with_libm(radius_word: u64, angle_word: u64) {
            let radius = (-2.0 * libm::log(open_unit(radius_word))).sqrt();
            let (sin, cos) = libm::sincos((open_unit(angle_word) - 0.5) * std::f64::consts::PI);
            let side = if angle_word % 2 == 1 { -1.0 } else { 1.0 };
            let (first, second) = normal_pair(radius_word, angle_word);
            prop_assert!((first - side * radius * cos).abs() < 1e-11);
            prop_assert!((second - radius * sin).abs() < 1e-11);
        }
    }
}
