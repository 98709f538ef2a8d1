//! Evaluates the genomes that replicates wait on: a first population, an event's genomes, or children
//! that were bred together.

use super::Workbench;
use crate::engine::replicate::Replicate;
use crate::fitness::Scorer;
use crate::population::Scores;
use crate::support::control::{Halt, JobControl};

/// Evaluates up to `limit` genomes of each replicate, all in one batch.
pub fn together(
    replicates: &mut [&mut Replicate],
    limit: usize,
    workbench: &mut Workbench,
) -> Result<(), Halt> {
    let Workbench { scorer, genomes: batch, .. } = workbench;
    let mut share = limit;
    for replicate in replicates.iter_mut() {
        share = share.min(ready(replicate, scorer.control)?);
    }
    let (count, length) = (share * replicates.len(), share * replicates[0].words());
    let (mut originals, mut environments) = (Vec::with_capacity(replicates.len()), Vec::new());
    batch.clear();
    for (genomes, environment) in replicates.iter_mut().map(|replicate| replicate.waiting()) {
        batch.extend_from_slice(&genomes[..length]);
        originals.push(&mut genomes[..length]);
        environments.extend(environment);
    }
    let scores = scorer.score(batch, count, &mut environments);
    // The fitness may have repaired the genomes.
    for (original, evaluated) in originals.into_iter().zip(batch.chunks(length)) {
        original.copy_from_slice(evaluated);
    }
    let shares = scores.observed.chunks(share).zip(scores.truths.chunks(share));
    for (replicate, (observed, truths)) in replicates.iter_mut().zip(shares) {
        replicate.accept(Scores { observed, truths, ..scores })?;
    }
    if scores.len() < count { Err(Halt::Stopped) } else { Ok(()) }
}

/// Evaluates up to `limit` of one replicate's genomes where they lie, until something is due.
pub fn alone(replicate: &mut Replicate, mut limit: usize, scorer: &mut Scorer) -> Result<(), Halt> {
    loop {
        let count = ready(replicate, scorer.control)?.min(limit);
        let length = count * replicate.words();
        let (genomes, mut environment) = replicate.waiting();
        let scores = scorer.score(&mut genomes[..length], count, environment.as_mut_slice());
        replicate.accept(scores)?;
        if scores.len() < count {
            return Err(Halt::Stopped);
        }
        limit -= count;
        if limit == 0 || !replicate.has_nothing_due() {
            return Ok(());
        }
    }
}

/// How many genomes can be evaluated now, after breeding if none waited.
#[inline(always)]
fn ready(replicate: &mut Replicate, control: &JobControl) -> Result<usize, Halt> {
    if replicate.waiting_count() == 0 {
        replicate.breed(control)?;
    }
    Ok(replicate.allowance().min(replicate.waiting_count()))
}
