//! A replacement that the user wrote.

use super::{Child, Replacement, Setup};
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
        Self { rule: custom::make(rules.replacement.as_ref()), uniforms }
    }
}

impl Replacement for Custom {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn victim(&mut self, child: &Child, population: &mut View) -> Result<Option<usize>, Halt> {
        let merit = population.indexes.scale.merit(child.key);
        let mirror = population.mirror();
        mirror.show_child(child.genome);
        self.rule.choose(&mirror.step(self.uniforms.fresh(), merit, child.parents))
    }
}
