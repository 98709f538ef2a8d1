//! Problems that count ones.

use crate::fitness::Key;

pub struct OneMax;

impl OneMax {
    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        genome.iter().map(|word| Key::from(word.count_ones())).sum()
    }
}

pub struct LeadingOnes;

impl LeadingOnes {
    #[inline(always)]
    pub(crate) fn key(&self, genome: &[u64]) -> Key {
        let full = genome.iter().take_while(|&&word| word == !0).count();
        64 * full as Key + genome.get(full).map_or(0, |word| word.trailing_ones().into())
    }
}
