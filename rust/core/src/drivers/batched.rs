//! The driver that serves every scheme and event: it gathers the genomes that replicates wait on,
//! evaluates them at once, and hands back the scores.

use crate::engine::replicate::{Parts, Replicate};
use crate::fitness::Scorer;
use crate::population::Scores;
use crate::support::watch::{Halt, Watch};

/// One round. The replicates must have spent equally many evaluations. `batch` is scratch space.
pub fn round(
    replicates: &mut [&mut Replicate],
    scorer: &mut Scorer,
    batch: &mut Vec<u64>,
) -> Result<(), Halt> {
    if let [replicate] = replicates {
        return alone(replicate, scorer);
    }
    let mut share = scorer.stride.div_ceil(replicates.len());
    for replicate in replicates.iter_mut() {
        share = share.min(ready(replicate, scorer.watch)?);
    }
    let (count, length) =
        (share * replicates.len(), share * replicates[0].population.members.words);
    let (mut originals, mut environments) = (Vec::with_capacity(replicates.len()), Vec::new());
    batch.clear();
    for (genomes, environment) in replicates.iter_mut().map(|replicate| replicate.waiting()) {
        batch.extend_from_slice(&genomes[..length]);
        originals.push(&mut genomes[..length]);
        environments.extend(environment);
    }
    let scores = scorer.score(batch, count, &mut environments);
    // The fitness may have repaired them.
    originals.into_iter().zip(batch.chunks(length)).for_each(|(to, from)| to.copy_from_slice(from));
    let shares = scores.observed.chunks(share).zip(scores.truths.chunks(share));
    for (replicate, (observed, truths)) in replicates.iter_mut().zip(shares) {
        replicate.accept(Scores { observed, truths, ..scores })?;
    }
    if scores.len() < count { Err(Halt::Stopped) } else { Ok(()) }
}

/// One replicate's genomes are evaluated where they lie, round after round until something is due.
fn alone(replicate: &mut Replicate, scorer: &mut Scorer) -> Result<(), Halt> {
    if whole_generations(replicate, scorer)? > 0 {
        return Ok(());
    }
    let mut allowed = scorer.stride;
    loop {
        let count = ready(replicate, scorer.watch)?.min(scorer.stride);
        let length = count * replicate.population.members.words;
        let (genomes, mut environment) = replicate.waiting();
        let scores = scorer.score(&mut genomes[..length], count, environment.as_mut_slice());
        replicate.accept(scores)?;
        if scores.len() < count {
            return Err(Halt::Stopped);
        }
        allowed = allowed.saturating_sub(count);
        if allowed == 0 || !replicate.is_settled() {
            return Ok(());
        }
    }
}

/// Takes as many whole generations as there is room for, without asking between them what is due:
/// that costs as much as a small generation does. Returns the children that were evaluated.
fn whole_generations(replicate: &mut Replicate, scorer: &mut Scorer) -> Result<usize, Halt> {
    let room = replicate.room().min(scorer.stride);
    let Some(Parts { scheme, population, mut environment, recorder }) =
        replicate.generational_parts()
    else {
        return Ok(0);
    };
    let (offspring, words, mut taken) = (scheme.offspring(), population.members.words, 0);
    let mut take_all = || {
        while taken + offspring <= room && !recorder.is_at_target() {
            scheme.breed(population, recorder.run.evaluations + taken as u64, scorer.watch)?;
            let scores = scorer.score(scheme.waiting(), offspring, environment.as_mut_slice());
            recorder.observe(scheme.waiting(), words, scores, taken);
            scheme.accept(population, scores);
            taken += scores.len();
            if scores.len() < offspring {
                return Err(Halt::Stopped);
            }
        }
        Ok(taken)
    };
    let ending = take_all();
    replicate.stepped(taken);
    ending
}

/// How many genomes can be evaluated now, after breeding if none waited.
#[inline(always)]
fn ready(replicate: &mut Replicate, watch: &Watch) -> Result<usize, Halt> {
    if replicate.waiting_count() == 0 {
        replicate.breed(watch)?;
    }
    Ok(replicate.room().min(replicate.waiting_count()))
}
