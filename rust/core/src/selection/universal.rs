//! Stochastic universal sampling (Baker): a generation's parents, from equally spaced pointers.

use super::Selection;
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::Draws;

pub struct Universal {
    selection: Box<dyn Selection>,
    /// The number of parents in a generation.
    count: usize,
    /// The parents of this generation that have not been picked yet.
    parents: Vec<u32>,
    draws: Draws,
}

impl Universal {
    /// The population must stand still until `count` parents are picked.
    pub fn new(selection: Box<dyn Selection>, count: usize, draws: Draws) -> Self {
        Self { selection, count, parents: Vec::new(), draws }
    }

    fn spin(&mut self, weights: &[f64]) {
        let (spacing, offset) =
            (weights.iter().sum::<f64>() / self.count as f64, self.draws.unit());
        // Rounding must not carry a pointer to a member without weight.
        let last =
            weights.iter().rposition(|&weight| weight > 0.0).expect("some member has weight");
        let (mut slot, mut end) = (0, weights[0]);
        for pointer in 0..self.count {
            while end <= (pointer as f64 + offset) * spacing && slot < last {
                slot += 1;
                end += weights[slot];
            }
            self.parents.push(slot as u32);
        }
    }
}

impl Selection for Universal {
    fn needs(&self) -> Needs {
        // `weights` sorts the population once, so the selection's index of ranks is not needed.
        Needs::CHANGES.when(self.selection.needs().has(Needs::CHANGES))
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        if self.parents.is_empty() {
            let weights = self.weights(population)?;
            self.spin(&weights);
        }
        // Taking them at random shuffles them.
        Ok(self.parents.swap_remove(self.draws.below(self.parents.len())) as usize)
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        self.selection.weights(population)
    }
}
