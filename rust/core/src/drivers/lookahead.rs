//! Steady-state steps of one replicate on a costly built-in problem.
//!
//! A child seldom depends on the last few steps. So the coming children are guessed from the
//! population as it stands and evaluated as a batch, and a real child that equals its guess takes
//! that fitness. A child close to the one before is instead scored from the bits that differ.

use crate::engine::replicate::{Parts, Replicate};
use crate::engine::steady_state::SteadyState;
use crate::fitness::Score;
use crate::population::{Truth, View};
use crate::problems::Problem;
use crate::replacement::Child;
use crate::support::genome::{distance, xor};
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::watch::{Halt, Watch};

/// How a [`Lookahead`] divides its work.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The most genomes in a batch. With 1, nothing is guessed.
    pub batch: usize,
    /// The most steps that are guessed at once, those whose guess is already evaluated included.
    pub steps: usize,
    /// What an evaluation then costs on average. Scoring from the differing bits must beat that.
    pub nanoseconds: f64,
}

/// Genomes as the problem sees them, and their keys.
#[derive(Default)]
struct Scored {
    genomes: Vec<u64>,
    keys: Vec<Key>,
}

impl Scored {
    fn clear(&mut self) {
        self.genomes.clear();
        self.keys.clear();
    }

    fn push(&mut self, genome: &[u64], key: Key) {
        self.genomes.extend_from_slice(genome);
        self.keys.push(key);
    }

    /// The key at this place, if it is this genome's.
    fn recall(&self, place: usize, genome: &[u64]) -> Option<Key> {
        let known = self.genomes.get(place * genome.len()..(place + 1) * genome.len())?;
        (known == genome).then(|| self.keys[place])
    }
}

pub struct Lookahead<'a> {
    problem: &'a Problem,
    reach: Reach,
    /// The most bits in which a child may differ from the last, to be scored from those.
    near: u32,
    isa: Isa,
    /// The guesses for consecutive steps, and the place of the present step among them.
    guesses: Scored,
    place: usize,
    last: Scored,
    earlier_guesses: Scored,
    /// The guesses that need evaluating, and their places.
    batch: Scored,
    places: Vec<usize>,
    guess: Vec<u64>,
    mask: Vec<u64>,
}

impl<'a> Lookahead<'a> {
    pub fn new(problem: &'a Problem, words: usize, reach: Reach, isa: Isa) -> Self {
        let (guesses, last, earlier_guesses, batch, places) = Default::default();
        let (guess, mask) = (vec![0; words], vec![0; words]);
        let near =
            problem.near_nanoseconds().map_or(0, |per_bit| (reach.nanoseconds / per_bit) as u32);
        Self {
            problem,
            reach,
            near,
            isa,
            guesses,
            place: 0,
            last,
            earlier_guesses,
            batch,
            places,
            guess,
            mask,
        }
    }

    /// Takes up to `stride` steps. `genome` is room for one child.
    pub fn stretch(
        &mut self,
        replicate: &mut Replicate,
        stride: usize,
        watch: &Watch,
        genome: &mut [u64],
    ) -> Result<(), Halt> {
        let steps = replicate.room().min(stride);
        let Parts { scheme, population, mut environment, recorder } =
            replicate.parts().expect("single steps come next");
        let (population, mut taken) = (&mut population.view(genome.len()), 0);
        let epoch = environment.as_ref().map(|environment| {
            self.mask.copy_from_slice(environment.mask());
            environment.epoch()
        });
        while taken < steps {
            let parents = scheme.select(population, 0)?;
            scheme.vary(population, parents, recorder.run.evaluations + taken as u64, genome);
            let mut evaluate = |genome: &mut [u64]| Some(self.key(genome, scheme, population));
            let score = match &mut environment {
                Some(environment) => environment.score(genome, evaluate),
                None => evaluate(genome).map(Score::exact),
            };
            let score = score.expect("a built-in problem never gives up");
            let truth = epoch.map(|epoch| Truth { key: score.truth, epoch });
            scheme.insert(population, &Child { genome, key: score.observed, parents }, truth)?;
            (self.place, taken) = (self.place + 1, taken + 1);
            if score.beats(recorder.record) {
                recorder.break_record(genome, score, taken);
                break;
            }
            // A stride fills a batch at least, and as many genomes one by one can take seconds.
            if watch.stopped() {
                break;
            }
        }
        replicate.stepped(taken);
        Ok(())
    }

    fn key(&mut self, genome: &[u64], scheme: &mut SteadyState, population: &View) -> Key {
        let key = self.guesses.recall(self.place, genome).or_else(|| self.key_from_last(genome));
        let key = key.unwrap_or_else(|| self.evaluate_with_guesses(genome, scheme, population));
        self.last.clear();
        self.last.push(genome, key);
        key
    }

    fn key_from_last(&self, genome: &[u64]) -> Option<Key> {
        let &key = self.last.keys.first()?;
        match distance(&self.last.genomes, genome) {
            0 => Some(key),
            bits if bits <= self.near => self.problem.key_near(&self.last.genomes, key, genome),
            _ => None,
        }
    }

    /// Evaluates this genome, along with the guesses for later steps that are new or have changed.
    fn evaluate_with_guesses(
        &mut self,
        genome: &[u64],
        scheme: &mut SteadyState,
        population: &View,
    ) -> Key {
        let Self { guesses, earlier_guesses, batch, places, guess, .. } = self;
        std::mem::swap(guesses, earlier_guesses);
        guesses.clear();
        batch.clear();
        places.clear();
        guess.copy_from_slice(genome);
        for ahead in 0..self.reach.steps {
            let known = earlier_guesses.recall(self.place + ahead, guess);
            guesses.push(guess, known.unwrap_or(0));
            if known.is_none() {
                batch.push(guess, 0);
                places.push(ahead);
            }
            if places.len() == self.reach.batch || !scheme.foresee(population, ahead, 1, guess) {
                break;
            }
            xor(guess, &self.mask);
        }
        self.problem.evaluate(self.isa, genome.len(), &batch.genomes, &mut batch.keys);
        places.iter().zip(&batch.keys).for_each(|(&place, &key)| guesses.keys[place] = key);
        self.place = 0;
        guesses.keys[0]
    }
}
