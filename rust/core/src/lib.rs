//! Genetic algorithms on bit strings, and takeover under selection alone.
//!
//! Parameters arrive already checked by the Python package. Those that memory safety rests on are
//! asserted again where they are used.

mod buffer;
mod crossover;
pub mod experiment;
pub mod fitness;
mod generational;
pub mod genome;
pub mod isa;
pub mod job;
mod matings;
mod mutation;
pub mod pool;
mod population;
pub mod problems;
mod random;
pub mod recorder;
mod replacement;
mod replicate;
mod second_chance;
mod steady_state;
pub mod takeover;
mod tournament;
pub mod trace;
mod worst_tree;

#[cfg(test)]
mod testing;

pub use population::first_genome;
pub use random::STREAM_VERSION;
