//! Finds the rows of one short genome on any processor, from what each of its nibbles adds to them.

use super::Landscape;
use super::single::Total;
use crate::support::genome::words;
use crate::support::key::Key;
use bytemuck::Pod;
use wide::u8x16;

/// One entry for each group of 64 loci and word of the genome, indexed by nibble and value.
pub fn parts<'a, Row: Pod + TryFrom<u32> + std::ops::BitOrAssign, const VECTORS: usize>(
    n: usize,
    loci: impl Iterator<Item = &'a [u32]>,
) -> Vec<[[u8x16; VECTORS]; 256]> {
    let mut parts = vec![[[u8x16::splat(0); VECTORS]; 256]; words(n) * words(n)];
    for (locus, positions) in loci.enumerate() {
        for (digit, at) in positions.iter().map(|&at| at as usize).enumerate() {
            let Ok(weight) = Row::try_from(1 << digit) else {
                unreachable!("the row type is wide enough")
            };
            let nibble = &mut parts[locus / 64 * words(n) + at / 64][at % 64 / 4 * 16..];
            for value in (0..16).filter(|value| (value >> (at % 4)) & 1 == 1) {
                bytemuck::cast_slice_mut::<_, Row>(&mut nibble[value])[locus % 64] |= weight;
            }
        }
    }
    parts
}

/// # Safety
/// `parts` must be the [`parts`] of `of`.
#[inline(never)]
pub unsafe fn evaluate<Row: Pod + Into<usize>, const VECTORS: usize>(
    of: &Landscape,
    parts: &[[[u8x16; VECTORS]; 256]],
    genomes: &[u64],
    keys: &mut [Key],
) {
    for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
        let mut total = Total::new::<0>(of);
        for (group, parts) in parts.chunks_exact(genome.len()).enumerate() {
            let mut rows = [u8x16::splat(0); VECTORS];
            for (&word, parts) in genome.iter().zip(parts) {
                for nibble in 0..16 {
                    let part = &parts[16 * nibble + (word >> (4 * nibble)) as usize % 16];
                    rows = std::array::from_fn(|at| rows[at] | part[at]);
                }
            }
            let rows = std::hint::black_box(rows);
            for &row in bytemuck::cast_slice::<_, Row>(&rows).iter().take(of.nk.n - 64 * group) {
                // SAFETY: once a locus, and `parts` set only its k + 1 digits.
                unsafe { total.add(row.into()) };
            }
        }
        *key = total.sum as Key;
    }
}
