//! Genetic algorithms on bit strings, and takeover under selection alone.
//!
//! Parameters arrive already checked by the Python package. Those that memory safety rests on are
//! asserted again where they are used. Each group of modules uses only those before it.

pub mod spec;
pub mod support;

pub mod custom;
mod graph;
mod kernels;
mod population;
pub mod problems;

pub mod fitness;
mod replacement;
mod selection;
mod survival;
mod variation;

pub mod engine;

pub mod drivers;
pub mod takeover;

#[cfg(test)]
mod testing;

pub use support::random::STREAM_VERSION;
