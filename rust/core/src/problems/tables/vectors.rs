//! The few operations on vectors of bytes that the table kernels need, for each instruction set.

use bytemuck::{Pod, cast, pod_read_unaligned as load};
use wide::{u8x16, u16x8};

/// In the widest vector.
pub const MOST_LANES: usize = 64;

/// An instruction set's vectors. Holding a value proves that the processor has it.
pub trait Vectors: Copy {
    /// A byte for each lane.
    type Bytes: Pod;
    const LANES: usize = size_of::<Self::Bytes>();
    /// The shortest and the longest table that [`Self::look_up`] takes; both powers of two.
    const TABLE_ROWS: (usize, usize);
    /// Whether [`Self::look_up`] is one instruction.
    const PERMUTES: bool = true;
    /// Whether there are registers enough to sum two batches side by side.
    const PAIRS: bool = false;

    /// Runs `kernel` compiled for this set. It, and all it calls, must be `#[inline(always)]`.
    fn run(self, kernel: impl FnOnce());
    fn splat(self, byte: u8) -> Self::Bytes;
    fn and(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn or(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    fn xor(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// 255 where the bytes are equal, else 0.
    fn equal(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// Adds each pair of lanes as one 16-bit number, wrapping.
    fn add_pairs(self, a: Self::Bytes, b: Self::Bytes) -> Self::Bytes;
    /// The second byte of each pair, as a 16-bit number.
    fn odd_lanes(self, a: Self::Bytes) -> Self::Bytes;
    /// `table[row]` in each lane.
    fn look_up(self, table: &[u8], rows: Self::Bytes) -> Self::Bytes;

    /// The same in a longest table, where a row of 255 gives 0. Shuffles of 16 rows do that anyway.
    #[inline(always)]
    fn look_up_or_zero(self, table: &[u8], rows: Self::Bytes) -> Self::Bytes {
        self.look_up(table, rows)
    }
}

/// Evaluates `$body` with `$vectors` bound to the widest [`Vectors`] of `$isa`.
macro_rules! with_vectors {
    ($isa:expr, $vectors:ident => $body:expr) => {{
        use $crate::problems::tables::vectors as sets;
        #[cfg(not(target_arch = "x86_64"))]
        let result = {
            let (_, $vectors) = ($isa, sets::Portable);
            $body
        };
        #[cfg(target_arch = "x86_64")]
        let result = if let Some($vectors) = sets::x86::Vbmi::new($isa) {
            $body
        } else if let Some($vectors) = sets::x86::Avx2::new($isa) {
            $body
        } else if let Some($vectors) = sets::x86::Ssse3::new() {
            $body
        } else {
            let $vectors = sets::Portable;
            $body
        };
        result
    }};
}
pub(crate) use with_vectors;

/// Writes a method of [`Vectors`] for each `name(arguments) => body`.
macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) => $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> Self::Bytes {
            $body
        }
    )*};
}

/// SSE2 on x86-64, and NEON on ARM.
#[derive(Clone, Copy)]
pub struct Portable;

impl Vectors for Portable {
    type Bytes = u8x16;
    const TABLE_ROWS: (usize, usize) = (16, 16);
    const PERMUTES: bool = cfg!(any(target_arch = "aarch64", target_feature = "ssse3"));

    #[inline(never)]
    fn run(self, kernel: impl FnOnce()) {
        kernel();
    }

    operations! {
        splat(byte: u8) => u8x16::splat(byte);
        and(a: u8x16, b: u8x16) => a & b;
        or(a: u8x16, b: u8x16) => a | b;
        xor(a: u8x16, b: u8x16) => a ^ b;
        equal(a: u8x16, b: u8x16) => a.simd_eq(b);
        add_pairs(a: u8x16, b: u8x16) => cast(cast::<_, u16x8>(a) + cast::<_, u16x8>(b));
        odd_lanes(a: u8x16) => cast(cast::<_, u16x8>(a) >> 8);
        look_up(table: &[u8], rows: u8x16) => load::<u8x16>(table).shuffle_zeroing(rows);
    }
}

#[cfg(target_arch = "x86_64")]
pub mod x86 {
    use super::{Vectors, load};
    use crate::support::isa::Isa;
    use std::arch::x86_64::*;

    macro_rules! intrinsics {
        ($($name:ident($($argument:ident: $type:ty),*) => $body:expr;)*) => {
            // SAFETY: `self` proves that the processor has the instructions, and none takes a pointer.
            operations! { $($name($($argument: $type),*) => unsafe { $body };)* }
        };
    }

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
        const TABLE_ROWS: (usize, usize) = (16, 16);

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
        const TABLE_ROWS: (usize, usize) = (16, 16);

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
        const TABLE_ROWS: (usize, usize) = (32, 128);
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
}

/// VBMI's shape in plain arithmetic, so that its kernels are tested on any processor.
#[cfg(test)]
#[derive(Clone, Copy)]
pub struct EmulatedVbmi;

#[cfg(test)]
impl Vectors for EmulatedVbmi {
    type Bytes = [u8; 64];
    const TABLE_ROWS: (usize, usize) = (32, 128);
    const PAIRS: bool = true;

    fn run(self, kernel: impl FnOnce()) {
        kernel();
    }

    operations! {
        splat(byte: u8) => [byte; 64];
        and(a: [u8; 64], b: [u8; 64]) => std::array::from_fn(|lane| a[lane] & b[lane]);
        or(a: [u8; 64], b: [u8; 64]) => std::array::from_fn(|lane| a[lane] | b[lane]);
        xor(a: [u8; 64], b: [u8; 64]) => std::array::from_fn(|lane| a[lane] ^ b[lane]);
        equal(a: [u8; 64], b: [u8; 64]) =>
            std::array::from_fn(|lane| if a[lane] == b[lane] { 255 } else { 0 });
        add_pairs(a: [u8; 64], b: [u8; 64]) => {
            let [a, b]: [[u16; 32]; 2] = cast([a, b]);
            cast::<[u16; 32], _>(std::array::from_fn(|pair| a[pair].wrapping_add(b[pair])))
        };
        odd_lanes(a: [u8; 64]) => cast(cast::<_, [u16; 32]>(a).map(|pair| pair >> 8));
        look_up(table: &[u8], rows: [u8; 64]) => rows.map(|row| table[usize::from(row)]);
        look_up_or_zero(table: &[u8], rows: [u8; 64]) =>
            rows.map(|row| if row == 255 { 0 } else { table[usize::from(row)] });
    }
}
