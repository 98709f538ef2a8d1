//! Sums of values that are looked up in tables, by a few bits of the genome each.
//!
//! A table *reads* some positions. Their bits are the binary digits of its *row*, the lowest first.
//!
//! | Kernel | Genomes at once | Suits |
//! |---|---|---|
//! | `pext` | 1 | Genomes of one word |
//! | `row_finder` | 1 | Longer genomes |
//! | `permuted` | 16 to 128 | Small tables of whole numbers |
//! | `gathered` | 64 | Any table |

mod byte_planes;
#[allow(unsafe_code)]
mod gathered;
pub(super) mod permuted;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod pext;
mod row_finder;
#[cfg(test)]
mod tests;

use super::near::{Readers, WholeTerms};
use super::scratch::unpacked;
use super::vectors::with_vectors;
use super::{Groups, Kernel, Method, Sum};
use crate::support::genome::bit;
use crate::support::isa::Isa;
use crate::support::key::{Key, float_key};
use bytemuck::Pod;
use gathered::Gathered;
use std::ops::Add;
use std::sync::Arc;

/// What a table holds.
pub trait Value: Pod + Send + Sync {
    /// What such values are added up in. It has the size of a key, and its zero has no bit set.
    type Total: Pod + Default + From<Self> + Add<Output = Self::Total>;
    /// A table that reads nothing and adds nothing.
    const ZERO_TABLE: &[Self];

    fn key(total: Self::Total) -> Key;
}

impl Value for u32 {
    type Total = Key;
    const ZERO_TABLE: &[Self] = &[0];

    fn key(total: Key) -> Key {
        total
    }
}

impl Value for f64 {
    type Total = f64;
    const ZERO_TABLE: &[Self] = &[0.0];

    fn key(total: f64) -> Key {
        float_key(total, false)
    }
}

/// The sum, in order, of one value from each table.
pub struct TableSum<V> {
    reads: Groups,
    /// The tables, end to end. One that reads r positions has 2^r values.
    values: Vec<V>,
    readers: Readers,
}

impl<V: Value> TableSum<V> {
    pub fn reads(&self) -> &Groups {
        &self.reads
    }

    pub fn values(&self) -> &[V] {
        &self.values
    }
}

impl TableSum<f64> {
    pub fn of_floats(reads: Groups, values: Vec<f64>) -> Self {
        Self { reads, values, readers: Readers::default() }
    }
}

impl TableSum<u32> {
    /// Every table reads `arity` positions, so they all have one size.
    pub fn of_integers(reads: Vec<u32>, arity: usize, values: Vec<u32>) -> Self {
        let reads = Groups::even(reads, arity);
        assert!(reads.len() > 0 && values.len() == reads.len() << arity);
        Self { reads, values, readers: Readers::default() }
    }

    fn arity(&self) -> usize {
        self.reads.get(0).len()
    }
}

impl Sum for TableSum<f64> {
    fn positions(&self) -> usize {
        self.reads.bound().max(1)
    }

    fn kernel(self: Arc<Self>, method: Method, isa: Isa) -> Option<Box<dyn Kernel>> {
        match method {
            Method::Definition => Some(Box::new(Definition(self))),
            Method::Gathered => Some(Box::new(Gathered::new(self, isa))),
            _ => None,
        }
    }

    /// Floats round, so a sum that is updated differs from one that is added in order.
    fn key_near(&self, _: (&[u64], Key), _: &[u64], _: f64) -> Option<Key> {
        None
    }
}

impl Sum for TableSum<u32> {
    fn positions(&self) -> usize {
        self.reads.bound()
    }

    fn kernel(self: Arc<Self>, method: Method, isa: Isa) -> Option<Box<dyn Kernel>> {
        match method {
            Method::Definition => Some(Box::new(Definition(self))),
            #[cfg(target_arch = "x86_64")]
            Method::Pext => pext::kernel(self, isa),
            Method::RowFinder => with_vectors!(isa, vectors => row_finder::kernel(vectors, self)),
            Method::Gathered => Some(Box::new(Gathered::new(self, isa))),
            Method::Permuted => with_vectors!(isa, vectors => permuted::kernel(vectors, &self)),
            _ => None,
        }
    }

    fn key_near(&self, parent: (&[u64], Key), child: &[u64], most_share: f64) -> Option<Key> {
        Some(parent.1 + self.readers.change(self, parent.0, child, most_share)?)
    }
}

impl WholeTerms for TableSum<u32> {
    fn terms(&self) -> &Groups {
        &self.reads
    }

    fn position(item: u32) -> usize {
        item as usize
    }

    #[inline(always)]
    fn value(&self, table: usize, genome: &[u64]) -> i64 {
        let reads = self.reads.get(table);
        self.values[(table << reads.len()) + row(reads, |at| bit(genome, at))].into()
    }
}

struct Definition<V>(Arc<TableSum<V>>);

impl<V: Value> Kernel for Definition<V> {
    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        let TableSum { reads, values, .. } = &*self.0;
        unpacked(reads.bound(), words, genomes, keys, |bits| {
            let (mut total, mut start) = (V::Total::default(), 0);
            for reads in reads.iter() {
                total = total + values[start + row(reads, |at| bits[at].into())].into();
                start += 1 << reads.len();
            }
            V::key(total)
        });
    }
}

/// The row of a table that reads these positions. `bit` gives the genome's bit at a position.
#[inline(always)]
fn row(reads: &[u32], bit: impl Fn(usize) -> u64) -> usize {
    reads.iter().rfold(0, |row, &position| 2 * row + bit(position as usize)) as usize
}
