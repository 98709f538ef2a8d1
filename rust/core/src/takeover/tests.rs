use super::*;
use crate::support::isa::Isa;
use crate::testing::{REPLACEMENTS, SELECTIONS, fastest, seeded};
use proptest::{prelude::*, sample::select};

fn any_takeover() -> impl Strategy<Value = Takeover> {
    let steady = REPLACEMENTS[..12].iter().map(|&replacement| Scheme::SteadyState { replacement });
    let schemes: Vec<_> = steady.chain([Scheme::Generational {}]).collect();
    let starts = select(&[Start::Youngest, Start::Random][..]);
    // Conservative refuses the first selection, a tournament of one.
    (select(schemes), select(&SELECTIONS[1..]), 3..40u32, 0..40u32, starts).prop_map(
        |(scheme, selection, population, copies, start)| Takeover {
            population,
            scheme,
            selection,
            copies: 1 + copies % (population - 1),
            start,
            advantage: 1.5,
            max_steps: u64::MAX,
            seed: 1,
        },
    )
}

fn simulate(takeover: Takeover, replicates: Range<u64>, tuning: Tuning) -> Vec<Block> {
    takeover.simulate(replicates, &Rules::default(), tuning, &JobControl::default())
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn results_depend_on_neither_tuning_nor_neighbours(
        takeover in any_takeover(),
        max_steps in select(&[60, u64::MAX][..]),
        block_words in 1..500usize,
    ) {
        let takeover = Takeover { max_steps, ..takeover };
        let expected = simulate(takeover, 0..100, Tuning::new(fastest()));
        for isa in Isa::available() {
            let tuning = Tuning { isa, block_words };
            let parts = [0..64, 64..96, 96..100].map(|range| simulate(takeover, range, tuning));
            prop_assert_eq!(&parts.into_iter().flatten().collect::<Vec<_>>(), &expected);
        }
    }

    #[test]
    fn a_cap_changes_only_the_runs_that_pass_it(takeover in any_takeover(), max_steps in 1..300u64) {
        let [whole, capped] = [takeover, Takeover { max_steps, ..takeover }]
            .map(|takeover| simulate(takeover, 0..128, Tuning::new(fastest())).remove(0));
        for (row, (&ending, &steps)) in whole.endings.iter().zip(&whole.steps).enumerate() {
            let expected =
                if steps > max_steps { (Ending::Unfinished, max_steps) } else { (ending, steps) };
            prop_assert_eq!((capped.endings[row], capped.steps[row]), expected);
        }
        prop_assert!(whole.copies.starts_with(&capped.copies));
    }
}
