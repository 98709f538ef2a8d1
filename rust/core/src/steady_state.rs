//! The steady-state engine: one child a step, which at once replaces a member.

use crate::experiment::{Experiment, Tuning};
use crate::fitness::Key;
use crate::genome::{Fixed, Width, with_width, words};
use crate::isa::Isa;
use crate::matings::{Matings, breed};
use crate::population::Population;
use crate::problems::{Evaluator, Problem};
use crate::random::Seed;
use crate::replacement::{
    Conservative, KillTournament, Oldest, Replacement, Setting, Strategy, Worst,
};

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
    fn breed(&mut self, population: &Population);

    /// The second half.
    fn accept(&mut self, population: &mut Population, key: Key);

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

/// The state of a run of steps, borrowed piece by piece so that it stays in registers.
struct Steps<'a, W, R> {
    width: W,
    parents: crate::tournament::Round<'a>,
    swaps: &'a [u64],
    flips: &'a [u64],
    replacement: &'a mut R,
    child: &'a mut [u64],
}

impl<W: Width, R: Replacement> Steps<'_, W, R> {
    #[inline(always)]
    fn breed(&mut self, step: usize, genomes: &[u64], keys: &[Key]) {
        let (words, seeded) = (self.width.words(), self.replacement.seeded_entrant());
        let first = self.parents.winner(2 * step, keys, seeded);
        let second = self.parents.winner(2 * step + 1, keys, seeded);
        let at = |index: usize| index * words..(index + 1) * words;
        let (swap, flip) = (&self.swaps[at(step)], &self.flips[at(step)]);
        breed(self.child, &genomes[at(first)], &genomes[at(second)], swap, flip);
    }

    #[inline(always)]
    fn accept(&mut self, step: usize, genomes: &mut [u64], keys: &mut [Key], key: Key) {
        if let Some(slot) = self.replacement.victim(step, keys, key) {
            let words = self.width.words();
            genomes[slot * words..(slot + 1) * words].copy_from_slice(self.child);
            keys[slot] = key;
        }
    }
}

impl<R: Replacement> Loop<R> {
    #[inline(always)]
    fn borrow<W: Width>(&mut self, width: W) -> Steps<'_, W, R> {
        Steps {
            width,
            parents: self.matings.parents.round(),
            swaps: &self.matings.swaps.masks,
            flips: &self.matings.flips.masks,
            replacement: &mut self.replacement,
            child: &mut self.child[..width.words()],
        }
    }

    #[inline(always)]
    fn draw_if_spent(&mut self) {
        if self.matings.unspent.is_empty() {
            self.matings.draw(self.isa);
            self.replacement.draw(self.isa);
        }
    }

    /// The steady-state loop, compiled for one strategy, width, fitness and instruction set.
    fn run(
        &mut self,
        population: &mut Population,
        width: impl Width,
        limit: usize,
        record: Key,
        mut evaluate: impl FnMut(&[u64]) -> Option<Key>,
    ) -> (usize, Option<Key>) {
        self.draw_if_spent();
        let start = self.matings.unspent.start;
        let end = self.matings.unspent.end.min(start + limit);
        let (reached, improved) = self.isa.run(
            #[inline(always)]
            || {
                let (genomes, keys) = (&mut population.genomes[..], &mut population.keys[..]);
                let mut steps = self.borrow(width);
                for step in start..end {
                    steps.breed(step, genomes, keys);
                    let Some(key) = evaluate(steps.child) else { return (step, None) };
                    steps.accept(step, genomes, keys, key);
                    if key > record {
                        return (step + 1, Some(key));
                    }
                }
                (end, None)
            },
        );
        self.matings.unspent.start = reached;
        (reached - start, improved)
    }
}

impl<R: Replacement> SteadyState for Loop<R> {
    fn steps(
        &mut self,
        population: &mut Population,
        evaluator: &mut Evaluator,
        limit: usize,
        record: Key,
    ) -> (usize, Option<Key>) {
        macro_rules! run {
            ($width:expr, $genome:ident => $key:expr) => {
                self.run(
                    population,
                    $width,
                    limit,
                    record,
                    #[inline(always)]
                    move |$genome| $key,
                )
            };
        }
        // Only the cheapest problems gain from being compiled into the loop.
        match (evaluator.problem(), population.words) {
            (Some(Problem::OneMax(problem)), words) => {
                with_width!(words, width => run!(width, genome => Some(problem.key(genome))))
            }
            (Some(Problem::FullBlocks(trap)), 1) => {
                let trap = trap.borrow(Fixed::<1>);
                run!(Fixed::<1>, genome => Some(trap.key(genome)))
            }
            (_, words) => with_width!(words, width => {
                let evaluator = &mut *evaluator;
                run!(width, genome => evaluator.key(genome))
            }),
        }
    }

    fn breed(&mut self, population: &Population) {
        self.draw_if_spent();
        let step = self.matings.unspent.start;
        let Population { words, genomes, keys } = population;
        with_width!(*words, width => self.borrow(width).breed(step, genomes, keys));
    }

    fn accept(&mut self, population: &mut Population, key: Key) {
        let step = self.matings.unspent.next().expect("a child was bred");
        let Population { words, genomes, keys } = population;
        with_width!(*words, width => self.borrow(width).accept(step, genomes, keys, key));
    }

    fn child(&self) -> &[u64] {
        &self.child
    }

    fn replacement(&mut self) -> &mut dyn Replacement {
        &mut self.replacement
    }
}
