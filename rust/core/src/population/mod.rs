//! A population: its members, their ages, and the indexes that its strategies asked for.

#![allow(unsafe_code)]

mod ages;
mod best;
mod changes;
mod duplicates;
pub mod lineage;
mod members;
mod mirror;
mod ranks;
mod tags;
mod worst;
mod worst_queues;
mod worst_tree;

pub use ages::Ages;
pub use members::{Members, Scores, Truth};
pub use mirror::{Clock, Mirror};
pub use tags::{Tag, Tags};
pub use worst_tree::WorstTree;

use crate::support::genome::{copy, distance};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use std::hint::select_unpredictable as select;
use std::ops::BitOr;

/// What a strategy needs the population to keep up to date. Nothing else is built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u16);

impl Needs {
    pub const NOTHING: Self = Self(0);
    /// Members leave in the order of their slots, so one pointer tells every age.
    pub const RING: Self = Self(1);
    /// The order of births. It keeps a birth number for each member, unless they form a ring.
    pub const AGES: Self = Self(1 << 1);
    /// Whether a member alone has the best fitness. That member may not be replaced.
    pub const BEST: Self = Self(1 << 2);
    /// With this index, only the worst member may be replaced.
    pub const WORST: Self = Self(1 << 3);
    /// The members in order of fitness.
    pub const RANKS: Self = Self(1 << 4);
    /// The slots that changed since a selection last looked.
    pub const CHANGES: Self = Self(1 << 5);
    /// Whether some member has a given genome.
    pub const DUPLICATES: Self = Self(1 << 6);
    /// The population as a user's rule reads it.
    pub const MIRROR: Self = Self(1 << 7);
    /// The members' [`Tags`].
    pub const TAGS: Self = Self(1 << 8);
    /// The number of members whose first bit is set. In a takeover, those are the copies.
    pub const COPIES: Self = Self(1 << 9);
    pub const ANYTHING: Self = Self(!0);

    #[inline(always)]
    pub fn when(self, needed: bool) -> Self {
        if needed { self } else { Self::NOTHING }
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether each member's date of birth must be kept.
    fn dates(self) -> bool {
        self.has(Self::MIRROR) || (self.has(Self::AGES) && !self.has(Self::RING))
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
    /// After changing these directly, call [`Population::rebuild_indexes`].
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
    pub mirror: Option<Mirror>,
    pub copies: usize,
}

impl Population {
    /// Slot 0 counts as the oldest. The indexes are empty until they are first rebuilt.
    pub fn new(members: Members, bits: usize, scale: Scale, needs: Needs, isa: Isa) -> Self {
        let indexes = Indexes {
            ages: Ages::new(members.len(), needs.dates()),
            best: Default::default(),
            needs,
            worst: Default::default(),
            scale,
            ranks: ranks::Ranks::new(isa),
            changes: Default::default(),
            duplicates: Default::default(),
            mirror: needs.has(Needs::MIRROR).then(|| Mirror::new(&members, bits)),
            copies: 0,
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
        self.rebuild_indexes();
    }

    /// The slot of the fittest member, the youngest among equals.
    pub fn fittest_and_youngest(&self) -> usize {
        let rank = |&slot: &usize| (self.members.keys[slot], self.indexes.ages.birth(slot));
        (0..self.len()).max_by_key(rank).expect("a population has members")
    }

    /// Tells users' rules how many evaluations have been spent.
    #[inline]
    pub fn set_clock(&mut self, evaluations: u64) {
        self.indexes.set_clock(evaluations);
    }

    /// Keeps other indexes from now on. Both sets of needs must tell ages, and agree on the mirror.
    /// If the members must become a ring, they move to the slots that their ages give them.
    pub fn change_needs(&mut self, needs: Needs) {
        let before = std::mem::replace(&mut self.indexes.needs, needs);
        if needs == before {
            return;
        }
        match (before.has(Needs::RING), needs.has(Needs::RING)) {
            (true, false) => self.indexes.ages = Ages::with_dates(self.indexes.ages.births()),
            (false, true) => self.sort_by_age(),
            _ => {}
        }
        self.rebuild_indexes();
    }

    fn sort_by_age(&mut self) {
        let mut births = self.indexes.ages.births();
        if !births.is_sorted() {
            let (unsorted, mut slots) = (self.members.clone(), Vec::from_iter(0..self.len()));
            slots.sort_by_key(|&slot| births[slot]);
            self.members.rearrange(|members| {
                for (slot, &source) in slots.iter().enumerate() {
                    members.copy_member(slot, &unsorted, source, unsorted.words);
                }
            });
            births.sort();
        }
        self.indexes.ages = match self.indexes.needs.dates() {
            true => Ages::with_dates(births),
            false => Ages::new(self.len(), false),
        };
    }

    /// As `change_needs`, but every member keeps its slot, and an earlier slot counts as older.
    pub fn reset_ages(&mut self, needs: Needs) {
        (self.indexes.needs, self.indexes.ages) = (needs, Ages::new(self.len(), needs.dates()));
        self.rebuild_indexes();
    }

    /// Builds every index anew from the members.
    #[inline]
    pub fn rebuild_indexes(&mut self) {
        // A plain generational algorithm has no index, and comes here after every generation.
        if self.indexes.needs.without(Needs::AGES) != Needs::RING {
            self.rebuild_each_index();
        }
    }

    fn rebuild_each_index(&mut self) {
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
        if needs.has(Needs::COPIES) {
            let first_words = members.genomes.iter().step_by(members.words);
            indexes.copies = first_words.filter(|&word| word & 1 == 1).count();
        }
        indexes.changes.note_all();
    }

    /// `words` is the length of a genome. A constant lets a loop be compiled for that length.
    #[inline(always)]
    pub fn view(&mut self, words: usize) -> View<'_> {
        let Members { genomes, keys, truths, epochs, tags, .. } = &mut self.members;
        let genomes = &mut genomes[..keys.len().checked_mul(words).expect("the genomes fit")];
        View {
            words,
            at_most: Needs::ANYTHING,
            genomes,
            keys,
            truths,
            epochs,
            tags,
            indexes: &mut self.indexes,
        }
    }
}

impl Indexes {
    #[inline(always)]
    pub fn set_clock(&mut self, evaluations: u64) {
        if let Some(mirror) = &mut self.mirror {
            mirror.clock.evaluations = evaluations;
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
    pub tags: &'a mut Option<Box<Tags>>,
    pub indexes: &'a mut Indexes,
}

impl View<'_> {
    /// The same view, as a value of its own. A loop can hand that to a call, and keep this one in
    /// registers.
    #[inline(always)]
    pub fn reborrow(&mut self) -> View<'_> {
        self.specialised(self.words, self.at_most)
    }

    /// The same view, for a loop in which the genomes' length and the indexes are constants.
    #[inline(always)]
    pub fn specialised(&mut self, words: usize, at_most: Needs) -> View<'_> {
        assert!(words == self.words);
        let Self { genomes, keys, truths, epochs, tags, indexes, .. } = self;
        View { words, at_most, genomes, keys, truths, epochs, tags, indexes }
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

    /// The population as a user's rule reads it. It needs [`Needs::MIRROR`].
    #[inline(always)]
    pub fn mirror(&mut self) -> &mut Mirror {
        self.indexes.mirror.as_mut().expect("a custom operator asks for the mirror")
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
        if let Some(tags) = self.tags.as_mut().filter(|_| kept.has(Needs::TAGS)) {
            tags.seat_child(slot);
        }
        if kept.has(Needs::COPIES) {
            indexes.copies += (genome[0] & 1) as usize;
            indexes.copies -= (self.genomes[slot * words] & 1) as usize;
        }
        self.keys[slot] = key;
        // SAFETY: as in `genome`, and the slot has a key.
        let member = unsafe { self.genomes.get_unchecked_mut(slot * words..(slot + 1) * words) };
        copy(member, &genome[..words]);
        self.renew(slot);
    }

    /// A member's true key in an epoch, if it is known.
    pub fn true_key(&self, slot: usize, epoch: u64) -> Option<Key> {
        (self.epochs[slot] == epoch).then(|| self.truths[slot])
    }

    /// Notes a member's true fitness, if that is given and kept.
    #[inline(always)]
    pub fn note_truth(&mut self, slot: usize, truth: Option<Truth>) {
        if let (Some(truth), Some(known)) = (truth, self.truths.get_mut(slot)) {
            (*known, self.epochs[slot]) = (truth.key, truth.epoch);
        }
    }

    /// Whether there is nothing to bring up to date when a member is replaced.
    #[inline(always)]
    pub fn needs_nothing(&self) -> bool {
        self.at_most == Needs::NOTHING || self.indexes.needs == Needs::NOTHING
    }

    /// Replaces a member if `enters`, without a branch, in a population that needs nothing.
    #[inline(always)]
    pub fn overwrite_if(&mut self, enters: bool, slot: usize, genome: &[u64], key: Key) {
        debug_assert!(self.indexes.needs == Needs::NOTHING);
        self.keys[slot] = select(enters, key, self.keys[slot]);
        let member = &mut self.genomes[slot * self.words..][..self.words];
        for (word, &new) in member.iter_mut().zip(genome) {
            *word = select(enters, new, *word);
        }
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
}
