//! The index of the least fit member, the oldest among equals.

use super::worst_queues::WorstQueues;
use super::{Ages, WorstTree};
use crate::support::key::Key;
use crate::support::tuning::is_enabled;

/// Queues find the worst in constant time, while the keys span few values. After that, a tree does.
#[derive(Default)]
#[repr(C)] // What a step reads of both lies together.
pub struct Worst {
    tree: WorstTree,
    queues: Option<WorstQueues>,
}

impl Worst {
    pub(super) fn rebuild(&mut self, keys: &[Key], ages: &Ages) {
        // A tree of two levels or fewer is quicker still.
        self.queues = (keys.len() > 4 && is_enabled("worst-queues"))
            .then(|| WorstQueues::new(keys, |slot| ages.birth(slot)))
            .flatten();
        if self.queues.is_none() {
            self.tree.rebuild(keys, |slot| ages.age(slot));
        }
    }

    #[inline(always)]
    pub fn slot(&mut self) -> usize {
        match &mut self.queues {
            Some(queues) => queues.worst(),
            None => self.tree.worst(),
        }
    }

    /// Gives the worst member's slot to a newborn. `keys` are those before.
    #[inline(always)]
    pub(super) fn replace(&mut self, key: Key, keys: &[Key]) {
        if let Some(queues) = &mut self.queues {
            if queues.replace_worst(key) {
                return;
            }
            self.change_to_tree(keys);
        }
        self.tree.replace_worst(key, keys);
    }

    #[cold]
    fn change_to_tree(&mut self, keys: &[Key]) {
        if let Some(queues) = self.queues.take() {
            // Only the order among equals matters.
            let seniors = queues.seniors();
            self.tree.rebuild(keys, |slot| keys.len() as u64 - seniors[slot]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn agrees_with_a_scan_as_keys_drift_and_spread(
            mut keys in vec(-3..3 as Key, 1..20),
            children in vec(-9..9 as Key, 600),
            drift in -2..3 as Key,
            spread in 1..5 as Key,
        ) {
            let (mut worst, mut ages) = (Worst::default(), Ages::new(keys.len(), true));
            worst.rebuild(&keys, &ages);
            for (step, child) in (0..).zip(children) {
                let slot = (0..keys.len()).min_by_key(|&slot| (keys[slot], ages.birth(slot))).unwrap();
                prop_assert_eq!(worst.slot(), slot);
                let child = child * spread + step * drift / 4;
                worst.replace(child, &keys);
                keys[slot] = child;
                ages.date(slot);
            }
        }
    }
}
