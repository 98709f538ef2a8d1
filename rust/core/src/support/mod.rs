//! What every layer uses: packed genomes, fitness keys, random streams and instruction sets.

pub(crate) mod buffer;
pub mod genome;
pub mod isa;
pub mod key;
pub mod random;
