//! Each replacement's steps, in all lanes at once.

use super::chances::first_ranks;
use super::lanes::{Row, Segment, each_lane};
use super::picks::{Cutoffs, Draw};
use super::ring::Ring;
use crate::spec::{Replacement, Tournament};

/// How a replacement finds the class of its victim.
pub enum Deletion {
    Worst,
    /// By a kill tournament, of which random replacement is the smallest.
    Tournament {
        elitist: bool,
    },
    ByRank(Cutoffs),
    Oldest {
        elitist: bool,
        ring: Ring,
    },
    Conservative(Ring),
}

impl Deletion {
    /// With what it needs drawn for each victim.
    pub fn new(replacement: Replacement, population: u32) -> (Self, Draw) {
        match replacement {
            // A child is never worse than the worst, so `unless_worse` changes nothing.
            Replacement::Worst { .. } => (Self::Worst, Draw::Nothing),
            Replacement::Random { elitist } => {
                (Self::Tournament { elitist }, Draw::WinnersRank(Tournament::UNIFORM))
            }
            Replacement::KillTournament { size, p, elitist } => {
                (Self::Tournament { elitist }, Draw::WinnersRank(Tournament { size, p }))
            }
            Replacement::Rank { base, elitist } => {
                let victim_is_outsider = |copies| match copies {
                    1 if elitist => 1.0,
                    _ => first_ranks(base, population - copies, population),
                };
                (Self::ByRank(Cutoffs::new(population, victim_is_outsider)), Draw::Uniform)
            }
            Replacement::Oldest { elitist } => {
                (Self::Oldest { elitist, ring: Ring::new(population) }, Draw::Nothing)
            }
            Replacement::Conservative {} => {
                (Self::Conservative(Ring::new(population)), Draw::Nothing)
            }
            Replacement::Parent {}
            | Replacement::DeterministicCrowding {}
            | Replacement::Crowding { .. }
            | Replacement::RestrictedTournament { .. }
            | Replacement::Custom { .. } => unreachable!("{replacement:?} needs more than classes"),
        }
    }

    pub fn ring(&mut self) -> Option<&mut Ring> {
        match self {
            Self::Oldest { ring, .. } | Self::Conservative(ring) => Some(ring),
            Self::Worst | Self::Tournament { .. } | Self::ByRank(_) => None,
        }
    }

    /// Takes a segment of steps.
    #[inline(always)]
    pub fn step(
        &mut self,
        segment: Segment,
        population: u32,
        parent_cutoffs: impl Fn(&Row) -> Row,
    ) {
        match self {
            Self::Worst => {
                by_count(segment, parent_cutoffs, |counts| *counts, |count, _| count == population)
            }
            &mut Self::Tournament { elitist } => {
                let protected = u32::from(elitist);
                by_count(
                    segment,
                    parent_cutoffs,
                    |counts| *counts,
                    |count, rank| (rank >= population - count) & (count != protected),
                );
            }
            Self::ByRank(table) => by_count(
                segment,
                parent_cutoffs,
                #[inline(always)]
                |counts| table.at(counts),
                |cutoff, uniform| uniform >= cutoff,
            ),
            Self::Oldest { elitist: false, ring } => {
                ring.turn::<false>(segment, parent_cutoffs, |selected, _, _| selected);
            }
            Self::Oldest { elitist: true, ring } => {
                ring.turn::<true>(segment, parent_cutoffs, |selected, _, _| selected);
            }
            Self::Conservative(ring) => {
                // The fitter of the two, or on an upset the less fit.
                ring.turn::<false>(segment, parent_cutoffs, |selected, oldest, upset| {
                    (selected | oldest) ^ (upset & (selected ^ oldest))
                });
            }
        }
    }
}

/// Steps a strategy that needs only the count. `victim_is_copy` is given what `look_up` makes of
/// the count, and the number that was drawn.
#[inline(always)]
fn by_count(
    Segment { counts, parents, victims }: Segment,
    parent_cutoffs: impl Fn(&Row) -> Row,
    look_up: impl Fn(&Row) -> Row,
    victim_is_copy: impl Fn(u32, u32) -> bool,
) {
    let mut count = counts[0];
    for (after, (parents, victims)) in counts[1..].iter_mut().zip(parents.iter().zip(victims)) {
        let (cutoffs, looked_up) = (parent_cutoffs(&count), look_up(&count));
        each_lane(|lane| {
            let child = parents[lane] < cutoffs[lane];
            let victim = victim_is_copy(looked_up[lane], victims[lane]);
            count[lane] = count[lane] + u32::from(child) - u32::from(victim);
        });
        *after = count;
    }
}
