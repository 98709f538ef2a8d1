//! Checks a problem against its definition.

use super::Problem;
use crate::kernels::testing::{Random, keys_by, pack_all};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::Key;

/// The problem must give exactly the definition's values: on every instruction set, by every
/// kernel whether or not it is the fastest, in batches that are full or not, and from a parent.
#[track_caller]
pub fn assert_follows(
    problem: &Problem,
    bits: usize,
    seed: u64,
    definition: impl Fn(&[bool]) -> f64,
) {
    let mut random = Random::new(!seed);
    let mut genomes = random.genomes(65 + seed as usize % 70, bits);
    genomes[1] = genomes[0].clone();
    // These flips are neighbours, so that some terms read several of them.
    let first = random.below(bits);
    for bit in genomes[1][first..].iter_mut().take(random.below(4)) {
        *bit ^= true;
    }
    let expected: Vec<_> = genomes.iter().map(|genome| definition(genome)).collect();
    let values =
        |keys: &[Key]| keys.iter().map(|&key| problem.scale().value(key)).collect::<Vec<_>>();
    let (words, packed) = (words(bits), pack_all(&genomes));
    let mut keys = Vec::new();
    for isa in Isa::available() {
        let kernels = problem.evaluator().map_or(Vec::new(), |sum| sum.all_kernels(isa));
        for count in [1, 1 + random.below(64), genomes.len()] {
            keys = vec![-1; count];
            problem.evaluate(isa, words, &packed[..count * words], &mut keys);
            assert_eq!(values(&keys), expected[..count], "{count} genomes on {isa:?}");
            for (method, kernel) in &kernels {
                assert_eq!(keys_by(&**kernel, &genomes[..count]), keys, "{method:?} on {isa:?}");
            }
        }
    }
    if let Some(evaluator) = problem.evaluator() {
        let parent = (&packed[..words], keys[0]);
        for (child, &key) in packed.chunks(words).zip(&keys).take(3) {
            let near = evaluator.sum().key_near(parent, child, f64::INFINITY);
            assert!(near.is_none_or(|near| near == key));
        }
    }
}
