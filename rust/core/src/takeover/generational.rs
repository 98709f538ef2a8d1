//! Generational takeover, where a generation is N independent selections.

use super::ledger::{Ledger, Move};
use super::{Takeover, chances};
use crate::support::random::{Purpose, Streams, halves, threshold};
use crate::support::tuning::Tuning;

const STREAMS: usize = 8;
/// The selections that one word from each stream makes.
const ROW: u32 = 2 * STREAMS as u32;

pub fn simulate(takeover: &Takeover, tuning: Tuning, ledger: &mut Ledger) {
    _ = ledger.run_each(
        |seed| seed.streams(Purpose::Selection, 0),
        |streams, copies, _| {
            let chance = chances::parent_is_copy(takeover, copies);
            let copies = tuning.isa.run_on(
                streams,
                #[inline(always)]
                |streams| binomial(streams, takeover.population, chance),
            );
            Ok(Move::new(takeover.population.into(), copies))
        },
    );
}

/// The successes in so many trials. Each half of a random word is one trial.
#[inline(always)]
fn binomial(streams: &mut Streams<STREAMS>, trials: u32, chance: f64) -> u32 {
    let (cutoff, mut successes) = (threshold(chance), [0; STREAMS]);
    for _ in 0..trials / ROW {
        for (stream, successes) in successes.iter_mut().enumerate() {
            let (first, second) = halves(streams.next(stream));
            *successes += u64::from(first < cutoff) + u64::from(second < cutoff);
        }
    }
    let rest = (0..trials % ROW).filter(|_| streams.next(0) >> 32 < cutoff).count();
    successes.iter().sum::<u64>() as u32 + rest as u32
}
