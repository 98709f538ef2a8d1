//! What an individual carries beside its genome and fitness: the row of state that custom operators
//! keep for it, and its id in a genealogy. Most runs have neither, and so no tags.

use super::lineage::{Id, Lineage, Origin};
use crate::custom::SharedArray;
use crate::support::key::Key;
use std::sync::Arc;

/// One individual's tag, while the individual is in no slot.
#[derive(Clone, Default)]
pub struct Tag {
    state: Vec<f64>,
    id: Id,
}

/// The tags of some members by slot, and of the child that is being bred or inserted.
pub struct Tags {
    /// The floats that belong to the whole island. Copies of these tags share them.
    island_state: Arc<SharedArray<f64>>,
    member_state: Arc<SharedArray<f64>>,
    child_state: Arc<SharedArray<f64>>,
    ids: Vec<Id>,
    child_id: Id,
    lineage: Option<Lineage>,
}

impl Clone for Tags {
    fn clone(&self) -> Self {
        let mut copy = self.blank(self.ids.len());
        (0..self.ids.len()).for_each(|slot| copy.copy(slot, self, slot));
        copy
    }
}

impl Tags {
    /// For a first population of `size`, with so many floats for the island and for each member.
    pub fn new(size: usize, state: usize, member_state: usize, lineage: Option<Lineage>) -> Self {
        let founder = |slot| lineage.as_ref().map_or(0, |lineage| lineage.add_founder(slot));
        Self {
            island_state: SharedArray::zeroed(state).into(),
            member_state: SharedArray::zeroed(size * member_state).into(),
            child_state: SharedArray::zeroed(member_state).into(),
            ids: (0..size).map(founder).collect(),
            child_id: 0,
            lineage,
        }
    }

    /// Room for the tags of `count` other members of the same island.
    pub fn blank(&self, count: usize) -> Self {
        Self {
            island_state: self.island_state.clone(),
            lineage: self.lineage.clone(),
            ..Self::new(count, 0, self.child_state.len(), None)
        }
    }

    /// The island's, the members' and the child's state, for users' rules.
    pub fn shared_arrays(&self) -> [Arc<SharedArray<f64>>; 3] {
        [&self.island_state, &self.member_state, &self.child_state].map(Arc::clone)
    }

    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    pub fn get(&self, slot: usize) -> Tag {
        Tag { state: self.row(slot).to_vec(), id: self.ids[slot] }
    }

    /// Gives a slot the tag of the same individual in `from`.
    pub fn copy(&mut self, slot: usize, from: &Self, source: usize) {
        self.rows(slot).0.copy_from_slice(from.row(source));
        self.ids[slot] = from.ids[source];
    }

    /// Gives a slot the tag of an individual that is not yet a member.
    pub fn set(&mut self, slot: usize, tag: &Tag) {
        self.rows(slot).0.copy_from_slice(&tag.state);
        self.ids[slot] = tag.id;
    }

    /// Starts the child's tag, with the state of its first parent.
    pub fn conceive_child(&mut self, parents: [usize; 2]) {
        let (parent, child) = self.rows(parents[0]);
        child.copy_from_slice(parent);
        if let Some(lineage) = &self.lineage {
            self.child_id = lineage.add(Origin::Child, parents.map(|slot| Some(self.ids[slot])));
        }
    }

    /// Makes the child's tag that of a new individual, which is a copy of `original`.
    pub fn conceive_copy(&mut self, original: &Tag, origin: Origin) {
        self.set_child(original);
        if let Some(lineage) = &self.lineage {
            self.child_id = lineage.add(origin, [Some(original.id), None]);
        }
    }

    /// The child's tag, to be kept while other children are bred.
    pub fn child(&mut self) -> Tag {
        Tag { state: self.rows(0).1.to_vec(), id: self.child_id }
    }

    pub fn set_child(&mut self, tag: &Tag) {
        self.rows(0).1.copy_from_slice(&tag.state);
        self.child_id = tag.id;
    }

    /// The child takes a member's slot.
    pub fn seat_child(&mut self, slot: usize) {
        let (member, child) = self.rows(slot);
        member.copy_from_slice(child);
        let victim = std::mem::replace(&mut self.ids[slot], self.child_id);
        if let Some(lineage) = &self.lineage {
            lineage.replace(slot, victim, self.child_id);
        }
    }

    pub fn log_child_score(&self, genome: &[u64], key: Key) {
        if let Some(lineage) = &self.lineage {
            lineage.score(self.child_id, genome, key);
        }
    }

    pub fn log_score(&self, slot: usize, genome: &[u64], key: Key) {
        if let Some(lineage) = &self.lineage {
            lineage.score(self.ids[slot], genome, key);
        }
    }

    /// Tells the genealogy that the present members have followed those `before`.
    pub fn log_succession(&self, before: &[Id]) {
        if let Some(lineage) = &self.lineage {
            lineage.succeed(before, &self.ids);
        }
    }

    #[allow(unsafe_code)]
    fn row(&self, slot: usize) -> &[f64] {
        let width = self.child_state.len();
        // SAFETY: the engine writes only through `rows`, and no rule runs while tags are borrowed.
        let all = unsafe { self.member_state.read() };
        &all[slot * width..][..width]
    }

    /// A member's row of state, and the child's.
    #[allow(unsafe_code)]
    fn rows(&mut self, slot: usize) -> (&mut [f64], &mut [f64]) {
        // SAFETY: these tags made both arrays and are borrowed mutably, so no rule is running.
        let (all, child) = unsafe { (self.member_state.write(), self.child_state.write()) };
        (&mut all[slot * child.len()..][..child.len()], child)
    }
}
