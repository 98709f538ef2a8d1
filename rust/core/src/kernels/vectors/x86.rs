//! The vectors of x86-64.

use super::Vectors;
use crate::support::isa::Isa;
use bytemuck::pod_read_unaligned as load;
use std::arch::x86_64::*;

/// SSE2 with a byte shuffle, which nearly every processor without AVX2 has.
#[derive(Clone, Copy)]
pub struct Ssse3(());

impl Ssse3 {
    pub fn new() -> Option<Self> {
        is_x86_feature_detected!("ssse3").then_some(Self(()))
    }
}

impl Vectors for Ssse3 {
    type Bytes = __m128i;
    const FEWEST_ROWS: usize = 16;
    const MOST_ROWS: usize = 16;

    #[inline(always)]
    fn run(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "ssse3")]
        fn compiled(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has SSSE3.
        unsafe { compiled(kernel) }
    }

    intrinsics! {
        splat(byte: u8) => _mm_set1_epi8(byte as i8);
        and(a: __m128i, b: __m128i) => _mm_and_si128(a, b);
        or(a: __m128i, b: __m128i) => _mm_or_si128(a, b);
        xor(a: __m128i, b: __m128i) => _mm_xor_si128(a, b);
        equal(a: __m128i, b: __m128i) => _mm_cmpeq_epi8(a, b);
        add_pairs(a: __m128i, b: __m128i) => _mm_add_epi16(a, b);
        odd_lanes(a: __m128i) => _mm_srli_epi16::<8>(a);
        look_up(table: &[u8], rows: __m128i) => _mm_shuffle_epi8(load(table), rows);
    }
}

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn new(isa: Isa) -> Option<Self> {
        isa.has_avx2().then_some(Self(()))
    }
}

impl Vectors for Avx2 {
    type Bytes = __m256i;
    const FEWEST_ROWS: usize = 16;
    const MOST_ROWS: usize = 16;

    #[inline(always)]
    fn run(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx2")]
        fn compiled(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has AVX2.
        unsafe { compiled(kernel) }
    }

    intrinsics! {
        splat(byte: u8) => _mm256_set1_epi8(byte as i8);
        and(a: __m256i, b: __m256i) => _mm256_and_si256(a, b);
        or(a: __m256i, b: __m256i) => _mm256_or_si256(a, b);
        xor(a: __m256i, b: __m256i) => _mm256_xor_si256(a, b);
        equal(a: __m256i, b: __m256i) => _mm256_cmpeq_epi8(a, b);
        add_pairs(a: __m256i, b: __m256i) => _mm256_add_epi16(a, b);
        odd_lanes(a: __m256i) => _mm256_srli_epi16::<8>(a);
        look_up(table: &[u8], rows: __m256i) =>
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load(table)), rows);
    }
}

/// AVX-512 with permutations of the bytes of whole vectors.
#[derive(Clone, Copy)]
pub struct Vbmi(());

impl Vbmi {
    pub fn new(isa: Isa) -> Option<Self> {
        isa.has_vbmi().then_some(Self(()))
    }
}

impl Vectors for Vbmi {
    type Bytes = __m512i;
    const FEWEST_ROWS: usize = 32;
    const MOST_ROWS: usize = 128;
    const PAIRS: bool = true;

    #[inline(always)]
    fn run(self, kernel: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi")]
        fn compiled(kernel: impl FnOnce()) {
            kernel();
        }
        // SAFETY: `self` proves that the processor has VBMI, and `Isa` found the others first.
        unsafe { compiled(kernel) }
    }

    intrinsics! {
        splat(byte: u8) => _mm512_set1_epi8(byte as i8);
        and(a: __m512i, b: __m512i) => _mm512_and_si512(a, b);
        or(a: __m512i, b: __m512i) => _mm512_or_si512(a, b);
        xor(a: __m512i, b: __m512i) => _mm512_xor_si512(a, b);
        equal(a: __m512i, b: __m512i) => _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b));
        add_pairs(a: __m512i, b: __m512i) => _mm512_add_epi16(a, b);
        odd_lanes(a: __m512i) => _mm512_srli_epi16::<8>(a);
        look_up(table: &[u8], rows: __m512i) => match table.len() {
            32 => _mm512_permutexvar_epi8(rows, _mm512_broadcast_i64x4(load(table))),
            64 => _mm512_permutexvar_epi8(rows, load(table)),
            _ => _mm512_permutex2var_epi8(load(&table[..64]), rows, load(&table[64..])),
        };
        look_up_or_zero(table: &[u8], rows: __m512i) => {
            let kept = _mm512_testn_epi8_mask(rows, _mm512_set1_epi8(i8::MIN));
            _mm512_maskz_permutex2var_epi8(kept, load(&table[..64]), rows, load(&table[64..]))
        };
    }
}
