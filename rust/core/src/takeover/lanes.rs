//! Steady-state takeover, with one replicate in each vector lane.
//!
//! All lanes take a segment of steps together, and keep the count of copies before each:
//!
//! ```text
//!               lane 0 1 2 3 ...          N = 4
//! counts[0]          1 3 2 1
//! counts[1]          2 4 2 0              lanes 1 and 3 have ended, and stay as they are
//! counts[2]          2 4 1 0
//!
//! open, from bit 0   1 0 1 0              a `LaneSet`
//! ```
//!
//! Between segments the counts are recorded, and a lane whose run is over takes a new replicate.

use super::deletion::Deletion;
use super::ledger::{Ledger, Position};
use super::picks::{Cutoffs, Draw, Picks};
use super::{Takeover, chances};
use crate::spec::{Replacement, Selection, Tournament};
use crate::support::buffer::Buffer;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;

pub const LANES: usize = 32;
/// A bit for each lane.
type LaneSet = u32;
pub type Row<T = u32> = [T; LANES];

pub fn simulate(
    takeover: &Takeover,
    replacement: Replacement,
    tuning: Tuning,
    ledger: &mut Ledger,
) {
    let mut lanes = Lanes::new(takeover, replacement, tuning);
    let mut runs = [Position::default(); LANES];
    let mut running: LaneSet = 0;
    while !ledger.control.stopped() {
        for lane in members(!running) {
            let Some((run, seed)) = ledger.open() else { break };
            lanes.start(lane, seed);
            runs[lane] = run;
            running |= 1 << lane;
        }
        if running == 0 {
            break;
        }
        let open = lanes.advance();
        let (counts, segment) = (&lanes.counts[..], lanes.counts.len() as u64 - 1);
        let mut stopping = running & !open;
        for lane in members(running & open) {
            if ledger.steps_left(&runs[lane]) > segment {
                ledger.follow(&mut runs[lane], segment, |step| counts[step][lane]);
            } else {
                stopping |= 1 << lane;
            }
        }
        for lane in members(stopping) {
            let until_end = counts.partition_point(|row| !takeover.has_ended(row[lane]));
            let steps = ledger.steps_left(&runs[lane]).min(until_end as u64);
            ledger.follow(&mut runs[lane], steps, |step| counts[step][lane]);
            ledger.close(&runs[lane], counts[steps as usize][lane]);
        }
        for lane in members(stopping & open) {
            lanes.abandon(lane);
        }
        running &= !stopping;
    }
}

/// The lanes in a set, from the lowest.
fn members(mut lanes: LaneSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

#[inline(always)]
pub fn each_lane(mut step: impl FnMut(usize)) {
    for lane in 0..LANES {
        step(lane);
    }
}

/// The rows that a kernel works on. It fills `counts` from the first on.
pub struct Segment<'a> {
    pub counts: &'a mut [Row],
    pub parents: &'a [Row],
    pub victims: &'a [Row],
}

struct Lanes<'a> {
    takeover: &'a Takeover,
    parents: Picks,
    /// For any selection but a tournament.
    parent_cutoffs: Option<Cutoffs>,
    victims: Picks,
    deletion: Deletion,
    /// The copies before each step of the last segment, and after it.
    counts: Buffer<Row>,
    isa: Isa,
}

impl<'a> Lanes<'a> {
    fn new(takeover: &'a Takeover, replacement: Replacement, tuning: Tuning) -> Self {
        let population = takeover.population;
        let (deletion, mut victims) = Deletion::new(replacement, population);
        let (parents, parent_cutoffs) = match (takeover.selection, &deletion) {
            // The oldest member is the first entrant.
            (Selection::Tournament(Tournament { size, p }), Deletion::Conservative(_)) => {
                if p < 1.0 {
                    victims = Draw::Upset(p);
                }
                (Draw::WinnersRank(Tournament { size: size - 1, p: 1.0 }), None)
            }
            (Selection::Tournament(tournament), _) => (Draw::WinnersRank(tournament), None),
            _ => {
                let chance = |copies| chances::parent_is_copy(takeover, copies);
                (Draw::Uniform, Some(Cutoffs::new(population, chance)))
            }
        };
        let entrants = parents.entrants().max(victims.entrants()).max(2);
        let steps = (tuning.block_words / entrants).clamp(1, 4 * population as usize);
        Self {
            takeover,
            parents: Picks::new(parents, Purpose::Selection, steps),
            parent_cutoffs,
            victims: Picks::new(victims, Purpose::Victim, steps),
            deletion,
            counts: Buffer::zeroed(steps + 1),
            isa: tuning.isa,
        }
    }

    /// Starts a replicate in a lane that is new, or whose run has ended.
    fn start(&mut self, lane: usize, seed: Seed) {
        self.parents.start(lane, seed);
        self.victims.start(lane, seed);
        self.counts[self.parents.rows.len()][lane] = self.takeover.copies;
        if let Some(ring) = self.deletion.ring() {
            ring.start(lane, self.takeover, seed);
        }
    }

    /// Ends a lane's run, as if it were lost.
    fn abandon(&mut self, lane: usize) {
        self.counts[self.parents.rows.len()][lane] = 0;
        if let Some(ring) = self.deletion.ring() {
            ring.clear(lane);
        }
    }

    /// Takes a segment of steps in every lane. Returns the lanes whose runs have not ended.
    fn advance(&mut self) -> LaneSet {
        let Self { takeover, parents, parent_cutoffs, victims, deletion, counts, isa } = self;
        let population = takeover.population;
        counts[0] = counts[parents.rows.len()];
        isa.run(
            #[inline(always)]
            || {
                parents.draw(population);
                victims.draw(population);
                let segment = Segment { counts, parents: &parents.rows, victims: &victims.rows };
                match parent_cutoffs {
                    None => deletion.step(segment, population, |counts| *counts),
                    Some(table) => deletion.step(
                        segment,
                        population,
                        #[inline(always)]
                        |counts| table.at(counts),
                    ),
                }
                let last = counts[counts.len() - 1].iter().enumerate();
                last.fold(0, |open, (lane, &n)| {
                    open | LaneSet::from(!takeover.has_ended(n)) << lane
                })
            },
        )
    }
}
