use super::*;
use crate::kernels::testing::few_cases;
use crate::problems::Problem;
use crate::problems::testing::assert_follows;
use crate::testing::{assert_frequencies, fastest};
use proptest::prelude::*;

fn plain(landscape: &Landscape, bits: &[bool]) -> f64 {
    let contribution = |(loci, table): (&[u32], &[u32])| {
        let row = loci.iter().rfold(0, |row, &at| 2 * row + usize::from(bits[at as usize]));
        f64::from(table[row]) / 2f64.powi(32)
    };
    landscape.lookups().map(contribution).sum::<f64>() / bits.len() as f64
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
        let problem = Problem::Nk(Landscape::new(nk, instance, fastest()));
        assert_follows(&problem, n, instance, |bits| plain(&landscape, bits));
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
        let landscape = Landscape::new(nk, instance, fastest());
        landscape.sum.reads().get(3).iter().map(|position| 1 << position).sum()
    };
    let chance = |set: usize| if set & 8 != 0 && set.count_ones() == 3 { 1.0 / 6.0 } else { 0.0 };
    assert_frequencies((0..20_000).map(read_by_locus_3), 32, chance);
}
