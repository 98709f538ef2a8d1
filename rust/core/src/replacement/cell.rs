//! A cellular GA's child takes the cell that it was bred for.

use super::Child;
use crate::population::View;

/// With `unless_worse`, a child that is strictly less fit than the cell's member is dropped.
#[inline(always)]
pub fn into_cell(population: &mut View, child: &Child, cell: usize, unless_worse: bool) {
    let enters = !unless_worse | (child.key >= population.keys()[cell]);
    // Whether a child enters is hard to predict, so the usual case does without the branch.
    if population.needs_nothing() {
        population.overwrite_if(enters, cell, child.genome, child.key);
    } else if enters {
        population.replace(cell, child.genome, child.key);
        population.note_truth(cell, child.truth);
    }
}
