use super::{Replacement, Setting};
use crate::support::key::Key;
use crate::worst_tree::WorstTree;

/// Replaces the least fit member, the oldest among equals.
pub struct Worst {
    /// Drops a child that is worse than that member: the (mu+1) rule.
    unless_worse: bool,
    tree: WorstTree,
}

impl Worst {
    pub fn new(unless_worse: bool, setting: Setting) -> Self {
        let (mut tree, size) = (WorstTree::default(), setting.population);
        tree.rebuild(&vec![0; size], |slot| (size - 1 - slot) as u64);
        Self { unless_worse, tree }
    }
}

impl Replacement for Worst {
    fn survey(&mut self, keys: &[Key]) {
        self.tree.rekey(keys);
    }

    #[inline(always)]
    fn prefetch(&self) {
        self.tree.prefetch();
    }

    #[inline(always)]
    fn victim(&mut self, _step: usize, keys: &[Key], child: Key) -> Option<usize> {
        if self.unless_worse && child < keys[self.tree.worst()] {
            return None;
        }
        Some(self.tree.replace_worst(child, keys))
    }

    fn ages(&self) -> Vec<u64> {
        self.tree.ages()
    }
}
