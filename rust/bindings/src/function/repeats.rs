//! Notices a function that gives one genome two scores, from the repeats that a run makes anyway.
//!
//! At first every genome is looked up. Later only those whose hash ends in a few zeros are, so a
//! genome that was sampled once is sampled again.

const TABLE_BITS: u32 = 12;
const SLOTS: usize = 1 << TABLE_BITS;
/// In the end one genome in 64 is sampled.
const SPARSEST: u64 = 63;
/// How many of the first scores show how much genomes differ.
const FIRST_SCORES: usize = 64;

pub(super) struct Repeats {
    /// A hash and its score, which is NaN in an empty slot.
    table: Vec<(u64, f64)>,
    /// A genome is skipped if its hash has any of these bits.
    skipped: u64,
    sparsest: u64,
    lookups: usize,
    first_scores: Vec<f64>,
    /// How much genomes differ, as last measured.
    spread: f64,
    is_vectorized: bool,
}

impl Repeats {
    pub(super) fn new(samples_all: bool, is_vectorized: bool) -> Self {
        Self {
            table: vec![(0, f64::NAN); SLOTS],
            skipped: 0,
            sparsest: if samples_all { 0 } else { SPARSEST },
            lookups: 0,
            first_scores: Vec::new(),
            spread: 0.0,
            is_vectorized,
        }
    }

    /// The hash of a genome in an epoch, if it is one to look up.
    #[inline(always)]
    pub(super) fn sampled(&self, genome: &[u64], epoch: u64) -> Option<u64> {
        // The folded multiplication of wyhash, with its constants.
        let mix = |hash: u64, word: &u64| {
            let product = u128::from(hash ^ word ^ 0xa076_1d64_78bd_642f) * 0xe703_7ed1_a0b4_28db;
            product as u64 ^ (product >> 64) as u64
        };
        let start = epoch.wrapping_mul(0x8ebc_6af0_9c88_c6e3);
        let hash = match genome {
            [word] => mix(start, word),
            _ => genome.iter().fold(start, mix),
        };
        (hash & self.skipped == 0).then_some(hash)
    }

    /// The place and the hash of the first to look up, among genomes that lie end to end.
    pub(super) fn first_sampled(
        &self,
        genomes: &[u64],
        words: usize,
        epoch: u64,
    ) -> Option<(usize, u64)> {
        let sampled = |(place, genome)| Some((place, self.sampled(genome, epoch)?));
        match words {
            1 => genomes.chunks_exact(1).enumerate().find_map(sampled),
            _ => genomes.chunks_exact(words).enumerate().find_map(sampled),
        }
    }

    /// Notes a score. Returns the genome's earlier one, if they differ by more than rounding.
    #[inline]
    pub(super) fn contradicted(&mut self, hash: u64, score: f64) -> Option<f64> {
        self.lookups += 1;
        if self.lookups.is_multiple_of(SLOTS) {
            self.skipped = (8 * self.skipped + 7).min(self.sparsest);
        }
        if self.first_scores.len() < FIRST_SCORES && score.is_finite() {
            self.first_scores.push(score);
        }
        let slot = &mut self.table[(hash >> (64 - TABLE_BITS)) as usize];
        let (known, before) = std::mem::replace(slot, (hash, score));
        let differs = (known == hash) & (before != score) & !before.is_nan();
        (differs && !self.is_rounding(before, score)).then_some(before)
    }

    /// Sums come out otherwise in another order, as in a batch of another size or on other threads.
    #[cold]
    fn is_rounding(&mut self, before: f64, now: f64) -> bool {
        let difference = (before - now).abs();
        let is_single = [before, now].iter().all(|&score| f64::from(score as f32) == score);
        let precision = if is_single { 2e-6 } else { 1e-9 };
        if !difference.is_finite() || difference <= precision * before.abs().max(now.abs()) {
            return difference.is_finite();
        }
        // Where terms cancel, the error goes by their size, for which the spread of scores stands.
        let share = if is_single || self.is_vectorized { 1e-4 } else { 1e-7 };
        if difference > share * self.spread {
            let recent = self.table.iter().map(|&(_, score)| score).filter(|s| s.is_finite());
            let first = interquartile_range(self.first_scores.clone());
            self.spread = first.max(interquartile_range(recent.collect()));
        }
        difference <= share * self.spread
    }
}

fn interquartile_range(mut scores: Vec<f64>) -> f64 {
    scores.sort_by(f64::total_cmp);
    let quartile = |which: usize| scores.get(scores.len() * which / 4).copied().unwrap_or(0.0);
    quartile(3) - quartile(1)
}
