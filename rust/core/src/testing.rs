//! Helpers that the tests share.

use crate::experiment::{Crossover, Experiment, Scheme, Strategy, Tournament};
use crate::problems::Problem;
use crate::support::genome::pack;
use crate::support::isa::Isa;
use crate::support::random::Seed;
use proptest::test_runner::{Config, RngSeed};

pub const SEED: Seed = Seed { seed: 1, index: 0 };

pub const STRATEGIES: [Strategy; 10] = [
    Strategy::Worst { unless_worse: false },
    Strategy::Worst { unless_worse: true },
    Strategy::Random { elitist: false },
    Strategy::Random { elitist: true },
    Strategy::Oldest { elitist: false },
    Strategy::Oldest { elitist: true },
    Strategy::KillTournament { size: 2, p: 0.8, elitist: false },
    Strategy::KillTournament { size: 2, p: 0.6, elitist: true },
    Strategy::KillTournament { size: 3, p: 1.0, elitist: true },
    Strategy::Conservative,
];

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn fastest() -> Isa {
    Isa::available().pop().unwrap()
}

pub fn experiment(population: usize, bits: usize) -> Experiment {
    Experiment {
        bits,
        population,
        selection: Tournament { size: 2, p: 1.0 },
        crossover: Some(Crossover { kind: crate::crossover::Kind::OnePoint, probability: 0.95 }),
        mutation_rate: 1.0 / bits as f64,
        scheme: Scheme::SteadyState(STRATEGIES[0]),
        second_chance: None,
        initial: Vec::new(),
        evaluations: population as u64,
        goal: None,
        stop_at_goal: false,
        seed: 1,
        diversity: true,
        improvements: true,
    }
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

/// The problem must give `bits` this fitness, and the same key on every instruction set.
#[track_caller]
pub fn assert_scores(problem: impl Fn(Isa) -> Problem, bits: &[bool], expected: f64) {
    let genome = pack(bits.iter().copied());
    let mut keys = Vec::new();
    for isa in Isa::available() {
        let (problem, mut batch) = (problem(isa), [0; 19]);
        problem.evaluate(isa, genome.len(), &genome.repeat(19), &mut batch);
        let value = problem.scale().value(batch[0]);
        assert!(
            (value - expected).abs() <= 1e-12 * expected.abs(),
            "{isa:?}: {value} != {expected}"
        );
        keys.extend(batch);
    }
    assert!(keys.iter().all(|&key| key == keys[0]));
}
