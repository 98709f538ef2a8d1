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

/// Runs both batch kernels on every instruction set, whichever the costs would choose.
fn assert_batches_follow(landscape: &Landscape, genomes: &[Vec<bool>]) {
    let Landscape { loci, tables, .. } = landscape;
    let expected: Vec<_> = genomes.iter().map(|bits| plain(landscape, bits)).collect();
    let packed: Vec<_> = genomes.iter().flat_map(|bits| pack(bits.iter().copied())).collect();
    let mut gathered = vec![-1; genomes.len()];
    for isa in Isa::available() {
        gathered.fill(-1);
        gathered::evaluate(isa, loci, tables, &packed, &mut gathered, |sum| sum);
        assert!(gathered.iter().map(|&key| landscape.scale().value(key)).eq(expected.clone()));
        with_vectors!(isa, vectors => assert_permuted(vectors, landscape, &packed, &gathered));
    }
    assert_permuted(EmulatedVbmi, landscape, &packed, &gathered);
    assert_permuted(Portable, landscape, &packed, &gathered);
}

fn assert_permuted<V: Vectors>(vectors: V, of: &Landscape, packed: &[u64], gathered: &[Key]) {
    let Landscape { loci, tables, nk, .. } = of;
    if permuted::takes::<V>(nk.k + 1) {
        let mut permuted = vec![-1; gathered.len()];
        ByteTables::new(vectors, tables, nk.k + 1).evaluate(vectors, loci, packed, &mut permuted);
        assert_eq!(permuted, gathered);
    }
}

proptest! {
    #![proptest_config(few_cases())]
    #[test]
    fn follows_the_definition(
        n in prop_oneof![1..140usize, 140..600usize, 600..2200usize],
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
        n in prop_oneof![9..70usize, 70..600usize],
        k in 0..9usize,
        count in 1..270usize,
        instance: u64,
        greatest_values in proptest::bool::weighted(0.2),
        unused_bits in prop_oneof![Just(0), 0..32u32],
    ) {
        let mut landscape = Landscape::new(Nk { n, k, adjacent: false }, instance, fastest());
        if greatest_values {
            landscape.tables.fill(u32::MAX);
        }
        landscape.tables.iter_mut().for_each(|value| *value >>= unused_bits);
        let genomes = Random::new(instance).genomes(count, n);
        assert_batches_follow(&landscape, &genomes);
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
fn long_batches_follow_the_definition() {
    // The second has tables so large that they are fetched ahead.
    for (n, k, count) in [(70, 9, 257), (200, 13, gathered::LONG_BATCH + 130), (20, 17, 600)] {
        let nk = Nk { n, k, adjacent: false };
        let genomes = Random::new(1).genomes(count, n);
        assert_batches_follow(&Landscape::new(nk, 1, fastest()), &genomes);
    }
}

#[test]
fn random_neighbours_are_distinct_and_even() {
    let nk = Nk { n: 5, k: 2, adjacent: false };
    let read_by_locus_3 = |instance| {
        let loci = Landscape::new(nk, instance, fastest()).loci;
        loci.get(3).iter().map(|position| 1 << position).sum()
    };
    let chance = |set: usize| if set & 8 != 0 && set.count_ones() == 3 { 1.0 / 6.0 } else { 0.0 };
    assert_frequencies((0..20_000).map(read_by_locus_3), 32, chance);
}
