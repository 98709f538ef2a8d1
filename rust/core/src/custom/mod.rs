//! Operators and measures that users write, and what those see.

mod step;

use crate::support::control::Halt;
use crate::support::draws::Draws;
use std::sync::Arc;
pub use step::{Arrays, SharedArray, Step};

/// A user's function, for one island of one replicate. Only the method for its role is called. When
/// the function fails, the rule stops the job and keeps the error itself.
pub trait Rule: Send {
    /// A selection's or a replacement's slot. A replacement may answer `None`, to drop the child.
    fn choose(&mut self, step: &Step) -> Result<Option<usize>, Halt>;

    /// A crossover or a mutation changes `step.arrays.child` in place.
    fn vary(&mut self, step: &Step) -> Result<(), Halt>;

    /// A measure's value for the population in `step`.
    fn measure(&mut self, step: &Step) -> Result<f64, Halt>;
}

pub type MakeRule = Arc<dyn Fn() -> Box<dyn Rule> + Send + Sync>;

/// The rules that an experiment's custom operators and measures stand for.
#[derive(Clone, Default)]
pub struct Rules {
    pub selection: Option<MakeRule>,
    pub replacement: Option<MakeRule>,
    pub crossover: Option<MakeRule>,
    pub mutation: Option<MakeRule>,
    pub measures: Vec<MakeRule>,
}

/// A rule for a custom operator in the spec. The Python package always sends the two together.
pub(crate) fn make(rule: Option<&MakeRule>) -> Box<dyn Rule> {
    rule.expect("a custom operator comes with its rule")()
}

/// The random numbers that a rule reads as `step.random`.
pub(crate) struct Uniforms {
    pub array: Arc<SharedArray<f64>>,
    draws: Draws,
}

impl Uniforms {
    pub fn new(count: usize, draws: Draws) -> Self {
        Self { array: SharedArray::zeroed(count).into(), draws }
    }

    /// Draws them anew, and returns them.
    #[inline]
    #[allow(unsafe_code)]
    pub fn fresh(&mut self) -> &Arc<SharedArray<f64>> {
        // SAFETY: this struct made the array, and the rule that reads it is not running.
        unsafe { self.array.write() }.fill_with(|| self.draws.unit());
        &self.array
    }
}
