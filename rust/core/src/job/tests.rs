use super::*;
use crate::crossover::Kind;
use crate::experiment::{Crossover, Scheme, SecondChance, Strategy, Tournament};
use crate::problems::{Trap, one_max};
use crate::support::isa::Isa;
use crate::support::key::float_key;
use crate::testing::{STRATEGIES, experiment, fastest, seeded};
use proptest::{option, prelude::*, sample::select, strategy::Strategy as Generator};

const FLOAT: Scale = Scale::Float { minimize: false };

fn experiments() -> impl Generator<Value = Experiment> {
    let scheme = prop_oneof![
        2 => select(&STRATEGIES[..]).prop_map(Scheme::SteadyState),
        1 => (0..3usize).prop_map(|elites| Scheme::Generational { elites }),
    ];
    let selection = select(&[(1, 1.0), (2, 1.0), (2, 0.7), (3, 1.0), (7, 1.0)][..]);
    let kind = option::of(select(&[Kind::OnePoint, Kind::TwoPoint, Kind::Uniform][..]));
    let sizes = (3..40usize, select(&[2, 62, 64, 66, 128, 200][..]), 0..30u64);
    let rate = select(&[0.0, 0.004, 1.0 / 64.0, 0.05][..]);
    let second_chance = option::of((1..4u64, any::<bool>()));
    (scheme, selection, kind, sizes, rate, second_chance, any::<bool>()).prop_map(
        |(scheme, (size, p), kind, (population, bits, generations), rate, second_chance, stop)| {
            let conservative = matches!(scheme, Scheme::SteadyState(Strategy::Conservative));
            let replacements = population / 2;
            let of = Experiment {
                scheme,
                selection: Tournament { size: size.max(1 + usize::from(conservative)), p },
                crossover: kind.map(|kind| Crossover { kind, probability: 0.9 }),
                mutation_rate: rate,
                second_chance: second_chance.map(|(every, sequential)| SecondChance {
                    every,
                    replacements,
                    sequential,
                }),
                goal: Some(0.7 * bits as f64),
                stop_at_goal: stop,
                ..experiment(population, bits)
            };
            Experiment { evaluations: of.spent_by(generations), ..of }
        },
    )
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn results_depend_on_neither_tuning_nor_driver(of in experiments(), trap: bool, block_words in 1..900usize) {
        let problem = match trap {
            true => Trap { bits: of.bits, block: 2, a: 1.0, b: 2.0, z: 1 }.compile(),
            false => Problem::OneMax,
        };
        let source = Source::Fixed(problem.into());
        let watch = &Watch::default();
        let job = |tuning| Job { of: &of, replicates: 3..9, tuning, watch };
        let usual = job(Tuning::new(fastest()));
        let expected = usual.run(&source);
        prop_assert_eq!(expected.blocks.iter().map(|block| block.runs.len()).sum::<usize>(), 6);
        for isa in Isa::available() {
            prop_assert_eq!(&job(Tuning { isa, block_words }).run(&source), &expected);
        }

        let (problem, isa, words) = (source.for_replicate(0, fastest()), fastest(), words(of.bits));
        let key = |genome: &[u64]| {
            assert!(of.bits % 64 == 0 || genome[words - 1] >> (of.bits % 64) == 0, "a bit past n");
            let mut key = [0];
            problem.evaluate(isa, words, genome, &mut key);
            float_key(problem.scale().value(key[0]), false)
        };
        prop_assert_eq!(&usual.run_with(FLOAT, &mut |genome| Some(key(genome))), &expected);
        let batched = usual.run_batched(FLOAT, |genomes, keys| keys.extend(genomes.chunks(words).map(key)));
        prop_assert_eq!(&batched, &expected);
    }

    #[test]
    fn a_stopped_replicate_keeps_its_best_and_never_looks_finished(of in experiments(), share in 0.0..1.0) {
        let of = Experiment { stop_at_goal: false, ..of };
        let (watch, calls) = (&Watch::default(), 1 + (share * (of.evaluations - 1) as f64) as usize);
        let mut seen = Vec::new();
        let job = Job { of: &of, replicates: 0..2, tuning: Tuning::new(fastest()), watch };
        let outcome = job.run_with(Scale::COUNT, &mut |genome| {
            if seen.len() == calls {
                watch.stop();
                return None;
            }
            seen.push(one_max(genome));
            seen.last().copied()
        });
        prop_assert!(outcome.blocks.is_empty());
        let (_, run) = &outcome.interrupted[0];
        prop_assert_eq!((run.evaluations, run.best), (calls as u64, *seen.iter().max().unwrap() as f64));
    }
}
