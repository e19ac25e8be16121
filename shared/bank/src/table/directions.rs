//! Money in and out, where a table says so in words: `DR`, `Af`, or a column headed "Paid out".

use rust_decimal::Decimal;

use super::amounts::AmountColumns;
use super::cells::{self, Direction};
use super::columns::ColumnRole;

impl AmountColumns<'_> {
    /// From a column of flags, or from `CR` after a figure. A row with none goes the other way.
    pub(super) fn directions(&self, column: usize) -> Option<Vec<Direction>> {
        let flags =
            self.columns.all(ColumnRole::Direction).min_by_key(|flags| flags.abs_diff(column + 1));
        let flag = |at: usize| match flags {
            Some(flags) => cells::direction(self.entries[at].row.get(flags)),
            None => self.figures.cell(column, at)?.direction,
        };
        let stated: Vec<_> = (0..self.entries.len()).map(flag).collect();
        let unmarked =
            if stated.contains(&Some(Direction::In)) { Direction::Out } else { Direction::In };
        let is_clear = |at: usize| {
            stated[at].is_some()
                || flags.is_none_or(|flags| self.entries[at].row.get(flags).is_empty())
        };
        let has_both = unmarked == Direction::Out && stated.contains(&Some(Direction::Out));
        let is_usable = (flags.is_some() || self.figures.has_directions(column))
            && self.booked().all(|at| is_clear(at) && (stated[at].is_some() || !has_both));
        let ways: Vec<Direction> = stated.iter().map(|it| it.unwrap_or(unmarked)).collect();
        // Flags that have nothing to do with the signs beside them mean something else.
        let values = self.figures.values(column);
        let agrees = |at: &usize| values[*at].is_sign_negative() == (ways[*at] == Direction::Out);
        let (agreeing, all) = (self.booked().filter(agrees).count(), self.booked().count());
        let is_unsigned = self.booked().all(|at| values[at].is_sign_positive());
        let is_related = is_unsigned || agreeing.min(all - agreeing) * 4 <= all;
        (is_usable && is_related).then_some(ways)
    }

    /// Banks write debits with a minus or without. One that differs from the rest is a reversal.
    pub(super) fn directed(&self, column: usize, way: impl Fn(usize) -> Direction) -> Vec<Decimal> {
        let values = self.figures.values(column);
        let is_flipped = |direction: Direction| {
            let theirs = self.booked().filter(|at| way(*at) == direction && !values[*at].is_zero());
            let agrees = |at: usize| values[at].is_sign_negative() == (direction == Direction::Out);
            theirs.map(|at| if agrees(at) { 1 } else { -1 }).sum::<isize>() < 0
        };
        let (flips_in, flips_out) = (is_flipped(Direction::In), is_flipped(Direction::Out));
        let flips = |at: usize| {
            !self.entries[at].is_balance
                && if way(at) == Direction::In { flips_in } else { flips_out }
        };
        values
            .iter()
            .enumerate()
            .map(|(at, value)| if flips(at) { -value } else { *value })
            .collect()
    }
}
