//! Finds how a sum changes from a parent to its child, from only the terms that can have changed.

use super::groups::Groups;
use super::scratch::with_scratch;

/// For each position, the terms that read it, each once.
pub struct Readers(Groups);

impl Readers {
    /// `position` tells which position an item of a term reads.
    pub fn new(terms: &Groups, position: impl Fn(u32) -> u32) -> Self {
        let mut readers = vec![Vec::new(); terms.bound()];
        for (term, items) in (0u32..).zip(terms.iter()) {
            for &item in items {
                let readers = &mut readers[position(item) as usize];
                if readers.last() != Some(&term) {
                    readers.push(term);
                }
            }
        }
        Self(Groups::new(readers.concat(), readers.iter().map(|terms| terms.len() as u32)))
    }

    /// The child's sum of `value(term, genome)` minus the parent's. `None` if the differing bits
    /// have more than `most` readers.
    #[inline(always)]
    pub fn change(
        &self,
        parent: &[u64],
        child: &[u64],
        most: usize,
        value: impl Fn(usize, &[u64]) -> i64,
    ) -> Option<i64> {
        let mut touched = 0;
        self.for_each_difference(parent, child, |_, readers| {
            touched += readers.len();
            (touched <= most).then_some(())
        })?;
        if touched == 0 {
            return Some(0);
        }
        // Flipping one bit at a time counts rightly a term that reads several of them.
        with_scratch(parent.len(), |genome: &mut [u64]| {
            genome.copy_from_slice(parent);
            let mut change = 0;
            self.for_each_difference(parent, child, |position, readers| {
                let sum = |genome: &[u64]| -> i64 {
                    readers.iter().map(|&term| value(term as usize, genome)).sum()
                };
                change -= sum(genome);
                genome[position / 64] ^= 1 << (position % 64);
                change += sum(genome);
                Some(())
            })?;
            Some(change)
        })
    }

    /// Visits each differing position with its readers, until a visit returns `None`.
    #[inline(always)]
    fn for_each_difference(
        &self,
        parent: &[u64],
        child: &[u64],
        mut visit: impl FnMut(usize, &[u32]) -> Option<()>,
    ) -> Option<()> {
        for (word, (parent, child)) in parent.iter().zip(child).enumerate() {
            let mut differing = parent ^ child;
            while differing != 0 {
                let position = 64 * word + differing.trailing_zeros() as usize;
                if position < self.0.len() {
                    visit(position, self.0.get(position))?;
                }
                differing &= differing - 1;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use crate::problems::testing::Random;
    use crate::problems::{Groups, Landscape, Nk, Problem, max_cut, max_sat, qubo};
    use crate::support::genome::pack;
    use crate::testing::fastest;

    #[test]
    fn a_walk_of_small_changes_keeps_the_exact_key() {
        let (mut random, isa) = (Random::new(1), fastest());
        let mut whole = || (0..4000).map(|_| random.below(19) as f64 - 9.0).collect::<Vec<_>>();
        let (weights, entries) = (whole(), whole());
        let problems = [
            Problem::Nk(Landscape::new(Nk { n: 1000, k: 4, adjacent: true }, 1, isa)),
            max_sat(Groups::even(random.indices(12_000, 2000), 3)),
            max_cut(random.indices(8000, 1000), weights),
            qubo(random.indices(8000, 1000), entries, true),
        ];
        for problem in problems {
            let key_of = |genome: &[u64]| {
                let mut key = [0];
                problem.evaluate(isa, genome.len(), genome, &mut key);
                key[0]
            };
            let mut bits = random.genomes(1, 1000).remove(0);
            for _ in 0..300 {
                let parent = pack(bits.iter().copied());
                // Neighbours, so that some terms read several of the changed bits.
                let first = random.below(997);
                bits[first..first + random.below(4)].iter_mut().for_each(|bit| *bit ^= true);
                let child = pack(bits.iter().copied());
                assert_eq!(
                    problem.key_near(&parent, key_of(&parent), &child),
                    Some(key_of(&child))
                );
            }
        }
    }
}
