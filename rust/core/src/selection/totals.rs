//! A number for each slot, and their sum or their least, kept up to date in log N steps.
//!
//! Each node is worked out anew from its eight children, so rounding errors never pile up.

use std::marker::PhantomData;

pub trait Fold {
    const IDENTITY: f64;

    fn join(one: f64, other: f64) -> f64;
}

pub struct Sum;

impl Fold for Sum {
    const IDENTITY: f64 = 0.0;

    #[inline(always)]
    fn join(one: f64, other: f64) -> f64 {
        one + other
    }
}

pub struct Least;

impl Fold for Least {
    const IDENTITY: f64 = f64::INFINITY;

    #[inline(always)]
    fn join(one: f64, other: f64) -> f64 {
        if one < other { one } else { other }
    }
}

pub struct Totals<F> {
    /// The slots' own numbers first, and the root last.
    levels: Vec<Vec<[f64; 8]>>,
    total: f64,
    fold: PhantomData<F>,
}

impl<F: Fold> Totals<F> {
    pub fn new(slots: usize) -> Self {
        let above = |&nodes: &usize| (nodes > 1).then_some(nodes.div_ceil(8));
        let levels = std::iter::successors(Some(slots.div_ceil(8)), above);
        let levels = levels.map(|nodes| vec![[F::IDENTITY; 8]; nodes]).collect();
        Self { levels, total: F::IDENTITY, fold: PhantomData }
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.total
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> f64 {
        self.levels[0][slot / 8][slot % 8]
    }

    #[inline]
    pub fn set(&mut self, mut place: usize, mut value: f64) {
        for level in &mut self.levels {
            let node = &mut level[place / 8];
            node[place % 8] = value;
            // The siblings are folded first, so that only three operations wait for `value`.
            let sibling = |distance: usize| node[(place ^ distance) % 8];
            let pair = |distance: usize| F::join(sibling(distance), sibling(distance + 1));
            value =
                F::join(F::join(F::join(value, sibling(1)), pair(2)), F::join(pair(4), pair(6)));
            place /= 8;
        }
        self.total = value;
    }

    pub fn set_all(&mut self, values: impl Iterator<Item = f64>) {
        let fold = |&[a, b, c, d, e, f, g, h]: &[f64; 8]| {
            F::join(F::join(F::join(a, b), F::join(c, d)), F::join(F::join(e, f), F::join(g, h)))
        };
        self.levels[0].as_flattened_mut().iter_mut().zip(values).for_each(|(old, new)| *old = new);
        for level in 1..self.levels.len() {
            let (below, above) = self.levels.split_at_mut(level);
            let totals = above[0].as_flattened_mut().iter_mut();
            totals.zip(&below[level - 1]).for_each(|(total, node)| *total = fold(node));
        }
        self.total = fold(&self.levels[self.levels.len() - 1][0]);
    }
}

impl Totals<Sum> {
    /// Lays the slots' numbers end to end as intervals, and returns the slot whose interval holds
    /// `pointer`. Returns `None` if rounding led to a slot whose number is 0.
    #[inline]
    pub fn find(&self, mut pointer: f64) -> Option<usize> {
        let mut place = 0;
        for level in self.levels.iter().rev() {
            let [a, b, c, d, e, f, g, _] = *level.get(place)?;
            let (half, ef) = ((a + b) + (c + d), e + f);
            let starts = [0.0, a, a + b, a + b + c, half, half + e, half + ef, half + (ef + g)];
            let child =
                starts[1..].iter().map(|&start| usize::from(start <= pointer)).sum::<usize>();
            pointer -= starts[child];
            place = 8 * place + child;
        }
        (self.get(place) > 0.0).then_some(place)
    }
}
