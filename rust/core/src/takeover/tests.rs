use super::*;
use crate::support::isa::Isa;
use crate::testing::{REPLACEMENTS, fastest, seeded};
use proptest::{prelude::*, sample::select};

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn results_depend_on_neither_tuning_nor_neighbours(
        replacement in select(&REPLACEMENTS[..10]),
        (size, p) in select(&[(2, 1.0), (2, 0.7), (3, 1.0), (4, 1.0)][..]),
        population in 2..40u32,
        copies in 0..40u32,
        random_start: bool,
        block_words in 1..500usize,
    ) {
        let (selection, copies) = (Tournament { size, p }, 1 + copies % (population - 1));
        let takeover = Takeover { population, replacement, selection, copies, random_start, seed: 1 };
        let watch = Watch::default();
        let expected = takeover.simulate(0..100, Tuning::new(fastest()), &watch);
        for isa in Isa::available() {
            let tuning = Tuning { isa, block_words };
            let parts = [0..64, 64..96, 96..100].map(|range| takeover.simulate(range, tuning, &watch));
            prop_assert_eq!(&parts.into_iter().flatten().collect::<Vec<_>>(), &expected);
        }
    }
}
