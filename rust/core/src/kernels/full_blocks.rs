//! Counts the blocks of a genome that are all ones, with one addition for each word.

use crate::support::genome::{Width, pack};
use crate::support::key::Key;

/// For each word, the first and the last bits of the blocks.
pub struct BlockEdges(Vec<[u64; 2]>);

pub struct Counts {
    pub ones: Key,
    pub full_blocks: Key,
}

impl BlockEdges {
    pub fn new(bits: usize, block: usize) -> Self {
        let edge = |offset| pack((0..bits).map(|position| position % block == offset));
        Self(edge(0).into_iter().zip(edge(block - 1)).map(Into::into).collect())
    }

    /// The function that counts. It holds its constants by value, so a loop keeps them in registers.
    #[inline(always)]
    pub(crate) fn counter(&self, width: impl Width) -> impl Fn(&[u64]) -> Counts {
        let edges = &self.0[..width.words()];
        #[inline(always)]
        move |genome| {
            let (mut ones, mut full_blocks, mut carry) = (0, 0, 0);
            // Cutting both again shows the compiler their length, so that it unrolls the loop.
            for (&word, &[first, last]) in
                genome[..width.words()].iter().zip(&edges[..width.words()])
            {
                // Adding one to a block carries into its last bit only if all before it are set.
                let sum = u128::from(word & !last) + u128::from(first) + carry;
                carry = sum >> 64;
                full_blocks += Key::from((sum as u64 & word & last).count_ones());
                ones += Key::from(word.count_ones());
            }
            Counts { ones, full_blocks }
        }
    }
}
