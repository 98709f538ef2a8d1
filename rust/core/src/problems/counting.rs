//! Problems that count ones.

use crate::support::key::Key;

#[inline(always)]
pub fn one_max(genome: &[u64]) -> Key {
    genome.iter().map(|word| Key::from(word.count_ones())).sum()
}

#[inline(always)]
pub fn leading_ones(genome: &[u64]) -> Key {
    let full = genome.iter().take_while(|&&word| word == !0).count();
    64 * full as Key + genome.get(full).map_or(0, |word| word.trailing_ones().into())
}
