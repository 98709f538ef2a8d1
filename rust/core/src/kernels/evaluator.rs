//! Evaluates a sum by its fastest kernels, which are built and chosen once, at first use.

use super::choice::Choice;
use super::{Kernel, Method, Sum};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::Key;
use crate::support::tuning::is_enabled;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// Updating a term after a flip takes about this many times as long as the definition takes to add
/// that term: it is evaluated twice, from packed bits, and out of order.
const COST_OF_UPDATING_A_TERM: f64 = 6.0;

/// Sums of one shape take the same time, so one choice serves them all. For NK it is N and K.
pub type Shape = (usize, usize);

thread_local! {
    /// A study may have a landscape for each replicate, and timing each would outlast its run.
    static CHOICES: RefCell<HashMap<(Shape, usize), Arc<Choice>>> = RefCell::default();
}

pub struct Evaluator {
    sum: Arc<dyn Sum>,
    shape: Option<Shape>,
    by_isa: [OnceLock<Box<Chosen>>; Isa::COUNT],
}

struct Chosen {
    choice: Arc<Choice>,
    /// By method. Only those that the choice uses are kept.
    kernels: [Option<Box<dyn Kernel>>; Method::ALL.len()],
    /// Updating this share of the terms takes as long as evaluating a genome anew.
    most_share_to_update: f64,
}

impl Evaluator {
    pub fn new(sum: Arc<dyn Sum>, shape: Option<Shape>) -> Self {
        Self { sum, shape, by_isa: Default::default() }
    }

    /// Writes a key for each of the genomes, which have `words` words and lie end to end.
    #[inline]
    pub fn evaluate(&self, isa: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let chosen = self.chosen(isa);
        let run = |method: Method, genomes: &[u64], keys: &mut [Key]| {
            let kernel = chosen.kernels[method as usize].as_ref().expect("it was chosen");
            if !keys.is_empty() {
                kernel.evaluate(words, &genomes[..keys.len() * words], keys);
            }
        };
        // A steady-state step asks for one genome, which need not be shared between two kernels.
        if keys.len() == 1 {
            return run(chosen.choice.for_one_genome(), genomes, keys);
        }
        let [(bulk, in_bulk), (rest, _)] = chosen.choice.split(keys.len());
        let (bulk_keys, other_keys) = keys.split_at_mut(in_bulk);
        run(bulk, genomes, bulk_keys);
        run(rest, &genomes[in_bulk * words..], other_keys);
    }

    /// As [`Sum::key_near`], wherever that is quicker than evaluating `child` by itself.
    pub fn key_near(&self, parent: (&[u64], Key), child: &[u64]) -> Option<Key> {
        // The parent was evaluated, so some instruction set has its choice.
        let chosen = self.by_isa.iter().rev().find_map(OnceLock::get)?;
        self.sum.key_near(parent, child, chosen.most_share_to_update)
    }

    /// The time that `count` genomes are expected to take, going by the kernels' timings.
    pub fn nanoseconds(&self, isa: Isa, count: usize) -> f64 {
        self.chosen(isa).choice.nanoseconds(count)
    }

    /// The same for any sum of this shape, if this thread has timed one.
    pub fn known_nanoseconds(shape: Shape, isa: Isa, count: usize) -> Option<f64> {
        CHOICES.with_borrow(|known| Some(known.get(&(shape, isa.index()))?.nanoseconds(count)))
    }

    #[cfg(test)]
    pub fn sum(&self) -> &dyn Sum {
        &*self.sum
    }

    /// Every kernel that can evaluate the sum, the definition first.
    pub(crate) fn all_kernels(&self, isa: Isa) -> Vec<(Method, Box<dyn Kernel>)> {
        self.build(isa, |method, name| method == Method::Definition || is_enabled(name))
    }

    fn build(
        &self,
        isa: Isa,
        is_wanted: impl Fn(Method, &str) -> bool,
    ) -> Vec<(Method, Box<dyn Kernel>)> {
        let wanted = Method::ALL.into_iter().filter(|&(method, name)| is_wanted(method, name));
        let build = |(method, _)| Some((method, self.sum.clone().kernel(method, isa)?));
        wanted.filter_map(build).collect()
    }

    #[inline(always)]
    fn chosen(&self, isa: Isa) -> &Chosen {
        self.by_isa[isa.index()].get_or_init(|| self.choose(isa).into())
    }

    #[cold]
    fn choose(&self, isa: Isa) -> Chosen {
        let memo_key = self.shape.map(|shape| (shape, isa.index()));
        let known = memo_key.and_then(|key| CHOICES.with_borrow(|known| known.get(&key).cloned()));
        let (built, choice) = match known {
            Some(choice) => (self.build(isa, |method, _| choice.uses(method)), choice),
            None => {
                let built = self.all_kernels(isa);
                let choice = Arc::new(Choice::by_timing(&built, words(self.sum.positions())));
                if let Some(key) = memo_key {
                    CHOICES.with_borrow_mut(|known| known.insert(key, choice.clone()));
                }
                (built, choice)
            }
        };
        let mut kernels: [Option<Box<dyn Kernel>>; Method::ALL.len()] = Default::default();
        for (method, kernel) in built {
            kernels[method as usize] = choice.uses(method).then_some(kernel);
        }
        let most_share_to_update = match is_enabled("near") {
            true => choice.share_of_definition / COST_OF_UPDATING_A_TERM,
            false => 0.0,
        };
        Chosen { choice, kernels, most_share_to_update }
    }
}
