//! Crossover, as masks of the bits that a child takes from its second parent.

use crate::spec::{Crossover, CrossoverKind as Kind};
use crate::support::buffer::Buffer;
use crate::support::genome::{Width, ones_from, with_width, words, write_words};
use crate::support::isa::Isa;
use crate::support::random::{Purpose, Seed, Streams, below, halves, threshold};

pub struct Swaps {
    /// A genome's worth of words for each mating. Bits past the genome's end mean nothing.
    pub masks: Buffer<u64>,
    /// `None` when children always copy their parents.
    crossover: Option<Crossover>,
    bits: usize,
    /// For each mating, where the swapped span starts (low half) and ends (high half). After
    /// one cut it runs to the genome's end, so only its start is kept.
    spans: Buffer<u64>,
    /// The position of each word's first bit. Read from memory, these make one vector of eight.
    word_starts: Vec<u64>,
    span_streams: Streams,
    bit_streams: Option<Streams>,
}

impl Swaps {
    pub fn new(
        crossover: Option<Crossover>,
        matings: usize,
        bits: usize,
        seed: Seed,
        isa: Isa,
    ) -> Self {
        let crossover = crossover.filter(|crossover| match crossover.kind {
            Kind::OnePoint => bits >= 2,
            Kind::TwoPoint => bits >= 3,
            Kind::Uniform => true,
            Kind::Custom => false,
        });
        let uniform = matches!(crossover, Some(Crossover { kind: Kind::Uniform, .. }));
        Self {
            masks: Buffer::zeroed(matings * words(bits)),
            crossover,
            bits,
            spans: Buffer::zeroed(matings),
            word_starts: (0..words(bits) as u64).map(|word| 64 * word).collect(),
            span_streams: seed.streams_on(isa, Purpose::Crossover, 0),
            bit_streams: uniform.then(|| seed.streams(Purpose::Crossover, 1)),
        }
    }

    pub fn draw(&mut self, isa: Isa) {
        let Some(Crossover { kind, probability, .. }) = self.crossover else { return };
        let (chance, inner_cuts) = (threshold(probability), self.bits as u32 - 1);
        let (streams, spans, masks) = (&mut self.span_streams, &mut *self.spans, &mut *self.masks);
        let (words, word_starts, bit_streams) =
            (words(self.bits), &self.word_starts[..], &mut self.bit_streams);
        isa.run(
            #[inline(always)]
            move || {
                let span =
                    |coin, start, end: u64| if coin < chance { start | end << 32 } else { 0 };
                let end = 64 * words as u64;
                match kind {
                    Kind::OnePoint => streams.fill(spans, |[word]| {
                        let (coin, cut) = halves(word);
                        if coin < chance { 1 + below(cut, inner_cuts) } else { end }
                    }),
                    Kind::TwoPoint => streams.fill(spans, |[coin, cuts]| {
                        let (one, other) = halves(cuts);
                        let (one, other) = (below(one, inner_cuts), below(other, inner_cuts - 1));
                        let other = other + u64::from(other >= one);
                        span(coin >> 32, 1 + one.min(other), 1 + one.max(other))
                    }),
                    Kind::Uniform => streams.fill(spans, |[coin]| span(coin >> 32, 0, end)),
                    Kind::Custom => unreachable!("a custom crossover has no masks"),
                }
                if let Some(streams) = bit_streams {
                    streams.fill(masks, |[word]| word);
                    with_width!(words, width => clear_uncrossed(width, spans, masks));
                } else if matches!(kind, Kind::OnePoint) {
                    with_width!(words, width => paint(width, spans, word_starts, masks, from_cut));
                } else {
                    with_width!(words, width => paint(width, spans, word_starts, masks, between_cuts));
                }
            },
        );
    }
}

/// Empties the masks of the matings that have no span.
#[inline(always)]
fn clear_uncrossed(width: impl Width, spans: &[u64], masks: &mut [u64]) {
    for (mask, &span) in masks.chunks_exact_mut(width.words()).zip(spans) {
        let kept = u64::from(span != 0).wrapping_neg();
        mask.iter_mut().for_each(|word| *word &= kept);
    }
}

/// Sets each word of each mask to its `part`, given the span and the position of its first bit.
#[inline(always)]
fn paint(
    width: impl Width,
    spans: &[u64],
    word_starts: &[u64],
    masks: &mut [u64],
    part: impl Fn(u64, u64) -> u64,
) {
    for (mask, &span) in masks.chunks_exact_mut(width.words()).zip(spans) {
        write_words(
            [mask],
            [word_starts],
            #[inline(always)]
            |[start]| [part(span, start)],
        );
    }
}

#[inline(always)]
fn from_cut(cut: u64, word_start: u64) -> u64 {
    ones_from(cut.saturating_sub(word_start))
}

#[inline(always)]
fn between_cuts(span: u64, word_start: u64) -> u64 {
    let (start, end) = halves(span);
    from_cut(start, word_start) ^ from_cut(end, word_start)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::genome::bit;
    use crate::testing::{SEED, assert_frequencies, fastest};

    /// The children of all zeros and all ones.
    fn children(kind: Kind, probability: f64, bits: usize) -> Vec<Vec<u64>> {
        let mut swaps = Swaps::new(
            Some(Crossover { kind, probability, draws: 0 }),
            64_000,
            bits,
            SEED,
            fastest(),
        );
        swaps.draw(fastest());
        let child = |mask| (0..bits).map(|position| bit(mask, position)).collect();
        swaps.masks.chunks(words(bits)).map(child).collect()
    }

    fn cuts(child: &[u64]) -> Vec<usize> {
        assert_eq!(child[0], 0, "the head is the first parent's");
        (1..child.len()).filter(|&at| child[at] != child[at - 1]).collect()
    }

    #[test]
    fn one_point_cuts_once_and_evenly() {
        for (bits, chance) in [(2, 1.0), (63, 0.1), (64, 0.95), (65, 0.5), (200, 1.0)] {
            let cut = |child: Vec<u64>| match cuts(&child)[..] {
                [] => 0,
                [cut] => cut,
                _ => panic!("more than one cut"),
            };
            let expected = |cut| if cut == 0 { 1.0 - chance } else { chance / (bits - 1) as f64 };
            let children = children(Kind::OnePoint, chance, bits);
            assert_frequencies(children.into_iter().map(cut), bits, expected);
        }
    }

    #[test]
    fn two_point_cuts_twice_and_evenly() {
        for bits in [3, 7, 130] {
            let cuts: Vec<_> =
                children(Kind::TwoPoint, 1.0, bits).iter().map(|c| cuts(c)).collect();
            assert!(cuts.iter().all(|cuts| cuts.len() == 2));
            let pairs = ((bits - 1) * (bits - 2) / 2) as f64;
            let share = |count: usize| count as f64 / pairs;
            let first = |cut| if cut == 0 { 0.0 } else { share(bits - 1 - cut) };
            assert_frequencies(cuts.iter().map(|cuts| cuts[0]), bits, first);
            assert_frequencies(cuts.iter().map(|cuts| cuts[1] - cuts[0]), bits, first);
        }
    }

    #[test]
    fn uniform_takes_each_bit_from_either_parent() {
        let children = children(Kind::Uniform, 0.5, 130);
        let picks = children.iter().map(|c| (c[0] + 2 * c[63] + 4 * c[64] + 8 * c[129]) as usize);
        assert_frequencies(picks, 16, |pick| 0.5 / 16.0 + if pick == 0 { 0.5 } else { 0.0 });
    }

    #[test]
    fn a_genome_too_short_to_cut_is_copied() {
        for (kind, bits) in [(Kind::OnePoint, 1), (Kind::TwoPoint, 1), (Kind::TwoPoint, 2)] {
            assert!(children(kind, 1.0, bits).concat().iter().all(|&bit| bit == 0));
        }
    }
}
