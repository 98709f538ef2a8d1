//! The threads that run jobs.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// A private rayon pool, since the global one hangs in a forked child.
pub struct Pool<T> {
    threads: rayon::ThreadPool,
    sender: mpsc::Sender<T>,
    finished: Mutex<mpsc::Receiver<T>>,
}

impl<T: Send + 'static> Pool<T> {
    pub fn new(threads: usize) -> Result<Self, rayon::ThreadPoolBuildError> {
        let (sender, finished) = mpsc::channel();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(Self { threads, sender, finished: finished.into() })
    }

    pub fn spawn(&self, job: impl FnOnce() -> T + Send + 'static) {
        let sender = self.sender.clone();
        // Sending fails only if the pool was dropped, and then nobody wants the result.
        self.threads.spawn_fifo(move || drop(sender.send(job())));
    }

    /// Adds the result of a job that ran elsewhere.
    pub fn report(&self, result: T) {
        self.sender.send(result).expect("the pool holds the receiver");
    }

    /// The results so far, after waiting up to `timeout` for the first.
    pub fn finished(&self, timeout: Duration) -> Vec<T> {
        let finished = self.finished.lock().expect("receiving does not panic");
        finished.recv_timeout(timeout).into_iter().chain(finished.try_iter()).collect()
    }
}
