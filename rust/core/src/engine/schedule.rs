//! The arithmetic of a budget: how many evaluations a run spends, and when it is measured.

use crate::spec::{Budget, Experiment, Reevaluate};
use crate::support::checkpoints::next_checkpoint;

pub const MOST_EVALUATIONS: u64 = 10u64.pow(15);
/// The trace holds the generations on each side of this many changes, the first ones.
pub const TRACED_CHANGES: u64 = 500;
/// Re-evaluations after a change are counted one by one, which must not take long.
const MOST_REEVALUATIONS: u64 = 10u64.pow(7);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub generation: u64,
    pub evaluations: u64,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    /// The last one is the end of the run, which may cut its generation short.
    pub checkpoints: Vec<Checkpoint>,
}

impl Schedule {
    /// The error says why the budget makes no sense.
    pub fn new(experiment: &Experiment) -> Result<Self, String> {
        let end = end_of_run(experiment)?;
        let checkpoints = std::iter::successors(Some(0), |&last| Some(next_checkpoint(last)));
        let mut generations: Vec<u64> =
            checkpoints.take_while(|&checkpoint| checkpoint < end.generation).collect();
        if let Some(change) = experiment.change {
            let mut calendar = Calendar::new(experiment);
            let changes = ((end.evaluations - 1) / change.every).min(TRACED_CHANGES);
            for epoch in 1..=changes {
                let after = calendar.advance(u64::MAX, epoch * change.every + 1)?.generation;
                generations.extend([after.saturating_sub(1), after]);
            }
            generations.retain(|&generation| generation < end.generation);
            generations.sort_unstable();
            generations.dedup();
        }
        let mut calendar = Calendar::new(experiment);
        let reached =
            generations.into_iter().map(|checkpoint| calendar.advance(checkpoint, u64::MAX));
        Ok(Self { checkpoints: reached.chain([Ok(end)]).collect::<Result<_, _>>()? })
    }

    /// The generations that a replicate begins, unless it stops early.
    pub fn generations(&self) -> u64 {
        self.checkpoints[self.checkpoints.len() - 1].generation
    }

    /// What a replicate spends, unless it stops early.
    pub fn evaluations(&self) -> u64 {
        self.checkpoints[self.checkpoints.len() - 1].evaluations
    }
}

fn end_of_run(experiment: &Experiment) -> Result<Checkpoint, String> {
    let algorithm = &experiment.algorithm;
    let advance = |generations, budget| Calendar::new(experiment).advance(generations, budget);
    match experiment.budget {
        Budget::Generations(generations) => {
            let end = advance(generations, u64::MAX)?;
            if end.evaluations > MOST_EVALUATIONS {
                let count = with_commas(generations);
                return Err(format!("{count} generations are past the limit of 10^15 evaluations"));
            }
            Ok(end)
        }
        Budget::Evaluations(budget) if budget < algorithm.total_population() as u64 => {
            Err(format!(
                "evaluations={} must cover the first population of {}",
                with_commas(budget),
                with_commas(algorithm.total_population() as u64)
            ))
        }
        Budget::Evaluations(budget) => {
            let generation = advance(u64::MAX, budget)?.generation;
            let before = advance(generation.saturating_sub(1), u64::MAX)?;
            // A generation is not begun unless the budget covers the part that cannot be cut short.
            let indivisible = match algorithm.islands {
                Some(_) => Calendar::new(experiment).per_generation,
                None if algorithm.replaces_all_at_once() => algorithm.children(),
                None => 0,
            };
            let unstarted = before.evaluations + indivisible > budget;
            Ok(if unstarted { before } else { Checkpoint { generation, evaluations: budget } })
        }
    }
}

fn with_commas(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// Counts the evaluations spent by the end of each generation, with the events that follow it.
struct Calendar {
    now: Checkpoint,
    population: u64,
    /// Without re-evaluations that wait for a change.
    per_generation: u64,
    /// The length of an epoch, if re-evaluations wait for a change.
    every: Option<u64>,
    /// The epoch in which the last of those began.
    reevaluated_in: u64,
    reevaluations: u64,
}

impl Calendar {
    fn new(Experiment { algorithm, change, .. }: &Experiment) -> Self {
        let (population, islands) = (algorithm.population as u64, algorithm.island_count() as u64);
        let immigrants = algorithm.immigrants.map_or(0, |immigrants| immigrants.count as u64);
        let (always, every) = match algorithm.reevaluate {
            Reevaluate::Never => (0, None),
            Reevaluate::Change => (0, change.map(|change| change.every)),
            Reevaluate::Always => (population, None),
        };
        Self {
            now: Checkpoint { generation: 0, evaluations: islands * population },
            population,
            per_generation: islands * (algorithm.children() + immigrants + always),
            every,
            reevaluated_in: 0,
            reevaluations: 0,
        }
    }

    /// Moves on by whole generations, until it has reached either count.
    fn advance(&mut self, generation: u64, evaluations: u64) -> Result<Checkpoint, String> {
        let Self { now, per_generation, .. } = self;
        while now.generation < generation && now.evaluations < evaluations {
            let until =
                |count: u64| count.saturating_sub(now.evaluations).div_ceil(*per_generation);
            let next_change =
                self.every.map_or(u64::MAX, |every| (self.reevaluated_in + 1) * every);
            let ahead = until(evaluations.min(next_change)).clamp(1, generation - now.generation);
            now.generation += ahead;
            now.evaluations = now.evaluations.saturating_add(ahead.saturating_mul(*per_generation));
            if let Some(every) = self.every.filter(|_| now.evaluations >= next_change) {
                self.reevaluated_in = now.evaluations / every;
                now.evaluations += self.population;
                self.reevaluations += 1;
                if self.reevaluations > MOST_REEVALUATIONS {
                    return Err("this budget is past the limit of 10^7 re-evaluations".into());
                }
            }
        }
        Ok(*now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Change;
    use crate::testing::experiment;

    fn generations(experiment: &Experiment) -> Vec<u64> {
        Schedule::new(experiment).unwrap().checkpoints.iter().map(|at| at.generation).collect()
    }

    #[test]
    fn checkpoints_thin_out_and_end_at_the_budget() {
        let experiment = Experiment { budget: Budget::Evaluations(6013), ..experiment(10, 8) };
        let expected = (0..128).chain((128..256).step_by(8)).chain((256..512).step_by(16));
        assert!(generations(&experiment).into_iter().eq(expected.chain([512, 544, 576, 601])));
        assert_eq!(Schedule::new(&experiment).unwrap().evaluations(), 6013);
    }

    #[test]
    fn a_change_is_traced_from_both_sides_and_its_reevaluation_is_counted() {
        let change = Some(Change { every: 3000, masks: None });
        let mut experiment =
            Experiment { change, budget: Budget::Generations(400), ..experiment(10, 8) };
        // Generation 299 ends with evaluation 3,000, the last of the first epoch.
        assert!(generations(&experiment).windows(4).any(|run| run == [288, 299, 300, 304]));
        experiment.algorithm.reevaluate = Reevaluate::Change;
        assert_eq!(Schedule::new(&experiment).unwrap().evaluations(), 4020);
    }
}
