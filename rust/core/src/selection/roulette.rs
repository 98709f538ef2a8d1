//! Roulette: a member weighs what its fitness has above a floor, which the scaling sets.
//!
//! A pick first tries a few members uniformly, and accepts each with a chance in proportion to its
//! weight. That usually succeeds. If it does not, the pick spins a wheel, which is a tree of sums.
//!
//! Window and sigma scaling can move the floor at any step, which changes every weight. Rebuilding
//! the wheel each time would take N steps. So the wheel keeps the weights of an earlier floor, and
//! rejection sampling corrects the difference exactly. The wheel is rebuilt once the rejections have
//! cost about as much as rebuilding does.

use super::merits::Merits;
use super::spread::Spread;
use super::totals::{Least, Sum, Totals};
use super::{Selection, Setup};
use crate::population::{Needs, View};
use crate::spec::Scaling;
use crate::support::control::Halt;
use crate::support::draws::Draws;

/// Fitness is multiplied by one of these powers of two, which changes no proportion. The usual one
/// keeps the sum of any population's weights finite. The other is for a population in which all
/// fitness is nearer to 0 than `TINY`, where the weights would lose their digits to underflow.
const USUAL_FACTOR: f64 = power_of_two(-28);
const TINY_FACTOR: f64 = power_of_two(600);
const TINY: f64 = power_of_two(-880);

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const UNIFORM_TRIES: usize = 3;

enum Floor {
    Zero,
    Window(Totals<Least>),
    Sigma(Spread),
}

pub struct Roulette {
    merits: Merits,
    scaling: Floor,
    magnitudes: Magnitudes,
    /// What fitness is multiplied by. Both floors and the wheel are in these units.
    factor: f64,
    floor: f64,
    /// An upper bound on the members' fitness, times the factor.
    ceiling: f64,
    wheel: Totals<Sum>,
    /// The floor that `wheel` holds the weights for.
    wheel_floor: f64,
    rejections: usize,
    draws: Draws,
}

/// Counts the members whose fitness is finite and not 0, by its size.
#[derive(Default)]
struct Magnitudes {
    tiny: isize,
    usual: isize,
}

impl Magnitudes {
    #[inline(always)]
    fn add(&mut self, merit: f64, members: isize) {
        self.tiny += members * isize::from((merit != 0.0) & (merit.abs() < TINY));
        self.usual += members * isize::from(merit.is_finite() & (merit.abs() >= TINY));
    }

    #[inline(always)]
    fn factor(&self) -> f64 {
        if self.tiny > 0 && self.usual == 0 { TINY_FACTOR } else { USUAL_FACTOR }
    }
}

/// The weight of a fitness, which is already multiplied by the factor.
#[inline(always)]
fn above(floor: f64, scaled: f64) -> f64 {
    (scaled - floor).max(0.0)
}

/// An infeasible member must not set the window's floor, so it counts as infinitely fit there.
#[inline(always)]
fn for_window(scaled: f64) -> f64 {
    if scaled.is_finite() { scaled } else { f64::INFINITY }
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
            magnitudes: Magnitudes::default(),
            factor: USUAL_FACTOR,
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
    fn read_changes(&mut self, population: &mut View) -> Result<(), Halt> {
        if population.indexes.changes.take_everything() {
            return self.read_all_members(population);
        }
        while let Some(slot) = population.indexes.changes.take_one() {
            let (old, new) = (self.merits.values()[slot], self.merits.read(population, slot)?);
            self.magnitudes.add(old, -1);
            self.magnitudes.add(new, 1);
            if self.magnitudes.factor() != self.factor {
                self.read_all_members(population)?;
                continue;
            }
            let scaled = new * self.factor;
            self.wheel.set(slot, above(self.wheel_floor, scaled));
            self.ceiling = self.ceiling.max(scaled);
            match &mut self.scaling {
                Floor::Zero => require_no_negative(new)?,
                Floor::Window(least) => least.set(slot, for_window(scaled)),
                Floor::Sigma(spread) => spread.replace(slot, old * self.factor, scaled),
            }
            self.find_floor();
        }
        Ok(())
    }

    #[cold]
    fn read_all_members(&mut self, population: &View) -> Result<(), Halt> {
        self.merits.read_all(population)?;
        let mut merits = self.merits.values().iter().copied();
        self.magnitudes = Magnitudes::default();
        for merit in merits.clone() {
            self.magnitudes.add(merit, 1);
        }
        self.factor = self.magnitudes.factor();
        let scaled = merits.clone().map(|merit| merit * self.factor);
        match &mut self.scaling {
            Floor::Zero => merits.try_for_each(require_no_negative)?,
            Floor::Window(least) => least.set_all(scaled.map(for_window)),
            Floor::Sigma(spread) => spread.rebuild(scaled),
        }
        self.find_floor();
        self.rebuild_wheel();
        Ok(())
    }

    #[inline]
    fn find_floor(&mut self) {
        let scaled = self.merits.values().iter().map(|merit| merit * self.factor);
        let count = self.merits.feasible();
        self.floor = match &mut self.scaling {
            Floor::Window(least) if count > 0.0 => least.total(),
            Floor::Sigma(spread) => spread.two_below_mean(scaled, count),
            _ => 0.0,
        };
    }

    #[cold]
    fn rebuild_wheel(&mut self) {
        (self.wheel_floor, self.rejections) = (self.floor, 0);
        let scaled = self.merits.values().iter().map(|merit| merit * self.factor);
        self.ceiling = scaled.clone().fold(f64::MIN, f64::max);
        self.wheel.set_all(scaled.map(|scaled| above(self.floor, scaled)));
    }

    #[inline(always)]
    fn weight(&self, slot: usize) -> f64 {
        above(self.floor, self.merits.values()[slot] * self.factor)
    }
}

impl Selection for Roulette {
    fn needs(&self) -> Needs {
        Needs::CHANGES
    }

    fn pick(&mut self, population: &mut View) -> Result<usize, Halt> {
        self.read_changes(population)?;
        for _ in 0..UNIFORM_TRIES {
            let slot = self.draws.below(population.len());
            let hurdle = self.draws.unit() * above(self.floor, self.ceiling);
            if hurdle < self.weight(slot) {
                return Ok(slot);
            }
        }
        loop {
            // If the floor has fallen since the wheel was built, each feasible member weighs up to
            // this much more than the wheel says. That extra weight is offered uniformly.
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
                    || self.draws.unit() * (self.wheel.get(slot) + extra) < self.weight(slot))
            {
                return Ok(slot);
            }
            self.rejections += 1;
            if self.rejections > population.len() / 16 {
                self.rebuild_wheel();
            }
        }
    }

    fn weights(&mut self, population: &mut View) -> Result<Vec<f64>, Halt> {
        self.read_changes(population)?;
        Ok(self.merits.weights(|merit| above(self.floor, merit * self.factor)))
    }
}
