//! The ways to find the rows of one genome that need BMI2 or AVX2.

use super::Landscape;
use super::single::Total;
use crate::support::key::Key;
use std::arch::x86_64::*;

/// # Safety
/// The processor must have BMI2, and `masks` must be the positions that each locus of `of` reads.
#[inline(always)]
pub unsafe fn by_pext(of: &Landscape, masks: &[u64], genomes: &[u64], keys: &mut [Key]) {
    // With a constant stride from table to table, a lookup is three instructions, not four.
    let kernel = match of.nk.k {
        0 => pext::<2>,
        1 => pext::<4>,
        2 => pext::<8>,
        3 => pext::<16>,
        4 => pext::<32>,
        5 => pext::<64>,
        6 => pext::<128>,
        7 => pext::<256>,
        _ if keys.len() < 24 => pext::<0>,
        _ => pext_by_loci,
    };
    // SAFETY: the caller's promise.
    unsafe { kernel(of, masks, genomes, keys) }
}

/// # Safety
/// As for [`by_pext`].
#[target_feature(enable = "bmi2")]
#[inline(never)]
unsafe fn pext<const ROWS: usize>(
    of: &Landscape,
    masks: &[u64],
    genomes: &[u64],
    keys: &mut [Key],
) {
    let (octets, rest) = masks.as_chunks::<8>();
    for (key, &genome) in keys.iter_mut().zip(genomes) {
        let mut total = Total::new::<ROWS>(of);
        // SAFETY: there is a mask of k + 1 bits for each locus.
        let mut add = |&mask| unsafe { total.add(_pext_u64(genome, mask) as usize) };
        octets.iter().for_each(|masks| masks.iter().for_each(&mut add));
        rest.iter().for_each(add);
        *key = total.sum as Key;
    }
}

/// Takes all genomes through a few loci at a time, whose tables then stay in the cache.
#[target_feature(enable = "bmi2")]
#[inline(never)]
fn pext_by_loci(of: &Landscape, masks: &[u64], genomes: &[u64], keys: &mut [Key]) {
    let (quartets, rest) = masks.as_chunks::<4>();
    let mut tables = of.tables.chunks_exact(2 << of.nk.k);
    let mut next_table = || tables.next().expect("each locus has a table");
    keys.fill(0);
    for &masks in quartets {
        add_loci(masks.map(|mask| (mask, next_table())), genomes, keys);
    }
    for &mask in rest {
        add_loci([(mask, next_table())], genomes, keys);
    }
}

#[target_feature(enable = "bmi2")]
#[inline]
fn add_loci<const LOCI: usize>(loci: [(u64, &[u32]); LOCI], genomes: &[u64], keys: &mut [Key]) {
    assert!(loci.iter().all(|&(mask, table)| (_pext_u64(!0, mask) as usize) < table.len()));
    for (key, &genome) in keys.iter_mut().zip(genomes) {
        for (mask, table) in loci {
            // SAFETY: the table has the greatest row that the mask can give.
            *key += Key::from(unsafe { *table.get_unchecked(_pext_u64(genome, mask) as usize) });
        }
    }
}

/// For 32 digits of rows, the byte of the genome that each comes from, and its bit there.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Picks {
    bytes: [u8; 32],
    bits: [u8; 32],
}

/// A row takes 8 digits, or 16. Those it does not use pick a byte of zeros.
pub fn picks<'a>(loci: impl ExactSizeIterator<Item = &'a [u32]>, arity: usize) -> Vec<Picks> {
    let digits = arity.next_multiple_of(8);
    let unused = Picks { bytes: [0x80; 32], bits: [1; 32] };
    let mut picks = vec![unused; (loci.len() * digits).div_ceil(32)];
    for (locus, positions) in loci.enumerate() {
        for (digit, at) in (locus * digits..).zip(positions) {
            picks[digit / 32].bytes[digit % 32] = (at / 8) as u8;
            picks[digit / 32].bits[digit % 32] = 1 << (at % 8);
        }
    }
    picks
}

/// # Safety
/// `picks` must be those of `of`, with `ROWS` rows in each.
#[target_feature(enable = "avx2")]
#[inline(never)]
pub unsafe fn shuffle<const ROWS: usize>(
    of: &Landscape,
    picks: &[Picks],
    genomes: &[u64],
    keys: &mut [Key],
) {
    let (whole, rest) = picks.split_at(of.nk.n / ROWS);
    for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
        let (low, high) = (genome[0] as i64, genome[genome.len() - 1] as i64);
        let genome = _mm256_set_epi64x(high, low, high, low);
        let mut total = Total::new::<0>(of);
        let mut add = |picks: &Picks, rows: usize| {
            let (bytes, bits) = (bytemuck::cast(picks.bytes), bytemuck::cast(picks.bits));
            let picked = _mm256_and_si256(_mm256_shuffle_epi8(genome, bytes), bits);
            let digits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(picked, bits)) as u32 as usize;
            for row in 0..rows {
                // SAFETY: once a locus, and only its k + 1 digits pick a byte of the genome.
                unsafe { total.add((digits >> (row * 32 / ROWS)) % (1 << (32 / ROWS))) };
            }
        };
        whole.iter().for_each(|picks| add(picks, ROWS));
        rest.iter().for_each(|picks| add(picks, of.nk.n % ROWS));
        *key = total.sum as Key;
    }
}
