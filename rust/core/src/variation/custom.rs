//! A crossover or a mutation that the user wrote.

use super::Operator;
use crate::custom::{self, Rule, Rules, Uniforms};
use crate::population::{Needs, View};
use crate::support::control::Halt;
use crate::support::draws::Draws;
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};

pub struct CustomMutation {
    rule: Box<dyn Rule>,
    uniforms: Uniforms,
}

impl CustomMutation {
    pub fn new(draws: usize, rules: &Rules, seed: Seed, isa: Isa) -> Self {
        let uniforms = Uniforms::new(draws, Draws::new(seed.streams(Purpose::Mutation, 0), isa));
        Self { rule: custom::make(rules.mutation.as_ref()), uniforms }
    }
}

impl Operator for CustomMutation {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn apply(
        &mut self,
        population: &mut View,
        parents: [usize; 2],
        _is_twin: bool,
        child: &mut [u64],
    ) -> Result<(), Halt> {
        self.uniforms.fresh();
        call(&mut *self.rule, &self.uniforms, population, parents, child)
    }
}

/// Twins share the coin and the uniforms, as they share the cut of a built-in crossover.
pub struct CustomCrossover {
    rule: Box<dyn Rule>,
    uniforms: Uniforms,
    probability: f64,
    coins: Draws,
    crosses: bool,
}

impl CustomCrossover {
    pub fn new(probability: f64, draws: usize, rules: &Rules, seed: Seed, isa: Isa) -> Self {
        let stream = |part| Draws::new(seed.streams(Purpose::Crossover, part), isa);
        let rule = custom::make(rules.crossover.as_ref());
        let uniforms = Uniforms::new(draws, stream(1));
        Self { rule, uniforms, probability, coins: stream(0), crosses: false }
    }
}

impl Operator for CustomCrossover {
    fn needs(&self) -> Needs {
        Needs::MIRROR
    }

    fn apply(
        &mut self,
        population: &mut View,
        parents: [usize; 2],
        is_twin: bool,
        child: &mut [u64],
    ) -> Result<(), Halt> {
        if !is_twin {
            self.crosses = self.coins.unit() < self.probability;
            self.uniforms.fresh();
        }
        if self.crosses {
            call(&mut *self.rule, &self.uniforms, population, parents, child)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn call(
    rule: &mut dyn Rule,
    uniforms: &Uniforms,
    population: &mut View,
    parents: [usize; 2],
    child: &mut [u64],
) -> Result<(), Halt> {
    let mirror = population.mirror();
    mirror.show_child(child);
    rule.vary(&mirror.step(&uniforms.array, f64::NAN, parents))?;
    mirror.read_child(child);
    Ok(())
}
