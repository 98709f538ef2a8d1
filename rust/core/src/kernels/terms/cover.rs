//! Shares the terms out among few small sets of positions, so that each set can be one table.
//!
//! The fewest sets are hard to find. This greedy method starts each set from one term. The terms that
//! read its positions then vote for the other positions that they read, and the winner joins it.

use crate::kernels::Groups;

/// The terms that are looked at for each position of a set. It bounds the time on dense problems.
const MOST_CANDIDATES: usize = 128;

/// Some positions, and the terms that read no others.
pub struct Set {
    pub positions: Vec<u32>,
    pub terms: Vec<u32>,
}

/// Puts each term in exactly one set of at most `size` positions. No term may have more literals.
pub fn cover(literals: &Groups, size: usize) -> impl Iterator<Item = Set> {
    let positions = super::positions(literals);
    let mut readers = vec![Vec::new(); positions];
    for (term, literals) in (0..).zip(literals.iter()) {
        assert!(literals.len() <= size);
        for literal in literals {
            readers[*literal as usize / 2].push(term);
        }
    }
    let mut cover = Cover {
        literals,
        size,
        readers,
        is_covered: vec![false; literals.len()],
        covered_from: literals.len(),
        is_chosen: vec![false; positions],
        votes: vec![0; positions],
        nominees: Vec::new(),
        candidates: Vec::new(),
    };
    std::iter::from_fn(move || cover.next_set())
}

struct Cover<'a> {
    literals: &'a Groups,
    size: usize,
    /// By position, the terms that read it. Covered ones are dropped as they are met.
    readers: Vec<Vec<u32>>,
    is_covered: Vec<bool>,
    /// All terms from this one on are covered.
    covered_from: usize,
    /// By position, for the set that is growing.
    is_chosen: Vec<bool>,
    votes: Vec<u32>,
    /// The positions that have votes.
    nominees: Vec<u32>,
    /// The terms that may yet join that set.
    candidates: Vec<u32>,
}

impl Cover<'_> {
    fn next_set(&mut self) -> Option<Set> {
        let mut set = Set { positions: Vec::new(), terms: Vec::new() };
        // Where no neighbour fits, another term from anywhere may.
        while let Some(seed) = self.last_uncovered()
            && set.positions.len() + self.lacking(seed).count() <= self.size
        {
            self.candidates.push(seed);
            while let Some(position) = { self.lacking(seed).next() } {
                self.choose(position, &mut set);
            }
            while set.positions.len() < self.size
                && let Some(position) = self.winner()
            {
                self.choose(position, &mut set);
            }
            self.admit_candidates(&mut set);
        }
        for &position in &set.positions {
            self.is_chosen[position as usize] = false;
        }
        (!set.terms.is_empty()).then_some(set)
    }

    fn last_uncovered(&mut self) -> Option<u32> {
        let last = self.is_covered[..self.covered_from].iter().rposition(|&covered| !covered)?;
        self.covered_from = last + 1;
        Some(last as u32)
    }

    /// The positions that a term reads, and that the set lacks.
    fn lacking(&self, term: u32) -> impl Iterator<Item = usize> {
        lacking(self.literals.get(term as usize), &self.is_chosen)
    }

    /// Adds a position to the set. The last of its uncovered readers become candidates, and vote.
    fn choose(&mut self, position: usize, set: &mut Set) {
        let Self { literals, is_covered, is_chosen, votes, nominees, candidates, .. } = self;
        (is_chosen[position], votes[position]) = (true, 0);
        set.positions.push(position as u32);
        let (readers, start) = (&mut self.readers[position], candidates.len());
        let last_first = std::iter::from_fn(|| readers.pop());
        let uncovered = last_first.filter(|&term| !is_covered[term as usize]);
        candidates.extend(uncovered.take(MOST_CANDIDATES));
        readers.extend(candidates[start..].iter().rev());

        let room = self.size - set.positions.len();
        for &term in &candidates[start..] {
            let lacking = || lacking(literals.get(term as usize), is_chosen);
            let count = lacking().count();
            if count <= room {
                for position in lacking() {
                    if votes[position] == 0 {
                        nominees.push(position as u32);
                    }
                    votes[position] += vote(count);
                }
            }
        }
    }

    /// The position with the most votes, if any has a vote.
    fn winner(&self) -> Option<usize> {
        let nominees = self.nominees.iter().map(|&position| position as usize);
        nominees.rev().max_by_key(|&at| self.votes[at]).filter(|&at| self.votes[at] > 0)
    }

    /// Gives the set the candidates that lie within it, and ends the vote.
    fn admit_candidates(&mut self, set: &mut Set) {
        for term in self.candidates.drain(..) {
            let mut lacking = lacking(self.literals.get(term as usize), &self.is_chosen);
            if lacking.next().is_none() && !self.is_covered[term as usize] {
                self.is_covered[term as usize] = true;
                set.terms.push(term);
            }
        }
        for position in self.nominees.drain(..) {
            self.votes[position as usize] = 0;
        }
    }
}

/// A term's vote counts a quarter as much for each further position that it lacks.
fn vote(lacking: usize) -> u32 {
    256 >> (2 * (lacking - 1)).min(8)
}

fn lacking(literals: &[u32], is_chosen: &[bool]) -> impl Iterator<Item = usize> {
    literals.iter().map(|&literal| literal as usize / 2).filter(|&position| !is_chosen[position])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn each_term_lies_in_exactly_one_set(terms in vec(vec(0..40u32, 0..=5), 0..600), size in 5..8usize) {
            let literals = Groups::new(terms.concat(), terms.iter().map(|term| term.len() as u32));
            let mut covered = Vec::new();
            for set in cover(&literals, size) {
                prop_assert!(set.positions.len() <= size);
                let mut reads = set.terms.iter().flat_map(|&term| &terms[term as usize]);
                prop_assert!(reads.all(|literal| set.positions.contains(&(literal / 2))));
                covered.extend(set.terms);
            }
            covered.sort_unstable();
            prop_assert!(covered.into_iter().eq(0..terms.len() as u32));
        }
    }

    /// A set of 7 holds at most 21 edges.
    #[test]
    fn a_complete_graph_takes_less_than_twice_the_fewest_sets() {
        let edges = (0..100).flat_map(|one| (0..one).flat_map(move |other| [2 * one, 2 * other]));
        assert!(cover(&Groups::even(edges.collect(), 2), 7).count() < 2 * 4950 / 21);
    }
}
