//! The steady-state engine: one child a step, which at once replaces a member.

use crate::experiment::{Experiment, Tuning};
use crate::matings::{Matings, breed};
use crate::population::Population;
use crate::problems::{Evaluator, Problem, one_max};
use crate::replacement::{
    Conservative, KillTournament, Oldest, Replacement, Setting, Strategy, Worst,
};
use crate::support::genome::{Width, with_width, words};
use crate::support::isa::{Isa, prefetch};
use crate::support::key::Key;
use crate::support::random::Seed;
use crate::tournament::Round;
use std::ops::Range;

/// [`Loop`] with its strategy's type hidden.
pub trait SteadyState {
    /// Takes up to `limit` steps, and stops early at a child fitter than `record` or when the
    /// evaluator gives up. Returns the steps taken, and that child's key.
    fn steps(
        &mut self,
        population: &mut Population,
        evaluator: &mut Evaluator,
        limit: usize,
        record: Key,
    ) -> (usize, Option<Key>);

    /// The first half of a step, for a caller that evaluates the child itself.
    fn breed(&mut self, population: &mut Population) -> &[u64];

    /// The second half.
    fn accept(&mut self, population: &mut Population, key: Key);

    /// The second half, and the first half of the next step.
    fn accept_and_breed(&mut self, population: &mut Population, key: Key) -> &[u64];

    /// Asks the cache for what the coming `accept` and `breed` will read.
    fn prefetch(&self, population: &Population);

    fn child(&self) -> &[u64];

    fn replacement(&mut self) -> &mut dyn Replacement;
}

pub fn new(
    of: &Experiment,
    strategy: Strategy,
    seed: Seed,
    tuning: Tuning,
) -> Box<dyn SteadyState> {
    let matings = Matings::new(of, 1, seed, tuning);
    let (block, ages_needed) = (matings.unspent.end, of.second_chance.is_some());
    let setting = Setting { population: of.population, block, ages_needed, seed };
    let (child, isa) = (vec![0; words(of.bits)], tuning.isa);
    macro_rules! with {
        ($replacement:expr) => {
            Box::new(Loop { matings, replacement: $replacement, child, isa })
        };
    }
    let kill = || strategy.tournament().expect("the strategy draws its victims");
    match strategy {
        Strategy::Worst { unless_worse } => with!(Worst::new(unless_worse, setting)),
        Strategy::Oldest { elitist: false } => with!(Oldest::<false>::new(setting)),
        Strategy::Oldest { elitist: true } => with!(Oldest::<true>::new(setting)),
        Strategy::Random { elitist: false } | Strategy::KillTournament { elitist: false, .. } => {
            with!(KillTournament::<false>::new(kill(), setting))
        }
        Strategy::Random { elitist: true } | Strategy::KillTournament { elitist: true, .. } => {
            with!(KillTournament::<true>::new(kill(), setting))
        }
        Strategy::Conservative => with!(Conservative::new(setting)),
    }
}

struct Loop<R> {
    matings: Matings,
    replacement: R,
    child: Vec<u64>,
    isa: Isa,
}

/// One step's random choices.
struct Mating<'a> {
    /// Its place in the block.
    step: usize,
    parents: Round<'a>,
    swap: &'a [u64],
    flip: &'a [u64],
}

#[inline(always)]
fn unspent<'a>(
    matings: &'a Matings,
    parents: Round<'a>,
    words: usize,
    limit: usize,
) -> impl Iterator<Item = Mating<'a>> {
    let (start, count) = (matings.unspent.start, matings.unspent.len().min(limit));
    let swaps = matings.swaps.masks[start * words..][..count * words].chunks_exact(words);
    let flips = matings.flips.masks[start * words..].chunks_exact(words);
    parents.starting_at(2 * start).groups(2).zip(swaps.zip(flips)).enumerate().map(
        #[inline(always)]
        move |(at, (parents, (swap, flip)))| Mating { step: start + at, parents, swap, flip },
    )
}

/// A population, borrowed piece by piece so that a loop keeps it in registers.
struct Members<'a> {
    words: usize,
    genomes: &'a mut [u64],
    keys: &'a mut [Key],
}

impl<'a> Members<'a> {
    #[inline(always)]
    fn of(Population { genomes, keys, .. }: &'a mut Population, words: usize) -> Self {
        Self { words, genomes: &mut genomes[..keys.len() * words], keys }
    }

    /// The steady-state loop. If it stops early, it returns the next step, and the key of a child
    /// fitter than `record` if that was why.
    #[inline(always)]
    fn evolve<'b>(
        mut self,
        matings: impl Iterator<Item = Mating<'b>>,
        replacement: &mut impl Replacement,
        child: &mut [u64],
        record: Key,
        mut evaluate: impl FnMut(&[u64]) -> Option<Key>,
    ) -> Option<(usize, Option<Key>)> {
        for mating in matings {
            self.breed(&mating, replacement, child);
            let Some(key) = evaluate(child) else { return Some((mating.step, None)) };
            self.accept(mating.step, replacement, child, key);
            if key > record {
                return Some((mating.step + 1, Some(key)));
            }
        }
        None
    }

    #[inline(always)]
    fn breed(&self, mating: &Mating, replacement: &impl Replacement, child: &mut [u64]) {
        let (words, seeded) = (self.words, replacement.seeded_entrant());
        let first = mating.parents.winner(0, self.keys, seeded);
        let second = mating.parents.winner(1, self.keys, seeded);
        let genome = |slot: usize| &self.genomes[slot * words..(slot + 1) * words];
        breed(&mut child[..words], genome(first), genome(second), mating.swap, mating.flip);
    }

    #[inline(always)]
    fn accept(&mut self, step: usize, replacement: &mut impl Replacement, child: &[u64], key: Key) {
        if let Some(slot) = replacement.victim(step, self.keys, key) {
            let words = self.words;
            self.keys[slot] = key;
            self.genomes[slot * words..(slot + 1) * words].copy_from_slice(&child[..words]);
        }
    }
}

impl<R: Replacement> Loop<R> {
    #[inline(always)]
    fn draw_if_spent(&mut self) {
        if self.matings.unspent.is_empty() {
            self.matings.draw(self.isa);
            self.replacement.draw(self.isa);
        }
    }

    #[inline(always)]
    fn breed_one(&mut self, population: &mut Population, words: usize) -> &[u64] {
        self.draw_if_spent();
        let (matings, step) = (&self.matings, self.matings.unspent.start);
        let mating = Mating {
            step,
            parents: matings.parents.round().starting_at(2 * step),
            swap: &matings.swaps.masks[step * words..],
            flip: &matings.flips.masks[step * words..],
        };
        Members::of(population, words).breed(&mating, &self.replacement, &mut self.child);
        &self.child
    }

    #[inline(always)]
    fn accept_one(&mut self, population: &mut Population, words: usize, key: Key) {
        let step = self.matings.unspent.next().expect("a child was bred");
        Members::of(population, words).accept(step, &mut self.replacement, &self.child, key);
    }

    /// Compiles the loop for one strategy, width, fitness and instruction set. With `DUEL`, also
    /// for the usual tournament.
    fn run<const DUEL: bool, F: FnMut(&[u64]) -> Option<Key>>(
        &mut self,
        population: &mut Population,
        width: impl Width,
        limit: usize,
        record: Key,
        fitness: impl FnOnce() -> F,
    ) -> (usize, Option<Key>) {
        self.draw_if_spent();
        let (matings, child) = (&self.matings, &mut self.child[..]);
        let stopped = self.isa.run_on(
            &mut self.replacement,
            #[inline(always)]
            move |replacement| {
                let (words, round) = (width.words(), matings.parents.round());
                let parents = if DUEL { round.of_size(2) } else { round };
                let (members, matings) =
                    (Members::of(population, words), unspent(matings, parents, words, limit));
                width.in_registers(
                    child,
                    #[inline(always)]
                    |child| members.evolve(matings, replacement, child, record, fitness()),
                )
            },
        );
        let Range { start, end } = self.matings.unspent;
        let (next, improved) = stopped.unwrap_or((end.min(start + limit), None));
        self.matings.unspent.start = next;
        (next - start, improved)
    }
}

/// A fitness that never gives up.
#[inline(always)]
fn certain(fitness: impl Fn(&[u64]) -> Key) -> impl Fn(&[u64]) -> Option<Key> {
    #[inline(always)]
    move |genome| Some(fitness(genome))
}

impl<R: Replacement> SteadyState for Loop<R> {
    fn steps(
        &mut self,
        population: &mut Population,
        evaluator: &mut Evaluator,
        limit: usize,
        record: Key,
    ) -> (usize, Option<Key>) {
        let (words, duel) = (population.words, self.matings.parents.round().is_duel());
        macro_rules! run {
            ($duel:literal, $width:ident, $fitness:expr) => {
                with_width!(words, $width => {
                    self.run::<$duel, _>(population, $width, limit, record, #[inline(always)] || $fitness)
                })
            };
        }
        // Only the cheapest problems gain from being compiled into the loop.
        match evaluator.problem() {
            Some(Problem::OneMax) if duel => run!(true, width, certain(one_max)),
            Some(Problem::OneMax) => run!(false, width, certain(one_max)),
            Some(Problem::FullBlocks(trap)) if duel => {
                run!(true, width, certain(trap.fitness(width)))
            }
            Some(Problem::FullBlocks(trap)) => run!(false, width, certain(trap.fitness(width))),
            _ => run!(false, width, |genome: &[u64]| evaluator.key(genome)),
        }
    }

    fn breed(&mut self, population: &mut Population) -> &[u64] {
        with_width!(population.words, width => self.breed_one(population, width.words()))
    }

    fn accept(&mut self, population: &mut Population, key: Key) {
        self.accept_one(population, population.words, key);
    }

    fn accept_and_breed(&mut self, population: &mut Population, key: Key) -> &[u64] {
        with_width!(population.words, width => {
            self.accept_one(population, width.words(), key);
            self.breed_one(population, width.words())
        })
    }

    fn prefetch(&self, population: &Population) {
        self.replacement.prefetch();
        for &slot in self.matings.parents.round().upcoming(2 * (self.matings.unspent.start + 1), 4)
        {
            prefetch(&population.keys, slot as usize);
            prefetch(&population.genomes, slot as usize * population.words);
        }
    }

    fn child(&self) -> &[u64] {
        &self.child
    }

    fn replacement(&mut self) -> &mut dyn Replacement {
        &mut self.replacement
    }
}
