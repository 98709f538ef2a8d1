//! With two classes, a built-in operator is a probability that depends on the count alone.
//!
//! Tied members share their ranks, so the copies together hold the best ranks.

use super::Takeover;
use crate::spec::{Scaling, Selection, Tournament};

/// The probability that the selection picks a copy.
pub fn parent_is_copy(takeover: &Takeover, copies: u32) -> f64 {
    let (count, population) = (f64::from(copies), f64::from(takeover.population));
    let share = count / population;
    if takeover.has_ended(copies) {
        return share;
    }
    // A copy weighs 1.
    let by_weight = |outsider: f64| share / (share + (1.0 - share) * outsider);
    match takeover.selection {
        Selection::Tournament(Tournament { size: 2, p }) => {
            share * share + 2.0 * p * share * (1.0 - share)
        }
        Selection::Tournament(Tournament { size, .. }) => {
            -libm::expm1(size as f64 * libm::log1p(-share))
        }
        Selection::LinearRank { pressure } => {
            share * (1.0 + (pressure - 1.0) * (population - count) / (population - 1.0))
        }
        Selection::ExponentialRank { base } => first_ranks(base, copies, takeover.population),
        Selection::Truncation { count: chosen, .. } => (count / chosen as f64).min(1.0),
        Selection::Roulette { scaling: Scaling::None } => by_weight(1.0 / takeover.advantage),
        Selection::Roulette { scaling: Scaling::Window } => 1.0,
        Selection::Roulette { scaling: Scaling::Sigma } => {
            // Any two fitnesses give the same weights as 1 and 0, whose mean is the share.
            let shift = 2.0 * (share * (1.0 - share)).sqrt() - share;
            by_weight(shift.max(0.0) / (1.0 + shift))
        }
        Selection::Boltzmann { temperature } => {
            by_weight(libm::exp((1.0 - takeover.advantage) / temperature))
        }
        Selection::Custom { .. } => unreachable!("a custom rule is called, not tabulated"),
    }
}

/// The probability of the first `count` of all ranks, where rank r weighs base^r.
pub fn first_ranks(base: f64, count: u32, population: u32) -> f64 {
    let log_base = libm::log(base);
    let total = |ranks: u32| match base {
        1.0 => f64::from(ranks),
        _ => libm::expm1(f64::from(ranks) * log_base),
    };
    total(count) / total(population)
}
