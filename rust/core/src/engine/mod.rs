//! One replicate of a genetic algorithm: it breeds, and accepts the fitness of what it bred.

mod breeder;
mod events;
pub mod footprint;
pub(crate) mod generational;
mod hypermutation;
pub mod moments;
pub mod recorder;
pub(crate) mod replicate;
pub mod schedule;
pub(crate) mod steady_state;
pub(crate) mod stepper;

use crate::spec::Experiment;
use schedule::Schedule;

/// An experiment whose budget and memory make sense.
#[derive(Debug)]
pub struct Plan {
    pub experiment: Experiment,
    pub schedule: Schedule,
    pub replicate_bytes: u64,
}

impl Plan {
    pub fn new(experiment: Experiment) -> Result<Self, String> {
        let schedule = Schedule::new(&experiment)?;
        Ok(Self { schedule, replicate_bytes: footprint::replicate_bytes(&experiment)?, experiment })
    }
}
