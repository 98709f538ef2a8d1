//! The few operations on vectors of bytes that the table kernels need, for each instruction set.

/// Writes a method of [`Vectors`] for each `name(arguments) => body`.
macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) => $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> Self::Bytes {
            $body
        }
    )*};
}

/// The same, where each body calls intrinsics of the processor.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! intrinsics {
    ($($name:ident($($argument:ident: $type:ty),*) => $body:expr;)*) => {
        // SAFETY: `self` proves that the processor has the instructions, and none takes a pointer.
        operations! { $($name($($argument: $type),*) => unsafe { $body };)* }
    };
}

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
pub mod arm;
#[cfg(test)]
pub mod emulated;
mod pairs;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub mod x86;

pub use pairs::Pairs;

use bytemuck::Pod;

/// The lanes of a pair of the widest vectors.
pub const MOST_LANES: usize = 128;

/// An instruction set's vectors. Holding a value proves that the processor has that set.
pub trait Vectors: Copy + Send + Sync + 'static {
    /// A byte for each lane.
    type Bytes: Pod;
    const LANES: usize = size_of::<Self::Bytes>();
    /// The rows of the shortest and the longest table that [`Self::look_up`] takes. It also takes
    /// each power of two between them.
    const FEWEST_ROWS: usize;
    const MOST_ROWS: usize;
    /// Whether it pays to sum two batches side by side, as [`Pairs`].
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
    /// The second byte of each pair of lanes, as a 16-bit number.
    fn odd_lanes(self, a: Self::Bytes) -> Self::Bytes;
    /// `table[row]` in each lane.
    fn look_up(self, table: &[u8], rows: Self::Bytes) -> Self::Bytes;

    /// The same for a table of `MOST_ROWS`, where a row of 255 must give 0. Most instruction sets
    /// do that anyway.
    #[inline(always)]
    fn look_up_or_zero(self, table: &[u8], rows: Self::Bytes) -> Self::Bytes {
        self.look_up(table, rows)
    }
}

/// Evaluates `$body`, an `Option`, with `$vectors` bound to the widest [`Vectors`] of `$isa`. Gives
/// `None` on a processor that has none.
macro_rules! with_vectors {
    ($isa:expr, $vectors:ident => $body:expr) => {
        'found: {
            #[cfg(target_arch = "x86_64")]
            if let Some($vectors) = $crate::kernels::vectors::x86::Vbmi::new($isa) {
                break 'found $body;
            } else if let Some($vectors) = $crate::kernels::vectors::x86::Avx2::new($isa) {
                break 'found $body;
            } else if let Some($vectors) = $crate::kernels::vectors::x86::Ssse3::new() {
                break 'found $body;
            }
            #[cfg(target_arch = "aarch64")]
            if let Some($vectors) = $crate::kernels::vectors::arm::Neon::new($isa) {
                break 'found $body;
            }
            None
        }
    };
}
pub(crate) use with_vectors;
