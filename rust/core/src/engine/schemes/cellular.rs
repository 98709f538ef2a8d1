//! The cellular scheme: each member lives in a node of a graph, and a cell's child is bred from the
//! cell's neighbourhood.

use super::Draws;
use super::cell_order::CellOrder;
use crate::engine::step::Mating;
use crate::engine::{Setup, neighbourhoods};
use crate::graph::Neighbourhoods;
use crate::population::View;
use crate::selection::{Entrants, Local};
use crate::spec::{Graph, Selection, Update};
use crate::support::control::Halt;
use crate::support::random::Purpose;
use crate::variation::Variation;
use std::sync::Arc;

pub struct Cellular {
    selection: LocalSelection,
    pub(super) variation: Variation,
    /// Whether a child that is strictly less fit than its cell's member is dropped.
    pub unless_worse: bool,
    neighbourhoods: Arc<Neighbourhoods>,
    order: CellOrder,
    /// The cells of a block of updates, of which `updated` have been selected for.
    cells: Vec<u32>,
    updated: usize,
}

enum LocalSelection {
    /// Entrants do not depend on the members, so they are drawn with the block of cells.
    Tournaments(Box<Entrants>),
    Other(Box<Local>),
}

impl Cellular {
    pub fn new(setup: Setup, graph: &Graph, update: Update, unless_worse: bool) -> Self {
        let Setup { plan, seed, tuning, rules } = setup;
        let (experiment, block, isa) = (&plan.experiment, setup.block(), tuning.isa);
        let (size, purpose) = (experiment.algorithm.population, Purpose::Selection);
        let selection = match experiment.algorithm.selection {
            Selection::Tournament(rule) => LocalSelection::Tournaments(
                Entrants::new(rule, 2 * block, size, (seed, purpose), isa).into(),
            ),
            other => {
                LocalSelection::Other(Local::new(other, setup.selection(purpose, block)).into())
            }
        };
        Self {
            selection,
            variation: Variation::new(experiment, (1, block), rules, seed, isa),
            unless_worse,
            neighbourhoods: neighbourhoods(&plan.cells, graph),
            order: CellOrder::new(update, size, seed, isa),
            cells: vec![0; block],
            updated: block,
        }
    }

    /// The next cell to update, and two parents from its neighbourhood.
    #[inline]
    pub fn select(&mut self, population: &View) -> Result<Mating, Halt> {
        self.ready();
        let cell = self.cells[self.updated] as usize;
        self.updated += 1;
        let parents = match &mut self.selection {
            LocalSelection::Tournaments(entrants) => {
                let winner = |which| entrants.upcoming().winner(which, population.keys(), None);
                let winners = [winner(0), winner(1)];
                entrants.spend(2);
                winners
            }
            LocalSelection::Other(local) => {
                local.parents(population, &self.neighbourhoods, cell)?
            }
        };
        Ok(Mating { parents, cell })
    }

    /// How many updates have their random choices drawn, after drawing a block if none had.
    #[inline]
    pub fn ready(&mut self) -> usize {
        if self.updated == self.cells.len() {
            self.draw();
        }
        self.variation.masks.ready().min(self.cells.len() - self.updated)
    }

    #[cold]
    fn draw(&mut self) {
        self.updated = 0;
        self.order.fill(&mut self.cells);
        if let LocalSelection::Tournaments(entrants) = &mut self.selection {
            entrants.draw_locally(&self.cells, &self.neighbourhoods);
        }
    }

    #[inline(always)]
    pub fn upcoming_cells(&self) -> &[u32] {
        &self.cells[self.updated..]
    }

    /// The random choices of the updates that are ready, if it selects by tournaments.
    #[inline(always)]
    pub fn draws(&self) -> Option<Draws<'_>> {
        let LocalSelection::Tournaments(entrants) = &self.selection else { return None };
        let (swaps, flips) = self.variation.masks.upcoming();
        Some(Draws { tournaments: entrants.upcoming(), swaps, flips })
    }

    /// Spends the random choices of so many updates, which were taken from the [`Draws`].
    pub fn spend(&mut self, updates: usize) {
        self.updated += updates;
        self.variation.masks.spend(updates);
        if let LocalSelection::Tournaments(entrants) = &mut self.selection {
            entrants.spend(2 * updates);
        }
    }
}
