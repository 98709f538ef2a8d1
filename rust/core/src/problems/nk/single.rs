//! Evaluates genomes that are too few to fill a batch. The ways differ in how they find the rows.

#[cfg(target_arch = "x86_64")]
use super::x86;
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
        (..=64, _) if isa.has_fast_pext() => (Way::Pext, 0.34),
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

    fn new(landscape: &Landscape) -> Self {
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
}

#[inline(always)]
pub fn evaluate(of: &Landscape, genomes: &[u64], keys: &mut [Key]) {
    // SAFETY: the kernel was made for this landscape, with instructions that the processor has.
    unsafe {
        match of.single.get_or_init(|| Single::new(of)) {
            #[cfg(target_arch = "x86_64")]
            Single::Pext(masks) => x86::by_pext(of, masks, genomes, keys),
            #[cfg(target_arch = "x86_64")]
            Single::Shuffle(picks) if of.nk.k < 8 => x86::shuffle::<4>(of, picks, genomes, keys),
            #[cfg(target_arch = "x86_64")]
            Single::Shuffle(picks) => x86::shuffle::<2>(of, picks, genomes, keys),
            Single::NibblesToBytes(parts) => by_nibbles::<u8, 4>(of, parts, genomes, keys),
            Single::NibblesToShorts(parts) => by_nibbles::<u16, 8>(of, parts, genomes, keys),
            Single::Bits => by_bits(of, genomes, keys),
        }
    }
}

/// Sums one contribution from each table in turn, without a bounds check for each.
pub struct Total {
    table: *const u32,
    rows: usize,
    pub sum: u64,
}

impl Total {
    /// `ROWS` is the length of a table, or 0 if that is not a constant.
    #[inline(always)]
    pub fn new<const ROWS: usize>(of: &Landscape) -> Self {
        assert!(ROWS == 0 || ROWS == 2 << of.nk.k);
        Self {
            table: of.tables.as_ptr(),
            rows: if ROWS == 0 { 2 << of.nk.k } else { ROWS },
            sum: 0,
        }
    }

    /// # Safety
    /// At most n calls while the landscape lives, each with a `row` of at most k + 1 bits.
    #[inline(always)]
    pub unsafe fn add(&mut self, row: usize) {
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

/// # Safety
/// `parts` must be the [`nibbles`] of `of`.
#[inline(never)]
unsafe fn by_nibbles<Row: Pod + Into<usize>, const VECTORS: usize>(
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
                // SAFETY: once a locus, and `nibbles` set only its k + 1 digits.
                unsafe { total.add(row.into()) };
            }
        }
        *key = total.sum as Key;
    }
}
