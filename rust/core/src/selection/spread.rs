//! The mean and standard deviation of the finite values, kept up to date in log N steps.

use super::totals::{Sum, Totals};

/// Sums each value's deviation from a `centre`, in a `unit` that suits them. Both are chosen anew
/// when the sums would lose precision or range.
pub struct Spread {
    centre: f64,
    unit: f64,
    deviations: Totals<Sum>,
    squares: Totals<Sum>,
    /// How many values differ from the centre.
    off_centre: usize,
}

impl Spread {
    pub fn new(slots: usize) -> Self {
        let (deviations, squares) = (Totals::new(slots), Totals::new(slots));
        Self { centre: 0.0, unit: 1.0, deviations, squares, off_centre: 0 }
    }

    #[inline]
    fn is_off_centre(&self, value: f64) -> usize {
        usize::from(value.is_finite() & (value != self.centre))
    }

    #[inline]
    pub fn replace(&mut self, slot: usize, old: f64, new: f64) {
        self.off_centre = self.off_centre + self.is_off_centre(new) - self.is_off_centre(old);
        let deviation = if new.is_finite() { (new - self.centre) / self.unit } else { 0.0 };
        self.deviations.set(slot, deviation);
        self.squares.set(slot, deviation * deviation);
    }

    /// Chooses the centre and the unit for these values, which must be small enough for their sum
    /// to be finite.
    pub fn rebuild(&mut self, values: impl Iterator<Item = f64> + Clone) {
        let finite = values.clone().filter(|value| value.is_finite());
        let first = finite.clone().next().unwrap_or(0.0);
        let offsets = finite.clone().map(|value| value - first);
        let mean = first + offsets.sum::<f64>() / finite.clone().count() as f64;
        // The centre is the value nearest to the mean, so equal members deviate by exactly 0.
        let nearer = |one: &f64, other: &f64| (one - mean).abs().total_cmp(&(other - mean).abs());
        let centre = finite.clone().min_by(nearer).unwrap_or(0.0);
        let unit = finite.map(|value| (value - centre).abs()).fold(f64::MIN_POSITIVE, f64::max);
        (self.centre, self.unit) = (centre, unit);
        self.off_centre = values.clone().map(|value| self.is_off_centre(value)).sum();
        let deviations =
            values.map(|value| if value.is_finite() { (value - centre) / unit } else { 0.0 });
        self.deviations.set_all(deviations.clone());
        self.squares.set_all(deviations.map(|deviation| deviation * deviation));
    }

    /// The mean less two standard deviations, of the `count` finite ones among these values.
    #[inline]
    pub fn two_below_mean(&mut self, values: impl Iterator<Item = f64> + Clone, count: f64) -> f64 {
        let moments = |spread: &Self| {
            let (mean, squares) =
                (spread.deviations.total() / count, spread.squares.total() / count);
            (mean, (squares - mean * mean).max(0.0))
        };
        if self.off_centre == 0 {
            return self.centre;
        }
        let (mut mean, mut variance) = moments(self);
        if !(1e-100..1e100).contains(&variance) || variance < 1e-4 * mean * mean {
            self.rebuild(values);
            (mean, variance) = moments(self);
        }
        self.centre + (mean - 2.0 * variance.sqrt()) * self.unit
    }
}
