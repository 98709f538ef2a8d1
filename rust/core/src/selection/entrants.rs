//! The entrants of tournaments. They do not depend on the population, so a block is drawn beforehand.

#![allow(unsafe_code)]

use crate::graph::Neighbourhoods;
use crate::spec::Tournament;
use crate::support::buffer::Buffer;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed, Streams, below, halves, threshold};
use std::hint::select_unpredictable as select;
use std::ops::Range;

#[repr(C)] // The streams, which a step does not touch, come last.
pub struct Entrants {
    /// The tournaments not yet played.
    unplayed: Range<usize>,
    size: usize,
    population: u32,
    /// Two slots a word, each below `population`.
    slots: Buffer<u64>,
    /// -1 where the less fit entrant wins, else 0. Empty if it never does.
    upsets: Buffer<Key>,
    upset_from: u64,
    isa: Isa,
    upset_streams: Option<Box<Streams>>,
    slot_streams: Streams,
}

impl Entrants {
    /// `block` is the tournaments that are drawn at a time.
    pub fn new(
        Tournament { size, p }: Tournament,
        block: usize,
        population: usize,
        (seed, purpose): (Seed, Purpose),
        isa: Isa,
    ) -> Self {
        assert!(size > 0 && population > 0);
        Self {
            unplayed: block..block,
            size,
            population: population.try_into().expect("the population fits 32 bits"),
            slots: Buffer::zeroed(block * size / 2),
            upsets: Buffer::zeroed(if p < 1.0 { block } else { 0 }),
            upset_from: threshold(p),
            isa,
            upset_streams: (p < 1.0).then(|| seed.streams(purpose, 1).into()),
            slot_streams: seed.streams_on(isa, purpose, 0),
        }
    }

    /// How many tournaments have their entrants, after drawing a block if none had.
    #[inline(always)]
    pub fn ready(&mut self) -> usize {
        if self.unplayed.is_empty() {
            self.draw();
        }
        self.unplayed.len()
    }

    #[cold]
    #[inline(never)]
    fn draw(&mut self) {
        let population = self.population;
        self.draw_words(
            #[inline(always)]
            move |word| {
                let (first, second) = halves(word);
                below(first, population) | below(second, population) << 32
            },
        );
    }

    /// Draws a block in which the two tournaments for each of `cells` take their entrants from that
    /// cell's neighbourhood.
    pub fn draw_locally(&mut self, cells: &[u32], neighbourhoods: &Neighbourhoods) {
        // Entrants' keys are read unchecked, so every uniform must become a slot of the population.
        assert!(neighbourhoods.nodes() == self.population as usize);
        assert!(self.slots.len() == cells.len() * self.size);
        self.draw_words(|word| word);
        let uniforms: &mut [u32] = bytemuck::cast_slice_mut(&mut self.slots);
        match self.size {
            2 => neighbourhoods.pick_members(cells, 4, uniforms),
            size => neighbourhoods.pick_members(cells, 2 * size, uniforms),
        }
    }

    /// Draws a block. `two_slots` makes two entrants from a random word.
    #[inline(always)]
    fn draw_words(&mut self, two_slots: impl Fn(u64) -> u64) {
        self.unplayed.start = 0;
        let upset_from = self.upset_from;
        self.isa.run(
            #[inline(always)]
            move || {
                self.slot_streams.fill(&mut self.slots, |[word]| two_slots(word));
                if let Some(streams) = &mut self.upset_streams {
                    streams.fill(&mut self.upsets, |[word]| -Key::from(word >> 32 >= upset_from));
                }
            },
        );
    }

    /// Spends the next tournament, and returns its number in the block.
    #[inline(always)]
    pub fn take(&mut self) -> usize {
        self.ready();
        self.spend(1);
        self.unplayed.start - 1
    }

    /// The tournaments that are ready, numbered from 0.
    #[inline(always)]
    pub fn upcoming(&self) -> Tournaments<'_> {
        self.block().skip(self.unplayed.start)
    }

    #[inline(always)]
    pub fn block(&self) -> Tournaments<'_> {
        Tournaments {
            size: self.size,
            population: self.population as usize,
            entrants: bytemuck::cast_slice(&self.slots),
            upsets: &self.upsets,
        }
    }

    #[inline(always)]
    pub fn spend(&mut self, tournaments: usize) {
        self.unplayed.start += tournaments;
    }

    /// Redraws each entry of `slot` in one of the block's tournaments, uniformly among the other members.
    #[cold]
    pub fn exclude(&mut self, tournament: usize, slot: usize, spare: &mut Streams<1>) {
        // Every entrant must stay below `population`.
        assert!(self.population >= 2);
        let entrants: &mut [u32] = bytemuck::cast_slice_mut(&mut self.slots);
        for entrant in &mut entrants[tournament * self.size..][..self.size] {
            if *entrant as usize == slot {
                *entrant = spare.other_than(slot, self.population as usize) as u32;
            }
        }
    }
}

/// A view of some tournaments that a loop keeps in registers.
#[derive(Clone, Copy)]
pub struct Tournaments<'a> {
    size: usize,
    population: usize,
    entrants: &'a [u32],
    upsets: &'a [Key],
}

impl<'a> Tournaments<'a> {
    /// Whether these are the usual tournaments, in which the fitter of two always wins.
    #[inline(always)]
    pub fn are_duels(self) -> bool {
        self.size == 2 && self.upsets.is_empty()
    }

    /// The same tournaments, known to the compiler to have this size and no upsets.
    #[inline(always)]
    pub fn of_size(self, size: usize) -> Self {
        debug_assert!(self.size == size && self.upsets.is_empty());
        Self { size, upsets: &[], ..self }
    }

    /// Runs `work`, which must be `#[inline(always)]`, compiled apart for one entrant and for duels.
    #[inline(always)]
    pub fn unrolled<T>(self, work: impl Fn(Self) -> T) -> T {
        match (self.size, self.upsets) {
            (1, []) => work(self.of_size(1)),
            (2, []) => work(self.of_size(2)),
            _ => work(self),
        }
    }

    /// Only so many of the tournaments, checked against the keys that they will be played on. A loop
    /// over them then needs fewer checks of its own.
    #[inline(always)]
    pub fn first(self, tournaments: usize, keys: &[Key]) -> Self {
        assert!(keys.len() == self.population);
        Self { entrants: &self.entrants[..tournaments.saturating_mul(self.size)], ..self }
    }

    #[inline(always)]
    pub fn skip(self, tournaments: usize) -> Self {
        let upsets = &self.upsets[if self.upsets.is_empty() { 0 } else { tournaments }..];
        Self { entrants: &self.entrants[tournaments * self.size..], upsets, ..self }
    }

    /// Tournament `2 * pair` and the next.
    ///
    /// # Safety
    /// Both must be among these.
    #[inline(always)]
    pub unsafe fn pair(self, pair: usize) -> Self {
        let upsets = &self.upsets[if self.upsets.is_empty() { 0 } else { 2 * pair }..];
        let entrants = 2 * pair * self.size..2 * (pair + 1) * self.size;
        // SAFETY: the caller vouches for the range.
        Self { entrants: unsafe { self.entrants.get_unchecked(entrants) }, upsets, ..self }
    }

    /// The tournaments in groups of `each`. Loops over them need no bounds checks.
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

    /// The winners of the first tournaments, in a population that stands still.
    #[inline]
    pub fn winners(self, keys: &[Key], winners: &mut [u32]) {
        #[inline(always)]
        fn play_all(tournaments: Tournaments, keys: &[Key], winners: &mut [u32]) {
            assert!(winners.len() * tournaments.size <= tournaments.entrants.len());
            for (winner, tournament) in winners.iter_mut().zip(tournaments.groups(1)) {
                *winner = tournament.winner(0, keys, None) as u32;
            }
        }
        // Naming the common sizes unrolls their loops.
        match self.size {
            2 if self.are_duels() => play_all(self.of_size(2), keys, winners),
            3 => play_all(self.of_size(3), keys, winners),
            4 => play_all(self.of_size(4), keys, winners),
            5 => play_all(self.of_size(5), keys, winners),
            _ => play_all(self, keys, winners),
        }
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

    /// Keys are compared after an XOR with `inversion`: 0 favours the fitter, and !0 the less fit.
    #[inline(always)]
    fn play(self, tournament: usize, keys: &[Key], seeded: Option<usize>, inversion: Key) -> usize {
        assert!(keys.len() == self.population);
        if self.are_duels() {
            let duel = &self.entrants.as_chunks::<2>().0[tournament];
            return fittest(duel, keys, seeded, inversion);
        }
        if self.size == 1 {
            return seeded.unwrap_or(self.entrants[tournament] as usize);
        }
        let upset = self.upsets.get(tournament).copied().unwrap_or(0);
        return fittest(self.entrants(tournament), keys, seeded, inversion ^ upset);

        #[inline(always)]
        fn fittest(entrants: &[u32], keys: &[Key], seeded: Option<usize>, inversion: Key) -> usize {
            // SAFETY: entrants are drawn below `population`, which is the length of `keys`.
            let entrant =
                |slot: u32| (slot as usize, unsafe { *keys.get_unchecked(slot as usize) });
            let (mut winner, key) = seeded.map_or(entrant(entrants[0]), |slot| (slot, keys[slot]));
            let mut top = key ^ inversion;
            for &slot in &entrants[1..] {
                let (slot, key) = entrant(slot);
                winner = select(key ^ inversion > top, slot, winner);
                top = top.max(key ^ inversion);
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

    fn drawn(size: usize, p: f64, count: usize, population: usize) -> Entrants {
        let streams = (SEED, Purpose::Donor);
        let mut draws =
            Entrants::new(Tournament { size, p }, count, population, streams, fastest());
        draws.ready();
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
            let all = || 0..320_000;
            assert_frequencies(all().map(|t| draws.upcoming().winner(t, &keys, None)), 10, chance);
            assert_frequencies(all().map(|t| 9 - draws.upcoming().loser(t, &keys)), 10, chance);
        }
    }

    /// A stand-in would be slot 1, and tournaments read their entrants' keys unchecked.
    #[test]
    #[should_panic(expected = "population >= 2")]
    fn the_only_member_cannot_be_excluded() {
        drawn(1, 1.0, 32, 1).exclude(0, 0, &mut SEED.streams(Purpose::Victim, 2));
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn the_first_of_the_fittest_wins(keys in vec(-2..3 as Key, 1..20), size in 1..9usize) {
            let draws = drawn(size, 1.0, 32, keys.len());
            let mut winners = [0; 30];
            draws.upcoming().skip(2).winners(&keys, &mut winners);
            for (tournament, winner) in (2..).zip(winners) {
                let entrants = draws.upcoming().entrants(tournament).iter().copied();
                let first_fittest = entrants.clone().min_by_key(|&slot| -keys[slot as usize]);
                let first_least = entrants.min_by_key(|&slot| keys[slot as usize]);
                prop_assert_eq!(Some(winner), first_fittest);
                prop_assert_eq!(Some(draws.upcoming().loser(tournament, &keys) as u32), first_least);
            }
        }
    }
}
