//! NK landscapes (Kauffman and Levin).

mod kernels;
mod optimum;

use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use crate::support::random::{LANES, Purpose, Seed, Streams};
use kernels::Kernel;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Nk {
    pub n: usize,
    pub k: usize,
    pub adjacent: bool,
}

pub struct Landscape {
    nk: Nk,
    /// For each locus, itself and its neighbours, ascending. The first is its index's lowest bit.
    pub(super) loci: Vec<u32>,
    /// For each locus, 2^(k+1) contributions in units of 2^-32.
    tables: Vec<u32>,
    kernel: Kernel,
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
                (1..=k).for_each(|offset| _ = add(offset));
            } else {
                stream.subset(k, n - 1, |other| add(other + 1));
            }
            loci[start..].sort_unstable();
        }
        let mut tables = vec![0; (n << (k + 1)).next_multiple_of(2 * LANES)];
        let mut streams: Streams = seed.streams(Purpose::Landscape, 1);
        let pairs: &mut [[u8; 8]] = bytemuck::cast_slice_mut(&mut tables);
        isa.run(
            #[inline(always)]
            || streams.fill(pairs, |[word]| word.to_le_bytes()),
        );
        tables.truncate(n << (k + 1));
        Self { nk, kernel: Kernel::new(n, k + 1, &loci, isa), loci, tables }
    }

    /// The positions that each locus reads, and its contributions.
    pub fn parts(&self) -> (&[u32], &[u32]) {
        (&self.loci, &self.tables)
    }

    pub(super) fn scale(&self) -> Scale {
        Scale::Integer { divisor: ((self.nk.n as u64) << 32) as f64 }
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, genomes: &[u64], keys: &mut [Key]) {
        self.kernel.evaluate(self, genomes, keys);
    }

    fn words(&self) -> usize {
        words(self.nk.n)
    }

    /// Each locus's positions and table.
    fn lookups(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        self.loci.chunks_exact(self.nk.k + 1).zip(self.tables.chunks_exact(2 << self.nk.k))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::Problem;
    use crate::testing::{assert_frequencies, assert_scores, fastest, seeded};
    use proptest::{collection::vec, prelude::*};

    fn plain(landscape: &Landscape, bits: &[bool]) -> f64 {
        let contribution = |(loci, table): (&[u32], &[u32])| {
            let row = loci.iter().rfold(0, |row, &at| 2 * row + usize::from(bits[at as usize]));
            f64::from(table[row]) / 2f64.powi(32)
        };
        landscape.lookups().map(contribution).sum::<f64>() / bits.len() as f64
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn every_kernel_agrees_with_the_definition(
            bits in prop_oneof![vec(any::<bool>(), 1..140), vec(any::<bool>(), 140..600)],
            k in 0..11usize,
            adjacent: bool,
            instance: u64,
        ) {
            let nk = Nk { n: bits.len(), k: k.min(bits.len() - 1), adjacent };
            let expected = plain(&Landscape::new(nk, instance, fastest()), &bits);
            assert_scores(|isa| Problem::Nk(Landscape::new(nk, instance, isa)), &bits, expected);
        }

        #[test]
        fn the_optimum_is_the_maximum(n in 1..11usize, k in 0..10usize, adjacent: bool, instance: u64) {
            let landscape = Landscape::new(Nk { n, k: k % n, adjacent }, instance, fastest());
            let genome = |code: u32| (0..n).map(|at| (code >> at) & 1 == 1).collect::<Vec<_>>();
            let best = (0..1 << n).map(|code| plain(&landscape, &genome(code))).fold(0.0, f64::max);
            prop_assert_eq!(landscape.optimum_by_enumeration(), best);
            if adjacent {
                prop_assert_eq!(landscape.optimum_of_ring(), best);
            }
        }
    }

    #[test]
    fn random_neighbours_are_distinct_and_even() {
        let nk = Nk { n: 5, k: 2, adjacent: false };
        let read_by_locus_3 = |instance| {
            let loci = Landscape::new(nk, instance, fastest()).loci;
            loci[9..12].iter().map(|position| 1 << position).sum()
        };
        let chance =
            |set: usize| if set & 8 != 0 && set.count_ones() == 3 { 1.0 / 6.0 } else { 0.0 };
        assert_frequencies((0..20_000).map(read_by_locus_3), 32, chance);
    }
}
