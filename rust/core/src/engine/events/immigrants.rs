//! Immigrants (Grefenstette; Yang): mutated copies of the fittest member replace the worst.

use super::{Event, Moment};
use crate::population::lineage::Origin;
use crate::population::{Members, Population, Scores, Tag, WorstTree};
use crate::spec;
use crate::support::control::{Halt, JobControl};
use crate::support::genome::{copy, words};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed};
use crate::variation::Flipper;

pub struct Immigrants {
    genomes: Vec<u64>,
    /// Each immigrant's victim, the worst first.
    victims: Vec<usize>,
    /// The tag of the member that the immigrants are copies of, if members have tags.
    original: Option<Tag>,
    flipper: Flipper,
    tree: WorstTree,
}

impl Immigrants {
    pub fn new(rule: spec::Immigrants, bits: usize, seed: Seed, isa: Isa) -> Self {
        Self {
            genomes: vec![0; rule.count * words(bits)],
            victims: vec![0; rule.count],
            original: None,
            flipper: Flipper::new(rule.rate, bits, seed, Purpose::Immigrant, isa),
            tree: WorstTree::default(),
        }
    }
}

impl Event for Immigrants {
    fn begin(
        &mut self,
        population: &mut Population,
        now: Moment,
        control: &JobControl,
    ) -> Result<Option<usize>, Halt> {
        if now.generation == 0 {
            return Ok(None);
        }
        let (members, ages) = (&population.members, &population.indexes.ages);
        let fittest = (0..members.len()).max_by_key(|&slot| (members.keys[slot], ages.age(slot)));
        let fittest = fittest.expect("a population has members");
        self.original = members.tags.as_ref().map(|tags| tags.get(fittest));
        self.tree.rebuild(&members.keys, |slot| ages.age(slot));
        for (genome, victim) in self.genomes.chunks_exact_mut(members.words).zip(&mut self.victims)
        {
            control.check()?;
            copy(genome, members.genome(fittest));
            self.flipper.flip(genome);
            *victim = self.tree.remove_worst();
        }
        Ok(Some(self.victims.len()))
    }

    fn genomes<'a>(&'a mut self, _members: &'a mut Members) -> &'a mut [u64] {
        &mut self.genomes
    }

    fn accept(&mut self, members: &mut Members, first: usize, scores: Scores) {
        let words = members.words;
        let arrivals = self.genomes.chunks_exact(words).zip(&self.victims).skip(first);
        for (at, (genome, &victim)) in arrivals.take(scores.len()).enumerate() {
            copy(&mut members.genomes[victim * words..][..words], genome);
            if let (Some(tags), Some(original)) = (&mut members.tags, &self.original) {
                tags.conceive_copy(original, Origin::Immigrant);
                tags.seat_child(victim);
            }
            let (observed, truths) = (&scores.observed[at..=at], &scores.truths[at..=at]);
            members.score(victim, Scores { observed, truths, ..scores });
        }
    }
}
