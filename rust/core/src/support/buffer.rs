//! Storage for blocks of draws.

use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// A slice that starts on a cache line, so that no vector store straddles two.
pub struct Buffer<T> {
    lines: Vec<CacheLine>,
    items: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// The items must fill whole cache lines.
    pub fn zeroed(len: usize) -> Self {
        assert!((len * size_of::<T>()).is_multiple_of(64));
        Self { lines: vec![CacheLine::zeroed(); len * size_of::<T>() / 64], items: PhantomData }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.lines)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}
