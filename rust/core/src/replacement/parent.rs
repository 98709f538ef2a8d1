//! A child replaces one of its parents, the first among equals, unless it is worse.

use super::{Child, Replacement};
use crate::population::View;
use crate::support::control::Halt;
use crate::support::genome::distance;
use std::hint::select_unpredictable as select;

pub struct LessFitParent;

impl Replacement for LessFitParent {
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let ([first, second], keys) = (child.parents, population.keys());
        Ok(child.unless_worse(select(keys[second] < keys[first], second, first), population))
    }
}

/// Deterministic crowding (Mahfoud).
pub struct NearestParent;

impl Replacement for NearestParent {
    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let [first, second] = child.parents;
        let away = |slot| distance(child.genome, population.genome(slot));
        Ok(child.unless_worse(select(away(second) < away(first), second, first), population))
    }
}
