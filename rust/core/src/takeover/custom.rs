//! Takeover under a user's rule, which needs real members: genomes of one bit, set in a copy.

use super::ledger::{Ledger, Move};
use super::{Scheme, Takeover, place_copies};
use crate::custom::Rules;
use crate::population::{Members, Needs, Population};
use crate::replacement::{self, Child, Replacement};
use crate::selection::{self, Selection};
use crate::support::buffer::Buffer;
use crate::support::control::{Halt, JobControl};
use crate::support::isa::Isa;
use crate::support::key::{Scale, float_key};
use crate::support::random::{Purpose, Seed};
use crate::support::tuning::Tuning;

/// A rule that fails stops the job, and keeps its own error.
pub fn simulate(takeover: &Takeover, rules: &Rules, tuning: Tuning, ledger: &mut Ledger) {
    let (size, isa, control) = (takeover.population as usize, tuning.isa, ledger.control);
    let block = tuning.block(1, takeover.selection.entrants());
    let begin = |seed| {
        let purpose = Purpose::Selection;
        let parents = selection::Setup { population: size, block, seed, purpose, isa };
        let selection = selection::new(takeover.selection, parents, rules);
        let replacement = match takeover.scheme {
            Scheme::SteadyState { replacement } => {
                let victims = replacement::Setup { population: size, block, seed, isa };
                Some(replacement::new(replacement, victims, rules))
            }
            Scheme::Generational {} => None,
        };
        let needs = selection.needs() | replacement.as_ref().map_or(Needs::NOTHING, |r| r.needs());
        (first_population(takeover, seed, needs, isa), selection, replacement, 0)
    };
    _ = ledger.run_each(begin, |(population, selection, replacement, steps_taken), copies, _| {
        // Each member and each step counts as an evaluation, as it would in a run.
        population.set_clock(size as u64 + *steps_taken);
        let made = match replacement {
            Some(replacement) => {
                Move::new(1, step(population, &mut **selection, &mut **replacement, copies)?)
            }
            None => Move::new(size as u64, generation(population, &mut **selection, control)?),
        };
        *steps_taken += made.steps;
        Ok(made)
    });
}

fn first_population(takeover: &Takeover, seed: Seed, needs: Needs, isa: Isa) -> Population {
    let size = takeover.population as usize;
    let mut genomes = Buffer::zeroed(size);
    place_copies(takeover.outline(), takeover.start, seed, |age| {
        std::mem::replace(&mut genomes[size - 1 - age], 1) == 0
    });
    let mut members = Members::new(1, genomes, false);
    for (key, &genome) in members.keys.iter_mut().zip(&*members.genomes) {
        *key = float_key(if genome == 1 { takeover.advantage } else { 1.0 }, false);
    }
    let mut population = Population::new(members, 1, Scale::Float { minimize: false }, needs, isa);
    population.rebuild_indexes();
    population
}

/// Copies one member over another, and returns the new count of copies.
fn step(
    population: &mut Population,
    selection: &mut dyn Selection,
    replacement: &mut dyn Replacement,
    copies: u32,
) -> Result<u32, Halt> {
    let members = &mut population.view(1);
    let parent = match replacement.rival(members, 0) {
        Some(rival) => selection.pick_against(members, rival)?,
        None => selection.pick(members)?,
    };
    let (class, key) = (members.genome(parent)[0], members.keys()[parent]);
    let child = Child { genome: &[class], key, truth: None, parents: [parent; 2] };
    let Some(victim) = replacement.victim(&child, members)? else { return Ok(copies) };
    let copies = copies + class as u32 - members.genome(victim)[0] as u32;
    members.replace(victim, child.genome, key);
    Ok(copies)
}

/// Draws all members anew, and returns the count of copies among them.
fn generation(
    population: &mut Population,
    selection: &mut dyn Selection,
    control: &JobControl,
) -> Result<u32, Halt> {
    let members = &mut population.view(1);
    let mut children = Vec::with_capacity(members.len());
    for _ in 0..members.len() {
        control.check()?;
        let parent = selection.pick(members)?;
        children.push((members.genome(parent)[0], members.keys()[parent]));
    }
    for (slot, &(class, key)) in children.iter().enumerate() {
        members.replace(slot, &[class], key);
    }
    Ok(children.iter().map(|&(class, _)| class as u32).sum())
}
