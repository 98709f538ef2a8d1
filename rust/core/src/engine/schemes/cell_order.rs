//! The order in which a cellular GA updates its cells.

use crate::spec::Update;
use crate::support::draws::Draws;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};

pub struct CellOrder {
    update: Update,
    /// The cells in the order of the present sweep, of which `swept` have had their turn.
    sweep: Vec<u32>,
    swept: usize,
    draws: Draws,
}

impl CellOrder {
    pub fn new(update: Update, cells: usize, seed: Seed, isa: Isa) -> Self {
        let draws = Draws::new(seed.streams(Purpose::CellOrder, 0), isa);
        let mut order = Self { update, sweep: (0..cells as u32).collect(), swept: 0, draws };
        if matches!(update, Update::FixedSweep | Update::NewSweep) {
            order.shuffle();
        }
        order
    }

    /// Writes the cells of the next updates.
    pub fn fill(&mut self, mut cells: &mut [u32]) {
        if self.update == Update::Uniform {
            return cells.fill_with(|| self.draws.below(self.sweep.len()) as u32);
        }
        while !cells.is_empty() {
            if self.swept == self.sweep.len() {
                self.swept = 0;
                if self.update == Update::NewSweep {
                    self.shuffle();
                }
            }
            let filled;
            (filled, cells) = cells.split_at_mut(cells.len().min(self.sweep.len() - self.swept));
            filled.copy_from_slice(&self.sweep[self.swept..][..filled.len()]);
            self.swept += filled.len();
        }
    }

    /// Fisher and Yates's shuffle.
    fn shuffle(&mut self) {
        for last in (1..self.sweep.len()).rev() {
            self.sweep.swap(last, self.draws.below(last + 1));
        }
    }
}
