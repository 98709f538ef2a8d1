use super::*;
use crate::kernels::testing::{Random, few_cases, keys_by, pack_all, term_counts};
use crate::kernels::vectors::emulated::{LIKE_NEON, LIKE_VBMI};
use crate::support::genome::words;
use proptest::prelude::*;

proptest! {
    #![proptest_config(few_cases())]
    #[test]
    fn every_kernel_follows_the_definition_on_whole_weights(
        bits in prop_oneof![1..40usize, 40..300usize],
        terms in term_counts(),
        (longest, heaviest) in (0..7usize, prop_oneof![0..3u32, 0..34u32]),
        (is_xor, count, seed) in (any::<bool>(), 2..200usize, any::<u64>()),
    ) {
        let mut random = Random::new(seed);
        let lengths = random.indices(terms, longest + 1);
        let terms: Vec<_> = lengths.iter().map(|&length| random.indices(length as usize, 2 * bits)).collect();
        let weights: Vec<Key> = terms.iter().map(|_| random.below(2 << heaviest) as Key - (1 << heaviest)).collect();
        let definition = |bits: &Vec<bool>| -> Key {
            let holds = |term: &[u32]| {
                let is_true = |&&literal: &&u32| bits[literal as usize / 2] == literal.is_multiple_of(2);
                let true_literals = term.iter().filter(is_true).count();
                if is_xor { true_literals % 2 == 1 } else { true_literals == term.len() }
            };
            terms.iter().zip(&weights).filter(|(term, _)| holds(term)).map(|(_, weight)| -weight).sum()
        };
        let genomes = random.genomes(count, bits);
        let expected: Vec<Key> = genomes.iter().map(definition).collect();

        let gate = if is_xor { Gate::Xor } else { Gate::And };
        let floats = weights.iter().map(|&weight| weight as f64).collect();
        let sum = Arc::new(TermSum::new(gate, Groups::new(terms.concat(), lengths), floats, Objective::Remainder(0)));
        let mut kernels = vec![tabulated::kernel(LIKE_VBMI, &sum), tabulated::kernel(LIKE_NEON, &sum)];
        prop_assert!(heaviest > 18 || kernels.iter().all(Option::is_some));
        for isa in Isa::available() {
            kernels.extend(Method::ALL.map(|(method, _)| sum.clone().kernel(method, isa)));
        }
        for kernel in kernels.iter().flatten() {
            prop_assert_eq!(&keys_by(&**kernel, &genomes), &expected);
        }

        let packed = pack_all(&genomes[..2]);
        let (parent, child) = packed.split_at(words(bits));
        prop_assert_eq!(sum.key_near((parent, expected[0]), child, f64::INFINITY), Some(expected[1]));
    }
}
