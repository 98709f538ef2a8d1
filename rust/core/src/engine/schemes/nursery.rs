//! Holds the children of a stepwise scheme that are bred before earlier ones have their fitness: with
//! a generation gap, or when a caller asks for several at once.

use super::{Breeder, Stepwise};
use crate::engine::recorder::Recorder;
use crate::engine::step::{General, Mating, Stepper};
use crate::fitness::Score;
use crate::population::{Needs, Population, Scores, Tag};
use crate::support::control::{Halt, JobControl};
use crate::support::isa::Isa;

pub struct Nursery {
    /// A driver that takes single steps uses the scheme directly, and leaves the nursery empty.
    pub scheme: Stepwise,
    /// The children in order of breeding. Those from `inserted` on wait for their fitness.
    genomes: Vec<u64>,
    children: Vec<(Mating, Option<Tag>)>,
    inserted: usize,
    words: usize,
    isa: Isa,
}

impl Nursery {
    pub fn new(scheme: Stepwise, words: usize, isa: Isa) -> Self {
        Self { scheme, genomes: Vec::new(), children: Vec::new(), inserted: 0, words, isa }
    }

    /// Moves the child at a position among those that wait to the front. The others keep their order.
    pub fn promote(&mut self, position: usize) {
        let words = self.words;
        self.children[self.inserted..][..=position].rotate_right(1);
        self.waiting()[..(position + 1) * words].rotate_right(words);
    }
}

impl Breeder for Nursery {
    fn needs(&self) -> Needs {
        self.scheme.needs()
    }

    fn breed(
        &mut self,
        population: &mut Population,
        count: usize,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt> {
        let Self { scheme, genomes, children, inserted, words, isa } = self;
        // Forgetting the inserted only once they are half of all keeps the cost of moving constant.
        if 2 * *inserted >= children.len() {
            genomes.drain(..*inserted * *words);
            children.drain(..std::mem::take(inserted));
        }
        let start = genomes.len();
        genomes.resize(start + count * *words, 0);
        let population = &mut population.view(*words);
        isa.run_on(
            scheme,
            #[inline(always)]
            |scheme| {
                for child in genomes[start..].chunks_exact_mut(*words) {
                    control.check()?;
                    let waiting = children.len() - *inserted;
                    let mating = scheme.select(population, evaluations, waiting)?;
                    scheme.vary(population, mating, evaluations + waiting as u64, child)?;
                    children.push((mating, population.tags.as_mut().map(|tags| tags.child())));
                }
                Ok(())
            },
        )
    }

    fn waiting(&mut self) -> &mut [u64] {
        &mut self.genomes[self.inserted * self.words..]
    }

    fn accept(
        &mut self,
        population: &mut Population,
        recorder: &mut Recorder,
        scores: Scores,
    ) -> Result<(), Halt> {
        let (population, evaluations) = (population.view(self.words), recorder.run.evaluations);
        let operators = General { scheme: &mut self.scheme, population, evaluations };
        let mut stepper = Stepper::new(operators, recorder);
        for (step, (&observed, &truth)) in scores.observed.iter().zip(scores.truths).enumerate() {
            let genome = &self.genomes[self.inserted * self.words..][..self.words];
            let (mating, tag) = &self.children[self.inserted];
            if let (Some(tags), Some(tag)) = (&mut stepper.operators.population.tags, tag) {
                tags.set_child(tag);
            }
            stepper.commit(step, *mating, genome, Score { observed, truth }, Some(scores.epoch))?;
            self.inserted += 1;
        }
        Ok(())
    }

    fn nursery(&mut self) -> Option<&mut Nursery> {
        Some(self)
    }
}
