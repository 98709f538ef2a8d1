//! A selection that the user wrote.

use super::{Selection, Setup};
use crate::custom::{self, Rule, Rules, Uniforms};
use crate::population::{Needs, View};
use crate::support::control::Halt;

pub struct Custom {
    rule: Box<dyn Rule>,
    uniforms: Uniforms,
}

impl Custom {
    pub fn new(draws: usize, setup: Setup, rules: &Rules) -> Self {
        let uniforms = Uniforms::new(draws, setup.draws(0));
        Self { rule: custom::make(rules.selection.as_ref()), uniforms }
    }
}

impl Selection for Custom {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        let step = population.mirror().step(self.uniforms.fresh(), f64::NAN, [0; 2]);
        let slot = self.rule.choose(&step)?;
        slot.ok_or(Halt::Refused("a custom selection must pick a member"))
    }

    fn weights(&mut self, _population: &mut View) -> Result<Vec<f64>, Halt> {
        Err(Halt::Refused("universal sampling needs probabilities, which a custom selection lacks"))
    }
}
