//! Two vectors side by side, so that twice the lanes share each load of a table.

use super::Vectors;

#[derive(Clone, Copy)]
pub struct Pairs<V>(pub V);

/// Writes each method of [`Vectors`] as the same operation on both halves.
macro_rules! on_both {
    ($($name:ident($($argument:ident),*);)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::Bytes),*) -> Self::Bytes {
            [self.0.$name($($argument[0]),*), self.0.$name($($argument[1]),*)]
        }
    )*};
}

impl<V: Vectors> Vectors for Pairs<V> {
    type Bytes = [V::Bytes; 2];
    const FEWEST_ROWS: usize = V::FEWEST_ROWS;
    const MOST_ROWS: usize = V::MOST_ROWS;

    #[inline(always)]
    fn run(self, kernel: impl FnOnce()) {
        self.0.run(kernel);
    }

    #[inline(always)]
    fn splat(self, byte: u8) -> Self::Bytes {
        [self.0.splat(byte); 2]
    }

    on_both! {
        and(a, b);
        or(a, b);
        xor(a, b);
        equal(a, b);
        add_pairs(a, b);
        odd_lanes(a);
    }

    #[inline(always)]
    fn look_up(self, table: &[u8], [first, second]: Self::Bytes) -> Self::Bytes {
        [self.0.look_up(table, first), self.0.look_up(table, second)]
    }

    #[inline(always)]
    fn look_up_or_zero(self, table: &[u8], [first, second]: Self::Bytes) -> Self::Bytes {
        [self.0.look_up_or_zero(table, first), self.0.look_up_or_zero(table, second)]
    }
}
