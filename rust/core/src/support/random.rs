//! Random streams: interleaved xoshiro256++ generators (Blackman and Vigna), one set a purpose.
//!
//! A stream is spent in whole rows of lanes, so neither the length of a block nor the width of the
//! processor's vectors changes what is drawn.

use super::isa::Isa;

/// Raised by any change that alters what a seed produces.
pub const STREAM_VERSION: u32 = 1;

/// The generators that one stream interleaves. A *row* is one word from each.
pub const GENERATORS: usize = 16;

/// Each purpose has its own streams, so that changing one operator leaves the others' draws alone.
#[derive(Clone, Copy)]
pub enum Purpose {
    Start,
    Selection,
    Crossover,
    Mutation,
    Victim,
    Donor,
    Landscape,
    SparseStart,
    Sampling,
    Change,
    Noise,
    Hypermutation,
    Immigrant,
    /// Where a genome is misread.
    Misreading,
    /// How long a simulated evaluation takes.
    Duration,
    /// The order in which cells are updated.
    CellOrder,
}

/// Names one replicate's streams.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    pub seed: u64,
    pub index: u64,
}

impl Seed {
    /// A whole set of further streams, for a part of the replicate such as an island. Branch 0 has
    /// the replicate's own streams.
    pub fn branch(self, branch: u64) -> Self {
        if branch == 0 { self } else { Self { seed: mix(mix(self.seed) ^ mix(!branch)), ..self } }
    }

    /// `part`, below 4, tells apart the kinds of draw within a purpose.
    pub fn streams<const L: usize>(self, purpose: Purpose, part: u64) -> Streams<L> {
        self.derive(purpose, part)
    }

    /// The same by vector code. Seeding takes much of a short run, so the usual streams use this.
    pub fn streams_on(self, isa: Isa, purpose: Purpose, part: u64) -> Streams {
        isa.run(
            #[inline(always)]
            || self.derive(purpose, part),
        )
    }

    #[inline(always)]
    fn derive<const L: usize>(self, purpose: Purpose, part: u64) -> Streams<L> {
        let study = mix(self.seed);
        // Bits 0-1: part. 2-4: the purpose's low bits. 5-58: index. 59-63: the purpose's high bits.
        let (low, high) = (purpose as u64 % 8, purpose as u64 / 8);
        let stream = mix(high << 59 | self.index << 5 | low << 2 | part);
        // `mix` is a bijection, so two streams of one study differ in every word of their state.
        let mut state = [[0; L]; 4];
        for (word, lanes) in state.iter_mut().enumerate() {
            for (lane, value) in lanes.iter_mut().enumerate() {
                *value = mix(mix(study.wrapping_add((4 * lane + word) as u64)) ^ stream);
            }
        }
        Streams(state)
    }
}

/// One step of SplitMix64.
#[inline(always)]
fn mix(x: u64) -> u64 {
    let z = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[derive(Clone)]
#[repr(align(64))]
pub struct Streams<const L: usize = GENERATORS>([[u64; L]; 4]);

impl<const L: usize> Streams<L> {
    /// The next word of one lane.
    #[inline(always)]
    pub fn next(&mut self, lane: usize) -> u64 {
        let [a, b, c, d] = &mut self.0;
        let (s0, s1) = (a[lane], b[lane]);
        let word = s0.wrapping_add(d[lane]).rotate_left(23).wrapping_add(s0);
        let (s2, s3) = (c[lane] ^ s0, d[lane] ^ s1);
        (a[lane], b[lane]) = (s0 ^ s3, s1 ^ s2);
        (c[lane], d[lane]) = (s2 ^ (s1 << 17), s3.rotate_left(45));
        word
    }

    /// Fills whole rows. Each value is made from the next `WORDS` words of its lane.
    #[inline(always)]
    pub fn fill<T, const WORDS: usize>(&mut self, out: &mut [T], make: impl Fn([u64; WORDS]) -> T) {
        let (rows, rest) = out.as_chunks_mut::<L>();
        assert!(rest.is_empty(), "streams are spent in whole rows");
        // A local copy stays in registers.
        let mut streams = self.clone();
        for row in rows {
            for (lane, value) in row.iter_mut().enumerate() {
                let mut words = [0; WORDS];
                for word in &mut words {
                    *word = streams.next(lane);
                }
                *value = make(words);
            }
        }
        *self = streams;
    }

    /// Makes `lane` continue the stream `from`.
    pub fn set_lane(&mut self, lane: usize, from: &Streams<1>) {
        for (words, [word]) in self.0.iter_mut().zip(from.0) {
            words[lane] = word;
        }
    }
}

impl Streams<1> {
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next(0)) * bound as u128) >> 64) as usize
    }

    /// Uniform below `bound`, leaving out `except`.
    pub fn other_than(&mut self, except: usize, bound: usize) -> usize {
        let draw = self.below(bound - 1);
        draw + usize::from(draw >= except)
    }

    /// Offers `insert` a uniform `count`-subset of `0..bound` by Floyd's method. Like a set, it
    /// must answer whether the value was new.
    pub fn subset(&mut self, count: usize, bound: usize, mut insert: impl FnMut(usize) -> bool) {
        for top in bound - count..bound {
            if !insert(self.below(top + 1)) {
                insert(top);
            }
        }
    }
}

/// The two 32-bit uniforms in a word.
#[inline(always)]
pub fn halves(word: u64) -> (u64, u64) {
    (word & 0xffff_ffff, word >> 32)
}

/// Scales a 32-bit uniform to `0..bound`. No value's probability is off by 2^-32.
#[inline(always)]
pub fn below(uniform: u64, bound: u32) -> u64 {
    (uniform * u64::from(bound)) >> 32
}

/// A 32-bit uniform is under this with the given probability, to within 2^-33.
pub fn threshold(probability: f64) -> u64 {
    (probability * (1u64 << 32) as f64).round() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{SEED, assert_frequencies};
    use std::array::from_fn;
    use std::collections::BTreeSet;

    #[test]
    fn matches_the_published_xoshiro_and_splitmix_outputs() {
        let mut streams = Streams([[1], [2], [3], [4]]);
        let words: [u64; 4] = from_fn(|_| streams.next(0));
        assert_eq!(words, [41943041, 58720359, 3588806011781223, 3591011842654386]);
        assert_eq!(mix(1234567), 6457827717110365317);
    }

    #[test]
    fn no_two_streams_begin_alike() {
        let mut firsts = BTreeSet::new();
        for (seed, index) in (0..30).flat_map(|seed| (0..30).map(move |index| (seed, index))) {
            for (purpose, part) in [
                (Purpose::Start, 0),
                (Purpose::Start, 1),
                (Purpose::Donor, 0),
                (Purpose::Sampling, 0),
            ] {
                let mut streams: Streams = Seed { seed, index }.streams(purpose, part);
                assert!((0..GENERATORS).all(|lane| firsts.insert(streams.next(lane))));
            }
        }
    }

    #[test]
    fn subsets_are_equally_likely() {
        let mut stream = SEED.streams::<1>(Purpose::Start, 0);
        let subsets = (0..100_000).map(|_| {
            let mut set = BTreeSet::new();
            stream.subset(2, 5, |value| set.insert(value));
            set.iter().map(|value| 1 << value).sum()
        });
        assert_frequencies(subsets, 32, |set| if set.count_ones() == 2 { 0.1 } else { 0.0 });
    }
}
