//! How another thread cancels a job, and reads its progress.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Why work ended before it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The job was stopped: by the user, or by their function, which keeps its own error.
    Stopped,
    /// An operator met a fitness that it has no meaning for.
    Refused(&'static str),
}

/// Shared between a job and whoever waits for it. A cache line of its own keeps it cheap.
#[derive(Default)]
#[repr(align(128))]
pub struct JobControl {
    stop: AtomicBool,
    progress: AtomicU64,
}

impl JobControl {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    #[inline]
    pub fn stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<(), Halt> {
        if self.stopped() { Err(Halt::Stopped) } else { Ok(()) }
    }

    /// The replicates done, counting parts of one.
    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Relaxed))
    }

    #[inline]
    pub(crate) fn report(&self, replicates: f64) {
        self.progress.store(replicates.to_bits(), Relaxed);
    }
}
