//! Selection and replacement rules that users write, and what those rules see.

mod step;

use crate::support::draws::Draws;
use crate::support::watch::Halt;
use std::sync::Arc;
pub use step::{Arrays, SharedArray, Step};

/// A user's rule, for one replicate. It stops the watch when it fails, and keeps its own error.
pub trait Rule: Send {
    /// A slot of the population. A replacement may answer `None`, to drop the child.
    fn choose(&mut self, step: &Step) -> Result<Option<usize>, Halt>;
}

pub type MakeRule = Arc<dyn Fn() -> Box<dyn Rule> + Send + Sync>;

/// The rules that an experiment's custom operators stand for.
#[derive(Clone, Default)]
pub struct Rules {
    pub selection: Option<MakeRule>,
    pub replacement: Option<MakeRule>,
}

/// Calls a rule, with fresh random numbers each time.
pub(crate) struct Caller {
    rule: Box<dyn Rule>,
    random: Arc<SharedArray<f64>>,
    draws: Draws,
}

impl Caller {
    pub fn new(rule: Box<dyn Rule>, uniforms: usize, draws: Draws) -> Self {
        Self { rule, random: SharedArray::zeroed(uniforms).into(), draws }
    }

    #[inline]
    pub fn call(
        &mut self,
        arrays: &Arc<Arrays>,
        oldest: usize,
        child_fitness: f64,
        parents: [usize; 2],
    ) -> Result<Option<usize>, Halt> {
        // SAFETY: this caller made the array, and its rule is not running.
        unsafe { self.random.write() }.fill_with(|| self.draws.unit());
        self.rule.choose(&Step { arrays, random: &self.random, oldest, child_fitness, parents })
    }
}
