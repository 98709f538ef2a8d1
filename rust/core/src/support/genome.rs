//! Genomes are packed: bit `i` is bit `i % 64` of word `i / 64`, and bits past the end are zero.

#![allow(unsafe_code)]

use super::isa::Isa;
use std::mem::MaybeUninit;
use std::sync::atomic::{Ordering, compiler_fence};

/// How many words a genome takes. Short genomes get loops that are compiled for their length.
pub(crate) trait Width: Copy {
    /// Whether the length is a constant, and so short that a genome lives in plain registers.
    const IS_SHORT: bool = false;

    fn words(self) -> usize;

    /// Runs a loop over such genomes as [`Isa::run_on`] does, but compiled only for the instruction
    /// sets that make a difference to it. `COUNTS` tells whether it counts bits.
    #[inline(always)]
    fn run_on<const COUNTS: bool, S, T>(
        self,
        isa: Isa,
        state: &mut S,
        work: impl FnOnce(&mut S) -> T,
    ) -> T {
        #[inline(never)]
        fn plainly<S, T>(state: &mut S, work: impl FnOnce(&mut S) -> T) -> T {
            work(state)
        }
        if !Self::IS_SHORT {
            isa.run_on(state, work)
        } else if COUNTS {
            isa.run_scalar_on(state, work)
        } else {
            plainly(state, work)
        }
    }

    /// Lets `work` write `genome`, through a local one where that can live in registers.
    #[inline(always)]
    fn in_registers<T>(self, genome: &mut [u64], work: impl FnOnce(&mut [u64]) -> T) -> T {
        work(&mut genome[..self.words()])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Fixed<const WORDS: usize>;

impl<const WORDS: usize> Width for Fixed<WORDS> {
    const IS_SHORT: bool = true;

    #[inline(always)]
    fn words(self) -> usize {
        WORDS
    }

    #[inline(always)]
    fn in_registers<T>(self, genome: &mut [u64], work: impl FnOnce(&mut [u64]) -> T) -> T {
        let mut local = [0; WORDS];
        let result = work(&mut local);
        genome.copy_from_slice(&local);
        result
    }
}

impl Width for usize {
    #[inline(always)]
    fn words(self) -> usize {
        self
    }
}

/// Evaluates `$body` with `$width` bound to the [`Width`] for `$words`.
macro_rules! with_width {
    ($words:expr, $width:ident => $body:expr) => {
        match $words {
            1 => {
                let $width = $crate::support::genome::Fixed::<1>;
                $body
            }
            2 => {
                let $width = $crate::support::genome::Fixed::<2>;
                $body
            }
            $width => $body,
        }
    };
}
pub(crate) use with_width;

/// Makes the words of some genomes from the words at the same place in others, which are at least as
/// long.
///
/// Eight words go at a time, which fill one vector. Left to itself, the compiler unrolls further,
/// and a genome of 1,000 bits then runs in the slow tail of the loop.
#[inline(always)]
pub(crate) fn write_words<const OUTPUTS: usize, const INPUTS: usize>(
    mut outputs: [&mut [u64]; OUTPUTS],
    inputs: [&[u64]; INPUTS],
    make: impl Fn([u64; INPUTS]) -> [u64; OUTPUTS],
) {
    let words = outputs[0].len();
    assert!(outputs.iter().all(|output| output.len() >= words));
    assert!(inputs.iter().all(|input| input.len() >= words));
    let mut start = 0;
    while start + 8 <= words {
        // SAFETY: the eight words from `start` lie below `words`.
        unsafe { write_lanes::<8, _, _>(start, &mut outputs, inputs, &make) };
        start += 8;
        // This keeps the compiler from vectorising the loop a second time, with gathers.
        compiler_fence(Ordering::SeqCst);
    }
    if start == words {
        return;
    }
    // SAFETY: the lengths are the binary digits of what is left below `words`.
    unsafe {
        if words & 4 != 0 {
            write_lanes::<4, _, _>(start, &mut outputs, inputs, &make);
        }
        if words & 2 != 0 {
            write_lanes::<2, _, _>(start + (words & 4), &mut outputs, inputs, &make);
        }
        if words & 1 != 0 {
            write_lanes::<1, _, _>(words - 1, &mut outputs, inputs, &make);
        }
    }
}

/// # Safety
/// Every output and input must have `LANES` words from `start` on.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "only plain loops are sure to be inlined")]
unsafe fn write_lanes<const LANES: usize, const OUTPUTS: usize, const INPUTS: usize>(
    start: usize,
    outputs: &mut [&mut [u64]; OUTPUTS],
    inputs: [&[u64]; INPUTS],
    make: &impl Fn([u64; INPUTS]) -> [u64; OUTPUTS],
) {
    // All is read before anything is written, so that the compiler need not fear an overlap.
    let mut made = [[0; OUTPUTS]; LANES];
    for lane in 0..LANES {
        let mut words = [0; INPUTS];
        for input in 0..INPUTS {
            // SAFETY: the caller's promise.
            words[input] = unsafe { *inputs[input].get_unchecked(start + lane) };
        }
        made[lane] = make(words);
    }
    for output in 0..OUTPUTS {
        for lane in 0..LANES {
            // SAFETY: the caller's promise.
            *unsafe { outputs[output].get_unchecked_mut(start + lane) } = made[lane][output];
        }
    }
}

pub fn words(bits: usize) -> usize {
    bits.div_ceil(64)
}

#[inline(always)]
pub(crate) fn bit(genome: &[u64], position: usize) -> u64 {
    (genome[position / 64] >> (position % 64)) & 1
}

#[inline(always)]
pub(crate) fn flip(genome: &mut [u64], position: usize) {
    genome[position / 64] ^= 1 << (position % 64);
}

/// Sets a uniform choice of `count` bits in a `mask` of zeros, by Floyd's method. `below` draws a
/// number below its argument.
#[inline(always)]
pub(crate) fn flip_distinct(
    mask: &mut [u64],
    count: usize,
    bits: usize,
    mut below: impl FnMut(usize) -> usize,
) {
    for top in bits - count..bits {
        let drawn = below(top + 1);
        flip(mask, if bit(mask, drawn) == 0 { drawn } else { top });
    }
}

#[inline(always)]
pub(crate) fn xor(genome: &mut [u64], mask: &[u64]) {
    genome.iter_mut().zip(mask).for_each(|(word, mask)| *word ^= mask);
}

/// The Hamming distance.
#[inline(always)]
pub(crate) fn distance(one: &[u64], other: &[u64]) -> u32 {
    match (one, other) {
        ([one], [other]) => (one ^ other).count_ones(),
        _ => one.iter().zip(other).map(|(one, other)| (one ^ other).count_ones()).sum(),
    }
}

/// Mixes all of a genome's words. The high bits are the most even.
#[inline(always)]
pub(crate) fn hash(genome: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    // Each word is mixed with its place by itself, so that the multiplications overlap.
    let mixed = genome.iter().zip(1u64..).map(|(&word, place)| {
        let product = u128::from(word ^ place.wrapping_mul(ODD)) * u128::from(ODD);
        product as u64 ^ (product >> 64) as u64
    });
    mixed.fold(0, u64::wrapping_add).wrapping_mul(ODD)
}

/// Copies words, without a call of memcpy for one.
#[inline(always)]
pub(crate) fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    match (to, from) {
        ([to], [from]) => *to = *from,
        (to, from) => to.copy_from_slice(from),
    }
}

/// The bits of the `word`th word that stand at `position` or later.
#[inline(always)]
pub(crate) fn from_position(position: u64, word: usize) -> u64 {
    ones_from(position.saturating_sub(64 * word as u64))
}

/// A word whose bits from `bit` on are set. `bit` may lie past the word.
#[inline(always)]
pub(crate) fn ones_from(bit: u64) -> u64 {
    if bit < 64 { !0 << bit } else { 0 }
}

/// Zeroes the bits past the end of each genome.
#[inline(always)]
pub(crate) fn trim(genomes: &mut [u64], bits: usize) {
    if !bits.is_multiple_of(64) {
        let words = words(bits);
        for genome in genomes.chunks_exact_mut(words) {
            genome[words - 1] &= (1 << (bits % 64)) - 1;
        }
    }
}

pub fn pack(bits: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut genome = vec![0; words(bits.len())];
    for (position, bit) in bits.enumerate() {
        genome[position / 64] |= u64::from(bit) << (position % 64);
    }
    genome
}

/// Undoes [`unpack`]. Any byte but 0 is a one.
#[inline]
pub(crate) fn pack_bytes(bytes: &[u8], genome: &mut [u64]) {
    const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    // The top bit of each byte comes to say whether the byte is not 0. A product gathers the eight.
    let gather = |octet: [u8; 8]| {
        let octet = u64::from_le_bytes(octet);
        let tops = (((octet & LOW_BITS) + LOW_BITS) | octet) & !LOW_BITS;
        ((tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    genome.fill(0);
    let packed: &mut [u8] = bytemuck::cast_slice_mut(genome);
    let (octets, rest) = bytes.as_chunks::<8>();
    for (byte, &octet) in packed.iter_mut().zip(octets) {
        *byte = gather(octet);
    }
    for (place, &byte) in rest.iter().enumerate() {
        packed[octets.len()] |= u8::from(byte != 0) << place;
    }
}

/// Writes a byte, 0 or 1, for each bit.
#[inline(always)]
pub fn unpack(genome: &[u64], bits: &mut [u8]) {
    // SAFETY: the two types are laid out alike, and only initialised bytes are written.
    unpack_uninit(genome, unsafe { &mut *(std::ptr::from_mut(bits) as *mut [MaybeUninit<u8>]) });
}

/// The same, into memory that need not be initialised. Afterwards all of it is.
#[inline(always)]
pub fn unpack_uninit(genome: &[u64], bits: &mut [MaybeUninit<u8>]) {
    static SPREAD: [[u8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut at = 0;
        while at < 256 * 8 {
            table[at / 8][at % 8] = ((at / 8) >> (at % 8)) as u8 & 1;
            at += 1;
        }
        table
    };
    let spread = |byte: u8| SPREAD[usize::from(byte)].map(MaybeUninit::new);
    let (words, rest) = bits.as_chunks_mut::<64>();
    let (whole, last) = genome.split_at(words.len());
    for (bits, word) in words.iter_mut().zip(whole) {
        for (octet, byte) in bits.as_chunks_mut().0.iter_mut().zip(word.to_le_bytes()) {
            *octet = spread(byte);
        }
    }
    if !rest.is_empty() {
        let ((octets, rest), bytes) = (rest.as_chunks_mut(), last[0].to_le_bytes());
        octets.iter_mut().zip(bytes).for_each(|(octet, byte)| *octet = spread(byte));
        rest.iter_mut().zip(spread(bytes[octets.len()])).for_each(|(bit, value)| *bit = value);
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "words are read as little-endian bytes");

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn any_byte_but_zero_packs_to_a_one(bytes in vec(prop_oneof![Just(0), any::<u8>()], 1..300)) {
            let mut genome = vec![!0; words(bytes.len())];
            pack_bytes(&bytes, &mut genome);
            prop_assert_eq!(genome, pack(bytes.iter().map(|&byte| byte != 0)));
        }

        #[test]
        fn unpacking_undoes_packing(bits in vec(any::<bool>(), 1..300)) {
            let mut bytes = vec![9; bits.len()];
            unpack(&pack(bits.iter().copied()), &mut bytes);
            prop_assert_eq!(bytes, bits.into_iter().map(u8::from).collect::<Vec<_>>());
        }
    }
}
