//! The generations at which traces are measured.

/// Every generation up to 128 is a checkpoint. After that, each doubling of the run has 16.
pub fn next_checkpoint(checkpoint: u64) -> u64 {
    checkpoint + if checkpoint < 128 { 1 } else { 1 << (checkpoint.ilog2() - 4) }
}
