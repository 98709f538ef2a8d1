//! Incremental evaluation: how a sum changes from a parent to a child that differs in a few bits.

use super::groups::Groups;
use super::scratch::with_scratch;
use crate::support::genome::flip;
use std::sync::OnceLock;

/// For each position, the terms that read it. The lists are built when they are first needed.
#[derive(Default)]
pub struct Readers(OnceLock<Groups>);

/// The terms of a sum whose values are whole numbers.
pub trait WholeTerms {
    /// The items of each term.
    fn terms(&self) -> &Groups;
    /// The position that an item reads.
    fn position(item: u32) -> usize;
    fn value(&self, term: usize, genome: &[u64]) -> i64;
}

impl Readers {
    /// The child's sum minus the parent's. Returns `None` if more than `most_share` of all terms
    /// read the bits that differ. `sum` must be the same at every call.
    #[inline(always)]
    pub fn change<S: WholeTerms>(
        &self,
        sum: &S,
        parent: &[u64],
        child: &[u64],
        most_share: f64,
    ) -> Option<i64> {
        let readers = self.0.get_or_init(|| list(sum));
        let mut allowed = (most_share * sum.terms().len() as f64) as usize;
        for_each_difference(readers, parent, child, |_, terms| {
            allowed = allowed.checked_sub(terms.len())?;
            Some(())
        })?;
        // The bits are flipped one at a time, so a term that reads several is counted rightly.
        with_scratch(parent.len(), |genome: &mut [u64]| {
            genome.copy_from_slice(parent);
            let mut change = 0;
            for_each_difference(readers, parent, child, |position, terms| {
                let total = |genome: &[u64]| -> i64 {
                    terms.iter().map(|&term| sum.value(term as usize, genome)).sum()
                };
                change -= total(genome);
                flip(genome, position);
                change += total(genome);
                Some(())
            })?;
            Some(change)
        })
    }
}

/// Lists each position's readers. A term that reads a position twice is listed once.
fn list<S: WholeTerms>(sum: &S) -> Groups {
    let mut readers = vec![Vec::new(); sum.terms().bound()];
    for (term, items) in (0u32..).zip(sum.terms().iter()) {
        for &item in items {
            let readers = &mut readers[S::position(item)];
            if readers.last() != Some(&term) {
                readers.push(term);
            }
        }
    }
    Groups::new(readers.concat(), readers.iter().map(|terms| terms.len() as u32))
}

/// Calls `visit` with each differing position and its readers, until a call returns `None`.
#[inline(always)]
fn for_each_difference(
    readers: &Groups,
    parent: &[u64],
    child: &[u64],
    mut visit: impl FnMut(usize, &[u32]) -> Option<()>,
) -> Option<()> {
    for (word, (parent, child)) in parent.iter().zip(child).enumerate() {
        let mut differing = parent ^ child;
        while differing != 0 {
            let position = 64 * word + differing.trailing_zeros() as usize;
            if position < readers.len() {
                visit(position, readers.get(position))?;
            }
            differing &= differing - 1;
        }
    }
    Some(())
}
