//! Working memory that each thread keeps, so that an evaluation allocates nothing.

use crate::support::buffer::Buffer;
use crate::support::genome::unpack;
use crate::support::key::Key;
use bytemuck::Pod;
use std::cell::RefCell;

thread_local! {
    static SCRATCH: RefCell<Buffer<u8>> = RefCell::new(Buffer::zeroed(0));
}

/// Lends `len` items, holding whatever was left there. `work` must not borrow any more.
#[inline(always)]
pub fn with_scratch<T: Pod, R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
    let bytes = len * size_of::<T>();
    SCRATCH.with_borrow_mut(|scratch| {
        if scratch.len() < bytes {
            *scratch = Buffer::zeroed(bytes.next_multiple_of(64));
        }
        work(bytemuck::cast_slice_mut(&mut scratch[..bytes]))
    })
}

/// Gives each genome the key of its first `positions` bits, which `fitness` sees as bytes of 0 or 1.
/// That is the quickest way to read many of them one by one.
#[inline(always)]
pub fn unpacked(
    positions: usize,
    words: usize,
    genomes: &[u64],
    keys: &mut [Key],
    fitness: impl Fn(&[u8]) -> Key,
) {
    with_scratch(positions.next_multiple_of(8), |bits| {
        for (at, key) in keys.iter_mut().enumerate() {
            unpack(&genomes[at * words..][..words], bits);
            *key = fitness(bits);
        }
    });
}
