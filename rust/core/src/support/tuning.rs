//! Choices that change the speed and never the results.

use super::isa::Isa;
use std::sync::LazyLock;

/// Whether the fast path of this name may be used. The environment variable `SSGA_FAST_WITHOUT`
/// lists those that may not, with commas, so that a benchmark can measure what each one gains.
#[inline]
pub(crate) fn is_enabled(name: &str) -> bool {
    static WITHOUT: LazyLock<Option<String>> =
        LazyLock::new(|| std::env::var("SSGA_FAST_WITHOUT").ok());
    WITHOUT.as_ref().is_none_or(|without| !without.split(',').any(|disabled| disabled == name))
}

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub isa: Isa,
    /// Random choices are drawn for about this many words of genome at a time.
    pub block_words: usize,
}

impl Tuning {
    pub fn new(isa: Isa) -> Self {
        Self { isa, block_words: 256 }
    }

    /// The matings whose random choices are drawn at a time. A multiple of 32 spends whole rows of
    /// every stream, even where a mating takes only half a word.
    pub(crate) fn block(self, words: usize, entrants: usize) -> usize {
        (self.block_words / words.max(entrants / 2)).max(1).next_multiple_of(32)
    }
}
