use super::*;
use crate::spec::Replacement as Kind;
use crate::support::key::float_key;
use crate::testing::{REPLACEMENTS, SEED, assert_frequencies, fastest, population_of, seeded};
use proptest::{collection::vec, prelude::*, sample::select};
use std::collections::VecDeque;

fn strategy(spec: Kind, population: usize) -> Box<dyn Replacement> {
    new(spec, Setup { population, block: 32, seed: SEED, isa: fastest() }, &Rules::default())
}

fn sole_best(keys: &[Key]) -> Option<usize> {
    let mut holders = (0..keys.len()).filter(|&slot| keys.iter().all(|&key| key <= keys[slot]));
    holders.next().filter(|_| holders.next().is_none())
}

proptest! {
    #![proptest_config(seeded())]
    /// Plays the children through a strategy, beside a plain queue of slots with the oldest first.
    #[test]
    fn victims_and_indexes_follow_the_definitions(
        spec in select(&REPLACEMENTS[..]),
        fitness in vec((0..4).prop_map(f64::from), 2..9),
        children in vec((0..7u8, 0..16u64, 0..99usize, 0..99usize), 96),
        extra in select(&[Needs::AGES, Needs::MIRROR][..]),
    ) {
        let (size, mut strategy) = (fitness.len(), strategy(spec, fitness.len()));
        let mut population = population_of(&fitness, strategy.needs() | Needs::DUPLICATES | extra);
        let (view, mut queue) = (&mut population.view(1), VecDeque::from_iter(0..size));
        for (value, genome, first, second) in children {
            let (key, parents) = (float_key(value.into(), false), [first % size, second % size]);
            prop_assert_eq!(view.holds(&[genome]), (0..size).any(|slot| view.genome(slot) == [genome]));
            let victim = strategy.victim(&Child { genome: &[genome], key, truth: None, parents }, view).unwrap();
            let (keys, away) = (view.keys(), |&slot: &usize| (view.genome(slot)[0] ^ genome).count_ones());
            let not_worse = |&slot: &usize| key >= keys[slot];
            match spec {
                Kind::Worst { unless_worse, ties: Ties::Random } => {
                    let least = *keys.iter().min().unwrap();
                    prop_assert!(victim.is_none_or(|slot| keys[slot] == least && (!unless_worse || key >= least)));
                    prop_assert!(victim.is_some() || (unless_worse && key <= least));
                }
                Kind::Worst { unless_worse, .. } => {
                    let worst = queue.iter().copied().min_by_key(|&slot| keys[slot]);
                    prop_assert_eq!(victim, worst.filter(|slot| !unless_worse || not_worse(slot)));
                }
                Kind::Oldest { elitist: true } if sole_best(keys) == Some(queue[0]) => {
                    queue.rotate_left(1);
                    prop_assert_eq!(victim, Some(queue[0]));
                }
                Kind::Oldest { .. } | Kind::Conservative {} => prop_assert_eq!(victim, Some(queue[0])),
                Kind::Random { elitist } | Kind::KillTournament { elitist, .. } | Kind::Rank { elitist, .. } => {
                    prop_assert!(victim.is_some() && !(elitist && victim == sole_best(keys)));
                }
                Kind::Parent {} => {
                    prop_assert_eq!(victim, parents.into_iter().min_by_key(|&slot| keys[slot]).filter(not_worse));
                }
                Kind::DeterministicCrowding {} => {
                    prop_assert_eq!(victim, parents.into_iter().min_by_key(away).filter(not_worse));
                }
                Kind::Crowding { .. } => prop_assert!(victim.is_some()),
                Kind::RestrictedTournament { .. } => prop_assert!(victim.as_ref().is_none_or(not_worse)),
                Kind::Custom { .. } => unreachable!(),
            }
            if let Some(victim) = victim {
                view.replace(victim, &[genome], key);
                queue.retain(|&slot| slot != victim);
                queue.push_back(victim);
            }
            prop_assert!(queue.iter().map(|&slot| view.indexes.ages.age(slot)).is_sorted_by(|a, b| a > b));
            prop_assert!(view.indexes.mirror.as_ref().is_none_or(|mirror| mirror.oldest() == queue[0]));
        }
    }
}

/// Each member's genome is its slot, and the child's is 0.
#[track_caller]
fn assert_victims(spec: Kind, fitness: &[f64], chance: impl Fn(usize) -> f64) {
    let mut strategy = strategy(spec, fitness.len());
    let mut population = population_of(fitness, strategy.needs());
    let child = Child { genome: &[0], key: 0, truth: None, parents: [0; 2] };
    let victims =
        (0..200_000).filter_map(|_| strategy.victim(&child, &mut population.view(1)).unwrap());
    assert_frequencies(victims, fitness.len(), chance);
}

#[test]
fn an_elitist_tournament_draws_among_the_other_members() {
    let fitness = [0.0, 1.0, 9.0, 2.0, 3.0];
    for size in [1, 2, 3] {
        let at_least = |rank: f64| ((4.0 - rank) / 4.0).powi(size as i32);
        let chance = |slot: usize| at_least(fitness[slot]) - at_least(fitness[slot] + 1.0);
        let spec = Kind::KillTournament { size, p: 1.0, elitist: true };
        assert_victims(spec, &fitness, |slot| if slot == 2 { 0.0 } else { chance(slot) });
    }
}

#[test]
fn deletion_by_rank_shares_ties_and_can_spare_the_best() {
    for (elitist, best) in [(false, 0.125), (true, 0.0)] {
        let weights = [0.375, best, 1.0, 0.375];
        let chance = |slot: usize| weights[slot] / (1.75 + best);
        assert_victims(Kind::Rank { base: 0.5, elitist }, &[1.0, 9.0, 0.0, 1.0], chance);
    }
}

#[test]
fn crowding_takes_the_nearest_draw() {
    // The distances are 0, 1, 1 and 2.
    let chances = [37.0, 13.0, 13.0, 1.0];
    assert_victims(Kind::Crowding { size: 3 }, &[5.0; 4], |slot| chances[slot] / 64.0);
}
