//! Times the kernels of a sum, and chooses the fastest for each number of genomes.
//!
//! All kernels give the same bits, so a disturbed timing can cost speed but never change a result.

use super::{Kernel, Method};
use crate::support::key::Key;
use crate::support::random::{Purpose, Seed};
use std::time::{Duration, Instant};

/// No kernel has more lanes.
const MOST_LANES: usize = 128;
/// Each call is timed this often, and the fastest time counts.
const ROUNDS: usize = 5;
/// A huge problem gets fewer rounds: after the second, none begins once this time has passed.
const TIME_FOR_ROUNDS: Duration = Duration::from_millis(1);
/// A short call is repeated for this long, since a clock may tick only every 100 ns.
const SHORTEST_TIMING: Duration = Duration::from_micros(1);

/// What one call of a kernel took, in nanoseconds.
#[derive(Clone, Copy, Debug)]
struct Timing {
    method: Method,
    lanes: usize,
    one_genome: f64,
    all_lanes: f64,
}

impl Timing {
    /// The time for any number of genomes. That of a partly filled batch is interpolated.
    fn nanoseconds(&self, count: usize) -> f64 {
        let per_lane = (self.all_lanes - self.one_genome) / (self.lanes - 1).max(1) as f64;
        let last_batch = match count % self.lanes {
            0 => 0.0,
            genomes => self.one_genome + per_lane.max(0.0) * (genomes - 1) as f64,
        };
        (count / self.lanes) as f64 * self.all_lanes + last_batch
    }
}

#[derive(Debug)]
pub struct Choice {
    timings: Vec<Timing>,
    /// The fastest kernel for many genomes, and its lanes.
    bulk: (Method, usize),
    /// The fastest kernel for each number of genomes that is too small to fill those lanes.
    by_count: [Method; MOST_LANES],
    /// The time of the fastest kernel for one genome, as a share of the definition's time.
    pub share_of_definition: f64,
}

impl Choice {
    /// Times the kernels on random genomes of `words` words. The first must be the definition.
    pub fn by_timing(kernels: &[(Method, Box<dyn Kernel>)], words: usize) -> Self {
        let mut genomes = vec![0; MOST_LANES * words];
        let mut streams = Seed { seed: 0, index: 0 }.streams::<16>(Purpose::Start, 0);
        streams.fill(&mut genomes, |[word]| word);

        let time = |(method, kernel): &(Method, Box<dyn Kernel>)| {
            let lanes = kernel.lanes();
            let all_lanes = time_a_call(&**kernel, words, &genomes, lanes);
            let one_genome =
                if lanes == 1 { all_lanes } else { time_a_call(&**kernel, words, &genomes, 1) };
            Timing { method: *method, lanes, one_genome, all_lanes }
        };
        Self::from_timings(kernels.iter().map(time).collect())
    }

    fn from_timings(timings: Vec<Timing>) -> Self {
        assert!(timings.iter().all(|it| it.lanes.is_power_of_two() && it.lanes <= MOST_LANES));
        let fastest = |count: usize| {
            let order = |a: &&Timing, b: &&Timing| {
                f64::total_cmp(&a.nanoseconds(count), &b.nanoseconds(count))
            };
            *timings.iter().min_by(order).expect("every sum has its definition")
        };
        let bulk = fastest(MOST_LANES);
        Self {
            bulk: (bulk.method, bulk.lanes),
            by_count: std::array::from_fn(|count| fastest(count.max(1)).method),
            share_of_definition: fastest(1).one_genome / timings[0].one_genome,
            timings,
        }
    }

    pub fn uses(&self, method: Method) -> bool {
        method == self.bulk.0 || self.by_count[..self.bulk.1].contains(&method)
    }

    /// The method that `split` gives a lone genome.
    #[inline(always)]
    pub fn for_one_genome(&self) -> Method {
        self.by_count[1]
    }

    /// Shares `count` genomes between two methods: one for those that fill whole batches, and one
    /// for the rest. Either share may be 0.
    #[inline(always)]
    pub fn split(&self, count: usize) -> [(Method, usize); 2] {
        let (bulk, lanes) = self.bulk;
        let rest = count & (lanes - 1);
        match self.by_count[rest % MOST_LANES] {
            method if method == bulk => [(bulk, count), (method, 0)],
            method => [(bulk, count - rest), (method, rest)],
        }
    }

    /// The time that `count` genomes are expected to take.
    pub fn nanoseconds(&self, count: usize) -> f64 {
        let time = |&(method, count): &(Method, usize)| {
            let timing = self.timings.iter().find(|timing| timing.method == method);
            timing.expect("only timed methods are chosen").nanoseconds(count)
        };
        self.split(count).iter().map(time).sum()
    }
}

/// The nanoseconds of one call on `count` genomes. The calls take turns through `genomes`, since
/// the tables that one genome reads would otherwise always be in the cache.
fn time_a_call(kernel: &dyn Kernel, words: usize, genomes: &[u64], count: usize) -> f64 {
    let mut keys: [Key; MOST_LANES] = [0; MOST_LANES];
    let mut batches = genomes.chunks_exact(count * words).cycle();
    let (started, mut calls, mut rounds, mut fastest) = (Instant::now(), 1, 0, f64::MAX);
    while rounds < 2 || (rounds < ROUNDS && started.elapsed() < TIME_FOR_ROUNDS) {
        let round_started = Instant::now();
        for batch in batches.by_ref().take(calls) {
            kernel.evaluate(words, batch, &mut keys[..count]);
        }
        let elapsed = round_started.elapsed();
        if elapsed < SHORTEST_TIMING {
            calls *= 2;
        } else {
            fastest = fastest.min(elapsed.as_nanos() as f64 / calls as f64);
            rounds += 1;
        }
    }
    fastest
}

#[cfg(test)]
mod tests {
    use super::*;
    use Method::{Definition, Gathered, Permuted};

    fn three_kernels() -> Choice {
        let timing =
            |method, lanes, one_genome, all_lanes| Timing { method, lanes, one_genome, all_lanes };
        Choice::from_timings(vec![
            timing(Definition, 1, 100.0, 100.0),
            timing(Gathered, 64, 350.0, 350.0 + 63.0 * 20.0),
            timing(Permuted, 64, 1000.0, 1000.0),
        ])
    }

    #[test]
    fn each_kernel_is_used_between_its_break_even_points() {
        let choice = three_kernels();
        assert_eq!(choice.split(4), [(Permuted, 0), (Definition, 4)]);
        assert_eq!(choice.split(5), [(Permuted, 0), (Gathered, 5)]);
        assert_eq!(choice.split(33), [(Permuted, 0), (Gathered, 33)]);
        assert_eq!(choice.split(34)[0], (Permuted, 34));
        assert_eq!(choice.split(130), [(Permuted, 128), (Definition, 2)]);
    }

    #[test]
    fn no_batch_is_expected_to_cost_more_than_its_genomes_singly() {
        let choice = three_kernels();
        for count in 1..300 {
            assert!(choice.nanoseconds(count) <= count as f64 * choice.nanoseconds(1));
        }
    }
}
