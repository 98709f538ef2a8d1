//! Genetic algorithms on bit strings, and takeover under selection alone.
//!
//! Parameters arrive already checked by the Python package. Those that memory safety rests on are
//! asserted again where they are used.

mod crossover;
pub mod experiment;
mod generational;
pub mod job;
mod matings;
mod mutation;
pub mod pool;
mod population;
pub mod problems;
pub mod recorder;
mod replacement;
mod replicate;
mod second_chance;
mod steady_state;
pub mod support;
pub mod takeover;
mod tournament;
pub mod trace;
mod worst_tree;

#[cfg(test)]
mod testing;

pub use population::first_genome;
pub use support::random::STREAM_VERSION;
