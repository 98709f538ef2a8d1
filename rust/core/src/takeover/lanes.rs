//! The vector kernels of a takeover.
//!
//! Members differ only in class, and entrants are drawn with replacement. So an entrant can be
//! drawn as a rank, with the best class ranked first, and nothing needs a gather. Strategies that
//! go by age also keep the class of each slot of the ring.

use super::Takeover;
use crate::spec::{Replacement as Strategy, Tournament};
use crate::support::buffer::Buffer;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed, Streams, below, halves, threshold};
use crate::support::tuning::Tuning;

pub const LANES: usize = 32;
/// A bit for each lane.
pub type LaneSet = u32;
pub type Row<T = u32> = [T; LANES];

pub struct Lanes<'a> {
    of: &'a Takeover,
    parents: Ranks,
    /// Ranked from the outsiders' end. For conservative, the upsets of the parent tournament.
    victims: Ranks,
    ring: Ring,
    /// The copies before each step of the last stretch, and after it.
    counts: Buffer<Row>,
    isa: Isa,
}

impl<'a> Lanes<'a> {
    pub fn new(of: &'a Takeover, tuning: Tuning) -> Self {
        let (parents, victims) = match of.replacement {
            // The oldest member is the first entrant.
            Strategy::Conservative {} => (Tournament { size: of.selection.size - 1, p: 1.0 }, None),
            other => (of.selection, victim_tournament(other)),
        };
        let victims = victims.unwrap_or(of.selection);
        let entrants = parents.size.max(victims.size).max(2);
        let steps = (tuning.block_words / entrants).clamp(1, 4 * of.population as usize);
        let by_age = matches!(of.replacement, Strategy::Oldest { .. } | Strategy::Conservative {});
        let slots = vec![[0; LANES]; if by_age { of.population as usize } else { 0 }];
        Self {
            of,
            parents: Ranks::new(parents, steps),
            victims: Ranks::new(victims, steps),
            ring: Ring { slots, outsider: [0; LANES], oldest: 0 },
            counts: Buffer::zeroed(steps + 1),
            isa: tuning.isa,
        }
    }

    /// Starts a replicate in a lane that is new, or whose run has ended.
    pub fn start(&mut self, lane: usize, seed: Seed) {
        self.parents.streams.set_lane(lane, &seed.streams(Purpose::Selection, 0));
        if victim_tournament(self.of.replacement).is_some() || self.of.selection.p < 1.0 {
            self.victims.streams.set_lane(lane, &seed.streams(Purpose::Victim, 0));
        }
        self.counts[self.parents.rows.len()][lane] = self.of.copies;
        if !self.ring.slots.is_empty() {
            self.ring.start(lane, self.of, seed);
        }
    }

    /// Takes a stretch of steps in every lane. A run that has ended stays as it is. Returns the
    /// counts, and the lanes whose runs have not ended.
    pub fn advance(&mut self) -> (&[Row], LaneSet) {
        let Self { of, parents, victims, ring, counts, isa } = self;
        let full = of.population;
        counts[0] = counts[parents.rows.len()];
        let open = isa.run(
            #[inline(always)]
            || {
                parents.draw(full);
                match of.replacement {
                    Strategy::Worst { .. } => {
                        by_count(counts, parents, victims, |count, parent, _| {
                            (parent < count, count == full)
                        })
                    }
                    Strategy::Random { elitist } | Strategy::KillTournament { elitist, .. } => {
                        victims.draw(full);
                        let protected = u32::from(elitist);
                        by_count(counts, parents, victims, |count, parent, victim| {
                            (parent < count, (victim >= full - count) & (count != protected))
                        });
                    }
                    Strategy::Oldest { elitist: false } => {
                        ring.turn::<false>(counts, parents, victims, |drawn, _, _| drawn);
                    }
                    Strategy::Oldest { elitist: true } => {
                        ring.turn::<true>(counts, parents, victims, |drawn, _, _| drawn);
                    }
                    Strategy::Conservative {} => {
                        if of.selection.p < 1.0 {
                            victims.draw_upsets();
                        }
                        ring.turn::<false>(counts, parents, victims, |drawn, oldest, upset| {
                            (drawn | oldest) ^ (upset & (drawn ^ oldest))
                        });
                    }
                    other => panic!("a takeover cannot use {other:?}"),
                }
                let last = counts[counts.len() - 1].iter().enumerate();
                last.fold(0, |open, (lane, &n)| open | LaneSet::from(n != 0 && n != full) << lane)
            },
        );
        (&self.counts, open)
    }
}

fn victim_tournament(strategy: Strategy) -> Option<Tournament> {
    match strategy {
        Strategy::Random { .. } => Some(Tournament::UNIFORM),
        Strategy::KillTournament { size, p, .. } => Some(Tournament { size, p }),
        _ => None,
    }
}

/// Steps a strategy that needs only the count. From it and two ranks, `classes` tells whether the
/// child and the victim are copies.
#[inline(always)]
fn by_count(
    counts: &mut [Row],
    parents: &Ranks,
    victims: &Ranks,
    classes: impl Fn(u32, u32, u32) -> (bool, bool),
) {
    let mut count = counts[0];
    for (after, (parents, victims)) in
        counts[1..].iter_mut().zip(parents.rows.iter().zip(victims.rows.iter()))
    {
        each_lane(|lane| {
            let (child, victim) = classes(count[lane], parents[lane], victims[lane]);
            count[lane] = count[lane] + u32::from(child) - u32::from(victim);
        });
        *after = count;
    }
}

#[inline(always)]
fn each_lane(mut step: impl FnMut(usize)) {
    for lane in 0..LANES {
        step(lane);
    }
}

/// The classes by age, oldest first from `oldest`, which all lanes share.
struct Ring {
    /// A slot holds a copy if it differs from its lane's `outsider`. An ended run leaves its ring
    /// uniform, so the next starts by naming that value and need not clear it.
    slots: Vec<Row<u8>>,
    outsider: Row<u8>,
    oldest: usize,
}

impl Ring {
    fn start(&mut self, lane: usize, of: &Takeover, seed: Seed) {
        let (size, copies) = (self.slots.len(), of.copies as usize);
        let outsider = self.slots[0][lane];
        self.outsider[lane] = outsider;
        let mut place = |age: usize| {
            let slot = &mut self.slots[(self.oldest + size - 1 - age) % size][lane];
            std::mem::replace(slot, outsider ^ 1) == outsider
        };
        if of.random_start {
            seed.streams::<1>(Purpose::Start, 0).subset(copies, size, place);
        } else {
            (0..copies).for_each(|age| _ = place(age));
        }
    }

    /// Steps a strategy that replaces the oldest. `child` gives the child's class (1 for a copy)
    /// from those of the drawn winner and the oldest member, and the upset.
    #[inline(always)]
    fn turn<const ELITIST: bool>(
        &mut self,
        counts: &mut [Row],
        parents: &Ranks,
        upsets: &Ranks,
        child: impl Fn(u32, u32, u32) -> u32,
    ) {
        let (slots, outsider, mut oldest) = (&mut self.slots[..], self.outsider, self.oldest);
        let mut newest = oldest.checked_sub(1).unwrap_or(slots.len() - 1);
        // Rows in locals cannot overlap, so the lanes vectorise with no checks.
        let (mut count, mut youngest) = (counts[0], slots[newest]);
        for (after, (parents, upsets)) in
            counts[1..].iter_mut().zip(parents.rows.iter().zip(upsets.rows.iter()))
        {
            let mut slot = slots[oldest];
            each_lane(|lane| {
                let victim = u32::from(slot[lane] ^ outsider[lane]);
                let child = child(u32::from(parents[lane] < count[lane]), victim, upsets[lane]);
                // Everyone but a protected copy is an outsider. Passing it over therefore leaves
                // the same pattern as moving it to the youngest slot, and keeps the lanes in step.
                let protected = if ELITIST { victim & u32::from(count[lane] == 1) } else { 0 };
                youngest[lane] ^= protected as u8;
                slot[lane] = child as u8 ^ outsider[lane];
                count[lane] = count[lane] + protected - victim + child;
            });
            (*after, slots[newest]) = (count, youngest);
            (youngest, newest) = (slot, oldest);
            oldest = if oldest + 1 == slots.len() { 0 } else { oldest + 1 };
        }
        (slots[newest], self.oldest) = (youngest, oldest);
    }
}

/// The rank of the winner of one tournament in each lane, for a stretch of steps.
struct Ranks {
    tournament: Tournament,
    streams: Streams<LANES>,
    rows: Buffer<Row>,
}

impl Ranks {
    fn new(tournament: Tournament, steps: usize) -> Self {
        // Each lane gets its own stream when a replicate starts in it.
        let streams = Seed { seed: 0, index: 0 }.streams(Purpose::Start, 0);
        Self { tournament, streams, rows: Buffer::zeroed(steps) }
    }

    /// Draws 1 where the less fit entrant wins, else 0, in place of ranks.
    #[inline(always)]
    fn draw_upsets(&mut self) {
        let upset_from = threshold(self.tournament.p);
        self.streams
            .fill(self.rows.as_flattened_mut(), |[word]| u32::from(word >> 32 >= upset_from));
    }

    #[inline(always)]
    fn draw(&mut self, population: u32) {
        let (Tournament { size, p }, streams) = (self.tournament, &mut self.streams);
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
