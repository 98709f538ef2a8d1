//! Sums tables for genomes of one word. BMI2's `pext` extracts a table's row in one instruction.

use super::TableSum;
use crate::kernels::Kernel;
use crate::support::isa::Isa;
use crate::support::key::Key;
use std::arch::x86_64::_pext_u64;
use std::sync::Arc;

/// `ROWS` is the length of a table. As a constant, it makes a lookup three instructions.
struct Pext<const ROWS: usize> {
    sum: Arc<TableSum<u32>>,
    /// For each table, a bit for each position that it reads.
    masks: Vec<u64>,
}

/// `pext` keeps the order of the bits, so each table must read its positions in ascending order.
pub fn kernel(sum: Arc<TableSum<u32>>, isa: Isa) -> Option<Box<dyn Kernel>> {
    let ascend = |reads: &[u32]| reads.is_sorted_by(|a, b| a < b);
    if !(isa.has_fast_pext() && sum.reads.bound() <= 64 && sum.reads.iter().all(ascend)) {
        return None;
    }
    let masks = sum.reads.iter().map(|reads| reads.iter().map(|at| 1 << at).sum()).collect();
    macro_rules! for_arity {
        ($($arity:literal)*) => {
            match sum.arity() {
                $($arity => Some(Box::new(Pext::<{ 1 << $arity }> { sum, masks })),)*
                _ => None,
            }
        };
    }
    for_arity!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
}

impl<const ROWS: usize> Kernel for Pext<ROWS> {
    /// The processor overlaps consecutive genomes, so a few cost less each than one alone.
    fn lanes(&self) -> usize {
        8
    }

    fn evaluate(&self, words: usize, genomes: &[u64], keys: &mut [Key]) {
        assert!(words == 1, "a sum that reads one word is for genomes of one word");
        // SAFETY: `kernel` checked that the processor has BMI2.
        unsafe { self.evaluate_with_bmi2(genomes, keys) }
    }
}

impl<const ROWS: usize> Pext<ROWS> {
    #[target_feature(enable = "bmi2")]
    fn evaluate_with_bmi2(&self, genomes: &[u64], keys: &mut [Key]) {
        // Taking eight tables at a time unrolls the loop.
        let (masks, last_masks) = self.masks.as_chunks::<8>();
        let (tables, last_tables) = self.sum.values.as_chunks::<ROWS>().0.as_chunks::<8>();
        for (key, &genome) in keys.iter_mut().zip(genomes) {
            let mut total = 0;
            let mut add = |masks: &[u64], tables: &[[u32; ROWS]]| {
                for (&mask, table) in masks.iter().zip(tables) {
                    let row = _pext_u64(genome, mask) as usize;
                    // SAFETY: a mask has a bit for each digit of a row, so the row is below `ROWS`.
                    total += Key::from(unsafe { *table.get_unchecked(row) });
                }
            };
            for (masks, tables) in masks.iter().zip(tables) {
                add(masks, tables);
            }
            add(last_masks, last_tables);
            *key = total;
        }
    }
}
