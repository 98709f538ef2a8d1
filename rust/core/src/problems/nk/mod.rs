//! NK landscapes (Kauffman and Levin).

mod optimum;
mod single;

use super::Kind;
use super::costs::Costs;
use super::groups::Groups;
use super::near::Readers;
use super::tables::permuted::{self, ByteTables};
use super::tables::vectors::with_vectors;
use super::tables::{gathered, row};
use crate::support::genome::{bit, words};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use crate::support::random::{LANES, Purpose, Seed, Streams};
use single::Single;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug)]
pub struct Nk {
    pub n: usize,
    pub k: usize,
    pub adjacent: bool,
}

impl Nk {
    pub(super) fn costs(self, isa: Isa) -> Costs {
        self.permuted_costs(isa).unwrap_or_else(|| {
            let (Self { n, k, .. }, single) = (self, Single::nanoseconds(self, isa));
            with_vectors!(isa, vectors => {
                gathered::costs(vectors, n, n, n * (k + 1), self.table_bytes(), single)
            })
        })
    }

    fn permuted_costs(self, isa: Isa) -> Option<Costs> {
        let single = Single::nanoseconds(self, isa);
        with_vectors!(isa, vectors => permuted::costs(vectors, self.n, self.k + 1, single))
    }

    fn table_bytes(self) -> usize {
        (size_of::<u32>() * self.n) << (self.k + 1)
    }
}

/// The kernels' own tables are built on first use, since many landscapes serve one short run.
pub struct Landscape {
    nk: Nk,
    /// For each locus, itself and its neighbours, ascending. The first is its row's lowest digit.
    loci: Groups,
    /// For each locus, 2^(k+1) contributions in units of 2^-32.
    tables: Vec<u32>,
    /// The instruction set that the kernels are laid out for.
    isa: Isa,
    costs: Costs,
    byte_tables: OnceLock<Option<ByteTables>>,
    single: OnceLock<Single>,
    readers: OnceLock<Readers>,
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
        Self {
            nk,
            loci: Groups::even(loci, k + 1),
            tables,
            isa,
            costs: nk.costs(isa),
            byte_tables: OnceLock::new(),
            single: OnceLock::new(),
            readers: OnceLock::new(),
        }
    }

    /// The positions that each locus reads, and its contributions.
    pub fn parts(&self) -> (&[u32], &[u32]) {
        (self.loci.items(), &self.tables)
    }

    pub(super) fn evaluate(&self, genomes: &[u64], keys: &mut [Key]) {
        self.costs.evaluate(
            self.words(),
            genomes,
            keys,
            |genomes, keys| self.in_batches(genomes, keys),
            |genomes, keys| {
                self.single.get_or_init(|| Single::new(self)).evaluate(self, genomes, keys);
            },
        );
    }

    fn in_batches(&self, genomes: &[u64], keys: &mut [Key]) {
        with_vectors!(self.isa, vectors => {
            let lay_out = |_| ByteTables::new(vectors, &self.tables, self.nk.k + 1);
            match self.byte_tables.get_or_init(|| self.nk.permuted_costs(self.isa).map(lay_out)) {
                Some(tables) => tables.evaluate(vectors, &self.loci, genomes, keys),
                None => gathered::evaluate(vectors, &self.loci, &self.tables, genomes, keys, |sum: Key| sum),
            }
        });
    }

    /// What it costs to find a locus's contribution before and after a flip.
    fn reader_nanoseconds(&self) -> f64 {
        5.0 + 1.6 * (self.nk.k + 1) as f64
    }

    fn words(&self) -> usize {
        words(self.nk.n)
    }

    /// Each locus's positions and table.
    fn lookups(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        self.loci.items().chunks_exact(self.nk.k + 1).zip(self.tables.chunks_exact(2 << self.nk.k))
    }
}

impl Kind for Landscape {
    fn scale(&self) -> Scale {
        Scale::Integer { divisor: ((self.nk.n as u64) << 32) as f64 }
    }

    fn evaluate(&self, _: Isa, words: usize, genomes: &[u64], keys: &mut [Key]) {
        assert_eq!(words, self.words());
        self.evaluate(genomes, keys);
    }

    fn nanoseconds(&self, _: Isa, count: usize) -> f64 {
        self.costs.nanoseconds(count)
    }

    fn key_near(&self, parent: &[u64], parent_key: Key, child: &[u64]) -> Option<Key> {
        self.near_nanoseconds()?;
        let most = self.costs.nanoseconds(1) / self.reader_nanoseconds();
        let contribution = |locus: usize, genome: &[u64]| {
            Key::from(
                self.tables
                    [locus << (self.nk.k + 1) | row(self.loci.get(locus), |at| bit(genome, at))],
            )
        };
        let readers = self.readers.get_or_init(|| Readers::new(&self.loci, |position| position));
        Some(parent_key + readers.change(parent, child, most as usize, contribution)?)
    }

    fn near_nanoseconds(&self) -> Option<f64> {
        let flip = 20.0 + (self.nk.k + 1) as f64 * self.reader_nanoseconds();
        (flip < self.costs.nanoseconds(1)).then_some(flip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problems::Problem;
    use crate::problems::tables::vectors::{EmulatedVbmi, Portable, Vectors};
    use crate::problems::testing::{Random, assert_follows, few_cases};
    use crate::support::genome::pack;
    use crate::testing::{assert_frequencies, fastest};
    use proptest::prelude::*;

    fn plain(landscape: &Landscape, bits: &[bool]) -> f64 {
        let contribution = |(loci, table): (&[u32], &[u32])| {
            let row = loci.iter().rfold(0, |row, &at| 2 * row + usize::from(bits[at as usize]));
            f64::from(table[row]) / 2f64.powi(32)
        };
        landscape.lookups().map(contribution).sum::<f64>() / bits.len() as f64
    }

    /// Runs both batch kernels, whichever the costs would choose.
    fn assert_batches_follow(vectors: impl Vectors, landscape: &Landscape, genomes: &[Vec<bool>]) {
        let Landscape { loci, tables, nk, .. } = landscape;
        let expected: Vec<_> = genomes.iter().map(|bits| plain(landscape, bits)).collect();
        let packed: Vec<_> = genomes.iter().flat_map(|bits| pack(bits.iter().copied())).collect();
        let [mut permuted, mut gathered] = [(); 2].map(|()| vec![-1; genomes.len()]);
        ByteTables::new(vectors, tables, nk.k + 1).evaluate(vectors, loci, &packed, &mut permuted);
        gathered::evaluate(vectors, loci, tables, &packed, &mut gathered, |sum: Key| sum);
        assert_eq!(permuted, gathered);
        assert!(permuted.iter().map(|&key| landscape.scale().value(key)).eq(expected));
    }

    proptest! {
        #![proptest_config(few_cases())]
        #[test]
        fn follows_the_definition(
            n in prop_oneof![1..140usize, 140..600usize],
            k in 0..11usize,
            adjacent: bool,
            instance: u64,
        ) {
            let nk = Nk { n, k: k.min(n - 1), adjacent };
            let landscape = Landscape::new(nk, instance, fastest());
            let problem = |isa| Problem::Nk(Landscape::new(nk, instance, isa));
            assert_follows(problem, n, instance, |bits| plain(&landscape, bits));
        }

        #[test]
        fn batches_of_every_width_follow_the_definition(
            n in prop_oneof![7..70usize, 70..600usize],
            k in 0..7usize,
            count in 1..140usize,
            instance: u64,
            greatest_values in proptest::bool::weighted(0.2),
        ) {
            let mut landscape = Landscape::new(Nk { n, k, adjacent: false }, instance, fastest());
            if greatest_values {
                landscape.tables.fill(u32::MAX);
            }
            let genomes = Random::new(instance).genomes(count, n);
            assert_batches_follow(EmulatedVbmi, &landscape, &genomes);
            assert_batches_follow(Portable, &landscape, &genomes);
            for isa in Isa::available() {
                with_vectors!(isa, vectors => assert_batches_follow(vectors, &landscape, &genomes));
            }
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
            loci.get(3).iter().map(|position| 1 << position).sum()
        };
        let chance =
            |set: usize| if set & 8 != 0 && set.count_ones() == 3 { 1.0 / 6.0 } else { 0.0 };
        assert_frequencies((0..20_000).map(read_by_locus_3), 32, chance);
    }
}
