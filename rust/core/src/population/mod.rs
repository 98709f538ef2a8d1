//! A population: its members, their ages, and the indexes that its strategies asked for.

mod ages;
mod best;
mod changes;
mod duplicates;
mod members;
mod mirror;
mod ranks;
mod worst;
mod worst_queues;
mod worst_tree;

pub use ages::Ages;
pub use members::{Members, Scores, Truth};
pub use worst_tree::WorstTree;

use crate::support::genome::{copy, distance};
use crate::support::isa::{Isa, prefetch};
use crate::support::key::{Key, Scale};
use std::ops::BitOr;

/// What a strategy needs the population to keep up to date. Nothing else is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs(u8);

impl Needs {
    pub const NOTHING: Self = Self(0);
    /// Members leave in the order of their slots, so one pointer tells every age.
    pub const RING: Self = Self(1);
    /// The order of births. It takes a date for each member, unless they form a ring.
    pub const AGES: Self = Self(1 << 1);
    pub const BEST: Self = Self(1 << 2);
    /// With this index, only the worst member may be replaced.
    pub const WORST: Self = Self(1 << 3);
    pub const RANKS: Self = Self(1 << 4);
    pub const CHANGES: Self = Self(1 << 5);
    pub const DUPLICATES: Self = Self(1 << 6);
    pub const MIRROR: Self = Self(1 << 7);
    pub const ANYTHING: Self = Self(!0);

    #[inline(always)]
    pub fn when(self, needed: bool) -> Self {
        if needed { self } else { Self::NOTHING }
    }

    #[inline(always)]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Needs {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub struct Population {
    /// After changing these directly, call [`Population::survey`].
    pub members: Members,
    pub indexes: Indexes,
}

#[repr(C)] // The fields that most steps touch come first, and share a cache line.
pub struct Indexes {
    pub ages: Ages,
    pub best: best::Best,
    pub needs: Needs,
    pub worst: worst::Worst,
    pub scale: Scale,
    pub ranks: ranks::Ranks,
    pub changes: changes::Changes,
    pub duplicates: duplicates::Duplicates,
    pub mirror: Option<mirror::Mirror>,
}

impl Population {
    /// Slot 0 counts as the oldest. The indexes are empty until the first survey.
    pub fn new(members: Members, bits: usize, scale: Scale, needs: Needs, isa: Isa) -> Self {
        let size = members.len();
        let dated = needs.has(Needs::MIRROR) || (needs.has(Needs::AGES) && !needs.has(Needs::RING));
        let indexes = Indexes {
            ages: Ages::new(size, dated),
            best: Default::default(),
            needs,
            worst: Default::default(),
            scale,
            ranks: ranks::Ranks::new(isa),
            changes: Default::default(),
            duplicates: Default::default(),
            mirror: needs.has(Needs::MIRROR).then(|| mirror::Mirror::new(size, bits)),
        };
        Self { members, indexes }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Takes the members of another population of the same size.
    pub fn copy_from(&mut self, other: &Self) {
        self.members.copy_from(&other.members);
        // Only a user's rule can ask a copy for its ages.
        if self.indexes.mirror.is_some() {
            self.indexes.ages.clone_from(&other.indexes.ages);
        }
        self.survey();
    }

    /// The slot of the fittest member, the youngest among equals.
    pub fn fittest_and_youngest(&self) -> usize {
        let rank = |&slot: &usize| (self.members.keys[slot], self.indexes.ages.birth(slot));
        (0..self.len()).max_by_key(rank).expect("a population has members")
    }

    /// Builds the indexes anew.
    #[inline]
    pub fn survey(&mut self) {
        // A plain generational algorithm has no index, and comes here after every generation.
        if self.indexes.needs != Needs::RING {
            self.rebuild_indexes();
        }
    }

    fn rebuild_indexes(&mut self) {
        let Self { members, indexes } = self;
        let (ages, needs) = (&indexes.ages, indexes.needs);
        if needs.has(Needs::BEST) {
            indexes.best.rebuild(&members.keys);
        }
        if needs.has(Needs::WORST) {
            indexes.worst.rebuild(&members.keys, ages);
        }
        if needs.has(Needs::RANKS) {
            indexes.ranks.rebuild(&members.keys);
        }
        if needs.has(Needs::DUPLICATES) {
            indexes.duplicates.rebuild(members);
        }
        if let Some(mirror) = &mut indexes.mirror {
            mirror.rebuild(members, ages, indexes.scale);
        }
        indexes.changes.note_all();
    }

    /// `words` is the genomes' own. A constant lets a loop be compiled for it.
    #[inline(always)]
    pub fn view(&mut self, words: usize) -> View<'_> {
        let Members { genomes, keys, truths, epochs, .. } = &mut self.members;
        let genomes = &mut genomes[..keys.len().checked_mul(words).expect("the genomes fit")];
        View {
            words,
            at_most: Needs::ANYTHING,
            genomes,
            keys,
            truths,
            epochs,
            indexes: &mut self.indexes,
        }
    }
}

/// A population, borrowed piece by piece so that a loop keeps it in registers. Strategies see this.
pub struct View<'a> {
    words: usize,
    /// Bounds the indexes that there are, so that a loop can be compiled without the others.
    at_most: Needs,
    genomes: &'a mut [u64],
    keys: &'a mut [Key],
    truths: &'a mut [Key],
    epochs: &'a mut [u64],
    pub indexes: &'a mut Indexes,
}

impl View<'_> {
    /// The same view, for a loop in which the genomes' length and the indexes are constants.
    #[inline(always)]
    pub fn specialised(&mut self, words: usize, at_most: Needs) -> View<'_> {
        assert!(words == self.words);
        let Self { genomes, keys, truths, epochs, indexes, .. } = self;
        View { words, at_most, genomes, keys, truths, epochs, indexes }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn keys(&self) -> &[Key] {
        self.keys
    }

    #[inline(always)]
    pub fn genome(&self, slot: usize) -> &[u64] {
        assert!(slot < self.keys.len());
        // SAFETY: `Population::view` cut `genomes` to `words` words for each key.
        unsafe { self.genomes.get_unchecked(slot * self.words..(slot + 1) * self.words) }
    }

    /// Asks the cache for this word of the genomes.
    #[inline(always)]
    pub fn prefetch(&self, word: usize) {
        prefetch(self.genomes, word);
    }

    /// Whether a member has this genome. It needs [`Needs::DUPLICATES`].
    #[inline]
    pub fn holds(&self, genome: &[u64]) -> bool {
        self.indexes
            .duplicates
            .candidates(genome)
            .any(|slot| distance(self.genome(slot), genome) == 0)
    }

    /// Puts a newborn in a slot, and brings the indexes up to date.
    #[inline(always)]
    pub fn replace(&mut self, slot: usize, genome: &[u64], key: Key) {
        let (words, indexes) = (self.words, &mut *self.indexes);
        let kept = if self.at_most == Needs::ANYTHING { indexes.needs } else { self.at_most };
        if kept.has(Needs::BEST) {
            indexes.best.replace(self.keys[slot], key);
        }
        if kept.has(Needs::WORST) {
            indexes.worst.replace(key, self.keys);
        }
        if kept.has(Needs::RANKS) {
            indexes.ranks.replace(slot, self.keys[slot], key);
        }
        if kept.has(Needs::CHANGES) {
            indexes.changes.note(slot, self.keys.len());
        }
        if kept.has(Needs::DUPLICATES) {
            indexes.duplicates.replace(slot, genome);
        }
        if let Some(mirror) = indexes.mirror.as_mut().filter(|_| kept.has(Needs::MIRROR)) {
            mirror.replace(slot, genome, indexes.scale.merit(key));
        }
        self.keys[slot] = key;
        // SAFETY: as in `genome`, and the slot has a key.
        let member = unsafe { self.genomes.get_unchecked_mut(slot * words..(slot + 1) * words) };
        copy(member, &genome[..words]);
        self.renew(slot);
    }

    /// Makes a member the youngest.
    #[inline(always)]
    pub fn renew(&mut self, slot: usize) {
        let Indexes { ages, mirror, .. } = self.indexes;
        if self.at_most == Needs::ANYTHING || !self.at_most.has(Needs::RING) {
            ages.date(slot);
        }
        if self.at_most.has(Needs::MIRROR)
            && let Some(mirror) = mirror
        {
            mirror.renew(slot, ages.birth(slot));
        }
    }

    #[inline(always)]
    pub fn note_truth(&mut self, slot: usize, truth: Truth) {
        if let Some(known) = self.truths.get_mut(slot) {
            (*known, self.epochs[slot]) = (truth.key, truth.epoch);
        }
    }
}
