//! Survival: who forms the next population of a generational algorithm.

mod everyone;
mod fittest;

use crate::population::Members;
use crate::support::key::{Key, fittest};
use std::cmp::Reverse;

pub trait Survival: Send {
    /// Makes the next population from `candidates`: the elites, then the children in birth order.
    /// Afterwards their content means nothing.
    fn survive(&mut self, candidates: &mut Members, population: &mut Members);
}

pub fn new(population: usize, elites: usize, offspring: usize) -> Box<dyn Survival> {
    match elites + offspring > population {
        true => Box::new(fittest::FittestChildren::new(elites)),
        false => Box::new(everyone::Everyone),
    }
}

/// Sets `places` to those of the `count` fittest keys, the fittest first, the earlier among equals.
#[inline(always)]
pub fn fittest_first(keys: &[Key], count: usize, places: &mut Vec<u32>) {
    places.clear();
    match count {
        0 => {}
        1 => {
            let best = fittest(keys);
            places.extend(keys.iter().position(|&key| key == best).map(|place| place as u32));
        }
        _ => sort_fittest(keys, count, places),
    }
}

fn sort_fittest(keys: &[Key], count: usize, places: &mut Vec<u32>) {
    let rank = |&place: &u32| (Reverse(keys[place as usize]), place);
    places.extend(0..keys.len() as u32);
    places.select_nth_unstable_by_key(count - 1, rank);
    places.truncate(count);
    places.sort_unstable_by_key(rank);
}
