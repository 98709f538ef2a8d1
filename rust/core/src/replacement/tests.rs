use super::*;
use crate::testing::{SEED, assert_frequencies, fastest, seeded};
use proptest::{collection::vec, prelude::*};
use std::collections::VecDeque;

fn setting(population: usize, block: usize) -> Setting {
    Setting { population, block, ages_needed: true, seed: SEED }
}

fn sole_best(keys: &[Key]) -> Option<usize> {
    let mut holders = (0..keys.len()).filter(|&slot| keys.iter().all(|&key| key <= keys[slot]));
    holders.next().filter(|_| holders.next().is_none())
}

/// Plays the children through `strategy` beside a plain queue of slots, oldest first. `check` sees
/// the keys, the queue (which it may turn) and the victim before each replacement.
fn play(
    mut strategy: impl Replacement,
    mut keys: Vec<Key>,
    children: &[Key],
    check: impl Fn(&[Key], &mut VecDeque<usize>, Key, Option<usize>),
) {
    let mut queue: VecDeque<usize> = (0..keys.len()).collect();
    strategy.survey(&keys);
    strategy.draw(fastest());
    for (step, &child) in children.iter().enumerate() {
        let victim = strategy.victim(step, &keys, child);
        check(&keys, &mut queue, child, victim);
        if let Some(victim) = victim {
            keys[victim] = child;
            queue.retain(|&slot| slot != victim);
            queue.push_back(victim);
        }
        let ages = strategy.ages();
        assert!(queue.iter().map(|&slot| ages[slot]).is_sorted_by(|a, b| a > b));
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn victims_follow_the_definitions(keys in vec(0..4 as Key, 2..9), children in vec(0..7 as Key, 96)) {
        let setting = setting(keys.len(), 96);
        for unless_worse in [false, true] {
            play(Worst::new(unless_worse, setting), keys.clone(), &children, |keys, queue, child, victim| {
                let worst = queue.iter().copied().min_by_key(|&slot| keys[slot]);
                assert_eq!(victim, worst.filter(|&slot| !unless_worse || child >= keys[slot]));
            });
        }
        play(Oldest::<false>::new(setting), keys.clone(), &children, |_, queue, _, victim| {
            assert_eq!(victim, Some(queue[0]));
        });
        play(Oldest::<true>::new(setting), keys.clone(), &children, |keys, queue, _, victim| {
            if sole_best(keys) == Some(queue[0]) {
                queue.rotate_left(1);
            }
            assert_eq!(victim, Some(queue[0]));
        });
        for tournament in [Tournament::UNIFORM, Tournament { size: 2, p: 0.5 }] {
            let strategy = KillTournament::<true>::new(tournament, setting);
            play(strategy, keys.clone(), &children, |keys, _, _, victim| {
                assert!(victim.is_some() && victim != sole_best(keys));
            });
        }
    }
}

#[test]
fn identical_members_leave_in_birth_order() {
    let mut oldest = Oldest::<false>::new(setting(5, 32));
    let victims: Vec<_> = (0..7).filter_map(|step| oldest.victim(step, &[3; 5], 3)).collect();
    assert_eq!(victims, [0, 1, 2, 3, 4, 0, 1]);
}

#[test]
fn an_elitist_tournament_draws_among_the_other_members() {
    let keys = [0, 1, 9, 2, 3];
    for size in [1, 2, 3] {
        let mut strategy =
            KillTournament::<true>::new(Tournament { size, p: 1.0 }, setting(5, 320_000));
        strategy.survey(&keys);
        strategy.draw(fastest());
        let victims = (0..320_000).filter_map(|step| strategy.victim(step, &keys, 0));
        let at_least = |rank: Key| ((4 - rank) as f64 / 4.0).powi(size as i32);
        let chance =
            |slot| if slot == 2 { 0.0 } else { at_least(keys[slot]) - at_least(keys[slot] + 1) };
        assert_frequencies(victims, 5, chance);
    }
}
