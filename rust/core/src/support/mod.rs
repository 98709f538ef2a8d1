//! What every layer uses: packed genomes, fitness keys, random streams and instruction sets.

pub(crate) mod buffer;
pub mod checkpoints;
pub mod control;
pub(crate) mod draws;
pub mod genome;
pub mod index_tree;
#[allow(unsafe_code)]
pub mod isa;
pub mod key;
pub(crate) mod math;
pub mod random;
pub mod tuning;

/// Keeps a branch that is always predicted from becoming a conditional move, which costs more.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}
