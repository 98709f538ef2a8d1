//! Helpers that the tests share.

use crate::population::{Members, Needs, Population};
use crate::spec::*;
use crate::support::buffer::Buffer;
use crate::support::isa::Isa;
use crate::support::key::{Scale, float_key};
use crate::support::random::Seed;
use proptest::test_runner::{Config, RngSeed};

pub const SEED: Seed = Seed { seed: 1, index: 0 };

pub const SELECTIONS: [Selection; 12] = [
    Selection::Tournament(Tournament::UNIFORM),
    Selection::Tournament(Tournament { size: 2, p: 1.0 }),
    Selection::Tournament(Tournament { size: 2, p: 0.7 }),
    Selection::Tournament(Tournament { size: 7, p: 1.0 }),
    Selection::LinearRank { pressure: 1.8 },
    Selection::ExponentialRank { base: 0.9 },
    Selection::Truncation { count: 3, fraction: Some(0.3) },
    Selection::Roulette { scaling: Scaling::None },
    Selection::Roulette { scaling: Scaling::Window },
    Selection::Roulette { scaling: Scaling::Sigma },
    Selection::Boltzmann { temperature: 2.0 },
    Selection::Boltzmann { temperature: 0.001 },
];

/// The first ten are Smith and Vavak's.
pub const REPLACEMENTS: [Replacement; 18] = [
    Replacement::Worst { unless_worse: false, ties: Ties::Oldest },
    Replacement::Worst { unless_worse: true, ties: Ties::Oldest },
    Replacement::Random { elitist: false },
    Replacement::Random { elitist: true },
    Replacement::Oldest { elitist: false },
    Replacement::Oldest { elitist: true },
    Replacement::KillTournament { size: 2, p: 0.8, elitist: false },
    Replacement::KillTournament { size: 2, p: 0.6, elitist: true },
    Replacement::KillTournament { size: 3, p: 1.0, elitist: true },
    Replacement::Conservative {},
    Replacement::Rank { base: 0.9, elitist: false },
    Replacement::Rank { base: 1.0, elitist: true },
    Replacement::Parent {},
    Replacement::DeterministicCrowding {},
    Replacement::Crowding { size: 3 },
    Replacement::RestrictedTournament { size: 5 },
    Replacement::Worst { unless_worse: false, ties: Ties::Random },
    Replacement::Worst { unless_worse: true, ties: Ties::Random },
];

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn fastest() -> Isa {
    Isa::available().pop().unwrap()
}

pub fn experiment(population: usize, bits: usize) -> Experiment {
    let algorithm = Algorithm {
        population,
        scheme: Scheme::SteadyState {
            replacement: REPLACEMENTS[0],
            unique: false,
            offspring: 1,
            asynchronous: None,
        },
        selection: SELECTIONS[1],
        crossover: Some(Crossover { kind: CrossoverKind::OnePoint, probability: 0.95, draws: 0 }),
        mutation: Some(Mutation::BitFlip { rate: 1.0 / bits as f64 }),
        density: 0.5,
        initial: Vec::new(),
        second_chance: None,
        hypermutation: None,
        immigrants: None,
        reevaluate: Reevaluate::Never,
        state: 0,
        member_state: 0,
        islands: None,
    };
    Experiment {
        algorithm,
        bits,
        change: None,
        noise: None,
        noisy_function: false,
        budget: Budget::Generations(0),
        goal: None,
        stop_at_goal: false,
        stagnation: None,
        seed: 1,
        measures: vec![Measure::Diversity, Measure::Distinct, Measure::Fixed, Measure::FitnessSd],
        improvements: true,
    }
}

/// Members of this fitness, each with its slot as its genome.
pub(crate) fn population_of(fitness: &[f64], needs: Needs) -> Population {
    let mut members =
        Members::new(1, Buffer::copy_of(&Vec::from_iter(0..fitness.len() as u64)), false);
    members.keys = fitness.iter().map(|&value| float_key(value, false)).collect();
    let mut population =
        Population::new(members, 64, Scale::Float { minimize: false }, needs, fastest());
    population.rebuild_indexes();
    population
}

/// Each of the outcomes must occur within five standard errors of its expected count. The one
/// count of slack is for outcomes too rare for the normal approximation.
#[track_caller]
pub fn assert_frequencies(
    samples: impl Iterator<Item = usize>,
    outcomes: usize,
    probability: impl Fn(usize) -> f64,
) {
    let mut counts = vec![0.0; outcomes];
    samples.for_each(|sample| counts[sample] += 1.0);
    let total: f64 = counts.iter().sum();
    assert!(total >= 1000.0);
    for (outcome, count) in counts.into_iter().enumerate() {
        let p = probability(outcome);
        let slack = 5.0 * (total * p * (1.0 - p)).sqrt() + if p > 0.0 { 1.0 } else { 0.0 };
        assert!((count - total * p).abs() <= slack, "{outcome}: {count}, expected {}", total * p);
    }
}
