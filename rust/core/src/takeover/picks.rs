//! Draws parents and victims by class alone.
//!
//! A pick is one number, drawn ahead of its step, and a cutoff that depends on the count. Below
//! the cutoff, the pick is of the class that the operator favours: a copy for a parent, and an
//! outsider for a victim.
//!
//! For a tournament the number is its winner's rank, and the cutoff is the favoured class's size:
//!
//! ```text
//! rank      0 1 2 3 4 5 6 7
//! parent    C C C o o o o o     with 3 copies, ranks below 3 are copies
//! victim    o o o o o C C C     and ranks below 8 - 3 are outsiders
//! ```
//!
//! For any other operator the number is a uniform, and the cutoffs come from a table.

use super::lanes::{LANES, Row};
use crate::spec::Tournament;
use crate::support::buffer::Buffer;
use crate::support::random::{Purpose, Seed, Streams, below, halves, threshold};

/// What is drawn for each pick.
#[derive(Clone, Copy)]
pub enum Draw {
    Nothing,
    WinnersRank(Tournament),
    /// Of 31 bits, so that a certain pick has a cutoff too.
    Uniform,
    /// 1 where the less fit of two entrants wins, given the probability that the fitter does.
    Upset(f64),
}

impl Draw {
    pub fn entrants(self) -> usize {
        if let Self::WinnersRank(tournament) = self { tournament.size } else { 1 }
    }
}

/// A number for each lane, for each step of a segment.
pub struct Picks {
    draw: Draw,
    purpose: Purpose,
    streams: Streams<LANES>,
    pub rows: Buffer<Row>,
}

impl Picks {
    pub fn new(draw: Draw, purpose: Purpose, steps: usize) -> Self {
        // Each lane gets its own stream when a replicate starts in it.
        let streams = Seed { seed: 0, index: 0 }.streams(purpose, 0);
        Self { draw, purpose, streams, rows: Buffer::zeroed(steps) }
    }

    pub fn start(&mut self, lane: usize, seed: Seed) {
        if !matches!(self.draw, Draw::Nothing) {
            self.streams.set_lane(lane, &seed.streams(self.purpose, 0));
        }
    }

    #[inline(always)]
    pub fn draw(&mut self, population: u32) {
        let numbers = self.rows.as_flattened_mut();
        match self.draw {
            Draw::Nothing => {}
            Draw::WinnersRank(tournament) => self.draw_ranks(tournament, population),
            Draw::Uniform => self.streams.fill(numbers, |[word]| (word >> 33) as u32),
            Draw::Upset(p) => {
                let upset_from = threshold(p);
                self.streams.fill(numbers, |[word]| u32::from(word >> 32 >= upset_from));
            }
        }
    }

    /// Each half of a random word is an entrant.
    #[inline(always)]
    fn draw_ranks(&mut self, Tournament { size, p }: Tournament, population: u32) {
        let streams = &mut self.streams;
        let (ranks, upset_from) = (self.rows.as_flattened_mut(), threshold(p));
        let lesser = |word| halves(word).0.min(halves(word).1);
        let rank = |uniform| below(uniform, population) as u32;
        match size {
            1 => streams.fill(ranks, |[word]| rank(word >> 32)),
            2 if p == 1.0 => streams.fill(ranks, |[word]| rank(lesser(word))),
            2 => streams.fill(ranks, |[word, coin]| {
                let greater = halves(word).0.max(halves(word).1);
                rank(if coin >> 32 < upset_from { lesser(word) } else { greater })
            }),
            _ => {
                for row in self.rows.iter_mut() {
                    // An odd tournament has no use for half of its first word.
                    let unused = if size % 2 == 1 { 0xffff_ffff } else { 0 };
                    streams.fill(row, |[word]| rank(lesser(word | unused)));
                    for _ in 1..size.div_ceil(2) {
                        for (lane, best) in row.iter_mut().enumerate() {
                            *best = rank(lesser(streams.next(lane))).min(*best);
                        }
                    }
                }
            }
        }
    }
}

/// The cutoff of a [`Draw::Uniform`] for each count of copies.
pub struct Cutoffs(Vec<u32>);

impl Cutoffs {
    pub fn new(population: u32, favoured_chance: impl Fn(u32) -> f64) -> Self {
        Self(
            (0..=population)
                .map(|copies| threshold(favoured_chance(copies) / 2.0) as u32)
                .collect(),
        )
    }

    #[inline(always)]
    pub fn at(&self, counts: &Row) -> Row {
        let mut cutoffs = [0; LANES];
        for (cutoff, &count) in cutoffs.iter_mut().zip(counts) {
            *cutoff = self.0[count as usize];
        }
        cutoffs
    }
}
