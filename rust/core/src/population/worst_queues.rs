//! Finds the least fit member, the oldest among equals, in constant time, as long as all keys lie
//! within 64 consecutive values. Each value has a queue of its members, oldest first.

#![allow(unsafe_code)]

use crate::support::key::Key;
use std::hint::select_unpredictable as select;

const QUEUES: usize = 64;

pub struct WorstQueues {
    /// Bit i tells whether a member has the key `base + i`.
    occupied: u64,
    base: Key,
    /// The node of the worst member.
    worst: u32,
    /// The key of a newborn that has taken that node, but has yet to change queues. Putting that
    /// off until the next child is bred lets the processor overlap the two.
    newborn: Option<Key>,
    /// A key's queue is the key modulo 64. Node q < 64 is the head of queue q, and node 64 + s is
    /// slot s. This is the node that follows each, or anything after a queue's last.
    next: Vec<u32>,
    /// Each queue's last node, which is its head if it is empty.
    last: [u32; QUEUES],
}

#[inline(always)]
fn queue_of(key: Key) -> usize {
    key as usize % QUEUES
}

impl WorstQueues {
    /// `None` if the keys lie too far apart. There must be two or more.
    pub fn new(keys: &[Key], birth: impl Fn(usize) -> u64) -> Option<Self> {
        assert!(keys.len() >= 2);
        let base = *keys.iter().min()?;
        if keys.iter().any(|key| key.abs_diff(base) >= QUEUES as u64) {
            return None;
        }
        let (next, last) =
            (vec![0; QUEUES + keys.len()], std::array::from_fn(|queue| queue as u32));
        let mut queues = Self { occupied: 0, base, worst: 0, newborn: None, next, last };
        let mut slots: Vec<u32> = (0..keys.len() as u32).collect();
        slots.sort_unstable_by_key(|&slot| birth(slot as usize));
        for slot in slots {
            queues.push(QUEUES as u32 + slot, keys[slot as usize]);
        }
        queues.worst = queues.head();
        Some(queues)
    }

    #[inline(always)]
    pub fn worst(&mut self) -> usize {
        if let Some(key) = self.newborn.take() {
            let node = self.worst;
            self.pop();
            // Found before the push, this need not wait for the newborn's key.
            let (least, head) = (self.least(), self.head());
            self.push(node, key);
            self.worst = select(key < least, node, head);
        }
        self.worst as usize - QUEUES
    }

    /// Gives the worst member's slot to a newborn, unless its key lies too far from the others.
    #[inline(always)]
    pub fn replace_worst(&mut self, key: Key) -> bool {
        self.worst();
        let fits = (key.wrapping_sub(self.base) as u64) < QUEUES as u64 || self.slide_to(key);
        self.newborn = fits.then_some(key);
        fits
    }

    #[inline(always)]
    fn pop(&mut self) {
        let queue = queue_of(self.least());
        let emptied = self.last[queue] == self.worst;
        *self.after(queue as u32) = *self.after(self.worst);
        self.last[queue] = select(emptied, queue as u32, self.last[queue]);
        self.occupied &= self.occupied - u64::from(emptied);
    }

    /// By slot, how many members with the same key are older. No newborn may be waiting.
    pub fn seniors(&self) -> Vec<u64> {
        let mut seniors = vec![0; self.next.len() - QUEUES];
        for (mut node, &last) in self.last.iter().enumerate() {
            for count in (0..).take(seniors.len()) {
                if node == last as usize {
                    break;
                }
                node = self.next[node] as usize;
                seniors[node - QUEUES] = count;
            }
        }
        seniors
    }

    #[inline(always)]
    fn after(&mut self, node: u32) -> &mut u32 {
        // SAFETY: every node that is passed, or stored anywhere, is a queue's head or a slot's.
        unsafe { self.next.get_unchecked_mut(node as usize) }
    }

    /// The first node of the least key's queue.
    #[inline(always)]
    fn head(&mut self) -> u32 {
        *self.after(queue_of(self.least()) as u32)
    }

    #[inline(always)]
    fn least(&self) -> Key {
        self.base + Key::from(self.occupied.trailing_zeros())
    }

    #[inline(always)]
    fn push(&mut self, node: u32, key: Key) {
        let last = std::mem::replace(&mut self.last[queue_of(key)], node);
        *self.after(last) = node;
        self.occupied |= 1 << queue_of(key.wrapping_sub(self.base));
    }

    /// Moves the window of 64 values so that it holds `key` too, if it can.
    #[cold]
    fn slide_to(&mut self, key: Key) -> bool {
        let greatest = (self.base + Key::from(self.occupied.ilog2())).max(key);
        let (least, members) = (self.least(), self.occupied >> self.occupied.trailing_zeros());
        let Some(spare) = (QUEUES as u64 - 1).checked_sub(greatest.abs_diff(least.min(key))) else {
            return false;
        };
        self.base = least.min(key) - spare as Key / 2;
        self.occupied = members << (least - self.base);
        true
    }
}
