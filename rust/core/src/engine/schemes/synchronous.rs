//! A cellular GA whose cells all breed from the old population, and change together.

use super::cellular::Cellular;
use super::{Breeder, Draws};
use crate::engine::recorder::Recorder;
use crate::population::{Members, Needs, Population, Scores, View};
use crate::replacement::{Child, into_cell};
use crate::support::control::{Halt, JobControl};
use crate::support::genome::{Width, with_width};
use crate::support::isa::Isa;
use crate::variation::breed;

pub struct Synchronous {
    cellular: Cellular,
    /// The child of each cell. Those from `scored` on wait for their fitness.
    children: Members,
    scored: usize,
    /// Room for the parents of one block of updates.
    parents: Vec<u32>,
    isa: Isa,
}

impl Synchronous {
    pub fn new(cellular: Cellular, first: &Members, isa: Isa) -> Self {
        Self {
            cellular,
            children: first.blank(first.len()),
            scored: first.len(),
            parents: Vec::new(),
            isa,
        }
    }

    /// Breeds the children of the next cells from `first` on, and returns how many.
    #[inline(always)]
    fn breed_some(
        &mut self,
        width: impl Width,
        population: &mut View,
        first: usize,
        evaluations: u64,
    ) -> Result<usize, Halt> {
        let (cellular, words) = (&mut self.cellular, width.words());
        let count = cellular.ready().min(population.len() - first);
        let children = &mut self.children.genomes[first * words..][..count * words];
        let is_plain = population.tags.is_none() && cellular.variation.is_only_masks(evaluations);
        let Some(Draws { tournaments, swaps, flips }) = cellular.draws().filter(|_| is_plain)
        else {
            let parents = cellular.select(population)?.parents;
            cellular.variation.only_child(
                population,
                parents,
                evaluations,
                &mut children[..words],
            )?;
            if let (Some(tags), Some(bred)) = (&mut self.children.tags, &mut population.tags) {
                tags.set(first, &bred.child());
            }
            return Ok(1);
        };
        self.parents.resize(2 * count, 0);
        tournaments.winners(population.keys(), &mut self.parents);
        let masks = swaps.chunks_exact(words).zip(flips.chunks_exact(words));
        let matings = self.parents.as_chunks::<2>().0.iter().zip(masks);
        for (child, (&[first, second], (swap, flip))) in
            children.chunks_exact_mut(words).zip(matings)
        {
            breed(
                child,
                population.genome(first as usize),
                population.genome(second as usize),
                swap,
                flip,
            );
        }
        cellular.spend(count);
        Ok(count)
    }

    #[inline(always)]
    fn insert_all(&self, width: impl Width, mut population: View) {
        let genomes = self.children.genomes.chunks_exact(width.words());
        for (cell, (genome, &key)) in genomes.zip(&self.children.keys).enumerate() {
            if let (Some(tags), Some(bred)) = (&mut population.tags, &self.children.tags) {
                tags.set_child(&bred.get(cell));
            }
            let child = Child { genome, key, truth: self.children.truth(cell), parents: [cell; 2] };
            into_cell(&mut population, &child, cell, self.cellular.unless_worse);
        }
    }
}

impl Breeder for Synchronous {
    fn needs(&self) -> Needs {
        self.cellular.variation.needs()
    }

    fn breed(
        &mut self,
        population: &mut Population,
        count: usize,
        evaluations: u64,
        control: &JobControl,
    ) -> Result<(), Halt> {
        population.set_clock(evaluations);
        self.scored = 0;
        with_width!(self.children.words, width => width.run_on::<false, _, _>(
            self.isa,
            self,
            #[inline(always)]
            |scheme| {
                let (population, mut bred) = (&mut population.view(width.words()), 0);
                while bred < count {
                    control.check()?;
                    bred += scheme.breed_some(width, population, bred, evaluations + bred as u64)?;
                }
                Ok(())
            },
        ))
    }

    fn waiting(&mut self) -> &mut [u64] {
        &mut self.children.genomes[self.scored * self.children.words..]
    }

    fn accept(
        &mut self,
        population: &mut Population,
        recorder: &mut Recorder,
        scores: Scores,
    ) -> Result<(), Halt> {
        recorder.observe(self.waiting(), scores);
        self.children.score(self.scored, scores);
        self.scored += scores.len();
        if self.scored == self.children.len() {
            with_width!(self.children.words, width => width.run_on::<false, _, _>(
                self.isa,
                population,
                #[inline(always)]
                |population| self.insert_all(width, population.view(width.words())),
            ));
        }
        Ok(())
    }
}
