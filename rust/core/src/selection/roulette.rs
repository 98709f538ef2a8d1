//! Roulette: a member weighs what its fitness has above a floor, which the scaling sets.
//!
//! A floor that moves would change every weight at every step. So the wheel is laid out for an
//! earlier floor, and rejection makes up the difference exactly. It is laid out again once the
//! rejections have cost as much as that does. Most picks need no wheel: a uniform draw that is
//! accepted in proportion to its weight has the same law, and is tried first.

use super::merits::Merits;
use super::spread::Spread;
use super::totals::{Least, Sum, Totals};
use super::{Selection, Setup};
use crate::population::{Needs, View};
use crate::spec::Scaling;
use crate::support::draws::Draws;
use crate::support::watch::Halt;

/// Fitness is counted in this unit, so that no population's weights add up to infinity.
const UNIT: f64 = (1u64 << 28) as f64;

const UNIFORM_TRIES: usize = 3;

enum Floor {
    Zero,
    Window(Totals<Least>),
    Sigma(Spread),
}

pub struct Roulette {
    merits: Merits,
    scaling: Floor,
    floor: f64,
    /// No member is fitter than this.
    ceiling: f64,
    wheel: Totals<Sum>,
    /// The floor that `wheel` is laid out for.
    wheel_floor: f64,
    rejections: usize,
    draws: Draws,
}

#[inline(always)]
fn above(floor: f64, merit: f64) -> f64 {
    (merit / UNIT - floor).max(0.0)
}

#[inline(always)]
fn for_least(merit: f64) -> f64 {
    if merit.is_finite() { merit / UNIT } else { f64::INFINITY }
}

fn require_no_negative(merit: f64) -> Result<(), Halt> {
    let cause = "roulette without scaling met a negative fitness; use roulette:scaling=window";
    if merit < 0.0 && merit.is_finite() { Err(Halt::Refused(cause)) } else { Ok(()) }
}

impl Roulette {
    pub fn new(scaling: Scaling, setup: Setup) -> Self {
        let size = setup.population;
        let scaling = match scaling {
            Scaling::None => Floor::Zero,
            Scaling::Window => Floor::Window(Totals::new(size)),
            Scaling::Sigma => Floor::Sigma(Spread::new(size)),
        };
        let (merits, wheel, draws) = (Merits::new(size), Totals::new(size), setup.draws(0));
        Self {
            merits,
            scaling,
            floor: 0.0,
            ceiling: 0.0,
            wheel,
            wheel_floor: 0.0,
            rejections: 0,
            draws,
        }
    }

    /// Takes in the members that changed since the last pick.
    #[inline]
    fn catch_up(&mut self, population: &mut View) -> Result<(), Halt> {
        if population.indexes.changes.take_everything() {
            return self.start_again(population);
        }
        while let Some(slot) = population.indexes.changes.take_one() {
            let (old, new) = (self.merits.values()[slot], self.merits.read(population, slot)?);
            self.wheel.set(slot, above(self.wheel_floor, new));
            self.ceiling = self.ceiling.max(new);
            match &mut self.scaling {
                Floor::Zero => require_no_negative(new)?,
                Floor::Window(least) => least.set(slot, for_least(new)),
                Floor::Sigma(spread) => spread.replace(slot, old / UNIT, new / UNIT),
            }
            self.find_floor();
        }
        Ok(())
    }

    #[cold]
    fn start_again(&mut self, population: &View) -> Result<(), Halt> {
        self.merits.read_all(population)?;
        let mut merits = self.merits.values().iter().copied();
        match &mut self.scaling {
            Floor::Zero => merits.try_for_each(require_no_negative)?,
            Floor::Window(least) => least.set_all(merits.map(for_least)),
            Floor::Sigma(spread) => spread.rebuild(merits.map(|merit| merit / UNIT)),
        }
        self.find_floor();
        self.lay_out_wheel();
        Ok(())
    }

    #[inline]
    fn find_floor(&mut self) {
        let (merits, count) = (self.merits.values().iter(), self.merits.feasible());
        self.floor = match &mut self.scaling {
            Floor::Window(least) if count > 0.0 => least.total(),
            Floor::Sigma(spread) => spread.two_below_mean(merits.map(|merit| merit / UNIT), count),
            _ => 0.0,
        };
    }

    #[cold]
    fn lay_out_wheel(&mut self) {
        (self.wheel_floor, self.rejections) = (self.floor, 0);
        self.ceiling = self.merits.values().iter().copied().fold(f64::MIN, f64::max);
        self.wheel.set_all(self.merits.values().iter().map(|&merit| above(self.floor, merit)));
    }
}

impl Selection for Roulette {
    fn needs(&self) -> Needs {
        Needs::CHANGES
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        self.catch_up(population)?;
        for _ in 0..UNIFORM_TRIES {
            let slot = self.draws.below(population.len());
            let hurdle = self.draws.unit() * above(self.floor, self.ceiling);
            if hurdle < above(self.floor, self.merits.values()[slot]) {
                return Ok(slot);
            }
        }
        loop {
            // Under a lower floor than the wheel's, each feasible member is offered this much more.
            let extra = (self.wheel_floor - self.floor).max(0.0);
            let total = self.wheel.total() + extra * self.merits.feasible();
            if total == 0.0 {
                return Ok(self.merits.pick_uniformly(&mut self.draws));
            }
            let pointer = self.draws.unit() * total;
            let offered = match pointer < self.wheel.total() {
                true => self.wheel.find(pointer),
                false => (extra > 0.0).then(|| self.merits.pick_uniformly(&mut self.draws)),
            };
            if let Some(slot) = offered
                && (self.floor == self.wheel_floor
                    || self.draws.unit() * (self.wheel.get(slot) + extra)
                        < above(self.floor, self.merits.values()[slot]))
            {
                return Ok(slot);
            }
            self.rejections += 1;
            if self.rejections > population.len() / 16 {
                self.lay_out_wheel();
            }
        }
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        self.catch_up(population)?;
        Ok(self.merits.weights(|merit| above(self.floor, merit)))
    }
}
