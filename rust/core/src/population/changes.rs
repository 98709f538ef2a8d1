//! Which members changed since a selection last looked, for one that keeps weights of its own.

#[derive(Default)]
pub struct Changes {
    everything: bool,
    slots: Vec<u32>,
}

impl Changes {
    pub fn note_all(&mut self) {
        self.everything = true;
        self.slots.clear();
    }

    #[inline]
    pub(super) fn note(&mut self, slot: usize, size: usize) {
        if self.slots.len() == size {
            self.note_all();
        }
        self.slots.push(slot as u32);
    }

    /// Whether any member may have changed. If so, the changes are forgotten.
    #[inline]
    pub fn take_everything(&mut self) -> bool {
        if self.everything {
            self.slots.clear();
        }
        std::mem::take(&mut self.everything)
    }

    /// Forgets one changed slot, and returns it.
    #[inline]
    pub fn take_one(&mut self) -> Option<usize> {
        self.slots.pop().map(|slot| slot as usize)
    }
}
