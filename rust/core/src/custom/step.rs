//! The `step` that a user's rule reads.

#![allow(unsafe_code)]

use bytemuck::Zeroable;
use std::cell::UnsafeCell;
use std::sync::Arc;

/// One call's view. A rule meets the same arrays at every call, so it can wrap them once.
pub struct Step<'a> {
    /// Holding a clone keeps every array's memory alive.
    pub arrays: &'a Arc<Arrays>,
    /// Fresh uniforms in [0, 1).
    pub random: &'a Arc<SharedArray<f64>>,
    pub oldest: usize,
    /// Greater for the fitter. This and `parents` mean nothing to a selection.
    pub child_fitness: f64,
    pub parents: [usize; 2],
    /// The evaluations spent, and that as a share of the budget. The share is NaN without a budget.
    pub evaluations: u64,
    pub progress: f64,
}

/// The population by slot, in the form that NumPy reads.
pub struct Arrays {
    pub bits: usize,
    /// A row of `bits` bytes, each 0 or 1, for each member.
    pub genomes: SharedArray<u8>,
    /// Greater for the fitter.
    pub fitness: SharedArray<f64>,
    /// Greater for the younger.
    pub births: SharedArray<i64>,
    /// The next younger slot, or -1.
    pub younger: SharedArray<i64>,
    /// The child that a replacement is asked about, or that a crossover or a mutation changes.
    pub child: SharedArray<u8>,
    /// Rules may write the last three: floats for the island, a row for each member, and the child's.
    pub state: Arc<SharedArray<f64>>,
    pub member_state: Arc<SharedArray<f64>>,
    pub child_state: Arc<SharedArray<f64>>,
}

/// An array that never moves. The engine and users' code take turns with it, the latter by a pointer.
pub struct SharedArray<T>(Box<[UnsafeCell<T>]>);

// SAFETY: others get only a raw pointer. References come from `write`, whose caller is alone.
unsafe impl<T: Send> Sync for SharedArray<T> {}

impl<T: Zeroable> SharedArray<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self(bytemuck::zeroed_slice_box(len))
    }

    pub fn as_ptr(&self) -> *const T {
        UnsafeCell::raw_get(self.0.as_ptr())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// # Safety
    /// While the result is held, no rule may run and nobody may hold a result of `write`.
    #[inline(always)]
    pub(crate) unsafe fn read(&self) -> &[T] {
        // SAFETY: by the caller's promise, nothing writes the cells meanwhile.
        unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len()) }
    }

    /// # Safety
    /// Only the array's maker may call this, and hold one result at a time, while no rule runs.
    #[expect(clippy::mut_from_ref)]
    #[inline(always)]
    pub(crate) unsafe fn write(&self) -> &mut [T] {
        // SAFETY: the cells allow writing, and the caller holds the only reference.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr().cast_mut(), self.len()) }
    }
}
