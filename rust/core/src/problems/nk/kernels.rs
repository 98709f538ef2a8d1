//! Ways to find each locus's row in its table. All give the same sum.

use super::Landscape;
use crate::support::genome::{bit, words};
use crate::support::isa::Isa;
use crate::support::key::Key;
use bytemuck::Pod;
use wide::u8x16;

pub enum Kernel {
    /// One instruction a locus, for a genome of one word.
    #[cfg(target_arch = "x86_64")]
    Pext(Vec<u64>),
    /// One byte shuffle for several loci, for a genome of two words or fewer.
    #[cfg(target_arch = "x86_64")]
    Shuffle(Vec<x86::Picks>),
    /// The parts that each nibble of the genome adds to the rows of 64 loci, by its value.
    NibblesToBytes(Vec<[[u8x16; 4]; 256]>),
    NibblesToShorts(Vec<[[u8x16; 8]; 256]>),
    /// A bit at a time.
    Bits,
}

impl Kernel {
    /// Each of `n` loci reads `arity` of `loci`.
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(n: usize, arity: usize, loci: &[u32], isa: Isa) -> Self {
        let loci = loci.chunks_exact(arity);
        match (n, arity) {
            #[cfg(target_arch = "x86_64")]
            (..=64, _) if isa.has_fast_pext() => {
                Self::Pext(loci.map(|positions| positions.iter().map(|at| 1 << at).sum()).collect())
            }
            #[cfg(target_arch = "x86_64")]
            (..=128, ..=16) if isa.has_avx2() => Self::Shuffle(x86::picks(loci, arity)),
            // The nibbles' work grows as n squared.
            (..=512, ..=8) if n <= 64 * arity => Self::NibblesToBytes(nibbles::<u8, 4>(n, loci)),
            (..=512, 9..=16) => Self::NibblesToShorts(nibbles::<u16, 8>(n, loci)),
            _ => Self::Bits,
        }
    }

    /// `of` must be the landscape that this kernel was made for.
    #[inline(always)]
    pub fn evaluate(&self, of: &Landscape, genomes: &[u64], keys: &mut [Key]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` makes this kernel only where the processor has BMI2.
            Self::Pext(masks) => unsafe { x86::pext(of, masks, genomes, keys) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` makes this kernel only where the processor has AVX2.
            Self::Shuffle(picks) => unsafe {
                match of.nk.k < 8 {
                    true => x86::shuffle::<4>(of, picks, genomes, keys),
                    false => x86::shuffle::<2>(of, picks, genomes, keys),
                }
            },
            Self::NibblesToBytes(parts) => by_nibbles::<u8, 4>(of, parts, genomes, keys),
            Self::NibblesToShorts(parts) => by_nibbles::<u16, 8>(of, parts, genomes, keys),
            Self::Bits => by_bits(of, genomes, keys),
        }
    }
}

/// Sums one contribution from each table in turn, without a bounds check for each.
struct Total {
    table: *const u32,
    rows: usize,
    sum: u64,
}

impl Total {
    #[inline(always)]
    fn new(of: &Landscape) -> Self {
        Self { table: of.tables.as_ptr(), rows: 2 << of.nk.k, sum: 0 }
    }

    /// # Safety
    /// At most n calls while the landscape lives, each with a `row` of at most k + 1 bits.
    #[inline(always)]
    unsafe fn add(&mut self, row: usize) {
        debug_assert!(row < self.rows);
        // SAFETY: the landscape holds n tables of `rows` entries.
        unsafe {
            self.sum += u64::from(*self.table.add(row));
            self.table = self.table.add(self.rows);
        }
    }
}

#[inline(never)]
fn by_bits(of: &Landscape, genomes: &[u64], keys: &mut [Key]) {
    for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
        let row =
            |loci: &[u32]| loci.iter().rfold(0, |row, &at| 2 * row + bit(genome, at as usize));
        *key = of.lookups().map(|(loci, table)| Key::from(table[row(loci) as usize])).sum();
    }
}

/// One entry for each group of 64 loci and word of the genome, indexed by nibble and value.
fn nibbles<'a, Row: Pod + TryFrom<u32> + std::ops::BitOrAssign, const VECTORS: usize>(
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

#[inline(never)]
fn by_nibbles<Row: Pod + Into<usize>, const VECTORS: usize>(
    of: &Landscape,
    parts: &[[[u8x16; VECTORS]; 256]],
    genomes: &[u64],
    keys: &mut [Key],
) {
    for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
        let mut total = Total::new(of);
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
                // SAFETY: once a locus, and `nibbles` set only its k + 1 digits.
                unsafe { total.add(row.into()) };
            }
        }
        *key = total.sum as Key;
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Key, Landscape, Total};
    use std::arch::x86_64::*;

    #[target_feature(enable = "bmi2")]
    #[inline(never)]
    pub fn pext(of: &Landscape, masks: &[u64], genomes: &[u64], keys: &mut [Key]) {
        let (octets, rest) = masks.as_chunks::<8>();
        for (key, &genome) in keys.iter_mut().zip(genomes) {
            let mut total = Total::new(of);
            // SAFETY: there is a mask of k + 1 bits for each locus.
            let mut add = |&mask| unsafe { total.add(_pext_u64(genome, mask) as usize) };
            octets.iter().for_each(|masks| masks.iter().for_each(&mut add));
            rest.iter().for_each(add);
            *key = total.sum as Key;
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

    #[target_feature(enable = "avx2")]
    #[inline(never)]
    pub fn shuffle<const ROWS: usize>(
        of: &Landscape,
        picks: &[Picks],
        genomes: &[u64],
        keys: &mut [Key],
    ) {
        let (whole, rest) = picks.split_at(of.nk.n / ROWS);
        for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
            let (low, high) = (genome[0] as i64, genome[genome.len() - 1] as i64);
            let genome = _mm256_set_epi64x(high, low, high, low);
            let mut total = Total::new(of);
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
}
