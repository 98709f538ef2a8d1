use super::*;
use crate::kernels::testing::{Random, few_cases, keys_by, pack_all};
use crate::kernels::vectors::emulated::{LIKE_NEON, LIKE_VBMI};
use crate::support::genome::words;
use proptest::prelude::*;

fn plain(sum: &TableSum<u32>, bits: &[bool]) -> Key {
    let value = |(reads, table): (&[u32], &[u32])| {
        let digits = reads.iter().enumerate();
        Key::from(
            table
                [digits.map(|(digit, &at)| usize::from(bits[at as usize]) << digit).sum::<usize>()],
        )
    };
    sum.reads.iter().zip(sum.values.chunks(1 << sum.arity())).map(value).sum()
}

/// Checks every kernel on every instruction set, and on the shapes of vectors of other processors.
fn assert_kernels_follow(sum: TableSum<u32>, genomes: &[Vec<bool>]) {
    let expected: Vec<Key> = genomes.iter().map(|bits| plain(&sum, bits)).collect();
    let sum = Arc::new(sum);
    let mut kernels = vec![
        permuted::kernel(LIKE_VBMI, &sum),
        permuted::kernel(LIKE_NEON, &sum),
        row_finder::kernel(LIKE_VBMI, sum.clone()),
        row_finder::kernel(LIKE_NEON, sum.clone()),
    ];
    for isa in Isa::available() {
        kernels.extend(Method::ALL.map(|(method, _)| sum.clone().kernel(method, isa)));
    }
    for (index, kernel) in kernels.iter().enumerate() {
        if let Some(kernel) = kernel {
            assert_eq!(keys_by(&**kernel, genomes), expected, "kernel {index}");
        }
    }
}

fn random_sum(random: &mut Random, bits: usize, tables: usize, arity: usize) -> TableSum<u32> {
    let reads = random.indices(tables * arity, bits);
    TableSum::of_integers(reads, arity, random.indices(tables << arity, 1 << 32))
}

proptest! {
    #![proptest_config(few_cases())]
    #[test]
    fn every_kernel_follows_the_definition(
        bits in prop_oneof![1..70usize, 70..2200usize],
        (tables, arity, count) in (1..300usize, 1..11usize, 1..270usize),
        greatest_values in proptest::bool::weighted(0.2),
        unused_bits in prop_oneof![Just(0), 0..32u32],
        seed: u64,
    ) {
        let mut random = Random::new(seed);
        let mut sum = random_sum(&mut random, bits, tables, arity);
        for value in &mut sum.values {
            *value = if greatest_values { u32::MAX } else { *value } >> unused_bits;
        }
        assert_kernels_follow(sum, &random.genomes(count, bits));
    }
}

#[test]
fn long_batches_and_large_tables_follow_the_definition() {
    for (tables, arity, count) in [(9, 16, 70), (9, 18, 70), (20, 10, gathered::LONG_BATCH + 130)] {
        let mut random = Random::new(1);
        assert_kernels_follow(
            random_sum(&mut random, 200, tables, arity),
            &random.genomes(count, 200),
        );
    }
}

#[test]
fn a_child_is_scored_from_its_parent_while_few_enough_tables_change() {
    // Table i reads positions i and i + 1, so a flip in the middle touches 2 tables of 100.
    let mut random = Random::new(1);
    let reads = (0..100).flat_map(|table| [table, table + 1]).collect();
    let sum = TableSum::of_integers(reads, 2, random.indices(400, 1 << 32));
    let mut genomes = vec![random.genomes(1, 101).remove(0); 2];
    genomes[1][70] ^= true;
    let packed = pack_all(&genomes);
    let (parent, child) = packed.split_at(words(101));
    let parent = (parent, plain(&sum, &genomes[0]));
    assert_eq!(sum.key_near(parent, child, 0.025), Some(plain(&sum, &genomes[1])));
    assert_eq!(sum.key_near(parent, child, 0.015), None);
}
