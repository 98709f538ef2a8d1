//! Takeover under any algorithm, which the engine itself runs on genomes of one bit, set in a copy.

use super::ledger::{Block, Ledger, Move, Outline};
use super::{Start, place_copies};
use crate::custom::Rules;
use crate::drivers::Workbench;
use crate::engine::Plan;
use crate::engine::replicate::{Options, Replicate};
use crate::engine::schedule::MOST_EVALUATIONS;
use crate::fitness::{Fitness, Scorer};
use crate::population::Needs;
use crate::spec::{Algorithm, Budget, Experiment, Reevaluate};
use crate::support::control::{Halt, JobControl};
use crate::support::key::{Key, Scale, float_key};
use crate::support::random::Seed;
use crate::support::tuning::Tuning;
use serde::Deserialize;
use std::ops::Range;
use std::sync::Arc;

/// The other fields are as in a [`Takeover`](super::Takeover).
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlgorithmTakeoverSpec {
    algorithm: Algorithm,
    copies: u32,
    start: Start,
    advantage: f64,
    max_steps: u64,
    seed: u64,
}

pub struct AlgorithmTakeover {
    pub outline: Outline,
    plan: Arc<Plan>,
    start: Start,
    advantage: f64,
}

impl AlgorithmTakeover {
    /// The error says why the engine cannot run the algorithm.
    pub fn new(spec: AlgorithmTakeoverSpec) -> Result<Self, String> {
        let AlgorithmTakeoverSpec { algorithm, copies, start, advantage, max_steps, seed } = spec;
        // Nothing may make a genome that is not a copy of a member.
        let algorithm = Algorithm {
            crossover: None,
            mutation: None,
            hypermutation: None,
            immigrants: None,
            reevaluate: Reevaluate::Never,
            ..algorithm
        };
        let outline = Outline {
            population: algorithm.total_population() as u32,
            copies,
            is_generational: algorithm.replaces_all_at_once() || algorithm.islands.is_some(),
            max_steps,
            seed,
        };
        let experiment = Experiment {
            algorithm,
            bits: 1,
            change: None,
            noise: None,
            noisy_function: false,
            budget: Budget::Evaluations(MOST_EVALUATIONS),
            goal: None,
            stop_at_goal: false,
            stagnation: None,
            seed,
            measures: Vec::new(),
            improvements: false,
        };
        Ok(Self { outline, plan: Plan::new(experiment)?.into(), start, advantage })
    }

    /// Simulates these replicates. It returns the blocks that were whole, and what halted it early.
    pub fn simulate(
        &self,
        replicates: Range<u64>,
        rules: &Rules,
        tuning: Tuning,
        control: &JobControl,
    ) -> (Vec<Block>, Result<(), Halt>) {
        let mut fitness = TwoClasses { advantage: self.advantage };
        let mut workbench =
            Workbench::new(Scorer::new(&mut fitness, 1, usize::MAX, control), tuning.isa);
        let mut ledger = Ledger::new(self.outline, replicates, control);
        let ending = ledger.run_each(
            |seed| self.replicate(seed, tuning, rules),
            |replicate, copies, most| self.make_move(replicate, copies, most, &mut workbench),
        );
        (ledger.whole_blocks(), ending)
    }

    fn replicate(&self, seed: Seed, tuning: Tuning, rules: &Rules) -> Replicate {
        let size = self.outline.population as usize;
        let mut genomes = vec![0; size];
        place_copies(self.outline, self.start, seed, |age| {
            std::mem::replace(&mut genomes[size - 1 - age], 1) == 0
        });
        let options = Options {
            is_endless: true,
            first_genomes: Some(genomes),
            needs: Needs::COPIES,
            lineage: None,
        };
        Replicate::new(&self.plan, seed.index, (SCALE, tuning, rules), options)
    }

    /// One generation, or as many steps, up to `most`, as cannot end the takeover before their last.
    fn make_move(
        &self,
        replicate: &mut Replicate,
        copies: u32,
        most: u64,
        workbench: &mut Workbench,
    ) -> Result<Move, Halt> {
        let (algorithm, size) = (&self.plan.experiment.algorithm, self.outline.population);
        while !replicate.has_population() {
            workbench.advance_alone(replicate, usize::MAX)?;
            replicate.run_due_events(&mut workbench.scorer)?;
        }
        let before = replicate.evaluations();
        let steps = if self.outline.is_generational {
            let end = before + algorithm.children() * algorithm.island_count() as u64;
            workbench.advance_alone(replicate, (end - before) as usize)?;
            while replicate.evaluations() < end {
                replicate.run_due_events(&mut workbench.scorer)?;
                workbench.advance_alone(replicate, (end - replicate.evaluations()) as usize)?;
            }
            size.into()
        } else {
            // A step changes the count by one at most. Second chance's memory lasts until a pause.
            let until_lost =
                if copies == 0 && is_remembered(replicate) { size } else { copies.max(1) };
            workbench.advance_alone(
                replicate,
                most.min(until_lost.min(size - copies).into()) as usize,
            )?;
            replicate.evaluations() - before
        };
        // A lone population is looked at before its events too, and islands only after migration.
        let seen = look(replicate, steps);
        if algorithm.islands.is_none() && seen.has_ended(size) {
            return Ok(seen);
        }
        replicate.run_due_events(&mut workbench.scorer)?;
        Ok(look(replicate, steps))
    }
}

fn look(replicate: &mut Replicate, steps: u64) -> Move {
    let copies =
        replicate.islands.iter().map(|island| island.population.indexes.copies as u32).sum();
    Move {
        steps,
        copies,
        has_hidden_copies: copies == 0 && (is_remembered(replicate) || is_waiting(replicate)),
    }
}

/// Whether a second chance holds a copy.
fn is_remembered(replicate: &Replicate) -> bool {
    let events = replicate.islands.iter().flat_map(|island| &island.events);
    events.filter_map(|event| event.memory()).any(|members| members.genomes.contains(&1))
}

/// Whether a copy has been bred, and is yet to be inserted.
fn is_waiting(replicate: &mut Replicate) -> bool {
    replicate.waiting().0.contains(&1)
        || replicate
            .parts()
            .is_some_and(|parts| parts.scheme.in_flight().any(|genome| genome == [1]))
}

const SCALE: Scale = Scale::Float { minimize: false };

/// A copy has the fitness `advantage`, and an outsider 1.
struct TwoClasses {
    advantage: f64,
}

impl Fitness for TwoClasses {
    fn scale(&self) -> Scale {
        SCALE
    }

    fn key(&mut self, genome: &mut [u64], _epoch: u64) -> Option<Key> {
        Some(float_key(if genome[0] == 1 { self.advantage } else { 1.0 }, false))
    }
}
