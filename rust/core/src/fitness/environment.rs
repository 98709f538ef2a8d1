//! What stands between one replicate and its problem, when fitness changes or is noisy.

use super::masks::MaskSequence;
use crate::spec::Experiment;
use crate::support::draws::Draws;
use crate::support::genome::{flip, words, xor};
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use crate::support::random::{Purpose, Seed, below, halves, threshold};

/// Sums of fitness are kept in this unit, so that huge penalties do not overflow them.
pub const SUM_UNIT: f64 = (1u64 << 50) as f64;

/// The outcome of one evaluation.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub observed: Key,
    pub truth: Key,
}

impl Score {
    /// Without noise or change.
    #[inline(always)]
    pub fn exact(key: Key) -> Self {
        Self { observed: key, truth: key }
    }

    /// Whether its observed or its true fitness is better than that of `best`.
    #[inline(always)]
    pub fn beats(self, best: Self) -> bool {
        self.observed > best.observed || self.truth > best.truth
    }
}

#[repr(C)] // What every evaluation touches comes first.
pub struct Environment {
    /// The problem sees each genome XOR this.
    mask: Vec<u64>,
    /// The problem's own.
    scale: Scale,
    /// Whether the fitness is a count, which adds up faster as an integer.
    counts: bool,
    /// Of the true fitness of every evaluation. One of the two stays 0.
    whole_sum: i128,
    sum: f64,
    sd: f64,
    normals: Option<Box<Draws<f64>>>,
    misreadings: Option<Box<Misreadings>>,
    epoch: u64,
    masks: Option<Box<MaskSequence>>,
}

/// Bits that are flipped for one evaluation alone.
struct Misreadings {
    chance: u64,
    bits: u32,
    draws: Draws,
    genome: Vec<u64>,
}

impl Environment {
    pub fn new(experiment: &Experiment, scale: Scale, seed: Seed, isa: Isa) -> Self {
        let Experiment { bits, change, noise, .. } = *experiment;
        let (sd, flip) = noise.map_or((0.0, 0.0), |noise| (noise.sd, noise.flip));
        let misreadings = || Misreadings {
            chance: threshold(flip),
            bits: bits as u32,
            draws: Draws::new(seed.streams(Purpose::Misreading, 0), isa),
            genome: Vec::new(),
        };
        let masks = change.and_then(|change| change.masks);
        Self {
            mask: vec![0; words(bits)],
            scale,
            counts: matches!(scale, Scale::Integer { divisor: 1.0 }),
            whole_sum: 0,
            sum: 0.0,
            sd,
            normals: (sd > 0.0).then(|| Draws::new(seed.streams(Purpose::Noise, 0), isa).into()),
            misreadings: (flip > 0.0).then(|| misreadings().into()),
            epoch: 0,
            masks: masks.map(|rule| MaskSequence::new(rule, bits, seed).into()),
        }
    }

    /// The scale of the keys that the algorithm sees.
    pub fn observed_scale(&self) -> Scale {
        if self.normals.is_some() {
            Scale::Float { minimize: self.scale.minimizes() }
        } else {
            self.scale
        }
    }

    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn next_epoch(&mut self) {
        self.epoch += 1;
        if let Some(masks) = &mut self.masks {
            masks.advance(&mut self.mask, self.epoch);
        }
    }

    /// The sum of the true fitness of the evaluations that it has observed, over `evaluations`.
    pub fn online(&self, evaluations: u64) -> f64 {
        (self.sum + self.whole_sum as f64 / SUM_UNIT) / evaluations as f64 * SUM_UNIT
    }

    pub fn mask(&self) -> &[u64] {
        &self.mask
    }

    /// XORs a genome with the epoch's mask, which gives what the problem sees. A second call undoes it.
    #[inline(always)]
    pub fn apply_mask(&self, genome: &mut [u64]) {
        let words = genome.len();
        xor(genome, &self.mask[..words]);
    }

    pub fn misreads(&self) -> bool {
        self.misreadings.is_some()
    }

    /// If the next evaluation misreads this genome, the one that it reads.
    #[inline(always)]
    pub fn misread(&mut self, genome: &[u64]) -> Option<&mut [u64]> {
        let misreadings = self.misreadings.as_mut()?;
        let (coin, position) = halves(misreadings.draws.word());
        if coin >= misreadings.chance {
            return None;
        }
        misreadings.genome.clear();
        misreadings.genome.extend(genome.iter().copied());
        flip(&mut misreadings.genome, below(position, misreadings.bits) as usize);
        Some(&mut misreadings.genome)
    }

    /// Counts an evaluation, and returns the key that the algorithm sees. `read` is the key of the
    /// genome as it was read.
    #[inline(always)]
    pub fn observe(&mut self, truth: Key, read: Key) -> Key {
        match self.counts {
            true => self.whole_sum += i128::from(truth),
            false => self.sum += self.scale.value(truth) * (1.0 / SUM_UNIT),
        }
        let Some(normals) = &mut self.normals else { return read };
        float_key(self.scale.value(read) + self.sd * normals.normal(), self.scale.minimizes())
    }

    /// One whole evaluation. `evaluate` is the problem itself.
    #[inline(always)]
    pub fn score(
        &mut self,
        genome: &mut [u64],
        mut evaluate: impl FnMut(&mut [u64]) -> Option<Key>,
    ) -> Option<Score> {
        self.apply_mask(genome);
        let truth = evaluate(genome)?;
        let read = self.misread(genome).map_or(Some(truth), evaluate)?;
        self.apply_mask(genome);
        Some(Score { observed: self.observe(truth, read), truth })
    }
}
