//! The ways to run replicates. All give the same results, and differ only in speed.

mod batched;
mod bursts;
pub mod cached;
mod estimates;
mod fused;
pub mod job;
mod lock_step;
mod lookahead;
pub mod pace;
pub mod pool;
pub mod search;

#[cfg(test)]
mod tests;
