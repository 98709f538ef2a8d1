//! Chooses among drivers by timing them on the job's own work.
//!
//! Every driver gives the same bits, so a trial is real work, and costs only what a slower driver
//! loses against the fastest. A driver that lost time is not tried again until that loss is a small
//! share of the time spent. So a close rival is tried often, a hopeless one seldom, and the choice
//! follows a run whose population converges.

use std::time::Duration;

/// A turn should last about this many nanoseconds: long enough to time, and short enough to waste.
const TURN: f64 = 400_000.0;
/// The share of a job's time that trials may lose.
const TRIAL_SHARE: f64 = 0.03;

/// What `SSGA_FAST_DRIVER` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverKind {
    Alone,
    LockStep,
    Speculative,
}

impl DriverKind {
    pub const ALL: [(&str, Self); 3] =
        [("alone", Self::Alone), ("lock-step", Self::LockStep), ("speculative", Self::Speculative)];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// Each replicate by itself.
    Alone,
    /// The genomes that all replicates need next, in one batch.
    LockStep,
    /// The next `ahead` children of every replicate, guessed and evaluated in one batch.
    Speculative { ahead: usize },
}

impl Driver {
    /// Rounds one replicate's steps up to what the driver takes at its usual speed.
    pub fn whole_rounds(self, steps: u64) -> u64 {
        match self {
            // The first of a replicate's children has no last one to be scored from.
            Self::Alone => steps.max(16),
            Self::LockStep => steps,
            Self::Speculative { ahead } => steps.next_multiple_of(ahead as u64),
        }
    }

    pub fn kind(self) -> DriverKind {
        match self {
            Self::Alone => DriverKind::Alone,
            Self::LockStep => DriverKind::LockStep,
            Self::Speculative { .. } => DriverKind::Speculative,
        }
    }
}

struct Candidate {
    driver: Driver,
    /// The nanoseconds that an evaluation took in its last two turns.
    timings: [f64; 2],
    /// It is not tried again before the clock shows this.
    next_trial: f64,
}

impl Candidate {
    /// The lesser timing, since a turn can be disturbed but never hurried.
    fn nanoseconds(&self) -> f64 {
        self.timings[0].min(self.timings[1])
    }
}

pub struct DriverChoice {
    candidates: Vec<Candidate>,
    /// The nanoseconds spent so far.
    clock: f64,
    /// A guess at an evaluation's nanoseconds, for before the first turn.
    guess: f64,
}

impl DriverChoice {
    /// The likeliest of the `drivers` comes first. A job too short for trials uses only that one.
    pub fn new(drivers: Vec<Driver>, guess: f64) -> Self {
        let candidate = |(place, driver)| Candidate {
            driver,
            timings: [f64::INFINITY; 2],
            next_trial: 2.0 * TURN * place as f64,
        };
        Self {
            candidates: drivers.into_iter().enumerate().map(candidate).collect(),
            clock: 0.0,
            guess,
        }
    }

    pub fn has_rivals(&self) -> bool {
        self.candidates.len() > 1
    }

    pub fn fastest(&self) -> Driver {
        self.leader().driver
    }

    /// The driver of the next timed turn, and the evaluations that the turn should take.
    pub fn next_turn(&self) -> (Driver, u64) {
        let due = self.candidates.iter().filter(|candidate| candidate.next_trial <= self.clock);
        let next = due
            .min_by(|one, other| one.next_trial.total_cmp(&other.next_trial))
            .unwrap_or(self.leader());
        // An untried driver may be far slower, so its first turn is short.
        let known = [next.nanoseconds(), 2.0 * self.leader().nanoseconds(), self.guess];
        let nanoseconds =
            known.into_iter().find(|time| time.is_finite()).expect("the guess is finite");
        (next.driver, (TURN / nanoseconds).ceil() as u64)
    }

    /// Takes the time of a turn.
    pub fn report(&mut self, driver: Driver, evaluations: u64, elapsed: Duration) {
        self.pass(elapsed);
        let place = self.candidates.iter().position(|candidate| candidate.driver == driver);
        let (place, evaluations) = (place.expect("it is a candidate"), evaluations as f64);
        let timings = &mut self.candidates[place].timings;
        *timings = [timings[1], elapsed.as_nanos().max(1) as f64 / evaluations];
        let loss =
            evaluations * (self.candidates[place].nanoseconds() - self.leader().nanoseconds());
        // Even the closest rival waits a while, since each change of driver cools the caches.
        let wait = (self.candidates.len() - 1) as f64 * (loss / TRIAL_SHARE).max(4.0 * TURN);
        self.candidates[place].next_trial = self.clock + wait;
    }

    /// Counts time in which no driver was on trial.
    pub fn pass(&mut self, elapsed: Duration) {
        self.clock += elapsed.as_nanos() as f64;
    }

    fn leader(&self) -> &Candidate {
        let by_time = |one: &&Candidate, other: &&Candidate| {
            one.nanoseconds().total_cmp(&other.nanoseconds())
        };
        self.candidates.iter().min_by(by_time).expect("there is a driver")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRIVERS: [Driver; 3] =
        [Driver::Speculative { ahead: 8 }, Driver::LockStep, Driver::Alone];

    /// The mean nanoseconds of an evaluation over a second, where `cost` gives each driver's by turn.
    fn mean_time(cost: impl Fn(usize, usize) -> f64) -> f64 {
        let (mut choice, mut done) = (DriverChoice::new(DRIVERS.to_vec(), 10.0), 0);
        for turn in 0.. {
            let (driver, evaluations) = choice.next_turn();
            let each = cost(DRIVERS.iter().position(|&other| other == driver).unwrap(), turn);
            choice.report(
                driver,
                evaluations,
                Duration::from_nanos((each * evaluations as f64) as u64),
            );
            done += evaluations;
            if choice.clock > 1e9 {
                break;
            }
        }
        choice.clock / done as f64
    }

    #[test]
    fn the_fastest_does_nearly_all_the_work_wherever_it_stands() {
        for costs in [[10.0, 11.0, 300.0], [300.0, 20.0, 10.0], [15.0, 10.0, 15.0]] {
            assert!(mean_time(|driver, _| costs[driver]) < 10.5);
        }
    }

    #[test]
    fn a_disturbed_turn_does_not_unseat_the_fastest() {
        let disturbance = |turn: usize| if turn % 50 == 49 { 5.0 } else { 1.0 };
        let mean = mean_time(|driver, turn| [10.0, 20.0, 40.0][driver] * disturbance(turn));
        assert!(mean < 10.5 * (49.0 + 5.0) / 50.0);
    }

    #[test]
    fn the_choice_follows_a_change() {
        assert!(
            mean_time(|driver, turn| [10.0, 99.0, if turn < 50 { 20.0 } else { 2.0 }][driver])
                < 2.4
        );
    }
}
