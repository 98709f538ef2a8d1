//! The shapes of the vectors in plain arithmetic, so that any processor can test their kernels.

use super::Vectors;
use std::array::from_fn;

#[derive(Clone, Copy)]
pub struct Emulated<const LANES: usize, const FEWEST_ROWS: usize, const MOST_ROWS: usize>;

pub const LIKE_VBMI: Emulated<64, 32, 128> = Emulated;
pub const LIKE_NEON: Emulated<16, 16, 64> = Emulated;

impl<const N: usize, const FEWEST: usize, const MOST: usize> Vectors for Emulated<N, FEWEST, MOST> {
    type Bytes = [u8; N];
    const FEWEST_ROWS: usize = FEWEST;
    const MOST_ROWS: usize = MOST;
    const PAIRS: bool = N == 64;

    fn run(self, kernel: impl FnOnce()) {
        kernel();
    }

    operations! {
        splat(byte: u8) => [byte; N];
        and(a: [u8; N], b: [u8; N]) => from_fn(|lane| a[lane] & b[lane]);
        or(a: [u8; N], b: [u8; N]) => from_fn(|lane| a[lane] | b[lane]);
        xor(a: [u8; N], b: [u8; N]) => from_fn(|lane| a[lane] ^ b[lane]);
        equal(a: [u8; N], b: [u8; N]) => from_fn(|lane| if a[lane] == b[lane] { 255 } else { 0 });
        add_pairs(a: [u8; N], b: [u8; N]) => from_fn(|lane| {
            let pair = |of: &[u8; N]| u16::from_le_bytes([of[lane & !1], of[lane | 1]]);
            pair(&a).wrapping_add(pair(&b)).to_le_bytes()[lane % 2]
        });
        odd_lanes(a: [u8; N]) => from_fn(|lane| if lane % 2 == 0 { a[lane + 1] } else { 0 });
        look_up(table: &[u8], rows: [u8; N]) => rows.map(|row| table[usize::from(row)]);
        look_up_or_zero(table: &[u8], rows: [u8; N]) =>
            rows.map(|row| if row == 255 { 0 } else { table[usize::from(row)] });
    }
}
