//! The code that computes the problems' fitness quickly. The definitions are in `problems`.
//!
//! Most costly problems are sums: of values that are looked up in [`tables`], or of the weights of
//! logical [`terms`]. A sum has several *kernels*, which all give the same bits, because every sum
//! is either exact or added in a fixed order. An [`Evaluator`] times them once, and then uses the
//! fastest for each number of genomes.
//!
//! A batch kernel evaluates many genomes at once, one in each *lane*. It first transposes them, so
//! that a *plane* holds one position of every genome.

mod bit_planes;
mod choice;
mod evaluator;
pub mod full_blocks;
#[allow(unsafe_code)]
mod groups;
mod near;
pub mod ones_in_blocks;
mod scratch;
pub mod tables;
pub mod terms;
#[cfg(test)]
pub mod testing;
mod vectors;

pub use bit_planes::LANES;
pub use evaluator::Evaluator;
pub use groups::Groups;

use crate::support::genome::Width;
use crate::support::isa::Isa;
use crate::support::key::Key;
use std::sync::Arc;
use std::sync::atomic::{Ordering, compiler_fence};

/// One way to evaluate one sum, laid out for one instruction set.
pub trait Kernel: Send + Sync {
    /// How many genomes it evaluates at once. Fewer may take nearly as long.
    fn lanes(&self) -> usize {
        1
    }

    /// Writes a key for each genome. There is at least one, and they lie end to end.
    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]);
}

/// The kinds of kernel. Each but the definition has a file of its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A plain loop over the terms. Every sum has it.
    Definition,
    Pext,
    RowFinder,
    Gathered,
    Permuted,
    Bitsets,
    BitSliced,
    Tabulated,
}

impl Method {
    /// Each with its name in `SSGA_FAST_WITHOUT`.
    const ALL: [(Self, &str); 8] = [
        (Self::Definition, "definition"),
        (Self::Pext, "pext"),
        (Self::RowFinder, "row-finder"),
        (Self::Gathered, "gathered"),
        (Self::Permuted, "permuted"),
        (Self::Bitsets, "bitsets"),
        (Self::BitSliced, "bit-sliced"),
        (Self::Tabulated, "tabulated"),
    ];
}

/// A fitness that is a sum of terms, each of which reads a few positions of the genome.
pub trait Sum: Send + Sync {
    /// A number that is greater than every position that a term reads, and at least 1.
    fn positions(&self) -> usize;

    /// Builds the kernel of this method. Returns `None` if the method cannot evaluate this sum.
    fn kernel(self: Arc<Self>, method: Method, isa: Isa) -> Option<Box<dyn Kernel>>;

    /// The key of `child`, found from the key of `parent` and the terms that read a bit in which the
    /// two differ. Returns `None` if that would not be exact, or if more than `most_share` of all
    /// terms read those bits.
    fn key_near(&self, parent: (&[u64], Key), child: &[u64], most_share: f64) -> Option<Key>;
}

/// Gives each genome the key that `fitness` returns. `fitness` must be `#[inline(always)]`, so that
/// it is compiled for the instruction set.
#[inline(always)]
pub(crate) fn one_by_one(
    isa: Isa,
    width: impl Width,
    genomes: &[u64],
    keys: &mut [Key],
    fitness: impl Fn(&[u64]) -> Key,
) {
    isa.run_on(
        keys,
        #[inline(always)]
        move |keys| {
            let genomes = genomes[..keys.len() * width.words()].chunks_exact(width.words());
            for (key, genome) in keys.iter_mut().zip(genomes) {
                *key = fitness(genome);
            }
        },
    );
}

/// The number of ones.
#[inline(always)]
pub fn count_ones(words: &[u64]) -> Key {
    let (octets, rest) = words.as_chunks::<8>();
    let mut ones = rest.iter().map(|word| Key::from(word.count_ones())).sum();
    if !octets.is_empty() {
        let mut columns = [0; 8];
        for octet in octets {
            for (column, word) in columns.iter_mut().zip(octet) {
                *column += Key::from(word.count_ones());
            }
            // Each octet is one vector. Without this, the compiler would gather across octets.
            compiler_fence(Ordering::SeqCst);
        }
        ones += columns.iter().sum::<Key>();
    }
    ones
}
