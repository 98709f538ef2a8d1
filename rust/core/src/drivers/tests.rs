use super::batched;
use super::job::{Job, Outcome};
use super::lookahead::{Lookahead, Reach};
use super::pace::{Pace, Workload};
use super::search::Search;
use crate::custom::Rules;
use crate::engine::Plan;
use crate::engine::recorder::Stopped;
use crate::engine::replicate::Replicate;
use crate::fitness::{Fitness, Scorer};
use crate::problems::{Landscape, Nk, Problem, Source, Trap, one_max};
use crate::spec::{self, *};
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use crate::support::tuning::Tuning;
use crate::support::watch::Watch;
use crate::testing::{REPLACEMENTS, SELECTIONS, experiment, fastest, seeded};
use proptest::option::{of as maybe, weighted as sometimes};
use proptest::{bool::weighted, prelude::*, sample::select};
use std::sync::Arc;

const FLOAT: Scale = Scale::Float { minimize: false };

struct Closure<F>(F, bool);

impl<F: FnMut(&[u64]) -> Option<f64>> Fitness for Closure<F> {
    fn scale(&self) -> Scale {
        FLOAT
    }

    fn key(&mut self, genome: &mut [u64], _epoch: u64) -> Option<Key> {
        self.0(genome).map(|value| float_key(value, false))
    }

    fn is_vectorized(&self) -> bool {
        self.1
    }
}

prop_compose! {
    /// Populations are multiples of 3, which a step's offspring must divide where there are events.
    fn algorithms()(
        population in (2..14usize).prop_map(|third| 3 * third),
        replacement in sometimes(0.75, select(&REPLACEMENTS[..])),
        (unique, several, universal, elites) in (weighted(0.15), weighted(0.2), weighted(0.3), 0..3usize),
        selection in prop_oneof![select(&SELECTIONS[1..4]), select(&SELECTIONS[..])],
        crossover in maybe(select(&[CrossoverKind::OnePoint, CrossoverKind::TwoPoint, CrossoverKind::Uniform][..])),
        mutation in sometimes(0.9, prop_oneof![
            3 => select(&[0.004, 1.0 / 64.0, 0.05][..]).prop_map(|rate| Mutation::BitFlip { rate }),
            1 => select(&[Mutation::HeavyTailed { beta: 1.5 }, Mutation::FlipExactly { bits: 2 }][..]),
        ]),
        second_chance in sometimes(0.3, (1..4u64, any::<bool>())),
        (hypermutates, immigrates, sparse) in (weighted(0.3), weighted(0.2), weighted(0.2)),
        reevaluate in select(&[Reevaluate::Never, Reevaluate::Never, Reevaluate::Change, Reevaluate::Always][..]),
    ) -> Algorithm {
        let sampling = if universal { Sampling::Universal } else { Sampling::Independent };
        let scheme = match replacement {
            Some(replacement) => Scheme::SteadyState { replacement, unique, offspring: if several { 3 } else { 1 } },
            None => Scheme::Generational { elites, sampling, offspring: population - elites + 5 * usize::from(several) },
        };
        Algorithm {
            population,
            scheme,
            selection,
            crossover: crossover.map(|kind| Crossover { kind, probability: 0.9 }),
            mutation,
            density: if sparse { 0.1 } else { 0.5 },
            initial: Vec::new(),
            second_chance: second_chance.map(|(every, sequential)| spec::SecondChance { every, count: population / 2, sequential }),
            hypermutation: hypermutates.then_some(Hypermutation { rate: 0.2, generations: 1 }),
            immigrants: immigrates.then_some(Immigrants { count: 2, rate: 0.3 }),
            reevaluate,
        }
    }
}

prop_compose! {
    fn experiments()(
        algorithm in algorithms(),
        bits in select(&[2, 62, 64, 66, 128, 200][..]),
        budget in prop_oneof![(0..20u64).prop_map(Budget::Generations), (40..600u64).prop_map(Budget::Evaluations)],
        change in sometimes(0.3, (select(&[1, 17, 90][..]), maybe(2..4u64))),
        noise in sometimes(0.3, select(&[(1.5, 0.0), (0.0, 0.5), (0.5, 1.0)][..])),
        (stop_at_goal, stagnation) in (any::<bool>(), sometimes(0.3, 1..4u64)),
    ) -> Experiment {
        let mut algorithm = algorithm;
        if noise.is_some() && matches!(algorithm.selection, Selection::Roulette { .. }) {
            algorithm.selection = Selection::Roulette { scaling: Scaling::Sigma };
        }
        Experiment {
            algorithm,
            budget,
            change: change.map(|(every, cycle)| Change { every, masks: Some(Masks { flips: 2, cycle }) }),
            noise: noise.map(|(sd, flip)| Noise { sd, flip }),
            goal: Some(0.7 * bits as f64),
            stop_at_goal,
            stagnation,
            ..experiment(0, bits)
        }
    }
}

/// NaN is not equal to itself, but its text is.
fn text(outcome: Outcome) -> String {
    format!("{outcome:?}")
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn results_depend_on_neither_tuning_nor_driver(experiment in experiments(), kind in 0..3, block_words in 1..900usize) {
        let (bits, isa, words) = (experiment.bits, fastest(), words(experiment.bits));
        let source = Source::Fixed(Arc::new(match kind {
            0 => Problem::OneMax,
            1 => Trap { bits, block: 2, a: 1.0, b: 2.0, z: 1 }.compile(),
            _ => Problem::Nk(Landscape::new(Nk { n: bits, k: 1, adjacent: false }, 0, isa)),
        }));
        let (plan, rules, watch) = (&Arc::new(Plan::new(experiment).unwrap()), &Rules::default(), &Watch::default());
        let job = |tuning| Job { plan, rules, replicates: 3..9, tuning, watch };
        let usual = job(Tuning::new(isa));
        let alone = Pace { together: 1, bursts: [1; _], reach: None, ..Pace::new(plan, Workload::BuiltIn(&source), isa) };
        let expected = usual.run_at(alone, &source);
        prop_assert_eq!(expected.blocks.iter().map(|block| block.runs.len()).sum::<usize>(), 6);
        for run in expected.blocks.iter().flat_map(|block| &block.runs) {
            prop_assert!(run.stopped != Stopped::Budget || run.evaluations == plan.schedule.evaluations());
        }
        let expected = text(expected);
        for isa in Isa::available() {
            prop_assert_eq!(&text(job(Tuning { isa, block_words }).run(&source)), &expected);
        }
        let grouped = Pace { together: 5, fewest_together: 3, stride: 1 + block_words % 40, ..alone };
        let ahead = Pace { reach: Some(Reach { batch: 1 + block_words % 9, steps: 1 + block_words % 19, nanoseconds: 200.0 }), ..alone };
        let bursts = [2 + (block_words % 23) as u8; _];
        for pace in [grouped, ahead, Pace { bursts, ..grouped }, Pace { bursts, together: 6, ..alone }] {
            prop_assert_eq!(&text(usual.run_at(pace, &source)), &expected);
        }

        let problem = source.for_replicate(0, isa);
        let value = |genome: &[u64]| {
            assert!(bits % 64 == 0 || genome[words - 1] >> (bits % 64) == 0, "a bit past n");
            let mut key = [0];
            problem.evaluate(isa, words, genome, &mut key);
            Some(problem.scale().value(key[0]))
        };
        for vectorized in [false, true] {
            prop_assert_eq!(&text(usual.run_with(&mut Closure(value, vectorized))), &expected);
        }
    }

    #[test]
    fn a_search_stepped_from_outside_is_the_same_replicate(algorithm in algorithms()) {
        let plan = &Arc::new(Plan::new(Experiment { algorithm, budget: Budget::Generations(9), ..experiment(0, 70) }).unwrap());
        let (tuning, rules, watch) = (Tuning::new(fastest()), &Rules::default(), &Watch::default());
        let mut evaluated = Vec::new();
        Job { plan, rules, replicates: 0..1, tuning, watch }.run_with(&mut Closure(|genome: &[u64]| {
            evaluated.push(genome.to_vec());
            Some(one_max(genome) as f64)
        }, false));
        let mut search = Search::new(plan, 0, FLOAT, tuning, rules);
        for genome in evaluated {
            prop_assert_eq!(search.breed(1, watch).unwrap(), &genome);
            search.accept(&[float_key(one_max(&genome) as f64, false)], watch).unwrap();
        }
        // In larger batches it is another run, but of the same length.
        let mut search = Search::new(plan, 0, FLOAT, tuning, rules);
        while let count @ 1.. = search.breed(7, watch).unwrap().len() / 2 {
            search.accept(&vec![1; count], watch).unwrap();
        }
        prop_assert_eq!(search.evaluations(), plan.schedule.evaluations());
    }

    #[test]
    fn a_stopped_replicate_keeps_its_best_and_never_looks_finished(algorithm in algorithms(), share in 0.0..1.0) {
        let plan = &Arc::new(Plan::new(Experiment { algorithm, budget: Budget::Generations(5), ..experiment(0, 70) }).unwrap());
        let (watch, calls) = (&Watch::default(), 1 + (share * (plan.schedule.evaluations() - 1) as f64) as usize);
        let job = Job { plan, rules: &Rules::default(), replicates: 0..2, tuning: Tuning::new(fastest()), watch };
        let mut seen = Vec::new();
        let outcome = job.run_with(&mut Closure(|genome: &[u64]| {
            if seen.len() == calls {
                watch.stop();
                return None;
            }
            seen.push(one_max(genome));
            Some(one_max(genome) as f64)
        }, false));
        prop_assert!(outcome.blocks.is_empty());
        let (_, run) = &outcome.interrupted[0];
        prop_assert_eq!((run.evaluations, run.best), (calls as u64, *seen.iter().max().unwrap() as f64));
    }
}

#[test]
fn a_lone_replicate_stops_after_the_step_that_it_is_in() {
    let experiment = Experiment { budget: Budget::Generations(1), ..experiment(500, 70) };
    let plan = &Arc::new(Plan::new(experiment).unwrap());
    let (isa, problem, watch) = (fastest(), Problem::OneMax, &Watch::default());
    // No child beats the first population, so no record ends a stretch.
    let mut fitness = Closure(|_: &[u64]| Some(f64::MAX), false);
    let mut scorer = Scorer::new(&mut fitness, 2, 1000, watch);
    let mut replicate = Replicate::new(plan, 0, FLOAT, Tuning::new(isa), &Rules::default());
    batched::round(&mut [&mut replicate], &mut scorer, &mut Vec::new()).unwrap();
    replicate.settle(&mut scorer).unwrap();

    let reach = Reach { batch: 1, steps: 1, nanoseconds: 0.0 };
    let mut lookahead = Lookahead::new(&problem, 2, reach, isa);
    lookahead.stretch(&mut replicate, 64, watch, &mut [0; 2]).unwrap();
    assert_eq!(replicate.evaluations(), 500 + 64);
    watch.stop();
    lookahead.stretch(&mut replicate, 64, watch, &mut [0; 2]).unwrap();
    assert_eq!(replicate.evaluations(), 500 + 64 + 1);
}
