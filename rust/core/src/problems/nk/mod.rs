//! NK landscapes (Kauffman and Levin).

mod nibbles;
mod optimum;
mod single;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::Kind;
use super::costs::Costs;
use super::groups::Groups;
use super::near::Readers;
use super::tables::permuted::{self, ByteTables, Extent};
use super::tables::vectors::with_vectors;
use super::tables::{gathered, row};
use crate::support::genome::{bit, words};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale};
use crate::support::random::{LANES, Purpose, Seed, Streams};
use single::Single;
use std::sync::OnceLock;

/// With fewer genomes in a batch, it is quicker to gather from heavy tables than to permute them.
const FEWEST_FOR_HEAVY_TABLES: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct Nk {
    pub n: usize,
    pub k: usize,
    pub adjacent: bool,
}

impl Nk {
    /// Heavy tables are priced as gathered, so that no driver counts on cheap small batches.
    pub(super) fn costs(self, isa: Isa) -> Costs {
        self.permuted_costs(isa).filter(|_| !self.has_heavy_tables()).unwrap_or_else(|| {
            let (Self { n, k, .. }, single) = (self, Single::nanoseconds(self, isa));
            gathered::costs(n, n, n * (k + 1), self.table_bytes(), single)
        })
    }

    fn permuted_costs(self, isa: Isa) -> Option<Costs> {
        let single = Single::nanoseconds(self, isa);
        let extent = Extent { bits: self.n, tables: self.n, arity: self.k + 1, value_bytes: 4 };
        with_vectors!(isa, vectors => permuted::costs(vectors, extent, single))
    }

    /// Whether the tables are long and many. Permuting reads all of them, however few the genomes.
    fn has_heavy_tables(self) -> bool {
        self.k >= 7 && self.table_bytes() > 1 << 18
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

    #[inline(always)]
    fn evaluate(&self, genomes: &[u64], keys: &mut [Key]) {
        self.costs.evaluate(
            self.words(),
            genomes,
            keys,
            |genomes, keys| self.in_batches(genomes, keys),
            |genomes, keys| single::evaluate(self, genomes, keys),
        );
    }

    #[inline(never)]
    fn in_batches(&self, genomes: &[u64], keys: &mut [Key]) {
        with_vectors!(self.isa, vectors => {
            let lay_out = |_| ByteTables::new(vectors, &self.tables, self.nk.k + 1);
            let tables = || self.byte_tables.get_or_init(|| self.nk.permuted_costs(self.isa).map(lay_out));
            let may_pay = keys.len() >= FEWEST_FOR_HEAVY_TABLES || !self.nk.has_heavy_tables();
            match may_pay.then(tables).and_then(Option::as_ref) {
                Some(tables) => tables.evaluate(vectors, &self.loci, genomes, keys),
                None => gathered::evaluate(self.isa, &self.loci, &self.tables, genomes, keys, |sum| sum),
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

    #[inline(always)]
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
