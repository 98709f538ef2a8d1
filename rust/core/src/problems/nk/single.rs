//! Evaluates genomes that are too few to fill a batch. The ways differ in how they find the rows.

use super::{Landscape, Nk};
use crate::problems::scratch::unpacked;
use crate::problems::tables::{gathered::cache_misses, row};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::Key;
use bytemuck::Pod;
use wide::u8x16;

#[derive(Clone, Copy)]
enum Way {
    #[cfg(target_arch = "x86_64")]
    Pext,
    #[cfg(target_arch = "x86_64")]
    Shuffle,
    Nibbles,
    Bits,
}

/// The fastest way for this shape, and what it takes to find one row.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn fastest(nk: Nk, isa: Isa) -> (Way, f64) {
    let (n, arity) = (nk.n, nk.k + 1);
    let row_bytes = arity.div_ceil(8) as f64;
    match (n, arity) {
        #[cfg(target_arch = "x86_64")]
        (..=64, _) if isa.has_fast_pext() => (Way::Pext, 0.4),
        #[cfg(target_arch = "x86_64")]
        (..=128, ..=16) if isa.has_avx2() => (Way::Shuffle, 0.5),
        // The nibbles' work grows as n squared.
        (..=512, ..=16) if n <= 64 * arity => {
            (Way::Nibbles, 0.4 + 0.45 * row_bytes * words(n) as f64)
        }
        _ => (Way::Bits, 0.4 + 0.45 * arity as f64),
    }
}

pub enum Single {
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

impl Single {
    pub fn nanoseconds(nk: Nk, isa: Isa) -> f64 {
        nk.n as f64 * (fastest(nk, isa).1 + cache_misses(nk.table_bytes()))
    }

    pub fn new(landscape: &Landscape) -> Self {
        let (Nk { n, k, .. }, loci) = (landscape.nk, landscape.loci.iter());
        match fastest(landscape.nk, landscape.isa).0 {
            #[cfg(target_arch = "x86_64")]
            Way::Pext => {
                Self::Pext(loci.map(|reads| reads.iter().map(|at| 1 << at).sum()).collect())
            }
            #[cfg(target_arch = "x86_64")]
            Way::Shuffle => Self::Shuffle(x86::picks(loci, k + 1)),
            Way::Nibbles if k < 8 => Self::NibblesToBytes(nibbles::<u8, 4>(n, loci)),
            Way::Nibbles => Self::NibblesToShorts(nibbles::<u16, 8>(n, loci)),
            Way::Bits => Self::Bits,
        }
    }

    /// `of` must be the landscape that this kernel was made for.
    #[inline(always)]
    pub fn evaluate(&self, of: &Landscape, genomes: &[u64], keys: &mut [Key]) {
        match self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` makes this kernel only where the processor has BMI2.
            Self::Pext(masks) => unsafe {
                match keys.len() {
                    ..8 => x86::pext(of, masks, genomes, keys),
                    _ => x86::pext_by_loci(of, masks, genomes, keys),
                }
            },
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
    unpacked(of.nk.n, of.words(), genomes, keys, |bits| {
        of.lookups().map(|(loci, table)| Key::from(table[row(loci, |at| bits[at])])).sum()
    });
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

    /// Takes all genomes through a few loci at a time, whose tables then stay in the cache.
    #[target_feature(enable = "bmi2")]
    #[inline(never)]
    pub fn pext_by_loci(of: &Landscape, masks: &[u64], genomes: &[u64], keys: &mut [Key]) {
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
                *key +=
                    Key::from(unsafe { *table.get_unchecked(_pext_u64(genome, mask) as usize) });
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
