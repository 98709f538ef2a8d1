//! Boltzmann selection: a member weighs exp(fitness / temperature).

use super::merits::Merits;
use super::totals::{Sum, Totals};
use super::{Selection, Setup};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::Draws;

pub struct Boltzmann {
    temperature: f64,
    merits: Merits,
    wheel: Totals<Sum>,
    /// The fitness that weighs 1. It is reset to the best fitness whenever the total weight comes
    /// near the limits of a float.
    reference: f64,
    /// A cache of recent merits and their weights, indexed by a hash of the merit. It saves an
    /// exponential whenever a child ties with an earlier one.
    recent: [(f64, f64); RECENT],
    draws: Draws,
}

const RECENT: usize = 64;
/// An empty cache, since NaN equals no merit.
const NONE_RECENT: [(f64, f64); RECENT] = [(f64::NAN, 0.0); RECENT];

#[inline(always)]
fn weight(merit: f64, reference: f64, temperature: f64) -> f64 {
    let gap = merit - reference;
    // The gap between two huge values of opposite sign overflows, but half of it does not.
    let halved = || 2.0 * ((0.5 * merit - 0.5 * reference) / temperature);
    libm::exp(if gap.is_finite() { gap / temperature } else { halved() })
}

impl Boltzmann {
    pub fn new(temperature: f64, setup: Setup) -> Self {
        let (merits, wheel) = (Merits::new(setup.population), Totals::new(setup.population));
        Self {
            temperature,
            merits,
            wheel,
            reference: 0.0,
            recent: NONE_RECENT,
            draws: setup.draws(0),
        }
    }

    /// Takes in the members that changed since the last pick.
    #[inline]
    fn read_changes(&mut self, population: &mut View) -> Result<(), Halt> {
        if population.indexes.changes.take_everything() {
            self.merits.read_all(population)?;
            self.rebuild_wheel();
        }
        while let Some(slot) = population.indexes.changes.take_one() {
            let merit = self.merits.read(population, slot)?;
            let hash = merit.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2());
            let recent = &mut self.recent[hash as usize];
            if recent.0 != merit {
                *recent = (merit, weight(merit, self.reference, self.temperature));
            }
            self.wheel.set(slot, recent.1);
        }
        if !(1e-200..1e200).contains(&self.wheel.total()) && self.merits.feasible() > 0.0 {
            self.rebuild_wheel();
        }
        Ok(())
    }

    #[cold]
    fn rebuild_wheel(&mut self) {
        let merits = self.merits.values().iter().copied();
        self.reference = merits.clone().fold(f64::MIN, f64::max);
        self.recent = NONE_RECENT;
        self.wheel.set_all(merits.map(|merit| weight(merit, self.reference, self.temperature)));
    }
}

impl Selection for Boltzmann {
    fn needs(&self) -> Needs {
        Needs::CHANGES
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        self.read_changes(population)?;
        if self.merits.feasible() == 0.0 {
            return Ok(self.merits.pick_uniformly(&mut self.draws));
        }
        loop {
            if let Some(slot) = self.wheel.find(self.draws.unit() * self.wheel.total()) {
                return Ok(slot);
            }
        }
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        self.read_changes(population)?;
        Ok(self.merits.weights(|merit| weight(merit, self.reference, self.temperature)))
    }
}
