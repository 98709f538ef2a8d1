//! Evaluates genomes that are too few to fill a batch. The ways differ in how they find the rows.

#[cfg(target_arch = "x86_64")]
use super::x86;
use super::{Landscape, Nk, nibbles};
use crate::problems::scratch::unpacked;
use crate::problems::tables::row_finder::{self, RowFinder};
use crate::problems::tables::vectors::with_vectors;
use crate::problems::tables::{gathered::cache_misses, row};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::Key;
use wide::u8x16;

#[derive(Clone, Copy)]
enum Way {
    #[cfg(target_arch = "x86_64")]
    Pext,
    #[cfg(target_arch = "x86_64")]
    Shuffle,
    Nibbles,
    Permute,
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
        (..=64, ..=16) | (..=128, 2..=8) => {
            (Way::Nibbles, 0.4 + 0.45 * row_bytes * words(n) as f64)
        }
        _ => match with_vectors!(isa, vectors => row_finder::nanoseconds(vectors, n, n, arity)) {
            Some(cost) => (Way::Permute, cost),
            None => (Way::Bits, 0.4 + 0.45 * arity as f64),
        },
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
    /// One permutation for a digit of many loci, in each part of a longer genome.
    Permute(RowFinder),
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
            Way::Nibbles if k < 8 => Self::NibblesToBytes(nibbles::parts::<u8, 4>(n, loci)),
            Way::Nibbles => Self::NibblesToShorts(nibbles::parts::<u16, 8>(n, loci)),
            Way::Permute => Self::Permute(
                with_vectors!(landscape.isa, vectors => RowFinder::new(vectors, &landscape.loci, k + 1)),
            ),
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
            Single::NibblesToBytes(parts) => nibbles::evaluate::<u8, 4>(of, parts, genomes, keys),
            Single::NibblesToShorts(parts) => nibbles::evaluate::<u16, 8>(of, parts, genomes, keys),
            Single::Permute(finder) => by_permuting(of, finder, genomes, keys),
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

/// # Safety
/// `finder` must be that of `of`.
#[inline(never)]
unsafe fn by_permuting(of: &Landscape, finder: &RowFinder, genomes: &[u64], keys: &mut [Key]) {
    let sum = |rows: &[u16]| {
        let mut total = Total::new::<0>(of);
        let (octets, rest) = rows.as_chunks::<8>();
        // SAFETY: there is a row of k + 1 digits for each locus.
        let mut add = |&row: &u16| unsafe { total.add(row.into()) };
        octets.iter().for_each(|rows| rows.iter().for_each(&mut add));
        rest.iter().for_each(add);
        total.sum as Key
    };
    for (key, genome) in keys.iter_mut().zip(genomes.chunks_exact(of.words())) {
        *key = with_vectors!(of.isa, vectors => finder.with_rows(vectors, genome, sum));
    }
}

#[inline(never)]
fn by_bits(of: &Landscape, genomes: &[u64], keys: &mut [Key]) {
    unpacked(of.nk.n, of.words(), genomes, keys, |bits| {
        of.lookups().map(|(loci, table)| Key::from(table[row(loci, |at| bits[at])])).sum()
    });
}
