//! NK landscapes (Kauffman and Levin).

mod optimum;
#[cfg(test)]
mod tests;

use crate::kernels::Evaluator;
use crate::kernels::tables::TableSum;
use crate::support::isa::Isa;
use crate::support::key::Scale;
use crate::support::random::{GENERATORS, Purpose, Seed, Streams};
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub struct Nk {
    pub n: usize,
    pub k: usize,
    pub adjacent: bool,
}

impl Nk {
    /// The time that `count` genomes are expected to take on any landscape of this shape.
    pub(super) fn nanoseconds(self, isa: Isa, count: usize) -> f64 {
        Evaluator::known_nanoseconds((self.n, self.k), isa, count)
            .unwrap_or_else(|| Landscape::new(self, 0, isa).evaluator.nanoseconds(isa, count))
    }
}

/// The fitness is the mean of a contribution from each locus.
pub struct Landscape {
    nk: Nk,
    /// A table for each locus, of 2^(k+1) contributions in units of 2^-32. It reads the locus and
    /// its neighbours in ascending order, and the first of those is its row's lowest digit.
    sum: Arc<TableSum<u32>>,
    pub(super) evaluator: Evaluator,
    isa: Isa,
}

impl Landscape {
    pub fn new(nk: Nk, instance: u64, isa: Isa) -> Self {
        let Nk { n, k, adjacent } = nk;
        assert!(k < n && k < 27);
        let seed = Seed { seed: instance, index: 0 };
        let mut stream = seed.streams::<1>(Purpose::Landscape, 0);
        let mut loci = Vec::with_capacity(n * (k + 1));
        for locus in 0..n {
            let start = loci.len();
            let mut add = |offset: usize| {
                let position = ((locus + offset) % n) as u32;
                let new = !loci[start..].contains(&position);
                loci.extend(new.then_some(position));
                new
            };
            add(0);
            if adjacent {
                for offset in 1..=k {
                    add(offset);
                }
            } else {
                stream.subset(k, n - 1, |other| add(other + 1));
            }
            loci[start..].sort_unstable();
        }
        let mut tables = vec![0; (n << (k + 1)).next_multiple_of(2 * GENERATORS)];
        let mut streams: Streams = seed.streams(Purpose::Landscape, 1);
        let pairs: &mut [[u8; 8]] = bytemuck::cast_slice_mut(&mut tables);
        isa.run(
            #[inline(always)]
            || streams.fill(pairs, |[word]| word.to_le_bytes()),
        );
        tables.truncate(n << (k + 1));
        let sum = Arc::new(TableSum::of_integers(loci, k + 1, tables));
        Self { nk, evaluator: Evaluator::new(sum.clone(), Some((n, k))), sum, isa }
    }

    /// The positions that each locus reads, and its contributions.
    pub fn parts(&self) -> (&[u32], &[u32]) {
        (self.sum.reads().items(), self.sum.values())
    }

    pub(super) fn scale(&self) -> Scale {
        Scale::Integer { divisor: ((self.nk.n as u64) << 32) as f64 }
    }

    /// Each locus's positions and table.
    fn lookups(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        self.sum.reads().iter().zip(self.sum.values().chunks_exact(2 << self.nk.k))
    }
}
