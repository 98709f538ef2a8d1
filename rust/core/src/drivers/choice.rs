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
const TRIAL_SHARE: f64 = 0.02;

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
            // Fewer would leave too much to chance, where some children are far cheaper than others.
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

/// A driver that could run a group, with what is known of it beforehand.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub driver: Driver,
    /// A guess at the nanoseconds of an evaluation, which stands until the driver has been timed.
    pub guess: f64,
    /// Whether it may be far faster than the guess, and so should be tried at once.
    pub may_surprise: bool,
}

struct Contestant {
    driver: Driver,
    /// The nanoseconds that an evaluation took: the lesser of its last two timings, since a turn can
    /// be disturbed but never hurried.
    nanoseconds: f64,
    last_timing: f64,
    /// Unless it is the fastest, it waits until the clock shows this.
    next_trial: f64,
}

pub struct DriverChoice {
    contestants: Vec<Contestant>,
    /// The nanoseconds spent so far.
    clock: f64,
}

impl DriverChoice {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let contestant = |&Candidate { driver, guess, .. }: &Candidate| Contestant {
            driver,
            nanoseconds: guess,
            last_timing: f64::INFINITY,
            next_trial: 0.0,
        };
        let mut choice =
            Self { contestants: candidates.iter().map(contestant).collect(), clock: 0.0 };
        for (place, candidate) in candidates.iter().enumerate().filter(|(_, it)| !it.may_surprise) {
            // A guess is less sure than a timing, so it earns a shorter wait.
            choice.postpone(place, 0.25 * TURN / candidate.guess);
        }
        choice
    }

    pub fn has_rivals(&self) -> bool {
        self.contestants.len() > 1
    }

    pub fn fastest(&self) -> Driver {
        self.leader().driver
    }

    /// The driver of the next timed turn, and the evaluations that the turn should take.
    pub fn next_turn(&self) -> (Driver, u64) {
        let due = self.contestants.iter().filter(|contestant| contestant.next_trial <= self.clock);
        let longest_due = due.min_by(|one, other| one.next_trial.total_cmp(&other.next_trial));
        let next = longest_due.unwrap_or(self.leader());
        // A driver can be slow until the caches hold its data. So once a job can afford it, a close
        // rival gets longer turns.
        let is_close = next.nanoseconds < 2.0 * self.leader().nanoseconds;
        let turn = if is_close { (self.clock / 8.0).clamp(TURN, 8.0 * TURN) } else { TURN };
        (next.driver, (turn / next.nanoseconds).ceil() as u64)
    }

    /// Takes the time of a turn.
    pub fn report(&mut self, driver: Driver, evaluations: u64, elapsed: Duration) {
        self.pass(elapsed);
        let place = self.contestants.iter().position(|contestant| contestant.driver == driver);
        let (place, evaluations) = (place.expect("it is a candidate"), evaluations as f64);
        let (contestant, timing) =
            (&mut self.contestants[place], elapsed.as_nanos().max(1) as f64 / evaluations);
        contestant.nanoseconds = timing.min(std::mem::replace(&mut contestant.last_timing, timing));
        self.postpone(place, evaluations);
    }

    /// Counts time in which no driver was on trial.
    pub fn pass(&mut self, elapsed: Duration) {
        self.clock += elapsed.as_nanos() as f64;
    }

    /// Makes a driver wait for what it loses against the fastest on so many evaluations.
    fn postpone(&mut self, place: usize, evaluations: f64) {
        let loss = evaluations * (self.contestants[place].nanoseconds - self.leader().nanoseconds);
        // Even the closest rival waits a while, since each change of driver cools the caches.
        let wait = (loss / TRIAL_SHARE).max(2.0 * TURN);
        self.contestants[place].next_trial =
            self.clock + (self.contestants.len() - 1) as f64 * wait;
    }

    fn leader(&self) -> &Contestant {
        let by_time =
            |one: &&Contestant, other: &&Contestant| one.nanoseconds.total_cmp(&other.nanoseconds);
        self.contestants.iter().min_by(by_time).expect("there is a driver")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRIVERS: [Driver; 3] =
        [Driver::Speculative { ahead: 8 }, Driver::LockStep, Driver::Alone];

    /// The mean nanoseconds of an evaluation over three seconds, where `cost` gives each driver's by turn.
    fn mean_time(cost: impl Fn(usize, usize) -> f64) -> f64 {
        // The guesses are in the order of `DRIVERS`, whatever the costs.
        let candidate = |(driver, guess)| Candidate { driver, guess, may_surprise: false };
        let candidates = DRIVERS.into_iter().zip([20.0, 30.0, 60.0]).map(candidate).collect();
        let (mut choice, mut done) = (DriverChoice::new(candidates), 0);
        for turn in 0.. {
            let (driver, evaluations) = choice.next_turn();
            let each = cost(DRIVERS.iter().position(|&other| other == driver).unwrap(), turn);
            choice.report(
                driver,
                evaluations,
                Duration::from_nanos((each * evaluations as f64) as u64),
            );
            done += evaluations;
            if choice.clock > 3e9 {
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
