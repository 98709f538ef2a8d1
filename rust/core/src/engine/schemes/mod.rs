//! The schemes by which a population breeds: steady-state, generational and cellular.

mod cell_order;
mod cellular;
mod generational;
mod nursery;
mod steady_state;
mod stepwise;
mod synchronous;
mod workers;

pub use steady_state::admit;
pub use stepwise::{Draws, Stepwise};

use super::Setup;
use super::recorder::Recorder;
use crate::population::{Members, Needs, Population, Scores};
use crate::spec::{Scheme, Update};
use crate::support::control::{Halt, JobControl};
use cellular::Cellular;
use generational::Generational;
use nursery::Nursery;
use steady_state::SteadyState;
use synchronous::Synchronous;

/// A scheme, as a source of children that wait for their fitness.
pub trait Breeder: Send {
    /// The indexes of the population that its operators read.
    fn needs(&self) -> Needs;

    /// Adds `count` children to those that wait, after `evaluations` were spent. A scheme that
    /// replaces all at once is asked for a whole generation, and only when none waits.
    fn breed(
        &mut self,
        population: &mut Population,
        count: usize,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt>;

    /// The genomes of the children that wait, end to end, in the order of breeding.
    fn waiting(&mut self) -> &mut [u64];

    /// Takes the scores of the first children that wait, and shows them to the recorder.
    fn accept(
        &mut self,
        population: &mut Population,
        recorder: &mut Recorder,
        scores: Scores,
    ) -> Result<(), Halt>;

    /// The breeder itself, if its children enter one at a time.
    fn nursery(&mut self) -> Option<&mut Nursery> {
        None
    }
}

/// `first` is the island's first population.
pub fn new(setup: Setup, first: &Members) -> Box<dyn Breeder> {
    match setup.plan.experiment.algorithm.scheme {
        Scheme::SteadyState { replacement, unique, .. } => {
            let scheme = Stepwise::SteadyState(SteadyState::new(setup, replacement, unique));
            Box::new(Nursery::new(scheme, first.words, setup.tuning.isa))
        }
        Scheme::Generational { elites, sampling, .. } => {
            Box::new(Generational::new(setup, elites, sampling, first))
        }
        Scheme::Cellular { ref graph, update, unless_worse } => {
            let cellular = Cellular::new(setup, graph, update, unless_worse);
            if update == Update::Synchronous {
                Box::new(Synchronous::new(cellular, first, setup.tuning.isa))
            } else {
                Box::new(Nursery::new(Stepwise::Cellular(cellular), first.words, setup.tuning.isa))
            }
        }
    }
}
