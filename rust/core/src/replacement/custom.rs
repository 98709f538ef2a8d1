//! A replacement that the user wrote.

use super::{Child, Replacement, Setup};
use crate::custom::{Caller, Rules};
use crate::population::{Needs, View};
use crate::support::watch::Halt;

pub struct Custom(Caller);

impl Custom {
    pub fn new(draws: usize, setup: Setup, rules: &Rules) -> Self {
        let make = rules.replacement.as_ref().expect("a custom replacement comes with its rule");
        Self(Caller::new(make(), draws, setup.draws(0)))
    }
}

impl Replacement for Custom {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let merit = population.indexes.scale.merit(child.key);
        let mirror = population.indexes.mirror.as_mut().expect("the replacement asked for it");
        mirror.show_child(child.genome);
        self.0.call(mirror.arrays(), mirror.oldest(), merit, child.parents)
    }
}
