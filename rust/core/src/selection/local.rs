//! Any built-in selection, applied to a cell's neighbourhood as if that were the whole population.

use super::{Selection, Setup};
use crate::custom::Rules;
use crate::graph::Neighbourhoods;
use crate::population::{Members, Population, View};
use crate::spec;
use crate::support::buffer::Buffer;
use crate::support::control::Halt;
use crate::support::key::Scale;
use std::collections::BTreeMap;

pub struct Local {
    spec: spec::Selection,
    setup: Setup,
    /// A selection is built for one size of population, so each size of neighbourhood gets its own,
    /// with a small population to copy the keys into.
    by_size: BTreeMap<usize, (Box<dyn Selection>, Population)>,
}

impl Local {
    pub fn new(spec: spec::Selection, setup: Setup) -> Self {
        Self { spec, setup, by_size: BTreeMap::new() }
    }

    /// Two parents for a cell, as slots of the whole population.
    pub fn parents(
        &mut self,
        population: &View,
        neighbourhoods: &Neighbourhoods,
        cell: usize,
    ) -> Result<[usize; 2], Halt> {
        let size = neighbourhoods.size(cell);
        let (selection, neighbourhood) = (self.by_size.entry(size))
            .or_insert_with(|| for_size(self.spec, self.setup, size, population.indexes.scale));
        for (place, key) in neighbourhood.members.keys.iter_mut().enumerate() {
            *key = population.keys()[neighbourhoods.member(cell, place)];
        }
        neighbourhood.rebuild_indexes();
        let neighbourhood = &mut neighbourhood.view(1);
        let places = [selection.pick(neighbourhood)?, selection.pick(neighbourhood)?];
        Ok(places.map(|place| neighbourhoods.member(cell, place)))
    }
}

fn for_size(
    mut spec: spec::Selection,
    setup: Setup,
    size: usize,
    scale: Scale,
) -> (Box<dyn Selection>, Population) {
    if let spec::Selection::Truncation { count, fraction } = &mut spec {
        // Half rounds up, even where floats fall just short of it, as in 0.7 * 45.
        let share = fraction.expect("a cellular truncation has its fraction") * size as f64;
        *count = ((share * (1.0 + 1e-13) + 0.5) as usize).clamp(1, size);
    }
    let setup = Setup { population: size, seed: setup.seed.branch(size as u64), ..setup };
    let selection = super::new(spec, setup, &Rules::default());
    let members = Members::new(1, Buffer::zeroed(size), false);
    let population = Population::new(members, 1, scale, selection.needs(), setup.isa);
    (selection, population)
}
