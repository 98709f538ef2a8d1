//! The members' fitness as floats, for the selections that weigh by it.

use super::totals::{Sum, Totals};
use crate::population::View;
use crate::support::control::Halt;
use crate::support::draws::Draws;

/// Greater is fitter. A member at -inf is infeasible, and +inf is refused.
pub struct Merits {
    values: Vec<f64>,
    /// 1 for each member that is not at -inf.
    feasible: Totals<Sum>,
}

impl Merits {
    pub fn new(population: usize) -> Self {
        Self { values: vec![f64::NEG_INFINITY; population], feasible: Totals::new(population) }
    }

    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub fn feasible(&self) -> f64 {
        self.feasible.total()
    }

    /// Reads one member's fitness again, and returns it.
    #[inline]
    pub fn read(&mut self, population: &View, slot: usize) -> Result<f64, Halt> {
        let merit = population.indexes.scale.merit(population.keys()[slot]);
        if merit == f64::INFINITY {
            return Err(Halt::Refused(
                "roulette and boltzmann cannot weigh an infinitely good fitness; \
                 return a finite one, or select by tournament or rank",
            ));
        }
        if merit.is_finite() != self.values[slot].is_finite() {
            self.feasible.set(slot, f64::from(u8::from(merit.is_finite())));
        }
        self.values[slot] = merit;
        Ok(merit)
    }

    pub fn read_all(&mut self, population: &View) -> Result<(), Halt> {
        (0..population.len()).try_for_each(|slot| self.read(population, slot).map(drop))
    }

    /// Picks uniformly among the feasible members, or among all members if none is feasible.
    #[inline]
    pub fn pick_uniformly(&self, draws: &mut Draws) -> usize {
        match self.feasible() as usize {
            count if count == 0 || count == self.values.len() => draws.below(self.values.len()),
            count => self.feasible.find(draws.below(count) as f64).expect("counts add up exactly"),
        }
    }

    /// Each member's `weight`. If all are 0, the weights that [`Merits::pick_uniformly`] follows.
    pub fn weights(&self, weight: impl Fn(f64) -> f64) -> Vec<f64> {
        let weights: Vec<f64> = self.values.iter().map(|&merit| weight(merit)).collect();
        if weights.iter().any(|&weight| weight > 0.0) {
            return weights;
        }
        let eligible = |merit: &f64| merit.is_finite() || self.feasible() == 0.0;
        self.values.iter().map(|merit| f64::from(u8::from(eligible(merit)))).collect()
    }
}
