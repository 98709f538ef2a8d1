use super::*;
use crate::spec::{Scaling, Selection as Spec, Tournament};
use crate::support::key::float_key;
use crate::testing::{SEED, SELECTIONS, assert_frequencies, fastest, population_of};

const INFEASIBLE: f64 = f64::NEG_INFINITY;

fn selection(spec: Spec, population: usize) -> Box<dyn Selection> {
    let setup =
        Setup { population, block: 64, seed: SEED, purpose: Purpose::Selection, isa: fastest() };
    new(spec, setup, &Rules::default())
}

/// Each member's chance, from the definitions.
fn chances(spec: Spec, fitness: &[f64]) -> Vec<f64> {
    let size = fitness.len() as f64;
    // Rank 0 is the best.
    let by_rank = |weight: &dyn Fn(f64) -> f64, own: f64| {
        let count = |wanted: &dyn Fn(f64) -> bool| fitness.iter().filter(|&&f| wanted(f)).count();
        let ranks = count(&|f| f > own)..count(&|f| f >= own);
        ranks.clone().map(|rank| weight(rank as f64)).sum::<f64>() / ranks.len() as f64
    };
    let finite = || fitness.iter().copied().filter(|f| f.is_finite());
    // In this unit no square overflows.
    let unit = finite().map(f64::abs).fold(5e-324, f64::max);
    let (least, count) = (finite().fold(f64::MAX, f64::min), finite().count() as f64);
    let from_least = |f: f64| (f - least) / unit;
    let mean = finite().map(from_least).sum::<f64>() / count;
    let sd = (finite().map(|f| (from_least(f) - mean).powi(2)).sum::<f64>() / count).sqrt();
    let weight = |own: f64| match spec {
        Spec::Tournament(Tournament { size: entrants, p }) => {
            let all = |ranks: f64| (ranks / size).powi(entrants as i32);
            let top = |rank: f64| all(size - rank) - all(size - rank - 1.0);
            by_rank(&|rank| p * top(rank) + (1.0 - p) * top(size - 1.0 - rank), own)
        }
        Spec::LinearRank { pressure } => {
            by_rank(&|rank| pressure - 2.0 * (pressure - 1.0) * rank / (size - 1.0), own)
        }
        Spec::ExponentialRank { base } => by_rank(&|rank| base.powf(rank), own),
        Spec::Truncation { count, .. } => by_rank(&|rank| f64::from(rank < count as f64), own),
        _ if own == INFEASIBLE => 0.0,
        Spec::Roulette { scaling: Scaling::None } => own / unit,
        Spec::Roulette { scaling: Scaling::Window } => from_least(own),
        Spec::Roulette { scaling: Scaling::Sigma } => (from_least(own) - mean + 2.0 * sd).max(0.0),
        Spec::Boltzmann { temperature } => {
            ((own - finite().fold(f64::MIN, f64::max)) / temperature).exp()
        }
        Spec::Custom { .. } => unreachable!(),
    };
    let mut weights: Vec<f64> = fitness.iter().map(|&own| weight(own)).collect();
    if weights.iter().all(|&weight| weight == 0.0) {
        weights = fitness.iter().map(|f| f64::from(f.is_finite() || count == 0.0)).collect();
    }
    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
}

/// Each population turns into the next a member at a time, as in a steady-state run.
#[test]
fn picks_and_weights_follow_the_definitions_as_members_change() {
    let cycle = |values: &[f64]| values.iter().copied().cycle().take(70).collect::<Vec<_>>();
    let outlier = |usual: f64, odd: f64| [vec![usual; 69], vec![odd]].concat();
    let populations = [
        cycle(&[3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0]),
        (0..70).map(|slot| f64::from(slot * 37 % 70) / 7.0).collect(),
        cycle(&[2.0, INFEASIBLE, 0.0, 7.5]),
        outlier(50.0, 0.0),
        outlier(50.0, 50.5),
        cycle(&[INFEASIBLE]),
        outlier(INFEASIBLE, 3.0),
        cycle(&[0.0]),
        cycle(&[1e308, 1.7e308, 3.0]),
        cycle(&[1e12, 1e12 + 1.0, 1e12 + 3.0]),
        cycle(&[1e-200, 3e-200, 4e-200]),
        cycle(&[1e-315, 3e-315, 4e-315]),
        outlier(1e-315, 1.0),
        cycle(&[5e-324, 0.0, 1.5e-323, INFEASIBLE]),
        cycle(&[1e-310, 1.0000001e-310, 1.0000003e-310]),
        cycle(&[6.0, 6.0, INFEASIBLE]),
    ];
    for spec in SELECTIONS {
        let mut selection = selection(spec, 70);
        let mut population = population_of(&populations[0], selection.needs());
        let population = &mut population.view(1);
        for fitness in &populations {
            for (slot, &value) in fitness.iter().enumerate() {
                population.replace(slot, &[0], float_key(value, false));
                selection.pick(population).unwrap();
            }
            let (chances, weights) =
                (chances(spec, fitness), selection.weights(population).unwrap());
            let total: f64 = weights.iter().sum();
            let close = |(weight, chance): (&f64, &f64)| (weight / total - chance).abs() < 1e-6;
            assert!(weights.iter().zip(&chances).all(close), "{spec:?} on {fitness:?}");
            let picks = (0..60_000).map(|_| selection.pick(population).unwrap());
            assert_frequencies(picks, 70, |slot| chances[slot]);
        }
    }
}

#[test]
fn a_wheel_laid_out_for_another_floor_picks_as_exactly() {
    let base: Vec<f64> = (0..4000).map(|slot| f64::from(10 + slot % 4)).collect();
    for (before, after) in [(10.0, 7.0), (9.99, 10.0)] {
        let mut selection = selection(Spec::Roulette { scaling: Scaling::Window }, 4000);
        let mut population = population_of(&[&[before], &base[1..]].concat(), selection.needs());
        let population = &mut population.view(1);
        selection.pick(population).unwrap();
        population.replace(0, &[0], float_key(after, false));
        let weight = |class: usize| 10.0 + class as f64 - after;
        let classes = (0..30_000).map(|_| selection.pick(population).unwrap() % 4);
        assert_frequencies(classes, 4, |class| weight(class) / (0..4).map(weight).sum::<f64>());
    }
}

#[test]
fn boltzmann_weighs_values_whose_gap_overflows() {
    let mut selection = selection(Spec::Boltzmann { temperature: 1e308 }, 2);
    let mut population = population_of(&[-1e308, 1e308], selection.needs());
    let weights = selection.weights(&mut population.view(1)).unwrap();
    assert!((weights[0] / weights[1] - (-2f64).exp()).abs() < 1e-12);
}

#[test]
fn weighing_refuses_what_it_has_no_meaning_for() {
    let plain = Spec::Roulette { scaling: Scaling::None };
    for (spec, odd) in [
        (plain, -1.0),
        (plain, f64::INFINITY),
        (Spec::Boltzmann { temperature: 1.0 }, f64::INFINITY),
    ] {
        let mut selection = selection(spec, 2);
        let mut population = population_of(&[1.0, odd], selection.needs());
        assert!(matches!(selection.pick(&mut population.view(1)), Err(Halt::Refused(_))));
    }
}

#[test]
fn universal_sampling_rounds_each_expected_count() {
    let fitness = [3.0, 0.0, 4.0, 1.0, 5.0, 9.0, 3.0];
    for spec in SELECTIONS {
        let draws = Draws::new(SEED.streams(Purpose::Sampling, 0), fastest());
        let mut universal = Universal::new(selection(spec, 7), 10, draws);
        let (mut population, chances) =
            (population_of(&fitness, universal.needs()), chances(spec, &fitness));
        let firsts = (0..5000).map(|_| {
            let mut parents = [0; 10];
            universal.pick_all(&mut population.view(1), &mut parents).unwrap();
            for (slot, chance) in (0..).zip(&chances) {
                let picked = parents.iter().filter(|&&parent| parent == slot).count();
                assert!((picked as f64 - 10.0 * chance).abs() < 1.0);
            }
            parents[0] as usize
        });
        assert_frequencies(firsts, 7, |slot| chances[slot]);
    }
}
