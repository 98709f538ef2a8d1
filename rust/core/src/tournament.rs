//! Tournaments. Entrants do not depend on the population, so a block of them is drawn beforehand.

use crate::support::buffer::Buffer;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed, Streams, below, halves, threshold};
use serde::Deserialize;
use std::hint::select_unpredictable as select;

/// The fittest of `size` entrants wins, and the first drawn wins a tie. Of two, the fitter wins
/// with probability `p`.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Tournament {
    pub size: usize,
    pub p: f64,
}

impl Tournament {
    pub const UNIFORM: Self = Self { size: 1, p: 1.0 };
}

/// A block of tournaments.
pub struct Draws {
    size: usize,
    population: u32,
    /// Two slots a word, each below `population`.
    entrants: Buffer<u64>,
    /// -1 where the less fit entrant wins, else 0. Empty if it never does.
    upsets: Buffer<Key>,
    upset_from: u64,
    entrant_streams: Streams,
    upset_streams: Option<Streams>,
}

impl Draws {
    pub fn new(of: Tournament, count: usize, population: usize, seed: Seed, why: Purpose) -> Self {
        assert!(of.size > 0 && population > 0);
        let stochastic = of.p < 1.0;
        Self {
            size: of.size,
            population: population.try_into().expect("the population fits 32 bits"),
            entrants: Buffer::zeroed(count * of.size / 2),
            upsets: Buffer::zeroed(if stochastic { count } else { 0 }),
            upset_from: threshold(of.p),
            entrant_streams: seed.streams(why, 0),
            upset_streams: stochastic.then(|| seed.streams(why, 1)),
        }
    }

    pub fn len(&self) -> usize {
        2 * self.entrants.len() / self.size
    }

    pub fn draw(&mut self, isa: Isa) {
        let (population, upset_from) = (self.population, self.upset_from);
        isa.run(
            #[inline(always)]
            move || {
                self.entrant_streams.fill(&mut self.entrants, |[word]| {
                    let (first, second) = halves(word);
                    below(first, population) | below(second, population) << 32
                });
                if let Some(streams) = &mut self.upset_streams {
                    streams.fill(&mut self.upsets, |[word]| -Key::from(word >> 32 >= upset_from));
                }
            },
        );
    }

    #[inline(always)]
    pub fn round(&self) -> Round<'_> {
        Round {
            size: self.size,
            population: self.population as usize,
            entrants: bytemuck::cast_slice(&self.entrants),
            upsets: &self.upsets,
        }
    }

    /// Redraws each entry of `slot` in one tournament, which leaves it uniform over the others.
    #[cold]
    pub fn exclude(&mut self, tournament: usize, slot: usize, spare: &mut Streams<1>) {
        let entrants: &mut [u32] = bytemuck::cast_slice_mut(&mut self.entrants);
        for entrant in &mut entrants[tournament * self.size..][..self.size] {
            if *entrant as usize == slot {
                *entrant = spare.other_than(slot, self.population as usize) as u32;
            }
        }
    }

    /// The winners of the tournaments from `first` on, in a population that stands still.
    pub fn winners(&self, first: usize, keys: &[Key], winners: &mut [u32]) {
        #[inline(always)]
        fn all(round: Round, first: usize, keys: &[Key], winners: &mut [u32]) {
            assert!((first + winners.len()) * round.size <= round.entrants.len());
            for (winner, tournament) in winners.iter_mut().zip(round.starting_at(first).groups(1)) {
                *winner = tournament.winner(0, keys, None) as u32;
            }
        }
        // Naming the common sizes unrolls their loops.
        let round = self.round();
        match round.size {
            2 if round.is_duel() => all(round.of_size(2), first, keys, winners),
            3 => all(round.of_size(3), first, keys, winners),
            4 => all(round.of_size(4), first, keys, winners),
            5 => all(round.of_size(5), first, keys, winners),
            _ => all(round, first, keys, winners),
        }
    }
}

/// A view of [`Draws`] that a loop keeps in registers.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    size: usize,
    population: usize,
    entrants: &'a [u32],
    upsets: &'a [Key],
}

impl<'a> Round<'a> {
    /// Whether these are the usual tournaments, in which the fitter of two always wins.
    #[inline(always)]
    pub fn is_duel(self) -> bool {
        self.size == 2 && self.upsets.is_empty()
    }

    /// The same round, known to the compiler to have this size and no upsets.
    #[inline(always)]
    pub fn of_size(self, size: usize) -> Self {
        debug_assert!(self.size == size && self.upsets.is_empty());
        Self { size, upsets: &[], ..self }
    }

    /// The tournaments from `first` on, numbered from 0.
    #[inline(always)]
    pub fn starting_at(self, first: usize) -> Self {
        let upsets = &self.upsets[if self.upsets.is_empty() { 0 } else { first }..];
        Self { entrants: &self.entrants[first * self.size..], upsets, ..self }
    }

    /// The tournaments as rounds of `each`. Loops over them need no bounds checks.
    #[inline(always)]
    pub fn groups(self, each: usize) -> impl Iterator<Item = Self> {
        self.entrants.chunks_exact(each * self.size).enumerate().map(
            #[inline(always)]
            move |(group, entrants)| {
                let upsets = &self.upsets[if self.upsets.is_empty() { 0 } else { group * each }..];
                Self { entrants, upsets, ..self }
            },
        )
    }

    #[inline(always)]
    pub fn entrants(self, tournament: usize) -> &'a [u32] {
        &self.entrants[tournament * self.size..][..self.size]
    }

    /// So many entrants from the start of this tournament on, or none past the end of the block.
    #[inline(always)]
    pub fn upcoming(self, tournament: usize, entrants: usize) -> &'a [u32] {
        self.entrants.get(tournament * self.size..tournament * self.size + entrants).unwrap_or(&[])
    }

    /// The slot that wins. `seeded` takes the first entrant's place.
    #[inline(always)]
    pub fn winner(self, tournament: usize, keys: &[Key], seeded: Option<usize>) -> usize {
        self.play(tournament, keys, seeded, 0)
    }

    /// The slot that wins when the less fit are favoured.
    #[inline(always)]
    pub fn loser(self, tournament: usize, keys: &[Key]) -> usize {
        self.play(tournament, keys, None, !0)
    }

    #[inline(always)]
    fn play(self, tournament: usize, keys: &[Key], seeded: Option<usize>, mirror: Key) -> usize {
        assert!(keys.len() == self.population);
        if self.is_duel() {
            let duel = &self.entrants.as_chunks::<2>().0[tournament];
            return fittest(duel, keys, seeded, mirror);
        }
        let upset = self.upsets.get(tournament).copied().unwrap_or(0);
        return fittest(self.entrants(tournament), keys, seeded, mirror ^ upset);

        #[inline(always)]
        fn fittest(entrants: &[u32], keys: &[Key], seeded: Option<usize>, mirror: Key) -> usize {
            // SAFETY: entrants are drawn below `population`, which is the length of `keys`.
            let entrant =
                |slot: u32| (slot as usize, unsafe { *keys.get_unchecked(slot as usize) });
            let (mut winner, key) = seeded.map_or(entrant(entrants[0]), |slot| (slot, keys[slot]));
            let mut top = key ^ mirror;
            for &slot in &entrants[1..] {
                let (slot, key) = entrant(slot);
                winner = select(key ^ mirror > top, slot, winner);
                top = top.max(key ^ mirror);
            }
            winner
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SEED, assert_frequencies, fastest, seeded};
    use proptest::{collection::vec, prelude::*};

    fn drawn(size: usize, p: f64, count: usize, population: usize) -> Draws {
        let mut draws = Draws::new(Tournament { size, p }, count, population, SEED, Purpose::Donor);
        draws.draw(fastest());
        draws
    }

    #[test]
    fn ranks_follow_the_closed_form() {
        let keys: Vec<Key> = (0..10).collect();
        for (size, p) in [(1, 1.0), (2, 1.0), (3, 1.0), (4, 1.0), (8, 1.0), (2, 0.7), (2, 0.5)] {
            let draws = drawn(size, p, 320_000, 10);
            let at_most = |rank: usize| (rank as f64 / 10.0).powi(size as i32);
            let top = |rank: usize| at_most(rank + 1) - at_most(rank);
            let chance = |rank: usize| p * top(rank) + (1.0 - p) * top(9 - rank);
            let all = || 0..draws.len();
            assert_frequencies(all().map(|t| draws.round().winner(t, &keys, None)), 10, chance);
            assert_frequencies(all().map(|t| 9 - draws.round().loser(t, &keys)), 10, chance);
        }
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn the_first_of_the_fittest_wins(keys in vec(-2..3 as Key, 1..20), size in 1..9usize) {
            let draws = drawn(size, 1.0, 32, keys.len());
            let mut winners = [0; 30];
            draws.winners(2, &keys, &mut winners);
            for (tournament, winner) in (2..).zip(winners) {
                let entrants = draws.round().entrants(tournament).iter().copied();
                let first_fittest = entrants.clone().min_by_key(|&slot| -keys[slot as usize]);
                let first_least = entrants.min_by_key(|&slot| keys[slot as usize]);
                prop_assert_eq!(Some(winner), first_fittest);
                prop_assert_eq!(Some(draws.round().loser(tournament, &keys) as u32), first_least);
            }
        }
    }
}
