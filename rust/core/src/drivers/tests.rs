use super::DriverKind;
use super::genealogy::Individual;
use super::grouping::{Grouping, Workload};
use super::job::{Job, Outcome};
use super::search::Search;
use crate::custom::Rules;
use crate::engine::Plan;
use crate::engine::recorder::Stopped;
use crate::fitness::Fitness;
use crate::problems::{Landscape, Nk, Problem, Source, Trap, one_max};
use crate::spec::{self, *};
use crate::support::control::JobControl;
use crate::support::genome::words;
use crate::support::isa::Isa;
use crate::support::key::{Key, Scale, float_key};
use crate::support::tuning::Tuning;
use crate::testing::{REPLACEMENTS, SELECTIONS, experiment, fastest, seeded};
use proptest::option::{of as maybe, weighted as sometimes};
use proptest::{bool::weighted, prelude::*, sample::select};
use std::ops::Range;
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

fn graphs(nodes: usize) -> impl Strategy<Value = Graph> {
    select(vec![
        Graph::Ring { size: nodes, radius: 1, directed: true },
        Graph::Ring { size: nodes, radius: 2, directed: false },
        Graph::Torus { rows: 3, columns: nodes / 3, radius: 1, diagonals: false },
        Graph::Complete { size: nodes },
        Graph::Star { size: nodes },
        Graph::Edges { size: nodes, edges: vec![[0, 1]], directed: false },
    ])
}

/// Populations are multiples of 3, which a step's offspring must divide where there are events.
fn schemes(population: usize) -> impl Strategy<Value = Scheme> {
    use Update::*;
    let steady = (
        select(&REPLACEMENTS[..]),
        weighted(0.15),
        select(&[1, 1, 1, 1, 3][..]),
        sometimes(0.15, 1..7usize),
    );
    let generational = (
        0..3usize,
        select(&[0, 0, 0, 5][..]),
        select(&[Sampling::Independent, Sampling::Independent, Sampling::Universal][..]),
    );
    let cellular = (
        graphs(population),
        select(&[Synchronous, LineSweep, FixedSweep, NewSweep, Uniform][..]),
        any::<bool>(),
    );
    prop_oneof![
        4 => steady.prop_map(|(replacement, unique, offspring, workers)| {
            let asynchronous = workers.filter(|_| offspring == 1).map(|workers| Asynchronous { workers, spread: 0.5, slowdown: 3.0 });
            Scheme::SteadyState { replacement, unique, offspring, asynchronous }
        }),
        1 => generational.prop_map(move |(elites, more, sampling)| Scheme::Generational { elites, sampling, offspring: population - elites + more }),
        1 => cellular.prop_map(|(graph, update, unless_worse)| Scheme::Cellular { graph, update, unless_worse }),
    ]
}

prop_compose! {
    fn islands()(
        graph in graphs(3),
        (every, migrants) in (1..4u64, 1..4usize),
        selection in maybe(select(&[SELECTIONS[1], SELECTIONS[6], SELECTIONS[9]][..])),
        replacement in select([&REPLACEMENTS[..9], &REPLACEMENTS[10..12], &REPLACEMENTS[14..]].concat()),
    ) -> Islands {
        Islands { graph, every, migrants, selection, replacement }
    }
}

prop_compose! {
    fn algorithms()(population in (2..14usize).prop_map(|third| 3 * third))(
        (population, scheme, islands) in (Just(population), schemes(population), sometimes(0.25, islands())),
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
        let fits_islands = matches!(scheme, Scheme::Generational { .. } | Scheme::SteadyState { asynchronous: None, .. });
        Algorithm {
            population,
            scheme,
            selection,
            crossover: crossover.map(|kind| Crossover { kind, probability: 0.9, draws: 0 }),
            mutation,
            density: if sparse { 0.1 } else { 0.5 },
            initial: Vec::new(),
            second_chance: second_chance.map(|(every, sequential)| spec::SecondChance { every, count: population / 2, sequential }),
            hypermutation: hypermutates.then_some(Hypermutation { rate: 0.2, generations: 1 }),
            immigrants: immigrates.then_some(Immigrants { count: 2, rate: 0.3 }),
            reevaluate,
            state: 0,
            member_state: 0,
            islands: islands.filter(|_| fits_islands),
        }
    }
}

prop_compose! {
    fn experiments()(
        algorithm in algorithms(),
        bits in select(&[2, 62, 64, 66, 128, 200][..]),
        budget in prop_oneof![(0..20u64).prop_map(Budget::Generations), (120..700u64).prop_map(Budget::Evaluations)],
        change in sometimes(0.3, (select(&[1, 17, 90][..]), maybe(2..4u64))),
        noise in sometimes(0.3, select(&[(1.5, 0.0), (0.0, 0.5), (0.5, 1.0)][..])),
        (stop_at_goal, stagnation) in (any::<bool>(), sometimes(0.3, 1..4u64)),
    ) -> Experiment {
        let mut algorithm = algorithm;
        if noise.is_some() && matches!(algorithm.selection, Selection::Roulette { .. }) {
            algorithm.selection = Selection::Roulette { scaling: Scaling::Sigma };
        }
        let change = change.filter(|_| algorithm.islands.is_none());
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

fn job<'a>(
    plan: &'a Arc<Plan>,
    rules: &'a Rules,
    control: &'a JobControl,
    replicates: Range<u64>,
) -> Job<'a> {
    Job {
        plan,
        rules,
        replicates,
        tuning: Tuning::new(fastest()),
        control,
        driver: None,
        makes_genealogy: false,
    }
}

/// NaN is not equal to itself, but its text is.
fn text(outcome: Outcome) -> String {
    format!("{:?}", Outcome { genealogy: None, ..outcome })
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
        let (plan, rules, control) = (&Arc::new(Plan::new(experiment).unwrap()), &Rules::default(), &JobControl::default());
        let usual = || job(plan, rules, control, 3..9);
        let expected = Job { driver: Some(DriverKind::Alone), ..usual() }.run(&source);
        prop_assert_eq!(expected.blocks.iter().map(|block| block.runs.len()).sum::<usize>(), 6);
        for run in expected.blocks.iter().flat_map(|block| &block.runs) {
            prop_assert!(run.stopped != Stopped::Budget || run.evaluations == plan.schedule.evaluations());
        }
        let expected = text(expected);
        for isa in Isa::available() {
            prop_assert_eq!(&text(Job { tuning: Tuning { isa, block_words }, ..usual() }.run(&source)), &expected);
        }
        let forced = Grouping::new(plan, Workload::BuiltIn(&source), isa, Some(DriverKind::Speculative));
        let horizon = forced.horizon.map(|_| 4 + block_words % 200);
        // With so slow a guess, the first turns are a few steps long, and drivers change often.
        let grouped = Grouping { together: 5, stride: 1 + block_words % 40, breeding: 1e5, is_incremental: true, horizon, ..forced };
        for only in [None, Some(DriverKind::Alone), Some(DriverKind::LockStep), Some(DriverKind::Speculative)] {
            prop_assert_eq!(&text(usual().run_grouped(Grouping { only, ..grouped }, &source)), &expected);
        }

        let problem = source.for_replicate(0, isa);
        let value = |genome: &[u64]| {
            assert!(bits % 64 == 0 || genome[words - 1] >> (bits % 64) == 0, "a bit past n");
            let mut key = [0];
            problem.evaluate(isa, words, genome, &mut key);
            Some(problem.scale().value(key[0]))
        };
        for vectorized in [false, true] {
            prop_assert_eq!(&text(usual().run_with(&mut Closure(value, vectorized))), &expected);
        }
    }

    #[test]
    fn a_genealogy_is_the_same_run_and_always_has_a_whole_population(experiment in experiments()) {
        let (plan, rules, control) = (&Arc::new(Plan::new(experiment).unwrap()), &Rules::default(), &JobControl::default());
        let source = Source::Fixed(Arc::new(Problem::OneMax));
        let mut replayed = Job { makes_genealogy: true, ..job(plan, rules, control, 4..5) }.run(&source);
        let (log, end) = (replayed.genealogy.take().unwrap().log, replayed.blocks[0].runs[0].evaluations);
        prop_assert_eq!(text(replayed), text(job(plan, rules, control, 4..5).run(&source)));
        let size = plan.experiment.algorithm.total_population();
        for now in (size as u64..=end).step_by(7).chain([end]) {
            let is_alive = |one: &&Individual| one.born <= now && one.died.is_none_or(|died| died > now);
            prop_assert_eq!(log.individuals.iter().filter(is_alive).count(), size);
        }
        for (id, individual) in (0..).zip(&log.individuals) {
            prop_assert!(individual.parents.iter().flatten().all(|&parent| parent < id));
        }
    }

    #[test]
    fn a_search_stepped_from_outside_is_the_same_replicate(algorithm in algorithms()) {
        prop_assume!(algorithm.asynchronous().is_none());
        let plan = &Arc::new(Plan::new(Experiment { algorithm, budget: Budget::Generations(9), ..experiment(0, 70) }).unwrap());
        let (tuning, rules, control) = (Tuning::new(fastest()), &Rules::default(), &JobControl::default());
        let mut evaluated = Vec::new();
        job(plan, rules, control, 0..1).run_with(&mut Closure(|genome: &[u64]| {
            evaluated.push(genome.to_vec());
            Some(one_max(genome) as f64)
        }, false));
        let mut search = Search::new(plan, 0, FLOAT, tuning, rules);
        for genome in evaluated {
            prop_assert_eq!(search.breed(1, control).unwrap(), &genome);
            search.accept(&[float_key(one_max(&genome) as f64, false)], control).unwrap();
        }
        // In larger batches it is another run, but of the same length.
        let mut search = Search::new(plan, 0, FLOAT, tuning, rules);
        while let count @ 1.. = search.breed(7, control).unwrap().len() / 2 {
            search.accept(&vec![1; count], control).unwrap();
        }
        prop_assert_eq!(search.evaluations(), plan.schedule.evaluations());
        // So it is if the latest child always comes in first.
        let mut search = Search::new(plan, 0, FLOAT, tuning, rules);
        search.make_asynchronous();
        loop {
            let room = 4 - search.outstanding().len() / 2;
            search.breed(room, control).unwrap();
            let Some(last) = (search.outstanding().len() / 2).checked_sub(1) else { break };
            let position = if search.accepts_out_of_order() { last } else { 0 };
            let mut others = search.outstanding().to_vec();
            others.drain(2 * position..2 * position + 2);
            search.accept_at(position, 1, control).unwrap();
            prop_assert_eq!(search.outstanding(), others);
        }
        prop_assert_eq!(search.evaluations(), plan.schedule.evaluations());
    }

    #[test]
    fn a_stopped_replicate_keeps_its_best_and_never_looks_finished(algorithm in algorithms(), share in 0.0..1.0) {
        let plan = &Arc::new(Plan::new(Experiment { algorithm, budget: Budget::Generations(5), ..experiment(0, 70) }).unwrap());
        let (control, calls) = (&JobControl::default(), 1 + (share * (plan.schedule.evaluations() - 1) as f64) as usize);
        let rules = &Rules::default();
        let mut seen = Vec::new();
        let outcome = job(plan, rules, control, 0..2).run_with(&mut Closure(|genome: &[u64]| {
            if seen.len() == calls {
                control.stop();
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
