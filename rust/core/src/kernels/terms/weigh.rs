//! Adds weights to the totals of the lanes that their masks name, in order.

use crate::support::isa::Isa;

/// For each value of a mask's byte, all ones or zero for each of its 8 lanes.
static LANES_OF: Aligned = {
    let (mut table, mut at) = ([[0; 8]; 256], 0);
    while at < 256 * 8 {
        table[at / 8][at % 8] = (((at / 8) >> (at % 8)) as u64 & 1).wrapping_neg();
        at += 1;
    }
    Aligned(table)
};

#[repr(align(64))]
struct Aligned([[u64; 8]; 256]);

/// Adds each weight to those of the first `lanes` totals whose bit its mask has.
pub fn weigh(isa: Isa, masks: &[u64], weights: &[f64], lanes: usize, totals: &mut [f64; 64]) {
    let totals = totals.as_chunks_mut::<8>().0;
    // As many totals at a time as stay in registers.
    let bytes = if isa.has_avx2() { 4 } else { 2 };
    for first in (0..lanes.div_ceil(8)).step_by(bytes) {
        match (lanes - 8 * first).min(8 * bytes) {
            ..=16 => isa.run(
                #[inline(always)]
                || weigh_bytes::<2>(masks, weights, first, totals),
            ),
            _ => isa.run(
                #[inline(always)]
                || weigh_bytes::<4>(masks, weights, first, totals),
            ),
        }
    }
}

#[inline(always)]
fn weigh_bytes<const BYTES: usize>(
    masks: &[u64],
    weights: &[f64],
    first: usize,
    totals: &mut [[f64; 8]],
) {
    let mut sums: [[f64; 8]; BYTES] = std::array::from_fn(|byte| totals[first + byte]);
    for (mask, weight) in masks.iter().zip(weights) {
        let mask = mask >> (8 * first);
        for (byte, sums) in sums.iter_mut().enumerate() {
            for (sum, lane) in sums.iter_mut().zip(&LANES_OF.0[(mask >> (8 * byte)) as usize % 256])
            {
                *sum += f64::from_bits(weight.to_bits() & lane);
            }
        }
    }
    totals[first..first + BYTES].copy_from_slice(&sums);
}
