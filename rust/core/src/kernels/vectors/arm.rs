//! The vectors of 64-bit Arm.

use super::Vectors;
use crate::support::isa::Isa;
use bytemuck::{cast, pod_read_unaligned as load};
use std::arch::aarch64::*;

/// NEON has only 16 lanes, but one instruction looks them up in a table of up to 64 rows.
#[derive(Clone, Copy)]
pub struct Neon(());

impl Neon {
    /// NEON is part of the portable instruction set on every usual Arm target.
    pub fn new(_: Isa) -> Option<Self> {
        cfg!(target_feature = "neon").then_some(Self(()))
    }
}

impl Vectors for Neon {
    type Bytes = uint8x16_t;
    const FEWEST_ROWS: usize = 16;
    const MOST_ROWS: usize = 64;

    #[inline(never)]
    fn run(self, kernel: impl FnOnce()) {
        kernel();
    }

    intrinsics! {
        splat(byte: u8) => vdupq_n_u8(byte);
        and(a: uint8x16_t, b: uint8x16_t) => vandq_u8(a, b);
        or(a: uint8x16_t, b: uint8x16_t) => vorrq_u8(a, b);
        xor(a: uint8x16_t, b: uint8x16_t) => veorq_u8(a, b);
        equal(a: uint8x16_t, b: uint8x16_t) => vceqq_u8(a, b);
        add_pairs(a: uint8x16_t, b: uint8x16_t) => cast(vaddq_u16(cast(a), cast(b)));
        odd_lanes(a: uint8x16_t) => cast(vshrq_n_u16::<8>(cast(a)));
        look_up(table: &[u8], rows: uint8x16_t) => match table.len() {
            16 => vqtbl1q_u8(load(table), rows),
            32 => vqtbl2q_u8(load(table), rows),
            _ => vqtbl4q_u8(load(table), rows),
        };
    }
}
