//! Finds the state of hundreds of clauses or edges at once, from what each nibble does to them.

use wide::u64x8;

/// A bit for each of 512 items.
pub type Bitset = [u64; 8];
pub const ITEMS: usize = 512;

pub struct NibbleBitsets {
    /// By group of items, then by nibble of the genome, then by the nibble's value. As plain words,
    /// these would be vectorised across nibbles, with slow gathers.
    table: Vec<[u64x8; 16]>,
    nibbles: usize,
}

impl NibbleBitsets {
    /// `None` where this would be slower than making the `reads` one by one, or too large to cache.
    /// A read is an item, a position, and the value there that makes `mark` mark the item.
    pub fn new(
        items: usize,
        reads: impl Iterator<Item = (usize, u32, bool)> + Clone,
        mark: impl Fn(u64x8, u64x8) -> u64x8,
    ) -> Option<Self> {
        let nibbles = 1 + reads.clone().map(|(_, at, _)| at as usize / 4).max()?;
        let size = items.div_ceil(ITEMS) * nibbles;
        if size > reads.clone().count().min(1 << 14) {
            return None;
        }
        let mut table = vec![[u64x8::default(); 16]; size];
        for (item, at, wanted) in reads {
            let bitsets = &mut table[item / ITEMS * nibbles + at as usize / 4];
            let mut one = Bitset::default();
            one[item % ITEMS / 64] = 1 << (item % 64);
            for value in (0..16).filter(|value| ((value >> (at % 4)) & 1 == 1) == wanted) {
                bitsets[value] = mark(bitsets[value], one.into());
            }
        }
        Some(Self { table, nibbles })
    }

    /// The marked items, group by group. `mark` must be the one that built the table.
    #[inline(always)]
    pub fn marked(
        &self,
        genome: &[u64],
        mark: impl Fn(u64x8, u64x8) -> u64x8,
    ) -> impl Iterator<Item = Bitset> {
        self.table.chunks_exact(self.nibbles).map(
            #[inline(always)]
            move |group| {
                let mut marked = u64x8::default();
                for (nibbles, &word) in group.chunks(16).zip(genome) {
                    for (nibble, bitsets) in nibbles.iter().enumerate() {
                        marked = mark(marked, bitsets[(word >> (4 * nibble)) as usize % 16]);
                    }
                }
                marked.to_array()
            },
        )
    }
}
